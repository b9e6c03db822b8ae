"""Hints: where the crawl's own URLs suggest that a rule does not do what was meant."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from urlrules.options.spelling import Interface, spell
from urlrules.outcome import Row
from urlrules.report import variants
from urlrules.report.facts import Facts
from urlrules.report.summary import counted
from urlrules.report.tally import Tally
from urlrules.report.trials import Trial, run_trials
from urlrules.rules import Rule, Rules
from urlrules.urls.parts import hostname

_RULES_EXAMINED = 50
_RULE_HINTS_SHOWN = 6
_IDLE_RULES_NAMED = 3
_ORIGINS_TRIED = 3


@dataclass
class _Guess:
    """A hint that holds if its trial finds URLs. ``words`` makes it from a phrase for them."""

    trial: Trial
    words: Callable[[str], str]
    noun: str

    def sentence(self) -> str:
        trial = self.trial
        found = f"{counted(trial.count, self.noun)} ({'e.g. ' * (trial.count > 1)}{trial.example})"
        return self.words(found)


def find_hints(
    rows: Callable[[], Iterable[Row]], rules: Rules, tally: Tally, facts: Facts
) -> list[str]:
    """Return the first few hints, those on includes first, at most one for each rule."""
    if tally.by_reason.keys() <= {"failed", "robots"}:
        return []  # Nothing was read, so the URLs say nothing about the rules or the site.

    interface = facts.interface
    guesser = _Guesser(rules, tally, facts)
    ordered = sorted(rules.rules, key=lambda rule: rule.excludes)
    with_guesses = ((rule, own) for rule in ordered if (own := list(guesser.guesses(rule))))
    guesses = list(islice(with_guesses, _RULES_EXAMINED))
    run_trials([guess.trial for _, own in guesses for guess in own], rows, rules.rules)
    proven = {
        rule: guess
        for rule, own in guesses
        if (guess := next((guess for guess in own if guess.trial.count), None))
    }
    # The site's own letter case is known only now, from the URLs that the first trials found.
    recased = {rule: new for rule, guess in proven.items() if (new := guesser.recased(guess))}
    run_trials([guess.trial for guess in recased.values()], rows, rules.rules)
    proven |= {rule: guess for rule, guess in recased.items() if guess.trial.count}

    hints = {rule: f"{_named(rule, interface)} {it.sentence()}" for rule, it in proven.items()}
    idle = []
    for rule in ordered:
        if not rule.excludes and rule not in hints and tally.is_idle(rule):
            if hint := _overruled(rule, tally.overruled(rule), interface):
                hints[rule] = hint
            else:
                idle.append(rule)

    shown = list(islice(hints.values(), _RULE_HINTS_SHOWN))
    if idle:
        shown.append(_unexplained(idle, 0 if facts.sitemap_found else tally.unfollowed, interface))
    if facts.sitemap_found is False:
        shown.append(
            "no sitemap was found, so pages that no link leads to are missing. "
            f"If the site has one, give its URL as {spell(interface, 'sitemap')}."
        )
    return shown


class _Guesser:
    def __init__(self, rules: Rules, tally: Tally, facts: Facts) -> None:
        self._tally = tally
        self._interface = facts.interface
        self._ignore_case = facts.ignore_case
        self._has_sitemap = bool(facts.sitemap_found)
        self._any_case = spell(facts.interface, "ignore_case", True)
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
                        f"{_walk_through(self._interface)}"
                    ),
                    "page",
                )

    def recased(self, guess: _Guess) -> _Guess | None:
        """Return the rule in the site's letter case, if ``guess`` showed that to be the fault."""
        rule, any_case = guess.trial.rule, guess.trial
        if any_case.ignore_case == self._ignore_case:
            return None
        trial = Trial(rule, variants.recased(rule, any_case.example), ignore_case=False)

        def words(found: str) -> str:
            corrected = spell(self._interface, rule.list, trial.text)
            hint = f"{self._idle(rule)}: letter case differs. {corrected} takes {found}."
            if any_case.count > trial.count:
                hint += f" With {self._any_case} it takes {any_case.count:,}."
            return hint

        return _Guess(trial, words, guess.noun)

    def _idle(self, rule: Rule) -> str:
        return "matched only URLs refused first" if self._tally.hits(rule) else "matched nothing"

    def _causes(self, rule: Rule, noun: str) -> Iterator[_Guess]:
        idle = self._idle(rule)
        if rule.group == "url" and not self._ignore_case:
            fault = f"{idle}: letter case differs"
            yield _Guess(
                Trial(rule, rule.text, ignore_case=True),
                lambda found: f"{fault}. With {self._any_case} it takes {found}.",
                noun,
            )
        for cause, text in variants.respellings(rule, self._origins):
            yield self._wider(rule, text, f"{idle}: {cause}", noun)

    def _wider(self, rule: Rule, text: str, fault: str, noun: str) -> _Guess:
        trial = Trial(rule, text, self._ignore_case)
        wider = spell(self._interface, rule.list, text)
        return _Guess(trial, lambda found: f"{fault}. {wider} takes {found}.", noun)


def _is_linked_directory(row: Row) -> bool:
    return row.referrer is not None and "." not in row.url.rpartition("/")[2]


def _overruled(rule: Rule, row: Row | None, interface: Interface) -> str | None:
    """Word the hint for an include that matches only URLs like ``row``, refused before it."""
    if row is None:
        return None
    if row.reason == "excluded":
        exclude = spell(interface, "exclude", row.rule)
        cure = f"{exclude} takes it, and an exclude beats every include."
    elif row.reason == "extension":
        cure = f"Give {spell(interface, 'skip_extensions')} a list without its extension."
    elif variants.names_host(rule):
        cure = f"It is off-site: add {spell(interface, 'allowed_domains', hostname(row.url))}."
    else:
        return None
    named = _named(rule, interface)
    return f"{named} matches only URLs that are refused first, such as {row.url}. {cure}"


def _unexplained(idle: list[Rule], unfollowed: int, interface: Interface) -> str:
    names = ", ".join(_named(rule, interface) for rule in idle[:_IDLE_RULES_NAMED])
    if rest := idle[_IDLE_RULES_NAMED:]:
        names += f" and {counted(len(rest), 'more rule')}"
    hint = f"{names} matched none of the site's discovered URLs."
    if unfollowed and any(rule.list == "include" and rule.kind != "ext" for rule in idle):
        hint += (
            f" The includes cut off {counted(unfollowed, 'linked page')}. "
            f"If the way to the wanted pages leads through there, {_walk_through(interface)}"
        )
    return hint


def _walk_through(interface: Interface) -> str:
    option = spell(interface, "index_include")
    return f"give the include rules as {option}: other pages are then read but not kept."


def _named(rule: Rule, interface: Interface) -> str:
    return spell(interface, rule.list, rule.text)
