"""Small operations on a parsed tree. None recurses, so any depth is safe."""

from turbohtml import Element, Text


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
