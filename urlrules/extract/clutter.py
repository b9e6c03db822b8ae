"""Remove what is never content, wherever it stands: code, controls and permalink marks."""

import re
from itertools import islice

from turbohtml import Element, Text

from urlrules.extract.density import ANY_HEADING
from urlrules.extract.tree import HEADINGS, Classes, outermost, parent_of, remove, words

_SILENT = words("script style template link meta noembed noframes rp rt annotation annotation-xml")
_CONTROLS = words("iframe select datalist textarea")
_CANDIDATES = (*_SILENT, *_CONTROLS, "button", "svg", "title", "noscript")
# Links, apart from the many that Sphinx and MkDocs mark as cross-references and menu items,
# and from bare anchors.
_LINKS = "a:not(.reference, .md-nav__link, :empty:not([href], [title]))"
# MediaWiki's "Retrieved from" and "Redirected from".
_THEME_CLASSES = ("printfooter", "mw-redirectedfrom")
_EDIT_PAGE = (
    r"(?:edit|improve) (?:this |the )?(?:page|doc|article)(?: on \w+)?|edit (?:this )?on \w+"
    r"|suggest (?:an edit|edits|changes)(?: to this page)?|view (?:page source|source of this page)"
)
_EDIT_TITLE = re.compile(_EDIT_PAGE, re.IGNORECASE)
_AID = re.compile(
    r"(?P<mark>[\u200b¶§#🔗⚓\uf0c1]{0,2}[\s\u200b\ufe0e\ufe0f]*+)"
    r"|(?P<section>edit|edit source)"
    rf"|(?i:(?P<edit>[✏📝]?\ufe0f?\s*+(?:{_EDIT_PAGE}))"
    r"|(?:skip|jump) to (?:the )?(?:main|content|nav|search).{0,15}"
    r"|(?:<-|[<«‹←]+)\s*prev(?:ious)?|next\s*(?:->|[>»›→]+))"
)
_PERMALINK_CLASS = re.compile(r"permalink|headerlink|anchor|hash-link", re.IGNORECASE)
_LONGEST_LABEL = 30


def remove_clutter(body: Element, classes: Classes) -> None:
    """Clean the element's descendants."""
    for node in list(body.iter_elements(_CANDIDATES)):
        tag = node.tag
        if node.parent is None:
            continue
        if tag == "svg":
            _reduce_to_labels(node)
        elif tag in _CONTROLS or (tag == "button" and _is_plain_button(node)):
            node.replace_with(Text(" "))
        elif tag == "button":
            node.insert_before(Text(" "))
            node.insert_after(Text(" "))
        else:
            node.decompose()
    for node in classes.select(body, _THEME_CLASSES):
        remove(node)
    for link in body.select(_LINKS):
        if (match := _AID.fullmatch(link.text.strip())) and (aid := _page_aid(link, match)):
            _remove_keeping_id(aid)


def _page_aid(link: Element, match: re.Match[str]) -> Element | None:
    """The element to drop for a link that reads like a permalink, "next →" or "Edit this page"."""
    if match.lastgroup == "mark":
        is_edit_icon = _EDIT_TITLE.fullmatch(link.attr("title") or "")
        return link if is_edit_icon or _is_permalink(link, match["mark"]) else None
    if match.lastgroup == "section":
        parent = parent_of(link)
        if parent is None or parent.tag != "span":
            return None
        pieces = [node.text.strip() for node in islice(parent, 4)]
        return parent if pieces == ["[", match["section"], "]"] else None
    return None if match.lastgroup == "edit" and _is_in_sentence(link) else link


def _is_permalink(link: Element, mark: str) -> bool:
    """Whether the link is a mark, or an icon in a heading, that points at its own place."""
    href = link.attr("href") or ""
    if not href.startswith("#") and not _PERMALINK_CLASS.search(link.attr("class") or ""):
        return False
    return bool(mark or (href and link.closest(ANY_HEADING))) and not link.select_one("img")


def _remove_keeping_id(link: Element) -> None:
    """Remove a link. If it can be a link's target itself, an empty anchor stays in its place."""
    if name := link.attr("id") or link.attr("name"):
        link.replace_with(Element("a", {"id": name}))
    else:
        link.decompose()


def _is_in_sentence(link: Element) -> bool:
    beside = (link.previous_sibling, link.next_sibling)
    return any(isinstance(node, Text) and any(map(str.isalpha, node.data)) for node in beside)


def _is_plain_button(button: Element) -> bool:
    """Whether this is a button like "Copy", and not the title of a panel that it opens."""
    parent = parent_of(button)
    if parent is None or parent.tag in HEADINGS or parent.tag in ("dt", "p"):
        return False
    text = button.text.strip()
    if "aria-expanded" in button.attrs or button.attr("role") == "tab" or text.endswith("?"):
        return False
    return len(text) < _LONGEST_LABEL


def _reduce_to_labels(svg: Element) -> None:
    """Replace a drawing with the words that it shows."""
    if svg.text.strip():
        svg.remove("style,script,title")
        if labels := [node.text for node in outermost(svg, "text,foreignObject")]:
            svg.insert_before(Text(f" {' '.join(labels)} "))
    for part in [svg, *svg.iter_elements("svg")]:  # Inner drawings are done too.
        part.decompose()
