"""The few lines that end a crawl."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from urlrules.outcome import REASONS, Row
from urlrules.report.cells import printable
from urlrules.report.tally import Tally
from urlrules.rules import Rule

_RULES_PER_REASON = 5
_RULES_LISTED = 10


@dataclass(frozen=True)
class Summary:
    """The outcome of a crawl. ``skipped`` leaves out ``failed``; ``by_reason`` has both."""

    kept: int
    by_reason: dict[str, int]
    by_rule: dict[str, Counter[str | None]]
    """For each reason, the count of each deciding rule."""
    hits: list[tuple[Rule, int]]
    """How many URLs each rule matches, the most first."""
    hints: Sequence[str]
    seconds: float | None
    dead_links: int
    """How many of the failed URLs answered 404 or 410."""
    failures: Sequence[Row]
    """A few of the failed URLs, with as many different causes as there are."""

    @classmethod
    def of(
        cls, tally: Tally, rules: Sequence[Rule], hints: Sequence[str], seconds: float | None
    ) -> "Summary":
        by_rule: dict[str, Counter[str | None]] = defaultdict(Counter)
        for (reason, rule_text), count in tally.outcomes.items():
            if reason is not None:
                by_rule[reason][rule_text] = count
        by_reason = {reason: n for reason, n in tally.by_reason.most_common() if reason}
        hits = [(rule, n) for rule in rules if (n := tally.hits(rule)) is not None]
        hits.sort(key=lambda hit: -hit[1])
        kept, failures = tally.by_reason[None], tally.failures()
        return cls(kept, by_reason, dict(by_rule), hits, hints, seconds, tally.dead_links, failures)

    @property
    def failed(self) -> int:
        return self.by_reason.get("failed", 0)

    @property
    def skipped(self) -> int:
        return sum(self.by_reason.values()) - self.failed

    def __str__(self) -> str:
        totals = f"{counted(self.kept, 'page')} kept, {self.skipped:,} skipped, "
        totals += f"{self.failed:,} failed"
        if self.seconds is not None:
            totals += f", in {self.seconds:,.1f} s"
        hints = (f"hint: {hint}" for hint in self.hints)
        lines = totals, *self._reasons(), *self._failures(), *self._hits(), *hints
        return "\n".join(map(printable, lines))

    def _reasons(self) -> Iterator[str]:
        for reason, total in self.by_reason.items():
            rules = self.by_rule[reason]
            shown = rules.most_common(_RULES_PER_REASON - (len(rules) > _RULES_PER_REASON))
            if rest := len(rules) - len(shown):
                shown.append((f"({counted(rest, 'more rule')})", total - sum(n for _, n in shown)))
            for rule, count in shown:
                yield f"{count:>7,}  {reason:<13} {rule or ''}".rstrip(" ")

    def _failures(self) -> Iterator[str]:
        if self.failures:
            yield "Failed URLs:"
        for row in self.failures:
            yield f"  {row.url}  {row.detail or REASONS['failed']}"
        if rest := self.failed - len(self.failures):
            yield f"  and {rest:,} more"

    def _hits(self) -> Iterator[str]:
        if not self.hits:
            return
        yield "URLs matched by each rule:"
        for rule, count in self.hits[:_RULES_LISTED]:
            yield f"{count:>7,}  {rule.list:<13} {rule.text}"
        if rest := self.hits[_RULES_LISTED:]:
            idle = sum(not count for _, count in rest)
            yield f"{'':>7}  and {counted(len(rest), 'more rule')}, {idle:,} with no match"


def counted(count: int, noun: str) -> str:
    """Return ``1 page`` or ``1,200 pages``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
