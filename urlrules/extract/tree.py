"""Small operations on a parsed tree. None recurses, so any depth is safe."""

from collections import defaultdict
from collections.abc import Iterable
from typing import cast

from turbohtml import Element, Node, Text, XPath


def words(listing: str) -> frozenset[str]:
    """A set, written as its members with spaces between."""
    return frozenset(listing.split())


HEADINGS = words("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | words(
    "address article aside blockquote br caption center dd details dialog dir div dl dt fieldset"
    " figcaption figure footer form header hgroup hr legend li main menu nav noscript ol p pre"
    " search section summary table td th tr ul"
)
"""The elements whose edges end a word."""

_CLASS_ATTRIBUTES = XPath("descendant::*/@class")


class Classes:
    """The classes that a page uses, so that it is never searched for one that it lacks."""

    def __init__(self, body: Element) -> None:
        self.used = words(" ".join(set(cast("list[str]", _CLASS_ATTRIBUTES(body)))))

    def select(self, root: Element, names: Iterable[str], tag: str = "") -> list[Element]:
        """The elements below root with one of these classes, and with this tag if one is given."""
        used = self.used.intersection(names)
        return root.select(",".join([f"{tag}.{name}" for name in used])) if used else []


def collapse(text: str) -> str:
    """The text with one space for each run of whitespace, and none at the ends."""
    return " ".join(text.split())


def outermost(root: Element, selector: str) -> list[Element]:
    """The matches below root that lie in no other match."""
    matches = root.select(selector)
    if len(matches) < 2:
        return matches
    found: list[Element] = []
    covered: set[Element] = set()
    for match in matches:
        if match not in covered:
            found.append(match)
            covered.update(match.select(selector))
    return found


def remove(node: Element) -> None:
    """Take an element out. A block leaves a space, so that the words around it stay apart.

    The element's descendants keep it as their ancestor.
    """
    if node.tag in BLOCKS and node.parent is not None:
        node.insert_before(Text(" "))
    node.extract()


def number_in(node: Element, attribute: str, default: int) -> int:
    """An attribute's value as a whole number of modest size."""
    value = (node.attr(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default


def parent_of(node: Node) -> Element | None:
    """The element that holds a node."""
    parent = node.parent
    return parent if isinstance(parent, Element) else None


def neighbour(siblings: Iterable[Node]) -> Element | None:
    """The first element among a node's next or previous siblings, unless text comes before it."""
    for sibling in siblings:
        if isinstance(sibling, Element):
            return sibling
        if sibling.text.strip() and isinstance(sibling, Text):
            break
    return None


def by_tag(root: Node, tags: Iterable[str]) -> defaultdict[str, list[Element]]:
    """The elements below root with these tags, found in one pass."""
    found = defaultdict(list)
    for node in root.iter_elements(tags):
        found[node.tag].append(node)
    return found
