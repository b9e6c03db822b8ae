"""Small questions about a parsed tree. None recurses, so any depth is safe."""

from collections.abc import Container, Iterator

from selectolax.lexbor import LexborNode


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


def collapse(text: str) -> str:
    """The text with one space for each run of whitespace, and none at the ends."""
    return " ".join(text.split())


def walk(root: LexborNode, skip: Container[str]) -> Iterator[LexborNode]:
    """The nodes below root in document order, without entering the tags in `skip`."""
    pending = [root.first_child]
    while pending:
        node = pending.pop()
        while node is not None:
            yield node
            child = node.first_child
            if child is None or node.tag in skip:
                node = node.next
            else:
                pending.append(node.next)
                node = child


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The node's parent, its parent's parent, and so on."""
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent
