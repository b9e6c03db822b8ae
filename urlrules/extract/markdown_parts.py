"""Split Markdown into parts of a limited size, each of which is valid Markdown by itself."""

import re

from urlrules.extract.packing import Room, pack, split_by_length, split_prose

_MARKER = r"(?:[-+*]|\d{1,9}[.)])"
_TABLE_HEAD = r"(?=[^\n|]*+\|).*+\n(?=[ :|]*+-)[-:| ]++$"
_BLOCK = re.compile(
    rf"""^(?:
      (?P<code> \ {{0,3}} (?P<fence>`{{3,}}+(?=[^`\n]*+$)|~{{3,}}+) .*+
        (?:\n(?!\ {{0,3}}(?P=fence)(?:(?<=`)`*+|~*+)\ *+$).*+)*+ (?P<closing>\n.*+)? )
    | (?P<quote> \ {{0,3}}>.*+ (?:\n\ {{0,3}}>.*+)*+ )
    | (?P<item> (?P<marker>(?P<indent>\ {{0,3}}){_MARKER}(?:\ |$)) .*+
        (?:\n(?:\ *+\n)*+(?P=indent)\ \ .*+)*+ )
    | (?P<table> {_TABLE_HEAD} (?:\n[^\n|]*+\|.*+)*+ )
    | \#{{1,6}}\ .*+
    | [^\S\n]*+\S.*+
        (?:\n(?!\ {{0,3}}(?:```|~~~|>|\#{{1,6}}\ |{_MARKER}\ )|{_TABLE_HEAD})[^\S\n]*+\S.*+)*+
    )""",
    re.MULTILINE | re.VERBOSE,
)
_QUOTE_MARK = re.compile(r"^ {0,3}> ?", re.MULTILINE)
_ANY_LINE = re.compile(r"^.*", re.MULTILINE)
_CELL_EDGE = re.compile(r"(?<!\\)\|")
# Lists and quotes nested deeper than this many columns are split as prose, to bound the work.
_WIDEST_MARGIN = 60


def split_markdown(text: str, room: Room, taken: int = 0) -> list[str]:
    """Parts cut between blocks. A block is cut only if it cannot fit in a part of its own."""
    blocks = list(_BLOCK.finditer(text))

    def split(index: int, taken: int) -> list[str]:
        return _split_block(blocks[index], room, taken)

    return pack(text, [block.span() for block in blocks], room, taken, split)


def _split_block(block: re.Match[str], room: Room, taken: int) -> list[str]:
    if block["table"]:
        return _split_table(block[0], room, taken)
    if block["code"] and (parts := _split_code(block, room, taken)):
        return parts
    if mark := "> " if block["quote"] else block["marker"]:
        inner = Room(room.size, room.margin + len(mark))
        if inner.margin <= min(room.size // 5, _WIDEST_MARGIN):
            if block["quote"]:
                parts = split_markdown(_QUOTE_MARK.sub("", block[0]), inner, taken)
                return [_prefixed(part, mark, mark) for part in parts]
            return _split_item(block[0], mark, inner, taken)
    return split_prose(block[0], room, taken, markdown=True)


def _split_item(item: str, marker: str, room: Room, taken: int) -> list[str]:
    """Only the first part is a list item: a second marker would claim a second item."""
    inside = re.sub(rf"\n {{1,{len(marker)}}}", "\n", item[len(marker) :])
    first, *rest = split_markdown(inside, room, taken) or [""]
    return [_prefixed(first, marker, " " * len(marker)), *rest]


def _prefixed(text: str, first: str, later: str) -> str:
    head, *lines = text.split("\n")
    return "\n".join([first + head, *(later + line if line else later.strip() for line in lines)])


def _split_code(block: re.Match[str], room: Room, taken: int) -> list[str]:
    """Each part between the block's own fences. No parts if those leave too little room."""
    opening, _, code = block[0].removesuffix(block["closing"] or "").partition("\n")
    fence = block["fence"]
    if fence in code:
        # Cut out of a long line, such a run could end up alone on a line and close the block.
        longer = max(re.findall(f"{fence}+", code), key=len) + fence[0]
        opening, fence = opening.replace(fence, longer, 1), longer
    inner = room.less(room.cost(f"{opening}\n{fence}") + 1)
    if inner.size - inner.margin < 10:
        return []
    spans = [line.span() for line in _ANY_LINE.finditer(code)]

    def split(index: int, taken: int) -> list[str]:
        return split_by_length(code[slice(*spans[index])], inner, taken)

    return [f"{opening}\n{part}\n{fence}" for part in pack(code, spans, inner, taken, split)]


def _split_table(table: str, room: Room, taken: int) -> list[str]:
    """Each part under the header row."""
    header, rule, *rows = table.split("\n")
    head = f"{header}\n{rule}\n"
    inner = room.less(room.cost(head) - room.margin)
    columns = len(_cells(rule))
    cell_room = inner.less(inner.cost(_row([""] * columns)))
    all_fit = max(map(inner.cost, rows), default=room.size) <= inner.size
    if not all_fit and (cell_room.size < room.size // 10 or not rows):
        return _split_columns([_cells(line) for line in (header, rule, *rows)], room)
    body = table[len(head) :]
    spans = [line.span() for line in _ANY_LINE.finditer(body)]

    def split(index: int, _taken: int) -> list[str]:
        cells = _cells(rows[index])
        cells[columns - 1 :] = [" ".join(cells[columns - 1 :])]
        return _split_row(cells, Room(cell_room.size))

    return [head + part for part in pack(body, spans, inner, taken, split)]


def _split_row(cells: list[str], room: Room) -> list[str]:
    """Several rows for one, with each cell's text in its own column."""
    rows = [[""] * len(cells)]
    used = 0
    for column, cell in enumerate(cells):
        taken = used if used <= room.size // 2 else 0
        for piece in split_prose(cell, room, taken, markdown=True):
            if rows[-1][column] or used + len(piece) > room.size:
                rows.append([""] * len(cells))
                used = 0
            rows[-1][column] = piece
            used += len(piece)
    return [_row(row) for row in rows]


def _split_columns(grid: list[list[str]], room: Room) -> list[str]:
    """A table whose header leaves no room for its rows, as narrower tables."""
    header, rule, *rows = grid
    if len(rule) == 1:
        halves = [[[""], ["---"], header, *rows]]
    else:
        middle = len(rule) // 2
        halves = [
            [header[side] or [""], rule[side], *(row[side] for row in rows if any(row[side]))]
            for side in (slice(middle), slice(middle, None))
        ]
    parts = []
    for half in halves:
        table = "\n".join(map(_row, half))
        parts += [table] if room.cost(table) <= room.size else _split_table(table, room, 0)
    return parts


def _cells(row: str) -> list[str]:
    cells = _CELL_EDGE.split(row.strip().removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.strip() for cell in cells]


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
