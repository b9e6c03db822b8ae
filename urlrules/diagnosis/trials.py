"""Trying an exclude on a crawl before it is proposed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from urlrules.diagnosis.evidence import Evidence
from urlrules.diagnosis.replay import Replay, StoredSite
from urlrules.options.definition import Options
from urlrules.rules import Rules

#: A replay holds every URL in memory, so a larger crawl gets none.
_MOST_REPLAYED = 50_000
#: The share of the distinct contents that an exclude may cut off without matching them.
_MOST_CUT_OFF = 0.02


class Trial(NamedTuple):
    """What some rules do to the crawl."""

    #: ``exclude``, or ``index_exclude`` where the way to other pages leads through the matches.
    option: str
    #: How many of the URLs that answered they match, and how many kept pages would go.
    matched: int
    dropped: int
    #: How many contents no kept page would have any more. From a sample, it is an estimate.
    lost: int


class Trials:
    """Tries rules on top of the crawl's own options."""

    def __init__(self, evidence: Evidence, options: Options) -> None:
        self._evidence, self._options = evidence, options

    def excluding(self, texts: Sequence[str]) -> Trial | None:
        """None if the rules would take a start URL."""
        rules = Rules(exclude=texts, ignore_case=self._options.ignore_case)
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
        kept = [entry for _, entry in self._evidence.sample if entry.state == "kept"]
        contents = {entry.hash for entry in kept}
        remaining = {entry.hash for entry in kept if rules.allows(entry.url)}
        option = "index_exclude" if may_cut_off else "exclude"
        if may_cut_off and self._site:
            options = replace(self._options, exclude=(*self._options.exclude, *texts))
            after = [
                entry
                for entry in Replay(self._site, options).outcomes.values()
                if entry.state == "kept" and not entry.sitemap_level
            ]
            reached = contents & {entry.hash for entry in after}
            if len(remaining - reached) <= _MOST_CUT_OFF * len(contents):
                option, remaining = "exclude", reached
                dropped = self._evidence.store.counters.get("kept", 0) - len(after)
        lost = round(len(contents - remaining) / self._evidence.share)
        return Trial(option, matched, dropped, lost)

    @cached_property
    def _site(self) -> StoredSite | None:
        store = self._evidence.store
        outcomes = ("kept", "gone", "skipped/", "queued/")
        urls = sum(count for name, count in store.counters.items() if name.startswith(outcomes))
        return StoredSite(store) if urls <= _MOST_REPLAYED else None
