"""Everything that one pass over a crawl's rows can count."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, zip_longest

from urlrules.outcome import ELSEWHERE, Row
from urlrules.rules import Rule, Rules

_OVERRULING = frozenset({"off-site", "extension", "excluded"})
_MAX_ORIGINS = 1000
_DEAD = (404, 410)
_FAILURES_SHOWN = 5
_MAX_CAUSES = 1000
_ADDRESS = re.compile(r"(?<!\S)(?=\S*?[.:/]\w)\S+")


class Tally:
    """Counts of outcomes and of rule hits. Its size follows the rules, not the rows."""

    def __init__(self, rows: Iterable[Row], rules: Rules) -> None:
        self.outcomes: dict[tuple[str | None, str | None], int] = defaultdict(int)
        """How many rows have each reason and deciding rule."""
        self.origins: dict[str, int] = defaultdict(int)
        """How many rows within the crawl's scope have each ``scheme://host``."""
        self.unfollowed = 0
        """How many links were not fetched for want of an include."""
        self.dead_links = 0
        """How many failed rows answered 404 or 410."""
        self._failures: dict[tuple[int, str], list[Row]] = {}
        # By id(rule): hashing a rule for each hit would cost as much as matching it.
        self._hits: dict[int, int] = defaultdict(int)
        self._refused: dict[int, Row | None] = {}

        has_rules = bool(rules.rules)
        for row in rows:
            self.outcomes[row.reason, row.rule] += 1
            if row.reason == "failed":
                self._note_failure(row)
            if has_rules:
                self._match(row, rules)

        self.by_reason: Counter[str | None] = Counter()
        for (reason, _), count in self.outcomes.items():
            self.by_reason[reason] += count

    def failures(self) -> list[Row]:
        """A few failed rows: one of each cause before a second of any, and dead links last."""
        causes = sorted(self._failures.values(), key=lambda rows: rows[0].status in _DEAD)
        return [row for row in chain(*zip_longest(*causes)) if row][:_FAILURES_SHOWN]

    def _note_failure(self, row: Row) -> None:
        self.dead_links += row.status in _DEAD
        # Details that differ only in a URL, a host or a port have one cause.
        cause = row.status, _ADDRESS.sub("", row.detail or "")
        if cause in self._failures or len(self._failures) < _MAX_CAUSES:
            rows = self._failures.setdefault(cause, [])
            if len(rows) < _FAILURES_SHOWN:
                rows.append(row)

    def _match(self, row: Row, rules: Rules) -> None:
        url, reason = row.url, row.reason
        for rule in rules.matching(url, row.link_text):
            key = id(rule)
            self._hits[key] += reason not in ELSEWHERE
            if reason not in _OVERRULING:
                self._refused[key] = None
            elif (first := self._refused.setdefault(key, row)) and first.reason == "off-site":
                self._refused[key] = row
        if reason not in ELSEWHERE:
            origin = url[: url.find("/", len("https://"))]
            if origin in self.origins or len(self.origins) < _MAX_ORIGINS:
                self.origins[origin] += 1
            if reason == "not-included" and row.referrer:
                self.unfollowed += 1

    def hits(self, rule: Rule) -> int | None:
        """Count the site's URLs that ``rule`` matches; ``None`` where the rows cannot tell."""
        matched = self._hits.get(id(rule), 0)
        if not rule.excludes:
            return None if rule.kind == "type" else matched
        # An exclude may have acted on what a row lacks: a media type, a stripped parameter.
        reasons = ("excluded", "content-type") if rule.list == "exclude" else ("not-indexed",)
        return max(matched, sum(self.outcomes.get((why, rule.text), 0) for why in reasons))

    def overruled(self, rule: Rule) -> Row | None:
        """Return one of the rule's hits if every one of them was refused at an earlier stage."""
        return self._refused.get(id(rule))

    def is_idle(self, rule: Rule) -> bool:
        """Tell whether ``rule`` is known to have matched no URL that was left for it to decide."""
        if rule.kind == "type":
            return False
        row = self.overruled(rule)
        if row and not (rule.excludes and row.reason == "excluded"):
            return True
        return not self.hits(rule)
