"""Hints: where the crawl's own URLs suggest that a rule does not do what was meant."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from urlrules.outcome import Row
from urlrules.report import variants
from urlrules.report.summary import counted
from urlrules.report.tally import Tally
from urlrules.report.trials import Trial, run_trials
from urlrules.rules import Rule, Rules

_RULES_EXAMINED = 50
_RULE_HINTS_SHOWN = 6
_IDLE_RULES_NAMED = 3
_ORIGINS_TRIED = 3

_NO_SITEMAP = (
    "no sitemap was found, so pages that no link leads to are missing. "
    "If the site has one, give its URL as 'sitemap'."
)
_WALK_THROUGH = "give the include rules as 'index_include': other pages are then read but not kept."


@dataclass
class _Guess:
    """A hint that holds if its trial finds URLs. ``words`` makes it from a phrase for them."""

    trial: Trial
    words: Callable[[str], str]
    noun: str

    def hint(self) -> str:
        trial = self.trial
        found = f"{counted(trial.count, self.noun)} ({'e.g. ' * (trial.count > 1)}{trial.example})"
        return f"{_named(trial.rule)} {self.words(found)}"


def find_hints(
    rows: Callable[[], Iterable[Row]],
    rules: Rules,
    tally: Tally,
    *,
    ignore_case: bool,
    sitemap_found: bool | None,
) -> list[str]:
    """Return the first few hints, those on includes first, at most one for each rule."""
    if tally.by_reason.keys() <= {"failed", "robots"}:
        return []  # Nothing was read, so the URLs say nothing about the rules or the site.

    guesser = _Guesser(rules, tally, ignore_case, bool(sitemap_found))
    ordered = sorted(rules.rules, key=lambda rule: rule.excludes)
    with_guesses = ((rule, own) for rule in ordered if (own := list(guesser.guesses(rule))))
    guesses = list(islice(with_guesses, _RULES_EXAMINED))
    run_trials([guess.trial for _, own in guesses for guess in own], rows, rules.rules)

    hints: dict[Rule, str] = {}
    for rule, own in guesses:
        if proven := next((guess for guess in own if guess.trial.count), None):
            hints[rule] = proven.hint()
    idle = []
    for rule in ordered:
        if not rule.excludes and rule not in hints and tally.is_idle(rule):
            if hint := _overruled(rule, tally.overruled(rule)):
                hints[rule] = hint
            else:
                idle.append(rule)

    shown = list(islice(hints.values(), _RULE_HINTS_SHOWN))
    if idle:
        shown.append(_unexplained(idle, 0 if sitemap_found else tally.unfollowed))
    if sitemap_found is False:
        shown.append(_NO_SITEMAP)
    return shown


class _Guesser:
    def __init__(self, rules: Rules, tally: Tally, ignore_case: bool, has_sitemap: bool) -> None:
        self._tally = tally
        self._ignore_case = ignore_case
        self._has_sitemap = has_sitemap
        self._origins = heapq.nlargest(_ORIGINS_TRIED, tally.origins, tally.origins.__getitem__)
        includes = [rule for rule in rules.rules if not rule.excludes]
        self._only_include = includes[0] if len(includes) == 1 else None

    def guesses(self, rule: Rule) -> Iterator[_Guess]:
        """Yield what may be wrong with ``rule``, the likeliest first."""
        noun = "kept page" if rule.excludes else "more URL"
        for text in variants.deeper(rule):
            yield self._wider(rule, text, "has a '*' that matches one level only", noun)
        # Among several exact URLs, one with pages under it is no surprise.
        if rule is self._only_include and (directory := variants.as_directory(rule)):
            yield self._wider(rule, directory, "is that URL alone, for want of a final '/'", noun)
        if self._tally.is_idle(rule):
            yield from self._causes(rule, noun)
        if rule.list == "include" and not self._has_sitemap:
            for text in variants.ways_in(rule):
                yield _Guess(
                    Trial(rule, text, self._ignore_case, only=_is_linked_directory),
                    lambda found: (
                        f"cuts off {found} on the way to its own pages. To follow the links there, "
                        f"{_WALK_THROUGH}"
                    ),
                    "page",
                )

    def _causes(self, rule: Rule, noun: str) -> Iterator[_Guess]:
        idle = "matched only URLs refused first" if self._tally.hits(rule) else "matched nothing"
        if rule.group == "url" and not self._ignore_case:
            yield _Guess(
                Trial(rule, rule.text, ignore_case=True),
                lambda found: f"{idle}: letter case differs. With 'ignore_case' it takes {found}.",
                noun,
            )
        for cause, text in variants.respellings(rule, self._origins):
            yield self._wider(rule, text, f"{idle}: {cause}", noun)

    def _wider(self, rule: Rule, text: str, fault: str, noun: str) -> _Guess:
        trial = Trial(rule, text, self._ignore_case)
        return _Guess(trial, lambda found: f"{fault}. '{text}' takes {found}.", noun)


def _is_linked_directory(row: Row) -> bool:
    return row.referrer is not None and "." not in row.url.rpartition("/")[2]


def _overruled(rule: Rule, row: Row | None) -> str | None:
    """Word the hint for an include that matches only URLs like ``row``, refused before it."""
    if row is None:
        return None
    if row.reason == "excluded":
        cure = f"Exclude '{row.rule}' takes it, and an exclude beats every include."
    elif row.reason == "extension":
        cure = "Take its extension out of 'skip_extensions'."
    elif variants.names_host(rule):
        cure = "It is off-site: add its host to 'allowed_domains'."
    else:
        return None
    return f"{_named(rule)} matches only URLs that are refused first, such as {row.url}. {cure}"


def _unexplained(idle: list[Rule], unfollowed: int) -> str:
    names = ", ".join(map(_named, idle[:_IDLE_RULES_NAMED]))
    if rest := idle[_IDLE_RULES_NAMED:]:
        names += f" and {counted(len(rest), 'more rule')}"
    hint = f"{names} matched none of the site's discovered URLs."
    if unfollowed and any(rule.list == "include" and rule.kind != "ext" for rule in idle):
        hint += (
            f" The includes cut off {counted(unfollowed, 'linked page')}. "
            f"If the way to the wanted pages leads through there, {_WALK_THROUGH}"
        )
    return hint


def _named(rule: Rule) -> str:
    return f"{rule.list} '{rule.text}'"
