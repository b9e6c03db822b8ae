"""Readers for option values, which come as text or as Python values.

Each raises ValueError with what it expected.
"""

import os
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from math import isfinite
from typing import Any

from urlrules.errors import InputError
from urlrules.rules import split_list

_FLAGS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}
# A comma belongs to the URL unless the URL has no path yet, or a space or another URL follows.
_URL_BREAK = re.compile(r"[\r\n]|,\s+|,(?=https?://|$)", re.IGNORECASE)
_PAIR_BREAK = re.compile(r",\s*(?=[\w-]+=)(?![^\[]*\])")


def flag(value: Any) -> bool:
    answer = _FLAGS.get(str(value).strip().lower())
    if answer is None:
        raise ValueError("true or false")
    return answer


def whole_number(least: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        digits = str(value).strip()
        if not re.fullmatch(r"[0-9][0-9_]{0,14}", digits) or int(digits.replace("_", "")) < least:
            raise ValueError(f"a whole number, {least} or more")
        return int(digits.replace("_", ""))

    return read


def seconds(value: Any) -> float:
    try:
        number = float(value)
    except (ValueError, TypeError):
        number = -1
    if not isfinite(number) or number < 0:
        raise ValueError("a number of seconds, such as 0.5")
    return number


def size(value: Any) -> int:
    typed = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) *([kmg]i?|)b?", str(value).strip().lower())
    if not typed or (count := int(Decimal(typed[1]) * _UNITS[typed[2]])) < 1:
        raise ValueError("a size in bytes, such as 500000, 20MB or 1GiB")
    return count


def share_or_count(value: Any) -> str:
    typed = str(value).replace(" ", "")
    if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,6})?%", typed) and float(typed[:-1]) <= 100:
        return f"{float(typed[:-1]):g}%"
    if not re.fullmatch(r"[0-9]{1,15}", typed):
        raise ValueError("a share such as 20%, or a number of pages")
    return typed


def choice(choices: tuple[str, ...]) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if (typed := str(value).strip().lower()) not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return typed

    return read


def text(value: Any) -> str:
    return os.fspath(value).strip()  # type: ignore[no-any-return]


def paths(value: Any) -> list[str]:
    given = [value] if isinstance(value, str | os.PathLike) else value
    return [path for path in map(text, given) if path]


def urls(value: Any) -> list[str]:
    if not isinstance(value, str) or re.match(r'\s*\[\s*["\]]', value):
        return split_list(value)
    found: list[str] = []
    for part in _URL_BREAK.split(value):
        has_path = re.match(r"\s*(?:\w+://)?[^/?,]*[/?]", part.replace("://", "", 1))
        found += [part] if has_path else part.split(",")
    return split_list(found)


def lines(value: Any) -> list[str]:
    """Entries that may hold commas and secrets, so that no error quotes one."""
    try:
        return _lines(value)
    except InputError:
        raise InputError(
            "header and login_data take text, a list of texts or a valid JSON array of texts."
        ) from None


def _lines(value: Any) -> list[str]:
    """Entries that may hold commas: a list, a JSON array, or one a line."""
    if not isinstance(value, str) or re.match(r'\s*\[\s*["\]]', value):
        return split_list(value)
    return [line.strip() for line in value.splitlines() if line.strip()]


def pairs(value: Any) -> list[str]:
    """``name=CSS`` entries, or a dict. A comma ends one only where the next name follows."""
    if isinstance(value, Mapping):
        return [f"{name}={css}" for name, css in value.items()]
    return [pair for line in _lines(value) for pair in _PAIR_BREAK.split(line)]
