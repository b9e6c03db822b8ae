"""Remove what is never content, wherever it stands: code, controls and permalink marks."""

import re
from itertools import islice

from turbohtml import Element, Text

from urlrules.extract.tree import HEADINGS, words

_SILENT = words("script style template link meta noembed noframes rp rt annotation annotation-xml")
_CONTROLS = words("iframe select datalist textarea")
_CANDIDATES = (*_SILENT, *_CONTROLS, "button", "svg", "title", "noscript")
_MARK = re.compile(r"[\s\u200b]*[¶§#🔗⚓\uf0c1\u200b][\s\ufe0e\ufe0f]*")
_SIGNPOST = re.compile(
    r"\s*(?:(?:skip|jump) to (?:the )?(?:main|content|nav|search)"
    r"|(?:<-|[<«‹←]+)\s*prev(?:ious)?\s*$|next\s*(?:->|[>»›→]+)\s*$)",
    re.IGNORECASE,
)
_EDIT = ("edit", "edit source")
_PERMALINK_CLASS = re.compile(r"permalink|headerlink|anchor|hash-link", re.IGNORECASE)
_LONGEST_LABEL = 30


def remove_clutter(body: Element) -> None:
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
    for link in body.select("a"):
        if aid := _page_aid(link):
            aid.decompose()


def _page_aid(link: Element) -> Element | None:
    """The element to drop for a permalink mark, "skip to content", "next →" or "[edit]"."""
    text = link.text
    if _MARK.fullmatch(text):
        is_aid = (link.attr("href") or "").startswith("#") or bool(
            _PERMALINK_CLASS.search(link.attr("class") or "")
        )
        return link if is_aid else None
    if text in _EDIT and isinstance(parent := link.parent, Element) and parent.tag == "span":
        pieces = [node.text for node in islice(parent, 4)]
        return parent if [piece.strip() for piece in pieces] == ["[", text, "]"] else None
    return link if _SIGNPOST.match(text) and len(text.strip()) < _LONGEST_LABEL else None


def _is_plain_button(button: Element) -> bool:
    """Whether this is a button like "Copy", and not the title of a panel that it opens."""
    parent = button.parent
    if not isinstance(parent, Element) or parent.tag in HEADINGS or parent.tag in ("dt", "p"):
        return False
    text = button.text.strip()
    if "aria-expanded" in button.attrs or button.attr("role") == "tab" or text.endswith("?"):
        return False
    return len(text) < _LONGEST_LABEL


def _reduce_to_labels(svg: Element) -> None:
    """Replace a drawing with the words that it shows."""
    svg.remove("style,script,title")
    labels = [node.text for node in svg.select(":is(text,foreignObject):not(foreignObject *)")]
    if labels:
        svg.insert_before(Text(f" {' '.join(labels)} "))
    svg.decompose()
