"""Queueing the start URLs, and what follows from where they lead: the scope and the sitemaps."""

import re
from collections.abc import Iterable
from itertools import islice

from urlrules.errors import InputError
from urlrules.fetch.policy import FetchPolicy
from urlrules.fetch.requests import Requests
from urlrules.filtering.crawl_policy import CrawlPolicy, reads_sitemaps
from urlrules.filtering.scope import takes_scope_along
from urlrules.frontier.counters import REMOVALS, SCOPE_GROWN
from urlrules.frontier.frontier import Frontier
from urlrules.site.seeds import Seeds
from urlrules.storage.model import Entry, Page
from urlrules.storage.store import EPOCH
from urlrules.storage.transaction import Transaction, keys, transact
from urlrules.urls.parts import origin_of

_CHUNK = 1000
#: A long list of start URLs draws a guess at a sitemap for only this many of its directories.
_MAX_DIRECTORIES = 20
#: Marks, among the stored parts of the scope, an origin that a start URL took its headers to.
_GETS_HEADERS = "headers "


def mark_out_scope(seeds: Seeds, policy: CrawlPolicy) -> set[str]:
    """Put the start URLs' places in the scope, and return their origins."""
    scope, origins = policy.url_filter.scope, set()
    for url in seeds:
        origins.add(origin_of(url))
        # Whether /docs is a page or a directory shows only when it answers.
        if policy.options.scope != "directory" or url.partition("?")[0].endswith("/"):
            scope.add([scope.part(policy.stripper.strip(url))])
    if not origins:
        raise InputError(
            "no start URL. Give url=https://example.com, a url_file that lists some, "
            "or an include such as https://example.com/docs/**."
        )
    return origins


class Seeder:
    """Starts the frontier off, and keeps the crawl policy in step with other workers."""

    def __init__(
        self,
        seeds: Seeds,
        policy: CrawlPolicy,
        frontier: Frontier,
        fetch_policy: FetchPolicy,
        requests: Requests,
    ) -> None:
        self._requests = requests
        self._seeds, self._policy, self._fetch_policy = seeds, policy, fetch_policy
        self._frontier, self._store = frontier, frontier.store
        self._scope = policy.url_filter.scope
        self._reads_sitemaps = reads_sitemaps(policy.options)
        self._synced: tuple[int | None, ...] | None = None
        self._epoch: int | None = None
        #: The origins and directories whose sitemaps are queued.
        self._mapped: set[str] = set()

    def sync(self) -> None:
        """Take in what other processes have added to the scope and to the removed pages.

        The start URLs are queued at first, and whenever entries may have been lost. Each worker
        and each resume does so again, to no effect.
        """
        if (now := self._progress()) == self._synced:
            return
        self._synced = now
        self._take_in(keys(self._store, "scope"))
        self._policy.set_removed(keys(self._store, "removed"))
        if (epoch := self._store.counters.get(EPOCH, 0)) != self._epoch:
            self._epoch = epoch
            self._mapped.clear()
            offers = (self._policy.admit(Entry(url, hops=1)) for url in self._seeds)
            while chunk := list(islice(offers, _CHUNK)):
                self._frontier.add(chunk)

    def needs_sitemaps(self, entry: Entry) -> bool:
        """Whether its origin's robots.txt is wanted even if it is not obeyed."""
        return self._reads_sitemaps and _is_start(entry)

    def settled(self, entry: Entry, page: Page | None, *, is_sitemap: bool = False) -> None:
        """Where a start URL comes to rest is the site, and is where its sitemaps are looked for."""
        if not _is_start(entry):
            return
        if page and page.redirect:
            if takes_scope_along(entry.url, page.redirect):
                self._widen(self._scope.landing_part(page.redirect))
            if self._requests.headers_follow(entry.url, page.redirect):
                self._widen(_GETS_HEADERS + origin_of(page.redirect))
            return
        if not entry.redirects:
            self._widen(self._scope.part(entry.url))
        if self._reads_sitemaps and not is_sitemap:
            self._queue_sitemaps(entry.url)

    def _queue_sitemaps(self, start: str) -> None:
        """Those that are named, or else the usual one; and one beside the start URL."""
        name, directory = origin_of(start), re.split("[?#]", start)[0].rpartition("/")[0]
        origin = self._fetch_policy.origin(name)
        if not origin or origin.bar:
            return
        named = self._seeds.sitemaps or origin.robots.sitemaps
        referrer = None if self._seeds.sitemaps else f"{name}/robots.txt"
        found, places = [], []
        if name not in self._mapped:
            # "start" lets a sitemap that somebody named be on any host.
            found = [Entry(url, 0, "start", referrer, sitemap_level=1) for url in named]
            places += [] if named else [name]
        is_new = directory != name and directory not in self._mapped
        if is_new and not self._seeds.sitemaps and len(self._mapped) < _MAX_DIRECTORIES:
            places.append(directory)
        self._mapped.update([name, *places])
        found += (Entry(f"{it}/sitemap.xml", sitemap_level=1, guessed=True) for it in places)
        if found:
            self._frontier.add([self._policy.admit(sitemap) for sitemap in found])

    def _widen(self, part: str) -> None:
        if part in self._scope.parts:
            return

        def work(transaction: Transaction) -> None:
            transaction.write("scope", part, True)
            transaction.count(SCOPE_GROWN)

        transact(self._store, work)
        self._take_in([part])
        if not self._store.shared:
            self._synced = self._progress()

    def _take_in(self, parts: Iterable[str]) -> None:
        for part in parts:
            if part.startswith(_GETS_HEADERS):
                self._requests.send_headers_to([part.removeprefix(_GETS_HEADERS)])
            else:
                self._scope.add([part])

    def _progress(self) -> tuple[int | None, ...]:
        return tuple(map(self._store.counters.get, (SCOPE_GROWN, REMOVALS, EPOCH)))


def _is_start(entry: Entry) -> bool:
    return entry.source == "start" and not entry.sitemap_level
