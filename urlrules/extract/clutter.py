"""Remove what is never content, wherever it stands: code, controls and permalink marks."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from urlrules.extract.tree import HEADINGS, walk, words

_SILENT = words("script style template link meta noembed noframes rp rt annotation annotation-xml")
_CONTROLS = words("iframe select datalist textarea")
_CANDIDATES = frozenset({*_SILENT, *_CONTROLS, "a", "button", "svg", "title"})
_LABELS = words("text foreignObject")
_MARK = re.compile(r"[\s\u200b]*[¶§#🔗⚓\uf0c1][\s\ufe0e\ufe0f]*")
_SIGNPOST = re.compile(
    r"\s*(?:(?:skip|jump) to (?:the )?(?:main|content|nav|search)"
    r"|(?:<-|[<«‹←]+)\s*prev(?:ious)?\s*$|next\s*(?:->|[>»›→]+)\s*$)",
    re.IGNORECASE,
)
_EDIT = ("edit", "edit source")
_PERMALINK_CLASS = re.compile(r"permalink|headerlink|anchor|hash-link", re.IGNORECASE)
_LONGEST_LABEL = 30


def remove_clutter(root: LexborNode) -> None:
    """Clean the element's descendants."""
    for node, tag in [(node, tag) for node in root.traverse() if (tag := node.tag) in _CANDIDATES]:
        if tag == "a":
            if aid := _page_aid(node):
                aid.decompose()
        elif node.parent is None:
            continue
        elif tag == "svg":
            _reduce_to_labels(node)
        elif tag in _CONTROLS or (tag == "button" and _is_plain_button(node)):
            node.insert_before(" ")
            node.decompose()
        elif tag == "button":
            node.insert_before(" ")
            node.insert_after(" ")
        else:
            node.decompose()


def _page_aid(link: LexborNode) -> LexborNode | None:
    """The element to drop for a permalink mark, "skip to content", "next →" or "[edit]"."""
    text = link.text()
    if _MARK.fullmatch(text):
        attributes = link.attrs
        is_aid = attributes.sget("href").startswith("#") or bool(
            _PERMALINK_CLASS.search(attributes.sget("class"))
        )
        return link if is_aid else None
    if text in _EDIT and (parent := link.parent) is not None and parent.tag == "span":
        pieces = [node.text() for node in islice(parent.iter(include_text=True), 4)]
        return parent if [piece.strip() for piece in pieces] == ["[", text, "]"] else None
    return link if _SIGNPOST.match(text) and len(text.strip()) < _LONGEST_LABEL else None


def _is_plain_button(button: LexborNode) -> bool:
    """Whether this is a button like "Copy", and not the title of a panel that it opens."""
    parent = button.parent
    if parent is None or parent.tag in HEADINGS or parent.tag in ("dt", "p"):
        return False
    text = button.text().strip()
    if "aria-expanded" in button.attrs or button.attrs.get("role") == "tab" or text.endswith("?"):
        return False
    return len(text) < _LONGEST_LABEL


def _reduce_to_labels(svg: LexborNode) -> None:
    """Replace a drawing with the words that it shows."""
    labels = [node.text() for node in walk(svg, _LABELS) if node.tag in _LABELS]
    if labels:
        svg.insert_before(f" {' '.join(labels)} ")
    svg.decompose()
