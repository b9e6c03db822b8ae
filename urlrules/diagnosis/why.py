"""Why a URL ended as it did in a stored crawl, or was never discovered."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import takewhile
from typing import NamedTuple

from urlrules.diagnosis.pasted import pasted_url, readings
from urlrules.diagnosis.remedies import Remedies, refusal_of
from urlrules.diagnosis.restoring import OLD_FORMAT, restored_options, restored_policy, start_urls
from urlrules.frontier.backlinks import Backlinks
from urlrules.frontier.keeping import cap_reached
from urlrules.frontier.listings import listings
from urlrules.frontier.views import SITEMAP_KEY, RoundPages, row_of
from urlrules.options.spelling import spell
from urlrules.outcome import Row
from urlrules.report.advice import BLOCKING_REASONS, Advice
from urlrules.rules import Rule
from urlrules.storage.model import Entry
from urlrules.storage.store import Store
from urlrules.storage.transaction import ENTRY, read_value, stored_crawl
from urlrules.urls.twins import other_spellings

_NEAREST = 5
_SEGMENT_END = re.compile(r"[/?]")
_RULE_LISTS = {
    None: ("include", "index_include"),
    "excluded": ("exclude",),
    "content-type": ("exclude",),
    "not-included": ("include",),
    "not-indexed": ("index_exclude", "index_include", "include"),
}


class Blocker(NamedTuple):
    """A skipped URL whose links went unread, and what would open it."""

    row: Row
    remedy: list[Advice]


@dataclass
class Answer:
    """All that a state knows of one URL."""

    #: For a URL that was never discovered, what would become of it if it were.
    row: Row
    discovered: bool = True
    change: str | None = None
    #: The rule that refuses it, the includes that it fails, or those that admit it.
    rules: list[Rule] = field(default_factory=list)
    #: From a start URL or a sitemap to this URL.
    chain: list[str] = field(default_factory=list)
    linked_from: list[str] = field(default_factory=list)
    listed_in: list[str] = field(default_factory=list)
    redirected_from: list[str] = field(default_factory=list)
    redirects_to: list[Row] = field(default_factory=list)
    duplicate_of: str | None = None
    other_spellings: list[Row] = field(default_factory=list)
    blockers: list[Blocker] = field(default_factory=list)
    remedy: list[Advice] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Inquiry:
    """Answers for URLs from one state, reading little more of it than concerns them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._crawl = crawl = stored_crawl(store)
        self._starts = start_urls(store, crawl.plan)
        restore = partial(restored_policy, store, crawl.plan, self._starts)
        self._policy = restore(restored_options(crawl.plan))
        self._remedies = Remedies(self._policy, restore)
        self._backlinks, self._pages = Backlinks(store), RoundPages(store)

    def answer(self, text: str) -> Answer:
        """Raises InputError for text that is no URL."""
        key = url = text.strip()
        if not self._stored(key):  # Also a link that is malformed, or of another scheme.
            url = pasted_url(text, self._starts)
            keys = list(readings(url, self._policy.stripper))
            known = (it for bare in keys for it in (bare, SITEMAP_KEY + bare) if self._stored(it))
            key = next(known, keys[0])
        stored = self._stored(key)
        if stored and (stored.met or stored.change != "gone"):
            answer = self._discovered(key, stored.as_met)
        else:
            answer = self._undiscovered(key)
        answer.change = stored.change if stored and self._crawl.round > 1 else None
        answer.rules = self._rules(answer.row)
        answer.notes += self._notes(key)
        return answer

    def _stored(self, key: str) -> Entry | None:
        return read_value(self._store, "urls", key, ENTRY) if key.isprintable() else None

    def _entry(self, key: str) -> Entry | None:
        entry = self._stored(key)
        return entry.as_met if entry else None

    def _row(self, key: str, entry: Entry) -> Row:
        cap = cap_reached(self._store, self._crawl)
        return row_of(entry, cap, is_removed=self._policy.is_removed(key))

    def _remedy(self, key: str, entry: Entry) -> list[Advice]:
        return self._remedies.flipping(
            self._row(key, entry), entry, self._pages.read([key]).get(key)
        )

    def _discovered(self, key: str, entry: Entry) -> Answer:
        answer = Answer(self._row(key, entry), chain=self._chain(entry))
        sources = self._redirecting_to(key)
        answer.redirected_from = sorted(sources.values())
        linking = self._backlinks.linking({key, *sources})
        answer.linked_from = sorted({url for _, urls in linking for url in urls} - {entry.url})
        wanted = {entry.url, *sources.values()}
        answer.listed_in = sorted(
            {it.sitemap for it in listings(self._store) if not wanted.isdisjoint(it.pages)}
        )
        passed = {key}
        while entry.target and entry.target not in passed and (end := self._entry(entry.target)):
            key, entry = entry.target, end
            passed.add(key)
            answer.redirects_to.append(self._row(key, entry))
        answer.duplicate_of = self._kept_duplicate(entry)
        if entry.sitemap_level and entry.state == "kept":
            answer.notes.append("It was read as a sitemap or a feed, and is no page.")
        elif not answer.redirects_to or answer.redirects_to[-1].reason:
            answer.remedy = self._remedy(key, entry)
        return answer

    def _chain(self, entry: Entry) -> list[str]:
        chain = {entry.url: None}
        while entry.referrer and entry.referrer not in chain:
            chain[entry.referrer] = None
            key = self._policy.key(entry.referrer)
            was_listed = entry.source == "sitemap" or entry.sitemap_level > 1
            sitemap = self._entry(SITEMAP_KEY + key) if was_listed or entry.sitemap_level else None
            if not (parent := sitemap or self._entry(key)):
                break
            entry = parent
        return list(reversed(chain))

    @cached_property
    def _redirects(self) -> dict[str, list[tuple[str, str]]]:
        by_target = defaultdict(list)
        for key, url, target in self._backlinks.redirects():
            by_target[target].append((key, url))
        return by_target

    def _redirecting_to(self, key: str) -> dict[str, str]:
        """The URL, by its key, of each one that leads here by one or more redirects."""
        found: dict[str, str] = {}
        targets = [key]
        while targets:
            for source, url in self._redirects.get(targets.pop(), ()):
                if source != key and source not in found:
                    found[source] = url
                    targets.append(source)
        return found

    def _kept_duplicate(self, entry: Entry) -> str | None:
        """The page that it repeats may since have given way to a twin of its own."""
        url, passed = None, {entry.url}
        while entry.reason == "duplicate" and entry.detail:
            url = entry.detail.rpartition(" ")[2]
            if url in passed or not (other := self._entry(self._policy.key(url))):
                break
            passed.add(url)
            entry = other
        return url

    def _undiscovered(self, key: str) -> Answer:
        entry = Entry(key, source="link", hops=self._policy.options.external_hops + 1)
        refusal = refusal_of(self._policy, entry, None)
        answer = Answer(
            Row(key, *refusal[:2], None, refusal.detail) if refusal else Row(key), False
        )
        if refusal:
            answer.remedy = self._remedies.flipping(answer.row, entry, None)
        start = "Nothing that was read leads to it. Open a way there, or add it to the start URLs:"
        answer.remedy.append(Advice(start, spell("command", "url", key)))
        for other in dict.fromkeys(other_spellings(key)):
            if other != key and (twin := self._entry(other)):
                answer.other_spellings.append(self._row(other, twin))
        for near in _nearest(key, self._unread):
            if blocked := self._entry(near):
                answer.blockers.append(
                    Blocker(self._row(near, blocked), self._remedy(near, blocked))
                )
        return answer

    @cached_property
    def _unread(self) -> list[str]:
        return list(self._backlinks.unread({None, *BLOCKING_REASONS}))

    def _rules(self, row: Row) -> list[Rule]:
        rules, lists = self._policy.url_filter.rules, _RULE_LISTS.get(row.reason, ())
        if row.reason is None:
            return [rule for rule in rules.matching(row.url, row.link_text) if rule.list in lists]
        eligible = [rule for rule in rules.rules if rule.list in lists]
        if row.rule or row.reason == "content-type":
            return [rule for rule in eligible if rule.text == row.rule][:1]
        return [rule for rule in eligible if not rule.excludes]

    def _notes(self, key: str) -> Iterator[str]:
        crawl = self._crawl
        if crawl.plan.others is None:
            yield OLD_FORMAT
        if not crawl.stands:
            stage = "is held as an outage" if crawl.is_held else "is not finished"
            had = "has" if self._store.read("known", [key])[0] else "does not have"
            yield f"The latest resync {stage}. The last good crawl stays, and {had} this page."
        elif not crawl.finished:
            yield "The crawl is not finished."
        elif self._store.read("known", [key])[0] and not (
            (now := self._stored(key)) and now.change
        ):
            yield "An earlier crawl kept it. Nothing shows that it is gone, so it is exported."


def _nearest(key: str, unread: list[str]) -> list[str]:
    """Those on its host that share the most segments with it, and have the fewest others."""
    place = _place(key)
    segments = _SEGMENT_END.split(place)

    def distance(other: str) -> tuple[int, int, int, str]:
        own = _SEGMENT_END.split(loose := _place(other))
        shared = _shared_start(own, segments)
        return -shared, len(own) - shared, -_shared_start(loose, place), other

    for shared in range(len(segments), 0, -1):
        opening = "/".join(segments[:shared])
        near = [it for it in unread if opening in it.lower()]
        if len(near) >= _NEAREST or shared == 1:
            break
    # Of very many, the shortest are those with the fewest other segments.
    ranked = heapq.nsmallest(_NEAREST, map(distance, heapq.nsmallest(2000, near, key=len)))
    return [other for shared, _, _, other in ranked if shared]


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _place(url: str) -> str:
    place = url.lower().partition("://")[2].removeprefix("www.")
    return place.removesuffix("/index.html").removesuffix("/")
