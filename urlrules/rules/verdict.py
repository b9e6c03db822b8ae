"""The verdict on a URL, and how it follows from the rules that match."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from urlrules.rules.matcher import TIMED_OUT
from urlrules.rules.rule import Rule


class Verdict(NamedTuple):
    """What the rules say of one URL. True when it is allowed."""

    allowed: bool
    """Whether it may be fetched."""
    indexed: bool
    """Whether it is also kept."""
    reason: str | None = None
    rule: str | None = None
    """The deciding rule or extension as it was typed, where there is one."""

    def __bool__(self) -> bool:
        return self.allowed


ALLOWED = Verdict(True, True)

# One bit for each group of includes. The first four decide what is fetched, the rest what is kept.
_BITS = {
    key: 1 << index
    for index, key in enumerate(
        product(("include", "index_include"), ("url", "server", "dir", "file", "ext"))
    )
}
_FETCH_GROUPS = 0b01111
_INCLUDE_GROUPS = 0b11111
_PRECEDENCE = ("excluded", "content-type", "not-included", "not-indexed")


class Precedence:
    """Turns the numbers of the rules that match, their places in ``rules``, into a verdict."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._bits = [_BITS.get((rule.list, rule.group), 0) for rule in rules]
        self._refusals = [_refusal(rule) if rule.excludes else ALLOWED for rule in rules]
        # Of several refusals, the earliest stage wins, and within it the rule typed first.
        self._ranks = [
            _PRECEDENCE.index(refusal.reason) * len(rules) + number if refusal.reason else 0
            for number, refusal in enumerate(self._refusals)
        ]
        groups: dict[int, list[str]] = {}
        self._awaiting_type = 0
        for rule, bit in zip(rules, self._bits, strict=True):
            if bit:
                groups.setdefault(bit, []).append(rule.text)
                self._awaiting_type |= bit if rule.kind == "type" else 0
        self._required = sum(groups)
        self._unmet = {
            bits: _unmet(bits, groups)
            for bits in range(self._required + 1)
            if bits & self._required == bits
        }

    def decide(self, numbers: list[int], type_known: bool, exempt: bool) -> Verdict:
        unmet = self._required if type_known else self._required & ~self._awaiting_type
        if exempt:
            unmet &= ~_INCLUDE_GROUPS
        first = -1
        for number in numbers:
            if number >= TIMED_OUT:
                return self._after_time_out(numbers, type_known, exempt)
            if bit := self._bits[number]:
                unmet &= ~bit
            elif first < 0 or self._ranks[number] < self._ranks[first]:
                first = number
        if first < 0 or (unmet & _FETCH_GROUPS and self._refusals[first].allowed):
            return self._unmet[unmet]
        return self._refusals[first]

    def _after_time_out(self, numbers: list[int], type_known: bool, exempt: bool) -> Verdict:
        """A rule that ran out of time refuses the URL, at the stage of its own list."""
        late = [self._rules[number - TIMED_OUT] for number in numbers if number >= TIMED_OUT]
        verdicts = [_refusal(rule) for rule in late if not (exempt and rule.list == "include")]
        verdicts.append(self.decide([n % TIMED_OUT for n in numbers], type_known, exempt))
        return min(verdicts, key=lambda verdict: (*_PRECEDENCE, None).index(verdict.reason))


def _refusal(rule: Rule) -> Verdict:
    if rule.list == "exclude":
        reason = "content-type" if rule.kind == "type" else "excluded"
        return Verdict(False, False, reason, rule.text)
    if rule.list == "include":
        return Verdict(False, False, "not-included", rule.text)
    return Verdict(True, False, "not-indexed", rule.text)


def _unmet(bits: int, groups: dict[int, list[str]]) -> Verdict:
    """The verdict when these groups are not satisfied. It names a rule if one alone is at fault."""
    if not bits:
        return ALLOWED
    fetched = not bits & _FETCH_GROUPS
    at_fault = bits if fetched else bits & _FETCH_GROUPS
    texts = groups.get(at_fault, [])
    rule = texts[0] if len(texts) == 1 else None
    return Verdict(fetched, False, "not-indexed" if fetched else "not-included", rule)
