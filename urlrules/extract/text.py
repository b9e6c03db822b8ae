"""Plain text from a tree: a line for each block, a tab between cells, `<pre>` as it is."""

from itertools import repeat

from turbohtml import Element, PlainText, Text

from urlrules.extract.marks import write_struck
from urlrules.extract.simplify import Simplified
from urlrules.extract.tables import split_table
from urlrules.extract.tree import BLOCKS

# The parser lets no NUL into a text node, so a page cannot imitate these marks.
_CODE, _CELL = "\0c", "\0t"
_LAYOUT = PlainText(table_cell_separator="\t")
_BLOCKS = tuple(BLOCKS)


def plain_text(content: Simplified) -> str:
    """The text of the content. This spoils the tree for any other use."""
    codes = _prepare(content)
    text = content.root.to_text(_LAYOUT)
    if content.loose_rows:
        text = text.replace(_CELL, "\t")
    lines = text.split("\n")
    for at, line in enumerate(lines):  # In place, since a huge table's lines fill much memory.
        if line:
            lines[at] = _row(line) if "\t" in line else line.lstrip(" ").rstrip()
    text = "\n".join(filter(None, lines))
    if not codes:
        return text
    flows = text.split(_CODE)
    return "".join(flow + code for flow, code in zip(flows, [*codes, ""], strict=True))


def _row(line: str) -> str:
    """A table's row without padding. Tabs before its first filled cell keep columns in place."""
    row = "\t".join(map(str.strip, line.split("\t"), repeat(" "))).rstrip()
    return " ".join(filter(None, row.split(" "))) if "  " in row else row


def _prepare(content: Simplified) -> list[str]:
    """Take away the bullets, indents and joins of turbohtml's layout. Return the code blocks."""
    tags = content.tags
    for node in tags["del"]:
        write_struck(node)
    for node in (*tags["ul"], *tags["ol"], *tags["blockquote"]):
        node.tag = "div"
    for image in tags["img"]:
        if image.parent is not None:
            image.replace_with(Text(f" {content.image_labels.get(image, '')} "))
    for cells in content.loose_rows:
        if not any(next(cell.iter_elements(_BLOCKS), None) for cell in cells):
            for cell in cells:
                cell.tag = "span"
            for cell in cells[1:]:
                cell.insert_before(Text(_CELL))
    for node in content.around_blocks:
        for block in [it for it in node if isinstance(it, Element) and it.tag in BLOCKS]:
            block.insert_after(Element("br"))
    for table in tags["table"]:
        if table.tag == "table":
            split_table(table)
    # Until a first line has begun, a block inside a cell would not end the word before it.
    content.root.insert(0, Element("br"))
    codes = []
    for pre in content.root.select("pre") if tags["pre"] else ():
        codes.append(pre.text)
        pre.text = _CODE
    return codes
