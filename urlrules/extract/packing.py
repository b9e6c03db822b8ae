"""Fit a text's blocks, lines or sentences into parts of a limited size."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import crc32

Span = tuple[int, int]

_SENTENCE_END = re.compile(
    r"""[.!?…؟।。！？\n]
    (?: (?<=[。！？]) [」』）”]*+ \s*+
      | (?<=\ \ \n) | (?<=\\\n)
      | (?<!\n) (?<!\b\w\.) (?<!\b[DM][rs]\.) ["'”’»)\]*_]*+ \s++ (?![a-z]) )""",
    re.VERBOSE,
)
# Links, images, code, formulas and bold text. The bounds keep a text full of openers linear.
_INLINE_MARKUP = re.compile(
    r"\\.|\[[^\[\]]{0,500}+\]\([^\s)]{0,2000}+\)|`[^`]{1,500}+`|\$[^\s$][^$]{0,500}+(?<!\s)\$"
    r"|\*\*[^*]{1,500}+\*\*|~~[^~]{1,500}+~~"
    # A part that began with one of these would read as a list, heading, quote or fence.
    r"| (?:[-+*>]|#++|\d{1,9}+[.)]|~~~|```)(?= |(?<=[>~`]))"
)
_LINE = re.compile(r"^.*\S", re.MULTILINE)
_JOINERS = "\u200d\ufe0f"


class Room(NamedTuple):
    """The characters that a part may take, and those that list and quote marks add to each line."""

    size: int
    margin: int = 0

    def cost(self, text: str) -> int:
        return len(text) + (self.margin and self.margin * (text.count("\n") + 1))

    def less(self, characters: int) -> "Room":
        return Room(self.size - characters, self.margin)


def pack(
    text: str,
    spans: Sequence[Span],
    room: Room,
    taken: int,
    split: Callable[[int, int], list[str]],
) -> list[str]:
    """Join neighbouring spans into parts that fit. Only a span that cannot fit alone is split.

    The first part leaves `taken` characters free if it can, for a heading or the like that the
    caller hopes to put before it. `split` gets a span's index, and a `taken` of its own.
    """
    starts, ends = _positions(text, spans, room.margin)
    parts: list[str] = []
    first = 0
    while first < len(spans):
        stop = bisect_right(ends, starts[first] + room.size - taken, first)
        if stop < len(spans) and ends[stop] - starts[stop] > room.size:
            lead = text[spans[first][0] : spans[stop][0]]
            taken += starts[stop] - starts[first]
            pieces = split(stop, taken if taken <= room.size // 2 else 0)
            if pieces and taken <= room.size // 2 and room.cost(lead + pieces[0]) <= room.size:
                pieces[0] = lead + pieces[0]
            elif stop > first:
                parts.append(text[spans[first][0] : spans[stop - 1][1]])
            parts += pieces
            first = stop + 1
        else:
            if stop < len(spans):
                half_full = bisect_left(ends, starts[first] + room.size // 2, first) + 1
                stop = max(_best_cut(text, spans, half_full, stop), first + 1)
            parts.append(text[spans[first][0] : spans[stop - 1][1]])
            first = stop
        taken = 0
    return parts


def _positions(text: str, spans: Sequence[Span], margin: int) -> tuple[list[int], list[int]]:
    """Where the spans would start and end if every line had its margin."""
    if not margin:
        return [start for start, _ in spans], [end for _, end in spans]
    starts, ends = [], []
    lines = counted = 0
    for start, end in spans:
        lines += text.count("\n", counted, start)
        starts.append(start + margin * lines)
        lines += text.count("\n", start, end)
        ends.append(end + margin * (lines + 1))
        counted = end
    return starts, ends


def _best_cut(text: str, spans: Sequence[Span], least: int, most: int) -> int:
    """The span that opens the next part.

    If each part were filled to the brim, an edit would move every later cut. A hash of the
    words at each place picks the same places again. A colon stays with what it introduces.
    """
    if least >= most:
        return most

    def rank(index: int) -> tuple[bool, int]:
        start, end = spans[index]
        opening = text[start : min(end, start + 64)].encode(errors="replace")
        return not text.endswith(":", 0, spans[index - 1][1]), crc32(opening)

    return max(range(least, most + 1), key=rank)


def split_text(text: str, size: int) -> list[str]:
    """Parts of plain text, in which each line is a block."""
    room = Room(size)
    spans = [line.span() for line in _LINE.finditer(text)]

    def split(index: int, taken: int) -> list[str]:
        return split_prose(text[slice(*spans[index])], room, taken, markdown=False)

    return pack(text, spans, room, 0, split)


def split_prose(text: str, room: Room, taken: int, *, markdown: bool) -> list[str]:
    """Parts of a paragraph, cut between sentences, else between words."""
    # In the masked copy, markup that must stay whole looks like one word.
    masked = _INLINE_MARKUP.sub(lambda match: "X" * len(match[0]), text) if markdown else text
    spans = []
    start = 0
    for stop in [*(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]:
        if length := len(text[start:stop].rstrip()):
            spans.append((start, start + length))
        start = stop

    def split(index: int, taken: int) -> list[str]:
        sentence = slice(*spans[index])
        pieces = split_by_length(text[sentence], room, taken, masked[sentence])
        return [stripped for piece in pieces if (stripped := piece.strip())]

    return pack(text, spans, room, taken, split)


def split_by_length(text: str, room: Room, taken: int, masked: str = "") -> list[str]:
    """Parts that add up to exactly the text, cut after a space where there is one."""
    parts = []
    start = 0
    while start < len(text):
        free = max(room.size - room.margin - taken, 1)
        # The second length fits even if every character is a line break.
        breaks = text.count("\n", start, start + free)
        end = start + max(free - room.margin * breaks, free // (room.margin + 1), 1)
        if end < len(text):
            end = (
                masked.rfind(" ", start + 1, end) + 1
                or text.rfind(" ", start + 1, end) + 1
                or _between_characters(text, start, end)
            )
        parts.append(text[start:end])
        start, taken = end, 0
    return parts


def _between_characters(text: str, start: int, end: int) -> int:
    """A cut at or just before `end` that parts no accent from its letter and splits no escape."""
    for cut in range(end, max(start, end - 8), -1):
        attached = unicodedata.category(text[cut])[0] == "M" or text[cut] in _JOINERS
        if not attached and text[cut - 1] not in "\\\u200d":
            return cut
    return end
