"""Character sets such as ``[a-z]`` and ``[^0-9]``, as globs and keywords write them."""

import re
from typing import NamedTuple

from urlrules.rules.errors import PatternError
from urlrules.rules.form import char_set

SET = r"\[[!^]?+\]?+[^\]]*\]"
_RANGE = re.compile(r"(.)(?:-(.))?")
_SLASH = ord("/")


class CharSet(NamedTuple):
    """The characters that one pair of brackets takes, as ranges of code points."""

    ranges: tuple[tuple[int, int], ...]
    negated: bool = False

    def holds(self, char: str) -> bool:
        """Whether the set takes an ASCII character, in either letter case."""
        codes = ord(char.lower()), ord(char.upper())
        listed = any(low <= code <= high for low, high in self.ranges for code in codes)
        return listed != self.negated

    def pattern(self) -> str:
        """One character of the set that is not a slash."""
        if self.negated:
            return char_set((*self.ranges, (_SLASH, _SLASH)), negated=True)
        return char_set(
            piece
            for low, high in self.ranges
            for piece in ((low, min(high, _SLASH - 1)), (max(low, _SLASH + 1), high))
        )


def read_set(token: str) -> CharSet:
    """Read text that matches `SET`, or the lone ``[`` that was left when it did not."""
    if token == "[":
        raise PatternError("the set that '[' opens is never closed")
    negated = token[1] in "!^"
    ranges = []
    for low, high in _RANGE.findall(token[1 + negated : -1]):
        if high and high < low:
            raise PatternError(f"the range '{low}-{high}' runs backwards ('{high}-{low}' does not)")
        ranges.append((ord(low), ord(high or low)))
    return CharSet(tuple(ranges), negated)
