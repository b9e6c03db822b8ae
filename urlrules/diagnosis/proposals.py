"""Hints that propose the next rule from what a crawl's pages held."""

from collections.abc import Iterator
from itertools import islice

from urlrules.diagnosis.editions import editions
from urlrules.diagnosis.evidence import Evidence
from urlrules.diagnosis.idle_params import idle_params
from urlrules.diagnosis.trials import Trial, Trials
from urlrules.diagnosis.walls import Walls
from urlrules.diagnosis.waste import Waste
from urlrules.options.definition import Options
from urlrules.options.spelling import Interface, spell
from urlrules.report.summary import counted
from urlrules.storage.store import Store
from urlrules.storage.transaction import stored_crawl

#: Less waste than this many URLs, or than this share of them, is not worth a rule.
_LEAST_WASTE, _LEAST_SHARE = 15, 0.05
#: The share of waste that makes "nearly all", and "most".
_NEARLY_ALL, _MOST = 0.95, 0.7
_MOST_EDITIONS, _NAMES_SHOWN = 2, 6


def propose(store: Store, options: Options, interface: Interface) -> list[str]:
    """There are none on a resync that is held or unfinished, whose pages may be an outage's."""
    if not stored_crawl(store).stands:
        return []
    return list(_Proposer(Evidence(store), options, interface).hints())


class _Proposer:
    def __init__(self, evidence: Evidence, options: Options, interface: Interface) -> None:
        self._evidence, self._options, self._interface = evidence, options, interface
        self._trials = Trials(evidence, options)
        self._about = "about " * (evidence.share < 1)

    def hints(self) -> Iterator[str]:
        evidence = self._evidence
        walls = Walls(evidence, self._options, self._interface)
        yield from walls.hints()
        if walls.has_login:
            return  # The site has not been seen yet.
        evidence.sample = [it for it in evidence.sample if it[1].hash not in walls.notices]
        idle = list(idle_params(evidence))
        names = [param.name for param in idle]
        if idle:
            counts = ", ".join(
                f"'{it.name}' ({counted(it.repeats, 'repeated page')})" for it in idle
            )
            option = spell(self._interface, "strip_params", [*names, *self._options.strip_params])
            yield (
                f"the content never changes with the parameter {counts}. {option} merges those "
                "pages, and strips what the crawl stripped before."
            )
        yield from islice(self._editions(), _MOST_EDITIONS)
        yield from self._waste(names)

    def _editions(self) -> Iterator[str]:
        for found in islice(editions(self._evidence), 2 * _MOST_EDITIONS):
            trial = self._trials.leaving_out(found.rules, Trial(), is_waste=False)
            if trial and self._is_much(trial.dropped, 5):
                # A later hint must not take for a duplicate the one edition that stays.
                gone, sample = tuple(found.directories), self._evidence.sample
                self._evidence.sample = [it for it in sample if not it[0].startswith(gone)]
                names = ", ".join(f"{name}/" for name in found.names[:_NAMES_SHOWN])
                names += ", …" * (len(found.names) > _NAMES_SHOWN)
                kind = "translations" if found.are_translations else "other versions"
                yield (
                    f"the pages under {names} are {kind} of those under {found.kept}. "
                    f"{self._spelt(trial, found.rules)} drops {counted(trial.dropped, 'page')}."
                )

    def _waste(self, stripped: list[str]) -> Iterator[str]:
        evidence = self._evidence
        contents = {entry.hash for _, entry in evidence.sample if entry.state == "kept"}
        if not self._is_much(len(evidence.sample) - len(contents), _LEAST_WASTE):
            return
        waste = Waste(evidence.sample, stripped, has_content=self._options.content != "none")
        if not self._is_much(waste.count / evidence.share, _LEAST_WASTE):
            return
        is_mostly_waste = waste.share_left > 0.5
        rules = waste.rules(_NEARLY_ALL)
        first = self._trials.leaving_out(rules, Trial(), is_waste=True) if rules else None
        # An index rule spares no request, so it is no use against pages that are not kept anyway.
        is_useless = first and first.index_exclude and not first.dropped
        if not first or is_useless or not self._is_much(first.matched, _LEAST_WASTE):
            rules, first = [], Trial()
        elif not first.dropped:
            yield (
                f"{first.matched:,} URLs of one kind gave no page to keep. "
                f"{self._spelt(first, rules)} spares their requests, and drops no kept page."
            )
        else:
            yield (
                f"{counted(first.matched, 'URL')} are nearly all duplicates, empty or dead. "
                f"{self._spelt(first, rules)} drops {counted(first.dropped, 'kept page')}, "
                f"{self._cost(first.lost)}."
            )
        more = waste.rules(_MOST) if is_mostly_waste and waste.share_left > 0.25 else []
        both = self._trials.leaving_out(more, first, is_waste=True) if more else None
        if both and both.dropped - first.dropped >= _LEAST_WASTE:
            yield (
                f"{both.matched - first.matched:,} {'more ' * bool(rules)}URLs are mostly "
                f"duplicates. {self._spelt(both, more)} drops "
                f"{both.dropped - first.dropped:,} {'more ' * bool(rules)}kept pages, "
                f"{self._cost(both.lost - first.lost)}."
            )

    def _is_much(self, count: float, least: int) -> bool:
        return count >= max(least, _LEAST_SHARE * len(self._evidence.sample))

    def _spelt(self, trial: Trial, rules: list[str]) -> str:
        lists = {"exclude": trial.exclude, "index_exclude": trial.index_exclude}
        own = {name: [it for it in texts if it in rules] for name, texts in lists.items()}
        spelt = (spell(self._interface, name, texts) for name, texts in own.items() if texts)
        return (", " if self._interface == "python" else " ").join(spelt)

    def _cost(self, lost: int) -> str:
        if lost <= 0:
            return "and no content that is not kept elsewhere"
        return f"and with them {self._about}{counted(lost, 'text')} that no other page has"
