"""Lay a table's cells out on a grid."""

from selectolax.lexbor import LexborNode

from urlrules.extract.tree import HEADINGS, number_in

MAX_COLUMNS = 50
"""Spans stop counting at this column, so that a few bytes cannot make a huge grid."""

_UNFIT_FOR_CELLS = HEADINGS | {"pre", "table"}


def table_rows(table: LexborNode) -> list[list[LexborNode | None]]:
    """The rows of a table of data, with None where a cell spans; none for any other table."""
    if table.attrs.get("role") in ("presentation", "none"):
        return []
    nodes = table.traverse()
    next(nodes)
    rows = []
    for node in nodes:
        tag = node.tag
        if tag in _UNFIT_FOR_CELLS:
            return []
        if tag == "tr" and (cells := [cell for cell in node.iter() if cell.tag in ("td", "th")]):
            rows.append(cells)
    return _grid(rows) if any(len(cells) > 1 for cells in rows) else []


def _grid(rows: list[list[LexborNode]]) -> list[list[LexborNode | None]]:
    grid = []
    taken_until: dict[int, int] = {}  # For each column, the first row that no span covers.
    for index, cells in enumerate(rows):
        row: list[LexborNode | None] = []
        for cell in cells:
            while taken_until.get(len(row), 0) > index:
                row.append(None)
            start = len(row)
            row.append(cell)
            attributes = cell.attributes
            if "colspan" in attributes or "rowspan" in attributes:
                end = min(start + number_in(cell, "colspan", 1), MAX_COLUMNS)
                row += [None] * (end - len(row))
                until = index + number_in(cell, "rowspan", 1)
                taken_until.update(dict.fromkeys(range(start, end), until))
        grid.append(row)
    return grid
