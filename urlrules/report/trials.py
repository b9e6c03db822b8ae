"""Trying changed rules on a crawl's own URLs, all in one pass."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache

from urlrules.outcome import Row
from urlrules.rules import Rule, RuleError, Rules
from urlrules.rules.rule import read_rule

_INDEXING_LISTS = ("include", "index_include", "index_exclude")


@dataclass
class Trial:
    """``text`` in the place of ``rule``, and the URLs whose verdict that would change."""

    rule: Rule
    text: str
    ignore_case: bool
    only: Callable[[Row], bool] | None = None
    count: int = 0
    example: str = ""
    """The shortest of those URLs."""

    def add(self, url: str) -> None:
        if not self.count or (len(url), url) < (len(self.example), self.example):
            self.example = url
        self.count += 1


def run_trials(
    trials: Sequence[Trial], rows: Callable[[], Iterable[Row]], rules: Sequence[Rule]
) -> None:
    """Fill in the count and example of each trial. One that is no valid rule finds nothing."""
    batches: dict[bool, dict[tuple[str, str], list[Trial]]] = defaultdict(dict)
    for trial in trials:
        entry = trial.rule.list, trial.text
        try:
            read_rule(trial.text, trial.rule.list, 1, date.today())
        except RuleError:
            continue
        batches[trial.ignore_case].setdefault(entry, []).append(trial)
    if not batches:
        return

    @cache
    def without_group(name: str, group: str, ignore_case: bool) -> Rules | None:
        """The rules that can still refuse a URL once one group of includes is satisfied."""
        lists = ("include",) if name == "include" and group != "ext" else _INDEXING_LISTS
        rest = [r for r in rules if r.list in lists and (r.list, r.group) != (name, group)]
        return _compile([(r.list, r.text) for r in rest], ignore_case) if rest else None

    def changes(trial: Trial, row: Row) -> bool:
        rule = trial.rule
        if row.reason != _reason_at_stake(rule) or (trial.only and not trial.only(row)):
            return False
        rest = None if rule.excludes else without_group(rule.list, rule.group, trial.ignore_case)
        return rest is None or rest.check(row.url, row.link_text).reason != row.reason

    passes = [
        (
            {_reason_at_stake(trial.rule) for same in batch.values() for trial in same},
            _compile(batch, ignore_case),
            batch,
        )
        for ignore_case, batch in batches.items()
    ]
    for row in rows():
        for reasons, matcher, batch in passes:
            if row.reason in reasons:
                for hit in matcher.matching(row.url, row.link_text):
                    for trial in batch[hit.list, hit.text]:
                        if changes(trial, row):
                            trial.add(row.url)


def _reason_at_stake(rule: Rule) -> str | None:
    """Return the reason of the rows that a wider form of ``rule`` could change."""
    if rule.excludes:
        return None
    return "not-included" if rule.list == "include" and rule.kind != "ext" else "not-indexed"


def _compile(entries: Iterable[tuple[str, str]], ignore_case: bool) -> Rules:
    lists: dict[str, list[str]] = defaultdict(list)
    for name, text in entries:
        lists[name].append(text)
    return Rules(
        include=lists["include"],
        exclude=lists["exclude"],
        index_include=lists["index_include"],
        index_exclude=lists["index_exclude"],
        ignore_case=ignore_case,
    )
