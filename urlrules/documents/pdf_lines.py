"""The lines of a PDF page, with where they stand, and the paragraphs that they form."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from ctypes import c_double
from itertools import pairwise
from typing import NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfTextPage

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_NUMBER = re.compile(r"[-−+]?\d{1,9}(?!\d)")
_WIDE = re.compile("[\U00010000-\U0010ffff]")
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_LIGATURES = str.maketrans(
    dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True))
)


class _Glyph(NamedTuple):
    """Where a character stands, in points from the page's bottom left."""

    left: float
    right: float
    baseline: float
    height: float
    upright: bool


class Line(NamedTuple):
    """A line's text, the characters at its ends, and the height of its type."""

    text: str
    first: _Glyph
    last: _Glyph
    """Lower than the first if PDFium has joined two lines at a hyphen."""
    height: float


class PageText:
    """The text of one page, in the order in which the file draws it."""

    def __init__(self, page: PdfTextPage) -> None:
        self._page = page.raw
        self._text: str = page.get_text_range(errors="replace")
        self._wide = [match.start() for match in _WIDE.finditer(self._text)]

    def lines(self) -> list[Line]:
        """The lines that hold any text."""
        lines: list[Line] = []
        for match in _LINE.finditer(self._text):
            first, last = self._glyph(match.start()), self._glyph(match.end() - 1)
            text = self._with_exponents(*match.span()).translate(_LIGATURES)
            height = max(first.height, last.height)
            line = Line(text, first, last, height)
            if lines and first.upright and _goes_on(lines[-1], line):
                before = lines.pop()
                line = before._replace(text=before.text + _joint(before, line) + text, last=last)
            lines.append(line)
        return lines

    def _glyph(self, offset: int) -> _Glyph:
        # PDFium counts in UTF-16 units.
        index = pdfium.FPDFText_GetCharIndexFromTextIndex(
            self._page, offset + bisect_left(self._wide, offset)
        )
        x, y, box = c_double(), c_double(), pdfium.FS_RECTF()
        pdfium.FPDFText_GetCharOrigin(self._page, index, x, y)
        pdfium.FPDFText_GetLooseCharBox(self._page, index, box)
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._page, index, matrix)
        upright = abs(matrix.b) < matrix.a / 100
        return _Glyph(box.left, box.right, y.value, box.top - box.bottom, upright)

    def _with_exponents(self, start: int, end: int) -> str:
        """A line with `^` before each raised number, which PDFium would run on: 10^6, not 106."""
        pieces = []
        copied = start
        for number in _NUMBER.finditer(self._text, start, end):
            last = None
            for offset in range(number.end() - 2, max(number.start() - 2, start - 1), -1):
                if self._text[offset] == " ":
                    break
                last = last or self._glyph(number.end() - 1)
                base = self._glyph(offset)
                rise = last.baseline - base.baseline
                if abs(rise) > base.height / 6:
                    if 0 < rise < base.height and base.upright:
                        pieces.append(self._text[copied : offset + 1])
                        copied = offset + 1
                    break
        return "^".join([*pieces, self._text[copied:end]])


def _goes_on(before: Line, line: Line) -> bool:
    """PDFium may also end a line where the text rises or falls."""
    height = max(before.height, line.height)
    level = abs(before.last.baseline - line.first.baseline) < height * 0.6
    return level and -height / 4 < line.first.left - before.last.right < height


def _joint(before: Line, line: Line) -> str:
    """What stands between two pieces of one printed line."""
    height = max(before.height, line.height)
    gap = line.first.left - before.last.right
    raised = line.first.baseline - before.last.baseline > height / 6
    if (
        raised
        and gap < height / 5
        and _NUMBER.match(line.text)
        and line.first.height < before.last.height
    ):
        return "^"
    return " " if gap > height / 10 or (before.text[-1] + line.text[0]).isdigit() else ""


def paragraphs(lines: Sequence[Line]) -> Iterator[list[str]]:
    """The lines in groups that white space sets apart, with wrapped prose on one line."""
    start = 0
    for end in range(1, len(lines) + 1):
        if end < len(lines):
            drop = lines[end - 1].last.baseline - lines[end].first.baseline
            if 0 <= drop < 1.45 * max(lines[end - 1].height, lines[end].height):
                continue
        yield _unwrapped(lines[start:end])
        start = end


def _unwrapped(lines: Sequence[Line]) -> list[str]:
    left, right = min(line.first.left for line in lines), max(line.last.right for line in lines)
    joined = [lines[0].text]
    for before, line in pairwise(lines):
        last, first = before.text[-1], line.text[0]
        full = before.last.right > right - (right - left) / 6
        if full and len(before.text) > 15 and _UNSPACED.match(last) and _UNSPACED.match(first):
            joined[-1] += line.text
        elif full and _reads_on(before.text, first):
            joined[-1] += " " + line.text
        else:
            joined.append(line.text)
    return joined


def _reads_on(text: str, following: str) -> bool:
    """Whether a full line is prose that goes on. Rows of code and of tables keep their lines."""
    words = text.split()
    if text.startswith(("#", "//", "$ ", "% ")) or text.endswith("."):
        return False
    prose = len(words) > 4 and sum(map(str.isalpha, words)) > len(words) * 0.6
    unfinished = text[-1].isalpha() or text[-1] == ","
    return prose and (
        following.islower() or (unfinished and (following.isalnum() or following in '(“"'))
    )
