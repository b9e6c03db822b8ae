"""Small operations on a parsed tree. None recurses, so any depth is safe."""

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


def edges(root: LexborNode) -> Iterator[tuple[LexborNode, bool]]:
    """The nodes below root, each with True; an element with children comes again, with False."""
    node = root.first_child
    entered: list[LexborNode] = []
    while node is not None or entered:
        if node is None:
            node = entered.pop()
            yield node, False
        else:
            yield node, True
            if (child := node.first_child) is not None:
                entered.append(node)
                node = child
                continue
        node = node.next


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The node's parent, its parent's parent, and so on."""
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def outermost(root: LexborNode, selector: str) -> list[LexborNode]:
    """The matches that lie in no other match."""
    matches = root.css(selector)
    if len(matches) < 2:
        return matches
    found: list[LexborNode] = []
    covered: set[int] = set()
    for match in matches:
        if match.mem_id not in covered:
            found.append(match)
            covered.update(inner.mem_id for inner in match.css(selector))
    return found


def remove(node: LexborNode) -> None:
    """Take an element out, leaving it and its descendants with no parent.

    A block leaves a space, so that the words around it stay apart.
    """
    if node.tag in BLOCKS and node.parent is not None:
        node.insert_before(" ")
    node.decompose()


def number_in(node: LexborNode, attribute: str, default: int) -> int:
    """An attribute's value as a whole number of modest size."""
    value = node.attrs.sget(attribute).strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default
