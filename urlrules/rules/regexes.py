"""``re:``: Python's regular expressions, rewritten for RE2 and for the subject's marks.

The pattern is read by the standard library's own parser, so it means what it means to `re`.
Where RE2 cannot say the same thing, it gets a looser pattern that finds candidates, and the
``regex`` package gets a strict one that decides.
"""

import re
import warnings
from collections.abc import Sequence
from importlib import import_module
from itertools import groupby
from typing import Any

from urlrules.rules.errors import PatternError
from urlrules.rules.form import (
    HOST_START,
    NEVER,
    QUERY_START,
    ROOT,
    UNMATCHABLE,
    URL_CHAR,
    Clause,
    char_set,
    escape_anywhere,
)
from urlrules.rules.wildcards import MAX_NESTING
from urlrules.urls.normal import readable

MAX_REPEATED = 100_000
_RE2_MAX_COUNT = 1000  # also for the product of nested counts

# The only parser of this syntax. It has no public name and no type stubs.
_sre = import_module("re._parser")
_Items = Sequence[tuple[Any, Any]]
_ROOT_SLASH = _sre.LITERAL, -1
_SLASH = _sre.LITERAL, ord("/")
_REPEATS = {_sre.MAX_REPEAT: "", _sre.MIN_REPEAT: "?", _sre.POSSESSIVE_REPEAT: "+"}
_STARTS = (_sre.AT, _sre.AT_BEGINNING), (_sre.AT, _sre.AT_BEGINNING_STRING)
_ENDS = (_sre.AT, _sre.AT_END), (_sre.AT, _sre.AT_END_STRING)

_WORD = r"\p{L}\p{N}_"
_NON_ASCII = r"(?-i:[^\x00-\x7f])"
# Each category's printable ASCII members, its non-ASCII members, and whether it is a complement.
_CATEGORIES = {
    category: (
        [(code, code) for code in range(0x20, 0x80) if re.match(escape, chr(code))],
        members,
        escape.isupper(),
    )
    for category, escape, members in (
        (_sre.CATEGORY_DIGIT, r"\d", r"\p{Nd}"),
        (_sre.CATEGORY_NOT_DIGIT, r"\D", r"\p{Nd}"),
        (_sre.CATEGORY_WORD, r"\w", _WORD),
        (_sre.CATEGORY_NOT_WORD, r"\W", _WORD),
        (_sre.CATEGORY_SPACE, r"\s", r"\p{Z}\x85"),
        (_sre.CATEGORY_NOT_SPACE, r"\S", r"\p{Z}\x85"),
    )
}


def translate_regex(body: str) -> list[Clause]:
    items, flags = _parse(body)
    fast = _Writer(strict=False)
    pattern = fast.write(_trim(items), flags)
    if fast.repeated > MAX_REPEATED:
        raise PatternError(f"its counted repeats stand for over {MAX_REPEATED:,} characters")
    if not fast.loose and not fast.loose_beyond_ascii:
        return [Clause((pattern,), repeats=fast.repeated)]
    strict = _Writer(strict=True).write(items, flags)
    clauses = [Clause((pattern,), strict, None if fast.loose else True, fast.repeated)]
    if fast.has_boundary:
        # RE2 takes no letter beyond ASCII for part of a word, so it may miss a boundary there.
        pattern = _Writer(strict=False, boundaries=False).write(_trim(items), flags)
        clauses.append(Clause((pattern,), strict, False, fast.repeated))
    return clauses


def literal_start(body: str) -> str:
    """The text with which every match of an anchored regex opens, taking ``s?`` for ``s``."""
    items, _ = _parse(body.replace("https?:", "https:", 1))
    text = ""
    for op, value in items[items[0] in _STARTS :] if items else ():
        if op is _sre.ANY and text.count("/") == 2:  # an unescaped dot in the host
            value = ord(".")
        elif op is not _sre.LITERAL:
            break
        text += chr(value)
    return text


def _parse(body: str) -> tuple[_Items, int]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _sre.parse(body)
    except re.error as error:
        raise PatternError(f"it is not valid: {error}") from None
    except (OverflowError, RecursionError, ValueError) as error:
        raise PatternError(f"Python cannot read it: {error}") from None
    return tree.data, tree.state.flags


def _trim(items: _Items) -> _Items:
    """Without a ``.*`` at either end, which changes nothing in a search but its cost."""
    start = int(bool(items) and items[0] in _STARTS)
    if len(items) > start and _is_dot_star(items[start]):
        items = items[start + 1 :]
    end = len(items) - 1 - (bool(items) and items[-1] in _ENDS)
    return items[:end] if end >= 0 and _is_dot_star(items[end]) else items


def _is_dot_star(item: tuple[Any, Any]) -> bool:
    op, value = item
    return (
        op in (_sre.MAX_REPEAT, _sre.MIN_REPEAT)
        and value[:2] == (0, _sre.MAXREPEAT)
        and list(value[2]) == [(_sre.ANY, None)]
    )


def _from_root(items: _Items) -> _Items | None:
    """The items with their opening slash made the path's first, if they open with one."""
    if not items:
        return None
    (op, value), *rest = items
    if (op, value) == _SLASH:
        return [_ROOT_SLASH, *rest]
    if op in _REPEATS and list(value[2]) == [_SLASH] and value[1]:
        low, high, slash = value
        counts = max(low - 1, 0), high if high == _sre.MAXREPEAT else high - 1
        return [_ROOT_SLASH, (op, (*counts, slash)), *rest]
    if op is _sre.SUBPATTERN and (inner := _from_root(value[3])):
        return [(op, (*value[:3], inner)), *rest]
    if op is _sre.BRANCH:
        branches = [_from_root(branch) for branch in value[1]]
        if any(branches):
            pairs = zip(branches, value[1], strict=True)
            return [(op, (None, [new or [_STARTS[0], *old] for new, old in pairs])), *rest]
    return None


class _Writer:
    """Writes a parsed regex out for RE2 or, with ``strict``, for the ``regex`` package."""

    def __init__(self, *, strict: bool, boundaries: bool = True) -> None:
        self.strict = strict
        self.boundaries = boundaries
        self.loose = False
        self.loose_beyond_ascii = False
        self.has_boundary = False
        self.repeated = 0
        self._has_end = self._has_non_boundary = False
        self._copies = 1
        self._depth = 0

    def write(self, items: _Items, flags: int) -> str:
        return ("(?i)" if flags & re.IGNORECASE else "") + self._sequence(items, flags)

    def _sequence(self, items: _Items, flags: int) -> str:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise PatternError(f"it nests more than {MAX_NESTING} deep")
        items = list(items)
        if items and items[0] in _STARTS:
            items = _from_root(items[1:]) or items
        if self._copies > 1:
            self.repeated += self._copies * len(items)
        out = []
        for is_text, run in groupby(items, lambda item: item[0] is _sre.LITERAL and item[1] >= 0):
            if is_text:
                text = readable("".join([chr(code) for _, code in run]))
                out.append(NEVER if UNMATCHABLE.search(text) else escape_anywhere(text))
            else:
                out += [self._item(op, value, flags) for op, value in run]
        self._depth -= 1
        return "".join(out)

    def _item(self, op: Any, value: Any, flags: int) -> str:
        if (op, value) == _ROOT_SLASH:
            return r"(?<=\A[^/]*//[^/]*)/" if self.strict else ROOT
        if op is _sre.ANY:
            return URL_CHAR
        if op is _sre.IN:
            return self._set(value, flags)
        if op is _sre.NOT_LITERAL:
            return self._set([(_sre.NEGATE, None), (_sre.LITERAL, value)], flags)
        if op is _sre.AT:
            return self._position(value, flags)
        if op in _REPEATS:
            return self._repeat(_REPEATS[op], value, flags)
        if op is _sre.BRANCH:
            return f"(?:{'|'.join(self._sequence(branch, flags) for branch in value[1])})"
        if op is _sre.SUBPATTERN:
            group, on, off, items = value
            opening = "?i:" if on & re.IGNORECASE else "?-i:" if off & re.IGNORECASE else "?:"
            flags = (flags & ~re.ASCII if on & re.UNICODE else flags) | on
            return f"({'' if group and self.strict else opening}{self._sequence(items, flags)})"
        if op is _sre.FAILURE:
            return NEVER
        return self._beyond_re2(op, value, flags)

    def _beyond_re2(self, op: Any, value: Any, flags: int) -> str:
        self.loose = True
        if op is _sre.GROUPREF:
            return rf"\g<{value}>" if self.strict else f"{URL_CHAR}*"
        if op is _sre.ATOMIC_GROUP:
            return f"(?{'>' if self.strict else ':'}{self._sequence(value, flags)})"
        if op is _sre.GROUPREF_EXISTS:
            group, yes, no = value
            branches = f"{self._sequence(yes, flags)}|{self._sequence(no or [], flags)}"
            return f"(?({group}){branches})" if self.strict else f"(?:{branches})"
        direction, items = value
        opening = ("<" if direction < 0 else "") + ("=" if op is _sre.ASSERT else "!")
        inner = self._sequence(items, flags)
        return f"(?{opening}{inner})" if self.strict else ""

    def _repeat(self, manner: str, value: tuple[int, int, _Items], flags: int) -> str:
        low, high, items = value
        endless = high == _sre.MAXREPEAT
        counts = f"{{{low},{'' if endless else high}}}"
        outer, copies = self._copies, max(low if endless else high, 1)
        if not self.strict and outer * copies > _RE2_MAX_COUNT:
            self.loose = True
            counts, copies = "*", max(low, 1)
        self.loose |= manner == "+"
        self._copies *= copies
        inner = self._sequence(items, flags)
        self._copies = outer
        return f"(?:{inner}){counts}{manner if self.strict else ''}"

    def _position(self, where: Any, flags: int) -> str:
        if (_sre.AT, where) in _STARTS:
            return r"\A"
        at_end = (_sre.AT, where) in _ENDS
        self._has_end |= at_end
        self._has_non_boundary |= where is _sre.AT_NON_BOUNDARY
        # Both hold after the line end that closes a query, where the URL is over.
        self.loose |= self._has_end and self._has_non_boundary
        if at_end:
            return "(?m:$)"
        escape = r"\b" if where is _sre.AT_BOUNDARY else r"\B"
        if self.strict:
            word = "[0-9A-Za-z_]" if flags & re.ASCII else f"[{_WORD}]"
            after_word, after_other = "!=" if where is _sre.AT_BOUNDARY else "=!"
            return f"(?-i:(?<={word})(?{after_word}{word})|(?<!{word})(?{after_other}{word}))"
        self.has_boundary = self.loose_beyond_ascii = True
        return escape if self.boundaries else ""

    def _set(self, members: _Items, flags: int) -> str:
        negated = members[0][0] is _sre.NEGATE
        ranges: list[tuple[int, int]] = []
        beyond_ascii = []
        for op, value in members[negated:]:
            if op is _sre.LITERAL:
                ranges.append((value, value))
            elif op is _sre.RANGE:
                ranges.append(value)
            else:
                ascii_members, others, complement = _CATEGORIES[value]
                ranges += ascii_members
                if not flags & re.ASCII:
                    beyond_ascii.append(f"(?-i:(?={_NON_ASCII})[{'^' * complement}{others}])")
                elif complement:
                    beyond_ascii.append(_NON_ASCII)
        marks = "".join(
            mark
            for char, mark in ((ord("/"), HOST_START + ROOT), (ord("?"), QUERY_START))
            if any(low <= char <= high for low, high in ranges) != negated
        )
        listed = char_set(_merged(ranges), negated=negated, marks=marks)
        if not beyond_ascii:
            return listed
        self.loose_beyond_ascii = True
        others = "|".join(beyond_ascii) if self.strict else _NON_ASCII
        if negated:
            return f"(?:(?!{others}){listed})" if self.strict else listed
        return f"(?:{listed}|{others})"


def _merged(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for low, high in sorted(ranges):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return merged
