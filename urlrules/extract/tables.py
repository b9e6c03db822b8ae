"""Give a table of data the same number of cells in every row, and undo any other table."""

from itertools import islice

from turbohtml import Element

from urlrules.extract.tree import neighbour, number_in

MAX_COLUMNS = 50
"""Spans stop counting at this column, so that a few bytes cannot make a huge grid."""

_MOST_CELLS = 5000  # In a row, and in a table that is laid out at once.
_UNFIT_FOR_CELLS = ("h1", "h2", "h3", "h4", "h5", "h6", "pre", "table")
_CELLS = ("td", "th")
_GROUPS = ("thead", "tbody", "tfoot")


def simplify_table(table: Element) -> list[list[Element]]:
    """Make a grid of the table. If it lays out a page or holds code, make plain blocks of it.

    Return the cells that became blocks, by row.
    """
    for child in [child for child in table if isinstance(child, Element)]:
        if child.tag == "caption":
            table.insert_before(child)
    if _holds_data(table) and (_is_grid(table) or _make_grid(table)):
        return []
    rows = []
    for row in _rows(table):
        rows.append(_children(row, _CELLS))
        for node in (row, *rows[-1]):
            node.tag = "div"
    for node in (table, *_children(table, _GROUPS)):
        node.tag = "div"
    return rows


def split_table(table: Element) -> None:
    """Cut a long table into short ones, since laying one out takes a kilobyte for each cell."""
    if next(islice(table.iter_elements(_CELLS), _MOST_CELLS, None), None) is None:
        return
    rows = _rows(table)
    step = max(1, _MOST_CELLS // len(_children(rows[len(rows) // 2], _CELLS) or rows[:1]))
    for start in range(0, len(rows), step):
        part = Element("table")
        table.insert_before(part)
        part.extend(rows[start : start + step])


def gather_table_parts(root: Element) -> None:
    """Put rows that were chosen without their table into one, and make blocks of lone cells."""
    for cell in _children(root, _CELLS):
        cell.tag = "div"
    table = None
    for part in _children(root, ("tr", *_GROUPS)):
        if table is not None and neighbour(part.previous_siblings) == table:
            table.append(part)
        else:
            table = part.wrap(Element("table"))


def _children(node: Element, tags: tuple[str, ...]) -> list[Element]:
    return [child for child in node if isinstance(child, Element) and child.tag in tags]


def _rows(table: Element) -> list[Element]:
    groups = (table, *_children(table, _GROUPS))
    return [row for group in groups for row in _children(group, ("tr",))]


def _holds_data(table: Element) -> bool:
    return (
        table.attr("role") not in ("presentation", "none")
        and next(table.iter_elements(_UNFIT_FOR_CELLS), None) is None
        and table.select_one(":is(td, th) + :is(td, th)") is not None
    )


def _is_grid(table: Element) -> bool:
    first = table.select_one("tr")
    width = len(_children(first, _CELLS)) if first else 0
    odd = f"[colspan], [rowspan], tr > :not(td, th), tr > :last-child:not(:nth-child({width}))"
    return width <= _MOST_CELLS and table.select_one(odd) is None


def _make_grid(table: Element) -> bool:
    """Put empty cells where others span or are missing, unless they would swamp the table."""
    widths: list[tuple[Element, int]] = []
    gaps: list[tuple[Element, int]] = []  # A cell, and how many empty ones go before it.
    taken_until: dict[int, int] = {}  # For each column, the first row that no span covers.
    count = 0
    for group in (table, *_children(table, _GROUPS)):
        taken_until.clear()
        for index, row in enumerate(_children(group, ("tr",))):
            column = filled = 0
            for cell in _children(row, _CELLS):
                while taken_until.get(column, 0) > index:
                    column += 1
                if column > filled:
                    gaps.append((cell, column - filled))
                start, filled, count = column, column + 1, count + 1
                column = max(filled, min(start + number_in(cell, "colspan", 1), MAX_COLUMNS))
                if (height := number_in(cell, "rowspan", 1)) > 1 and start < MAX_COLUMNS:
                    taken_until.update(dict.fromkeys(range(start, column), index + height))
            if filled:
                widths.append((row, filled))
    width = max(filled for _, filled in widths)
    if width > _MOST_CELLS or width * len(widths) > 4 * count + 10_000:
        return False
    for cell in table.select("[colspan], [rowspan]"):
        cell.attrs.pop("colspan", None)
        cell.attrs.pop("rowspan", None)
    for cell, missing in gaps:
        cell.insert_before(*_empty_cells(missing))
    for row, filled in widths:
        row.extend(_empty_cells(width - filled))
    return True


def _empty_cells(count: int) -> list[Element]:
    return [Element("td") for _ in range(count)]
