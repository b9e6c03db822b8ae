"""How much text and how many links an element has, and the kinds of boilerplate that shows."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from turbohtml import Axis, Element, Text

from urlrules.extract.landmarks import TAGS, Part, part_of
from urlrules.extract.tree import HEADINGS, words

# Sizes count characters other than whitespace.
WORD = 12
SENTENCE = 80
PARAGRAPH = 250
MOSTLY_LINKS = 0.5
_LINKS_MEASURED = 500  # Of more links than this, an even sample stands for all.

CONTAINERS = frozenset(TAGS) | words("div section ul ol menu form table center details")
IN_PAGE_LINK = 'a[href^="#"]:not([href="#"])'
ANY_HEADING = ",".join(sorted(HEADINGS))
_PAGER_LINK = "a[rel~=next i],a[rel~=prev i],a[rel~=previous i],a[rel~=up i]"
_BOX_HEADINGS = HEADINGS - {"h1"}
_CHILDREN = Axis.CHILDREN
_TEXT = HEADINGS | {"p", "pre"}


def holds(node: Element, selector: str) -> bool:
    return node.matches(selector) or node.select_one(selector) is not None


def children(node: Element) -> Iterator[Element]:
    return iter(node.find_all(axis=_CHILDREN))


def text_size(text: str) -> int:
    return len(text.encode("ascii", "replace").translate(None, b" \n\t"))


def size_of(node: Element) -> int:
    return text_size(node.text)


def at_least(node: Element, size: int) -> bool:
    for text in node.stripped_strings:
        size -= len(text)
        if size <= 0:
            return True
    return False


class Measure(NamedTuple):
    """An element's characters, those of them that are in links, and its number of links."""

    size: int
    linked: int
    links: int

    @classmethod
    def of(cls, node: Element) -> "Measure":
        links = node.select("a[href]")
        step = len(links) // _LINKS_MEASURED + 1
        linked = text_size("".join([link.text for link in links[::step]])) * step
        return cls(size_of(node), linked, len(links))

    @property
    def prose(self) -> int:
        return self.size - self.linked

    @property
    def mostly_links(self) -> bool:
        return self.links > 0 and self.linked >= self.size * MOSTLY_LINKS


def in_running_text(node: Element, tag: str) -> bool:
    """Whether the element goes on from a paragraph or heading, as a part of the text."""
    return _neighbour(node, "prev") in _TEXT and (
        tag in ("table", "ul", "ol") or _neighbour(node, "next") in _TEXT
    )


def is_site_name(heading: Element) -> bool:
    """Whether a heading is named as the site's header, and is a link to another page."""
    if part_of(heading, "h1")[0] is not Part.HEADER or holds(heading, IN_PAGE_LINK):
        return False
    return Measure.of(heading).mostly_links


def is_pager(node: Element) -> bool:
    """Whether this is links to the next and previous pages, with no more than their labels."""
    if not holds(node, _PAGER_LINK) or holds(node, ANY_HEADING):
        return False
    return Measure.of(node).prose < SENTENCE


def is_outline_box(node: Element) -> bool:
    """Whether this is only headings and lists of links, the first being the page's outline."""
    lists, headed = [], False
    for child in node:
        if not isinstance(child, Element):
            if isinstance(child, Text) and child.data.strip():
                return False
        elif child.tag in ("ul", "ol"):
            lists.append(child)
        elif child.tag in _BOX_HEADINGS:
            headed = True
        else:
            return False
    if not headed or not lists:
        return False
    is_outline = 0 < len(lists[0].select(IN_PAGE_LINK)) == len(lists[0].select("a[href]"))
    return is_outline and all(Measure.of(each).prose < WORD for each in lists)


def above_navigation(content: Element) -> list[Element]:
    """The few words, such as an announcement, above the site's own header or navigation."""
    above: list[Element] = []
    passed, room = False, PARAGRAPH
    for node in _siblings(content, "prev"):
        if part_of(node, node.tag)[0] in (Part.HEADER, Part.NAVIGATION):
            passed = True
        elif passed:
            above.append(node)
            room -= size_of(node)
            if room < 0 or node.tag not in CONTAINERS or holds(node, f"{ANY_HEADING},pre"):
                return []
    return above


def _neighbour(node: Element, side: Literal["prev", "next"]) -> str | None:
    return next((other.tag for other in _siblings(node, side)), None)


def _siblings(node: Element, side: Literal["prev", "next"]) -> Iterator[Element]:
    """The elements on one side, nearest first."""
    others = node.previous_siblings if side == "prev" else node.next_siblings
    return (other for other in others if isinstance(other, Element))
