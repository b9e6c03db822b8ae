"""The compiled set: which of many rules match a subject, in one pass over it."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import re2

from urlrules.rules.errors import RuleError
from urlrules.rules.form import Clause, unmarked

REGEX_SECONDS = 0.1
TIMED_OUT = 1 << 30
"""Added to the number of a rule whose regex ran out of time."""

# RE2 reports a search that ran out of memory as one that found nothing. This pattern is in every
# set and matches every subject, so an empty result can only be a failure.
_SENTINEL = r"\z"
_BASE_MEMORY = 128 << 20
_MEMORY_PER_CHARACTER = 100

_Search = Callable[[bytes], list[int] | None]


class Matcher:
    """Numbered rules, compiled together.

    ``search`` gives the patterns found in UTF-8, which `rules` turns into rule numbers. Pattern 0
    is always found; pattern 1 is ``probe``, which lets the caller ask a question of its own in
    the same pass.
    """

    def __init__(
        self, clauses: Sequence[tuple[int, Clause]], *, ignore_case: bool, probe: str = _SENTINEL
    ) -> None:
        self._flags = "(?i)" if ignore_case else ""
        self._compiled: dict[str, Any] = {}
        uses = Counter(pattern for _, clause in clauses for pattern in clause.patterns)
        ids = {pattern: index for index, pattern in enumerate(uses, 2)}
        # For each pattern, the rules that it settles, and the clauses that it is a part of.
        self._settles: list[tuple[int, ...]] = [()] * (len(ids) + 2)
        self._part_of: dict[int, list[tuple[int, frozenset[int], Clause]]] = {}
        settles: dict[int, list[int]] = {}
        for number, clause in clauses:
            if len(clause.patterns) == 1 and clause.confirm is None:
                settles.setdefault(ids[clause.patterns[0]], []).append(number)
            else:
                rarest = ids[min(clause.patterns, key=uses.__getitem__)]
                needed = frozenset(ids[pattern] for pattern in clause.patterns)
                self._part_of.setdefault(rarest, []).append((number, needed, clause))
        self._to_confirm = {
            index
            for index, parts in self._part_of.items()
            if any(clause.confirm is not None for *_, clause in parts)
        }
        for index, numbers in settles.items():
            self._settles[index] = tuple(numbers)
        size = sum(map(len, ids)) + sum(clause.repeats for _, clause in clauses)
        self.search = _compile(
            [probe, *(self._flags + pattern for pattern in ids)],
            _BASE_MEMORY + _MEMORY_PER_CHARACTER * size,
        )

    def match(self, subject: str) -> list[int]:
        """The numbers of the rules that match, in no order and perhaps repeated."""
        found = self.search(subject.encode())
        if found is None:
            raise RuleError(
                "The rules ran out of memory on a URL, so it has no verdict. "
                "Use fewer rules with many wildcards or counted repeats."
            )
        return self.rules(found, subject)

    def rules(self, found: Sequence[int], subject: str) -> list[int]:
        """The numbers of the rules that match, given the patterns found in the subject."""
        numbers: list[int] = []
        for index in found:
            numbers += self._settles[index]
            if index in self._part_of:
                for number, needed, clause in self._part_of[index]:
                    if needed.issubset(found):
                        try:
                            if self._confirm(clause, subject):
                                numbers.append(number)
                        except TimeoutError:
                            numbers.append(number + TIMED_OUT)
        return numbers

    def is_settled(self, found: Sequence[int]) -> bool:
        """Whether these patterns mean the same rules in whichever subject they are found."""
        return self._to_confirm.isdisjoint(found)

    def _confirm(self, clause: Clause, subject: str) -> bool:
        if clause.confirm is None:
            return True
        if clause.on_ascii is not None and subject.isascii():
            return clause.on_ascii
        if clause.confirm not in self._compiled:
            import regex

            self._compiled[clause.confirm] = regex.compile(self._flags + clause.confirm, regex.V0)
        search = self._compiled[clause.confirm].search
        return search(unmarked(subject), timeout=REGEX_SECONDS) is not None


def _compile(patterns: list[str], memory: int) -> _Search:
    """A search that gives 0 and the position, counted from 1, of each pattern found."""
    options = re2.Options()
    options.max_mem = memory
    options.log_errors = False
    options.never_capture = True
    compiled = re2.Set.SearchSet(options)
    try:
        for pattern in (_SENTINEL, *patterns):
            compiled.Add(pattern)
        compiled.Compile()
    except re2.error:
        # RE2 gives up on a set of more than a million syntax nodes, however much memory it has.
        if len(patterns) == 1:
            raise RuleError("A rule is too complex to compile. Split it into several.") from None
        del compiled
        half = len(patterns) // 2
        return _joined(_compile(patterns[:half], memory), _compile(patterns[half:], memory), half)
    search: _Search = compiled.Match
    return search


def _joined(first: _Search, second: _Search, offset: int) -> _Search:
    def search(subject: bytes) -> list[int] | None:
        found, more = first(subject), second(subject)
        if found is None or more is None:
            return None
        return found + [index + offset for index in more if index]

    return search
