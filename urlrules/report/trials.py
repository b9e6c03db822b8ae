"""Trying changed rules on a crawl's own URLs, all in one pass."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from urlrules.outcome import Row
from urlrules.report.tally import INCLUDE_LISTS
from urlrules.rules import Rule, RuleError, Rules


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


def run_trials(
    trials: Sequence[Trial], rows: Callable[[], Iterable[Row]], rules: Sequence[Rule]
) -> None:
    """Fill in the count and example of each trial. One that is no valid rule finds nothing."""
    batches: dict[bool, dict[tuple[str, str], list[_Judge]]] = defaultdict(dict)
    for trial in trials:
        try:
            _compile([(trial.rule.list, trial.text)], trial.ignore_case)
        except RuleError:
            continue
        judges = batches[trial.ignore_case].setdefault((trial.rule.list, trial.text), [])
        judges.append(_Judge(trial, rules))
    if not batches:
        return
    reasons = {_reason_at_stake(trial.rule) for trial in trials}
    matchers = [(_compile(batch, ignore_case), batch) for ignore_case, batch in batches.items()]
    for row in rows():
        if row.reason in reasons:
            for matcher, batch in matchers:
                for hit in matcher.matching(row.url, row.link_text):
                    for judge in batch[hit.list, hit.text]:
                        judge.consider(row)


class _Judge:
    """Decides whether a URL that a trial's rule matches would really end otherwise."""

    def __init__(self, trial: Trial, rules: Sequence[Rule]) -> None:
        rule = trial.rule
        self._trial = trial
        self._reason = _reason_at_stake(rule)
        # An include is not enough while another group of includes refuses the URL.
        others = [
            (other.list, other.text)
            for other in rules
            if other.list == rule.list and other.group != rule.group
        ]
        needs_others = others and rule.list in INCLUDE_LISTS
        self._others = _compile(others, trial.ignore_case) if needs_others else None

    def consider(self, row: Row) -> None:
        trial = self._trial
        if row.reason != self._reason or (trial.only and not trial.only(row)):
            return
        if self._others and not self._others.check(row.url, row.link_text).indexed:
            return
        if not trial.count or (len(row.url), row.url) < (len(trial.example), trial.example):
            trial.example = row.url
        trial.count += 1


def _reason_at_stake(rule: Rule) -> str | None:
    """Return the reason of the rows that a wider form of ``rule`` could change."""
    if rule.list not in INCLUDE_LISTS:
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
