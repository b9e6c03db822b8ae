"""Trying excludes on a crawl before they are proposed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from urlrules.diagnosis.evidence import Evidence
from urlrules.diagnosis.replay import Replay, StoredSite
from urlrules.options.definition import Options
from urlrules.rules import Rules
from urlrules.storage.model import Entry

#: A replay holds every URL in memory, so a larger crawl gets none.
_MOST_REPLAYED = 50_000
#: The contents that excludes of waste may cut off, as shares of all contents and of the pages
#: that go.
_OF_CONTENTS, _OF_DROPPED = 0.1, 0.05


class Trial(NamedTuple):
    """Rules to add to the crawl's own, and what they do to it."""

    exclude: tuple[str, ...] = ()
    #: Those through whose matches the way to other pages leads.
    index_exclude: tuple[str, ...] = ()
    #: How many of the URLs that answered they match, and how many kept pages would go.
    matched: int = 0
    dropped: int = 0
    #: How many contents no kept page would have any more. From a sample, it is an estimate.
    lost: int = 0


class Trials:
    """Tries rules on top of the crawl's own options."""

    def __init__(self, evidence: Evidence, options: Options) -> None:
        self._evidence, self._options = evidence, options
        self._kept = [entry for _, entry in evidence.sample if entry.state == "kept"]
        self._contents = {entry.hash for entry in self._kept}

    def leaving_out(self, texts: Sequence[str], earlier: Trial, *, is_waste: bool) -> Trial | None:
        """Add rules to those of an ``earlier`` trial. None if they would take a start URL."""
        rules = self._compiled([*earlier.exclude, *earlier.index_exclude, *texts])
        matched = dropped = 0
        may_cut_off = False
        for _, entry in self._evidence.answers():
            if not rules.allows(entry.url):
                if entry.source == "start":
                    return None
                matched += 1
                dropped += entry.state == "kept"
            elif entry.referrer and not may_cut_off:
                may_cut_off = not rules.allows(entry.referrer)
        remaining = {entry.hash: entry for entry in self._kept if rules.allows(entry.url)}
        trial = Trial((*earlier.exclude, *texts), earlier.index_exclude, matched, dropped)
        trial = trial._replace(lost=self._estimate(len(self._contents) - len(remaining)))
        if not may_cut_off:
            return trial
        if not (site := self._site):
            return _following(trial, texts)
        replayed, reached = self._replayed(site, trial)
        cut_off = [entry for hash, entry in remaining.items() if hash not in reached]
        bearable = min(_OF_CONTENTS * len(self._contents), _OF_DROPPED * replayed.dropped)
        if len(cut_off) <= (bearable if is_waste else 0):
            return replayed
        own = self._compiled(texts)
        on_the_way = {rule.text for url in self._ways(site, cut_off) for rule in own.matching(url)}
        return self._replayed(site, _following(trial, [it for it in texts if it in on_the_way]))[0]

    def _compiled(self, texts: Sequence[str]) -> Rules:
        return Rules(exclude=texts, ignore_case=self._options.ignore_case)

    def _estimate(self, in_sample: int) -> int:
        return round(in_sample / self._evidence.share)

    def _replayed(self, site: StoredSite, trial: Trial) -> tuple[Trial, set[str]]:
        """The trial with the counts of a replay, and the contents that are then kept."""
        options = replace(
            self._options,
            exclude=(*self._options.exclude, *trial.exclude),
            index_exclude=(*self._options.index_exclude, *trial.index_exclude),
        )
        outcomes = Replay(site, options).outcomes.values()
        hashes = [it.hash for it in outcomes if it.state == "kept" and not it.sitemap_level]
        dropped = site.store.counters.get("kept", 0) - len(hashes)
        lost = self._estimate(len(self._contents.difference(hashes)))
        return trial._replace(dropped=dropped, lost=lost), set(hashes)

    def _ways(self, site: StoredSite, entries: list[Entry]) -> Iterator[str]:
        """The URLs by way of which the crawl reached these."""
        referrers = {entry.url: entry.referrer for entry in site.entries.values()}
        for entry in entries:
            url = entry.referrer
            while url in referrers:
                yield url
                url = referrers.pop(url)

    @cached_property
    def _site(self) -> StoredSite | None:
        store = self._evidence.store
        outcomes = ("kept", "gone", "skipped/", "queued/")
        urls = sum(count for name, count in store.counters.items() if name.startswith(outcomes))
        return StoredSite(store) if urls <= _MOST_REPLAYED else None


def _following(trial: Trial, texts: Sequence[str]) -> Trial:
    """The trial with these rules' matches still read for their links."""
    exclude = tuple(text for text in trial.exclude if text not in texts)
    return trial._replace(exclude=exclude, index_exclude=(*trial.index_exclude, *texts))
