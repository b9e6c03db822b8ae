"""Reduce the chosen content to the markup that turbohtml writes truly as text and as Markdown."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple, cast

from turbohtml import Element, NodeFilter, NodeIterator, Text

from urlrules.extract import marks
from urlrules.extract.callouts import quote_callouts
from urlrules.extract.codeblock import flatten_code_blocks
from urlrules.extract.tables import gather_table_parts, simplify_table
from urlrules.extract.tree import BLOCKS, HEADINGS, Classes, words
from urlrules.extract.verbatim import VERBATIM

# The writers take the first group for inline elements, and do not know the others.
_RENAMED = {
    **dict.fromkeys(words("center dialog fieldset form hgroup legend noscript search"), "div"),
    **dict.fromkeys(words("listing plaintext xmp"), "pre"),
    **dict.fromkeys(words("dir menu"), "ul"),
    **dict.fromkeys(words("s strike"), "del"),
    "caption": "div",
    "tt": "code",
}
_TAGS = (*_RENAMED, *HEADINGS, *words("sup sub q del pre table ul ol blockquote img br"), VERBATIM)
# These write nothing, but an empty one would open a paragraph.
_UNWRITTEN = "span, font, label, input, a:not([href])"
_TOUCHING = "a + a, code + code, b + b, strong + strong, i + i, em + em"
_WRITTEN_BLOCKS = BLOCKS - {*_RENAMED, "br", "td", "th", "tr"}


class Simplified(NamedTuple):
    """Content that is ready for the writers, and what they would otherwise search it for."""

    root: Element
    #: Its headings, lists, quotes, images and the like, by tag.
    tags: defaultdict[str, list[Element]]
    #: The cells, by row, of tables that became plain blocks.
    loose_rows: list[list[Element]]
    #: The elements that hold blocks and are none themselves, such as a link around a card.
    around_blocks: list[Element]
    #: The alt text of the images that are all there is in a table's cell.
    image_labels: dict[Element, str]
    #: Its characters, with nothing between blocks.
    characters: str


def simplify(root: Element, classes: Classes) -> Simplified:
    """Simplify what lies inside the element."""
    gather_table_parts(root)
    tags: defaultdict[str, list[Element]] = defaultdict(list)
    for node in list(root.iter_elements(_TAGS)):
        tag = node.tag
        if tag in _RENAMED and tag != "caption":
            node.tag = tag = _RENAMED[tag]
        tags["heading" if tag in HEADINGS else tag].append(node)
    _write_marks(root, tags, classes)
    flatten_code_blocks(tags["pre"])
    loose_rows = [row for table in tags["table"] for row in simplify_table(table)]
    for caption in tags["caption"]:
        caption.tag = _RENAMED["caption"]
    tags["blockquote"] += quote_callouts(root, classes)
    root.strip_tags(_UNWRITTEN)
    for node in root.select(_TOUCHING):
        _part_or_join(node)
    characters = root.text
    if "\xa0" in characters:
        _break_spaces(root, characters.count("\xa0"))
    parents = dict.fromkeys(map(attrgetter("parent"), root.iter_elements(_WRITTEN_BLOCKS)))
    around = [it for it in parents if it.tag not in _WRITTEN_BLOCKS]
    return Simplified(root, tags, loose_rows, around, _image_labels(tags), characters)


def _write_marks(root: Element, tags: defaultdict[str, list[Element]], classes: Classes) -> None:
    marks.write_fractions(classes.select(root, marks.FRACTION_CLASSES))
    for node in (*tags["sup"], *tags["sub"]):
        if node.tag != "span":
            marks.write_script(node)
    marks.write_note_marks(classes.select(root, marks.NOTE_CLASSES, "a"))
    for node in tags["q"]:
        node.tag = "span"
        node.insert(0, Text("“"))
        node.append(Text("”"))
    for node in tags["del"]:
        # Code has no styles, so the mark must be part of its text.
        if node.closest("pre, code, kbd, samp") is not None:
            marks.write_struck(node)


def _part_or_join(node: Element) -> None:
    """Two links that touch are two things, and two spans of one style are one."""
    previous = node.previous_sibling
    if not isinstance(previous, Element):
        return
    if node.tag != "a":
        previous.extend(list(node))
        node.extract()
    elif previous.text[-1:].isalnum() and node.text[:1].isalnum():
        targets = (previous.attr("href"), node.attr("href"))
        if all(targets) and targets[0] != targets[1]:
            node.insert_before(Text(" "))


def _image_labels(tags: defaultdict[str, list[Element]]) -> dict[Element, str]:
    cells = {image: image.closest("td") for image in tags["img"]} if tags["table"] else {}
    bare = {cell for cell in set(cells.values()) if cell and not cell.text.strip()}
    return {image: image.attr("alt") or "" for image, cell in cells.items() if cell in bare}


def _break_spaces(root: Element, count: int) -> None:
    """Put plain spaces for so many no-break ones, which a search for the words would not match."""
    for node in cast("Iterator[Text]", NodeIterator(root, NodeFilter.SHOW_TEXT)):
        if "\xa0" in (text := node.data):
            node.data = text.replace("\xa0", " ")
            count -= text.count("\xa0")
            if not count:
                return
