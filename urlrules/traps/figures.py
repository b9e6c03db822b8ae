"""The figures of a page: the numbers in its text that are neither dates nor counters."""

import re
from itertools import pairwise
from math import inf

from urlrules.traps.dates import DATE_IN_TEXT

Figures = tuple[str, ...]

#: A number with its currency or unit, if it has one. No counter has.
_NUMBER = re.compile(
    r"(?:[$€£¥] ?)?\d+(?:[.,]\d+)*"
    r"(?: ?(?:[$€£%°]|(?:[mck]?m|[mk]?g|m?l|lbs?|oz|k?[vw]|eur|euros?|usd|dollars?)\b))?"
)
_POSITION = re.compile(
    r"(?<![\d.,])\d[\d,.]*\s?(?:-|\u2013|to|bis|à|a)\s?\d[\d,.]*\s(?:of|von|sur|de|di|van)\s[\d,.]+"
    r"|\b(?:showing|results|rows|items|entries|records)\s\d[\d,.]*\s?(?:-|\u2013|to)\s?\d[\d,.]*"
    r"|\b(?:page|offset)\W{1,3}\d[\d,.]*(?:\s?(?:of|/)\s?\d[\d,.]*)?"
)
#: Only the words beside a number say what it is, so the middle of a long stretch is passed over.
_REACH = 40
_STRETCH = re.compile(rf"(?<!\D)\D{{{2 * _REACH + 1},}}")
#: How far a counter is from a number in the URL, or from its value a few pages before.
_STEP = 3
_MAX_DIGITS = 20
_DAYS_IN_MONTH, _WEEKS_IN_YEAR = 28, 53


def figures_of(text: str, address: str) -> Figures:
    """``text`` is in lower case, and ``address`` is the page's path and query."""
    text = _STRETCH.sub(lambda it: f"{it[0][:_REACH]}|{it[0][-_REACH:]}", text)
    numbers = _NUMBER.findall(DATE_IN_TEXT.sub(" ", _POSITION.sub(" ", text)))
    values = [_whole(it) for it in numbers]
    # Numbers that count up one by one are a pager's buttons or a month's days.
    counting = {
        index + side
        for index, (first, second) in enumerate(pairwise(values))
        if first is not None and second == first + 1
        for side in (0, 1)
    }
    own = [it for it in map(_whole, re.findall(r"\d+", address)) if it is not None]
    counters = {it + step for it in own for step in range(-_STEP, _STEP + 1)}
    if len(counting) >= _DAYS_IN_MONTH:
        counters.update(range(_WEEKS_IN_YEAR + 1))
    return tuple(
        number
        for index, number in enumerate(numbers)
        if index not in counting and values[index] not in counters
    )


def differ(ours: Figures, theirs: Figures) -> bool:
    """Whether two pages' figures differ by more than the steps of a counter."""
    if len(ours) != len(theirs):
        return True
    changed = ((_whole(a), _whole(b)) for a, b in zip(ours, theirs, strict=True) if a != b)
    steps = {inf if a is None or b is None else abs(a - b) for a, b in changed}
    # Several counters, such as the hits of today and of all time, move in step.
    return len(steps) > 1 or any(step > _STEP for step in steps)


def _whole(number: str) -> int | None:
    """The value of a bare whole number, which may have a mark between its thousands."""
    first, *groups = number.replace(",", ".").split(".")
    digits = "".join([first, *groups])
    is_fraction = groups and (first == "0" or {*map(len, groups)} != {3})
    return (
        None if is_fraction or len(digits) > _MAX_DIGITS or not digits.isdecimal() else int(digits)
    )
