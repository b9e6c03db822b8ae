"""The bookkeeping of a round: every URL is added once, and ends as kept or skipped."""

from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse
from math import inf

from msgspec.structs import replace

from urlrules.frontier.changes import differ, may_be_a_notice
from urlrules.frontier.collapse import is_replaced
from urlrules.frontier.counters import (
    DEAD_SEEDS,
    LINKS_INSTEAD,
    STARTS_ANSWERED,
)
from urlrules.frontier.discovery import improved, offers_of
from urlrules.frontier.keeping import Keeper, cap_reached
from urlrules.frontier.listings import record_listing
from urlrules.frontier.policy import Offer, Policy
from urlrules.frontier.twins import is_skipped_as_twin
from urlrules.outcome import Refusal
from urlrules.storage.model import Crawl, Entry, Link, Page
from urlrules.storage.store import EPOCH, Claim, Store, Table
from urlrules.storage.transaction import ENTRY, PAGE, Transaction, decode, read_value, transact

MAX_REDIRECTS = 20
NOT_FOUND = (404, 410)
_COOKIE_ROUNDS = 2
_MEMO_SIZE = 100_000


class Frontier:
    """Queues the URLs that are discovered, and records how each one ends."""

    def __init__(self, store: Store, crawl: Crawl, policy: Policy, *, sitemap_only: bool) -> None:
        self.store = store
        self.crawl = crawl
        self.policy = policy
        self.sitemap_only = sitemap_only
        #: The least depth at which each link was stored: most links need no second look.
        self._stored: dict[str, int] = {}
        self._epoch = 0
        self.keeper = Keeper(store, crawl, policy)
        #: A resync leaves the last good crawl's pages as they are.
        self._table: Table = "staged" if crawl.baseline else "pages"

    @property
    def least_queued_depth(self) -> float:
        """The depth of the shallowest queued URL. No page that deep can still come closer."""
        counters = self.store.counters
        if "queued-guess" in counters:
            return 0
        return min(map(_queued_depth, counters), default=inf)

    @property
    def cap(self) -> str | None:
        """The reason for setting the rest of the queue aside, once a cap is reached."""
        return cap_reached(self.store, self.crawl)

    def unseen(self, links: Iterable[str]) -> list[str]:
        """The URLs of the packed links that this process does not remember having stored."""
        return [Link.unpack(link).url for link in filterfalse(self._stored.__contains__, links)]

    def undiscovered(self, urls: list[str]) -> list[str]:
        """Those that are neither queued nor visited, whatever this process remembers."""
        values = self.store.read("urls", list(map(self.policy.key, urls))) if urls else []
        found = (decode(ENTRY, value) if value else None for value in values)
        return [
            url
            for url, entry in zip(urls, found, strict=True)
            if not entry or (entry.state == "skipped" and not entry.visited)
        ]

    def add(self, offers: list[Offer], counter: str | None = None) -> None:
        def work(transaction: Transaction) -> None:
            self.enqueue_links(transaction, self.merge(transaction, offers))
            record_listing(transaction, offers)
            if counter:
                transaction.count(counter, len(offers))

        transact(self.store, work)

    def release(self, claim: Claim, wait: float = 0, attempts: int = 0) -> None:
        """Put a claimed URL back in the queue."""

        def work(transaction: Transaction) -> None:
            if entry := transaction.settle(claim):
                entry.attempts += attempts
                transaction.defer(claim.key, wait)

        transact(self.store, work)

    def end(
        self, claim: Claim, refusal: Refusal | None, *, status: int = 0, outage: bool = False
    ) -> None:
        """End a claim that gave no page: a URL that is skipped, or a sitemap that was read.

        A start URL that ends with no ``refusal`` has turned out to be a sitemap.
        """

        def work(transaction: Transaction) -> None:
            if entry := transaction.settle(claim):
                entry.state, entry.visited = "kept", True
                entry.status, entry.outage = status, outage
                if refusal:
                    entry.skip(*refusal)
                elif not entry.sitemap_level:
                    entry.sitemap_level = 1
                    transaction.count(STARTS_ANSWERED)
                if entry.sitemap_level:
                    self._end_sitemap(transaction, claim.key, entry)
                if entry.depth == 0 and entry.is_row and status in NOT_FOUND:
                    transaction.count(DEAD_SEEDS)
                self.keeper.wake_waiters(transaction, entry)

        transact(self.store, work)

    def _end_sitemap(self, transaction: Transaction, key: str, entry: Entry) -> None:
        """A guess at a sitemap goes unmentioned only if all shows that there is none."""
        if entry.state == "kept":
            transaction.write(self._table, key, Page(entry.status))
        elif entry.guessed and entry.reason in ("failed", "too-large"):
            if entry.outage or entry.reason == "too-large" or self._was_sitemap(key):
                entry.guessed = False
            elif entry.status >= 400 and entry.status not in NOT_FOUND and entry.source == "start":
                entry.guessed, entry.reason = False, "no-sitemap"

    def _was_sitemap(self, key: str) -> bool:
        page = self.last_good(key)
        return bool(page and not page.redirect)

    def finish(self, claim: Claim, page: Page, run: str | None) -> Entry | None:
        """Record a page and its links. Return its entry if ``run`` is to emit it right away.

        The store has to `save` before that.
        """
        page.round = self.crawl.round
        least_depth = self.least_queued_depth
        before = self.last_good(claim.key) if self.crawl.baseline else None
        replaced = bool(before and is_replaced(before, page))

        def work(transaction: Transaction) -> tuple[Entry | None, dict[str, int]]:
            transaction.batch.may_wait = run is not None
            entry = transaction.settle(claim)
            if entry is None:
                return None, {}
            entry.visited, entry.status, entry.load_more = True, page.status, page.load_more
            entry.edited = bool(before and differ(self.crawl, before, page))
            entry.replaced = replaced
            entry.guessed = entry.guessed and not self._was_sitemap(claim.key)
            if page.last_modified and may_be_a_notice(entry, page, before):
                # The real page may be older, and would answer 304 to the notice's date for good.
                page.last_modified = None
            stored = self.enqueue_links(transaction, [(entry, page)])
            if page.redirect:
                self._redirect(transaction, claim.key, entry, page.redirect)
            else:
                self.keeper.decide(
                    transaction, claim.key, entry, page, is_due=entry.depth <= least_depth
                )
            self.keeper.wake_waiters(transaction, entry)
            outbox = transaction.batch.outbox
            due = False
            if run and (turn := outbox.get(claim.key)) is not None and turn <= least_depth:
                del outbox[claim.key]
                due = not self.store.durable or transaction.send([claim.key], run) == [claim.key]
                entry.emitted = not self.store.durable
            needed = self.store.durable or claim.key in outbox or entry.state == "waiting"
            needed |= is_skipped_as_twin(entry)  # It may yet turn out to be the shallower one.
            transaction.write(
                self._table, claim.key, page if needed else replace(page, content=None)
            )
            return entry if due else None, stored

        entry, stored = transact(self.store, work)
        if len(self._stored) > _MEMO_SIZE:
            self._stored.clear()
        self._stored.update(stored)
        return entry

    def undeliver(self, key: str) -> None:
        """Have the next round report a page as changed, because its item never arrived."""

        def work(transaction: Transaction) -> None:
            if entry := transaction.entry(key):
                transaction.put(key, replace(entry, stamp=""))

        transact(self.store, work)

    def enqueue_links(
        self, transaction: Transaction, pages: list[tuple[Entry, Page]]
    ) -> dict[str, int]:
        """Offer the links of these pages, and again those of every page that they bring closer.

        So the depths end as shortest paths, in whatever order the responses came.
        """
        stored: dict[str, int] = {}
        work = deque(pages)
        if (epoch := transaction.counter(EPOCH)) != self._epoch:
            self._epoch = epoch
            self._stored.clear()
        while work:
            parent, page = work.popleft()
            if page.redirect:
                work += self.merge(transaction, [self.policy.redirect(parent, page.redirect)])
            elif parent.orphan:
                continue
            elif not self.sitemap_only or transaction.counter(LINKS_INSTEAD):
                depth, known = parent.depth + 1, self._stored.get
                links = [link for link in page.links if known(link, inf) > depth]
                offers, settled = offers_of(self.policy, parent, page, links)
                stored.update(dict.fromkeys(settled, depth))
                work += self.merge(transaction, offers)
        return stored

    def merge(self, transaction: Transaction, offers: list[Offer]) -> list[tuple[Entry, Page]]:
        """Store the better of each offer and what is known. Return the pages that came closer."""
        closer = []
        transaction.load(key for key, _ in offers)
        for key, offer in offers:
            known = transaction.entry(key)
            if (better := improved(known, offer)) is None:
                continue
            transaction.put(key, better)
            if known and (better.depth < known.depth or better.hops < known.hops or known.orphan):
                if better.visited and (page := self.page(key)):
                    closer.append((better, page))
                if is_skipped_as_twin(better):
                    self.keeper.keep(transaction, key, better)
        return closer

    def page(self, key: str) -> Page | None:
        """What the URL answered in this round."""
        page = self.latest(key)
        return page if page and page.round == self.crawl.round else None

    def latest(self, key: str) -> Page | None:
        """What the URL answered in this round, or else in the last good crawl."""
        staged = read_value(self.store, "staged", key, PAGE) if self.crawl.baseline else None
        return staged or self.last_good(key)

    def last_good(self, key: str) -> Page | None:
        return read_value(self.store, "pages", key, PAGE)

    def _redirect(self, transaction: Transaction, key: str, entry: Entry, url: str) -> None:
        entry.skip("redirect", None, f"It redirects to {url}")
        entry.target = self.policy.redirect(entry, url)[0]
        step: Entry | None = entry
        for _ in range(MAX_REDIRECTS):
            if step is None or step.target is None or step.target == key:
                break
            step = transaction.entry(step.target)
        if step is None or step.target != key or not (target := transaction.entry(entry.target)):
            return
        # A circle may only have been there to set a cookie, so it gets another try.
        if target.loops >= _COOKIE_ROUNDS:
            entry.skip("failed", None, f"It redirects in a loop, by way of {url}")
            return
        transaction.put(entry.target, target)
        target.requeue()
        target.loops += 1
        target.url = url


@lru_cache(4096)
def _queued_depth(counter: str) -> float:
    name, _, depth = counter.partition("/")
    return int(depth) if name == "queued" else inf
