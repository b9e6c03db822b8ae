"""Telling an entry from the quotes, padding, comments and other columns that a file adds to it."""

import re
from os import PathLike
from typing import NamedTuple

from urlrules.rules.errors import RuleError

_PLAIN = re.compile(r"[^\s,;|\"'`“”‘’<]*")
_QUOTED = re.compile(
    r"""(?:"((?:[^"]|"")*+)"|'([^']*+)'|`([^`]++)`|“([^”]*+)”|‘([^’]*+)’|<([^<>]++)>)"""
    r"[\s,;]*+(?:#.*)?"
)
_COMMENT = re.compile(r"(?<!\s)\s++#")
#: As likely the start of a column as a part of the entry, unless every line has one.
_MAYBE_COLUMN = re.compile(r"[^=]*?([,;])(?!_)[^/=,;]*+(?<!\.html)(?:[,;][^/=]*+)?")


class Cell(NamedTuple):
    """A line without its quotes and its comment. What was in quotes is meant to the letter."""

    text: str
    is_quoted: bool


def read_cell(line: str, *, hash_is_text: bool = False) -> Cell:
    """With ``hash_is_text``, as in ``link:Issue #4``, a comment needs a space after its ``#``."""
    if _PLAIN.fullmatch(line):
        return Cell(line, False)
    if quoted := _QUOTED.fullmatch(line):
        text = quoted[quoted.lastindex or 0].replace('""', '"').strip()
        # A spreadsheet quotes a comment that has a comma in it.
        return Cell("" if text.startswith("# ") else text, True)
    for comment in _COMMENT.finditer(line):
        if not hash_is_text or not line[comment.end() : comment.end() + 1].strip():
            line = line[: comment.start()]
            break
    return Cell(line if line.strip(",; \t") else "", False)


def columns_error(where: str, noun: str) -> RuleError:
    return RuleError(
        f"{where}: it seems to have several columns or {noun}s. Give one {noun} a line, and "
        f"nothing beside it. If all of it is one {noun}, put it in double quotes."
    )


class ColumnWatch:
    """Finds a second column that no line gives away alone, as in ``/a,old`` and ``/b,new``."""

    def __init__(self) -> None:
        self._marks: set[str | None] = set()
        self._lines = 0

    def see(self, cell: Cell) -> None:
        if None not in self._marks:
            is_short = not cell.is_quoted and len(cell.text) < 2000
            found = _MAYBE_COLUMN.fullmatch(cell.text) if is_short else None
            self._marks.add(found[1] if found else None)
            self._lines += 1

    def check(self, path: str | PathLike[str], noun: str) -> None:
        if self._lines > 1 and self._marks in ({","}, {";"}):
            raise columns_error(f"{path}, every line", noun)
