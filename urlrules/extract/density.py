"""How much text and how many links an element has, and the kinds of furniture that shows."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from urlrules.extract.landmarks import TAGS, Part, part_of
from urlrules.extract.tree import HEADINGS, walk, words

# Sizes count characters other than whitespace.
WORD = 12
SENTENCE = 80
PARAGRAPH = 250
_MOSTLY_LINKS = 0.5
_LINKS_MEASURED = 500  # Of more links than this, an even sample stands for all.

CONTAINERS = frozenset(TAGS) | words("div section ul ol menu form table center details")
IN_PAGE_LINK = 'a[href^="#"]:not([href="#"])'
ANY_HEADING = ",".join(sorted(HEADINGS))
_PAGER_LINK = "a[rel~=next i],a[rel~=prev i],a[rel~=previous i],a[rel~=up i]"
_BOX_HEADINGS = HEADINGS - {"h1"}
_TEXT = HEADINGS | {"p", "pre"}


def size_of(node: LexborNode) -> int:
    text = node.text()
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")


def at_least(node: LexborNode, size: int) -> bool:
    for inner in walk(node, ()):
        size -= len((inner.text_content or "").strip())
        if size <= 0:
            return True
    return False


class Measure(NamedTuple):
    size: int
    linked: int
    links: int

    @classmethod
    def of(cls, node: LexborNode) -> "Measure":
        links = node.css("a[href]")
        step = len(links) // _LINKS_MEASURED + 1
        return cls(size_of(node), sum(map(size_of, links[::step])) * step, len(links))

    @property
    def prose(self) -> int:
        return self.size - self.linked

    @property
    def mostly_links(self) -> bool:
        return self.links > 0 and self.linked >= self.size * _MOSTLY_LINKS


def in_running_text(node: LexborNode, tag: str) -> bool:
    """Whether the element goes on from a paragraph or heading, as a part of the text."""
    return _neighbour(node, "prev") in _TEXT and (
        tag in ("table", "ul", "ol") or _neighbour(node, "next") in _TEXT
    )


def is_site_name(heading: LexborNode) -> bool:
    """Whether a heading is named as the site's header, and is a link to another page."""
    if part_of(heading, "h1")[0] is not Part.HEADER or heading.css_matches(IN_PAGE_LINK):
        return False
    return Measure.of(heading).mostly_links


def is_pager(node: LexborNode) -> bool:
    """Whether this is links to the next and previous pages, with no more than their labels."""
    if not node.css_matches(_PAGER_LINK) or node.css_matches(ANY_HEADING):
        return False
    return Measure.of(node).prose < SENTENCE


def is_outline_box(node: LexborNode) -> bool:
    """Whether this is only headings and lists of links, the first being the page's outline."""
    lists, headed = [], False
    for child in node.iter(include_text=True, skip_empty=True):
        if child.tag in ("ul", "ol"):
            lists.append(child)
        elif child.tag in _BOX_HEADINGS:
            headed = True
        elif not child.is_comment_node:
            return False
    if not headed or not lists:
        return False
    is_outline = 0 < len(lists[0].css(IN_PAGE_LINK)) == len(lists[0].css("a[href]"))
    return is_outline and all(Measure.of(each).prose < WORD for each in lists)


def above_navigation(content: LexborNode) -> list[LexborNode]:
    """The few words, such as an announcement, above the site's own header or navigation."""
    above: list[LexborNode] = []
    passed, room = False, PARAGRAPH
    for node in _siblings(content, "prev"):
        if part_of(node, node.tag or "")[0] in (Part.HEADER, Part.NAVIGATION):
            passed = True
        elif passed:
            above.append(node)
            room -= size_of(node)
            if room < 0 or node.tag not in CONTAINERS or node.css_matches(f"{ANY_HEADING},pre"):
                return []
    return above


def _neighbour(node: LexborNode, side: Literal["prev", "next"]) -> str | None:
    return next((other.tag for other in _siblings(node, side)), None)


def _siblings(node: LexborNode, side: Literal["prev", "next"]) -> Iterator[LexborNode]:
    """The elements on one side, nearest first."""
    while (node := getattr(node, side)) is not None:
        if node.is_element_node:
            yield node
