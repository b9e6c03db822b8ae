"""The bookkeeping of a round: every URL is added once, and ends as kept or skipped."""

from collections import deque
from collections.abc import Iterable
from hashlib import blake2b
from math import inf
from typing import Protocol

from msgspec.structs import replace

from urlrules.frontier.collapse import is_replaced
from urlrules.frontier.counters import (
    BYTES,
    BYTES_FULL,
    DEAD_SEEDS,
    ITEMS,
    LINKS_INSTEAD,
    STARTS_ANSWERED,
)
from urlrules.outcome import Refusal
from urlrules.storage.model import Crawl, Entry, Link, Page
from urlrules.storage.store import EPOCH, Claim, Store, Table
from urlrules.storage.transaction import ENTRY, PAGE, Transaction, encode, read_value, transact
from urlrules.urls.parts import host_of

Offer = tuple[str, Entry]

MAX_REDIRECTS = 20
NOT_FOUND = (404, 410)
#: A page with more text than this is no maintenance notice.
_NOTICE_LENGTH = 2000
_COOKIE_ROUNDS = 2
_MEMO_SIZE = 100_000
_MAX_WAITERS = 100
_SOURCE_RANK = {"start": 0, "sitemap": 1, "link": 2}
_UNWANTED = ("not-indexed", "not-included")
_REFUSED_BY_URL = ("malformed", "scheme", "off-site", "extension", "excluded", "not-included")


class Policy(Protocol):
    """The crawl's rules, as the frontier needs them. They may change only the entry given."""

    def admit(self, entry: Entry) -> Offer:
        """Give a new entry its key, and skip it unless it is to be fetched."""

    def follow(self, link: Link, parent: Entry, page: Page) -> Offer: ...

    def redirect(self, parent: Entry, target: str) -> Offer: ...

    def refusal(self, entry: Entry, page: Page) -> Refusal | None:
        """Why a fetched page is not kept."""

    def is_internal(self, entry: Entry, page: Page) -> bool: ...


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
        #: A resync leaves the last good crawl's pages as they are.
        self._table: Table = "staged" if crawl.baseline else "pages"

    @property
    def least_queued_depth(self) -> float:
        """The depth of the shallowest queued URL. No page that deep can still come closer."""
        counters = self.store.counters
        if "queued-guess" in counters:
            return 0
        return min((int(name[7:]) for name in counters if name[:7] == "queued/"), default=inf)

    @property
    def cap(self) -> str | None:
        """The reason for setting the rest of the queue aside, once a cap is reached."""
        return cap_reached(self.store, self.crawl)

    def unseen(self, links: Iterable[str]) -> list[str]:
        """The URLs of the packed links that this process has not stored yet."""
        return [Link.unpack(link).url for link in links if link not in self._stored]

    def add(self, offers: list[Offer], counter: str | None = None) -> None:
        def work(transaction: Transaction) -> None:
            self.enqueue_links(transaction, self.merge(transaction, offers))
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
        """End a claim that gave no page: a URL that is skipped, or a sitemap that was read."""

        def work(transaction: Transaction) -> None:
            if entry := transaction.settle(claim):
                entry.state, entry.visited = "kept", True
                entry.status, entry.outage = status, outage
                if refusal:
                    entry.skip(*refusal)
                if entry.sitemap_level:
                    self._end_sitemap(transaction, claim.key, entry)
                if entry.depth == 0 and entry.is_row and status in NOT_FOUND:
                    transaction.count(DEAD_SEEDS)
                self._wake_waiters(transaction, entry)

        transact(self.store, work)

    def _end_sitemap(self, transaction: Transaction, key: str, entry: Entry) -> None:
        """A guess at a sitemap goes unmentioned only if all shows that there is none."""
        if entry.state == "kept":
            transaction.write(self._table, key, Page(entry.status))
        elif entry.guessed and entry.reason in ("failed", "too-large"):
            if entry.outage or entry.reason == "too-large" or self._was_sitemap(key):
                entry.guessed = False
            elif entry.status >= 400 and entry.status not in NOT_FOUND:
                entry.guessed, entry.reason = False, "no-sitemap"

    def _was_sitemap(self, key: str) -> bool:
        page = self.last_good(key)
        return bool(page and not page.redirect)

    def finish(self, claim: Claim, page: Page, run: str | None) -> Entry | None:
        """Record a page and its links. Return its entry if ``run`` is to emit it right away."""
        page.round = self.crawl.round
        least_depth = self.least_queued_depth
        before = self.last_good(claim.key) if self.crawl.baseline else None
        replaced = bool(before and is_replaced(before, page))

        def work(transaction: Transaction) -> tuple[Entry | None, dict[str, int]]:
            entry = transaction.settle(claim)
            if entry is None:
                return None, {}
            entry.visited, entry.status = True, page.status
            entry.edited, entry.replaced = bool(before and self._differ(before, page)), replaced
            entry.guessed = entry.guessed and not self._was_sitemap(claim.key)
            if page.modified and _may_be_a_notice(entry, page, before):
                # The real page may be older, and would answer 304 to the notice's date for good.
                page.modified = None
            stored = self.enqueue_links(transaction, [(entry, page)])
            if page.redirect:
                self._redirect(transaction, claim.key, entry, page.redirect)
            else:
                self._decide(transaction, claim.key, entry, page)
            self._wake_waiters(transaction, entry)
            outbox = transaction.batch.outbox
            due = False
            if run and claim.key in outbox and entry.depth <= least_depth:
                del outbox[claim.key]
                due = transaction.send([claim.key], run) == [claim.key]
            needed = self.store.durable or claim.key in outbox or entry.state == "waiting"
            transaction.write(
                self._table, claim.key, page if needed else replace(page, content=None)
            )
            return entry if due else None, stored

        entry, stored = transact(self.store, work)
        if len(self._stored) > _MEMO_SIZE:
            self._stored.clear()
        self._stored.update(stored)
        return entry

    def _differ(self, before: Page, page: Page) -> bool:
        """Whether the item differs in what its stamp does not cover."""
        links, baseline = self.crawl.plan.links, self.crawl.baseline
        if (baseline and baseline.plan.links != links) or (links and before.links != page.links):
            return True
        return before.content != page.content or before.content_type != page.content_type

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
                offers = [self.policy.follow(Link.unpack(link), parent, page) for link in links]
                if not parent.hops and not page.nofollow:
                    for link, (_, offer) in zip(links, offers, strict=True):
                        if offer.reason != "trap":
                            stored[link] = depth
                # A canonical URL is followed as a link is, but nobody misses one that is not.
                if (canonical := self._canonical(parent, page)) and canonical[1].state == "queued":
                    offers.append(canonical)
                work += self.merge(transaction, offers)
        return stored

    def merge(self, transaction: Transaction, offers: list[Offer]) -> list[tuple[Entry, Page]]:
        """Store the better of each offer and what is known. Return the pages that came closer."""
        closer = []
        transaction.load(key for key, _ in offers)
        for key, offer in offers:
            known = transaction.entry(key)
            if known is None:
                transaction.put(key, offer)
            elif offer.state != "queued":
                continue
            elif known.state == "skipped" and not known.visited:
                transaction.put(key, replace(offer, waiters=known.waiters))
            elif not offer.orphan and (better := _improved(known, offer)) != known:
                transaction.put(key, better)
                moved = better.depth < known.depth or better.hops < known.hops or known.orphan
                if moved and better.visited and (page := self.page(key)):
                    closer.append((better, page))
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

    def _decide(self, transaction: Transaction, key: str, entry: Entry, page: Page) -> None:
        if entry.source == "start":
            transaction.count(STARTS_ANSWERED)
        if refusal := self.policy.refusal(entry, page):
            entry.skip(*refusal)
            return
        entry.hash = page.hash
        entry.size = len(page.content.encode()) if page.content else 0
        said: tuple[str | None, ...]
        said = (page.hash, page.title, page.description, page.language, page.canonical)
        if self.policy.is_internal(entry, page):
            said += ("internal",)
        entry.stamp = blake2b(encode(said), digest_size=8).hexdigest()
        offer = self._canonical(entry, page)
        entry.canonical = offer[0] if offer and offer[0] != key else None
        if entry.canonical and _undecided(canonical := transaction.entry(entry.canonical)):
            entry.state = "waiting"
            # Those that do not fit on the list are decided when the queue runs dry.
            if canonical and len(canonical.waiters) < _MAX_WAITERS:
                canonical.waiters += (key,)
                transaction.put(entry.canonical, canonical)
        else:
            self.keep(transaction, key, entry)

    def _canonical(self, entry: Entry, page: Page) -> Offer | None:
        """The page's canonical URL, if that is another page which the crawl might keep."""
        if not page.canonical or page.canonical == entry.url:
            return None
        key, offer = self.policy.follow(Link(page.canonical), entry, page)
        return None if offer.reason in _REFUSED_BY_URL else (key, offer)

    def _wake_waiters(self, transaction: Transaction, entry: Entry) -> None:
        decided = [entry]
        while decided:
            canonical = decided.pop()
            if _undecided(canonical):
                continue
            for key in canonical.waiters:
                if (waiter := transaction.entry(key)) and waiter.state == "waiting":
                    self.keep(transaction, key, waiter)
                    decided.append(waiter)
            canonical.waiters = ()

    def keep(self, transaction: Transaction, key: str, entry: Entry) -> None:
        """Keep a page, unless it repeats its canonical page or is over a cap."""
        transaction.put(key, entry)
        plan = self.crawl.plan
        canonical = transaction.entry(entry.canonical) if entry.canonical else None
        if canonical and canonical.state == "kept" and canonical.hash == entry.hash:
            entry.skip("duplicate", None, f"It has the content of its canonical {canonical.url}")
        elif plan.max_pages is not None and transaction.counter(ITEMS) >= plan.max_pages:
            entry.skip("page-limit")
        elif plan.max_bytes and transaction.counter(BYTES) + entry.size > plan.max_bytes:
            entry.skip("size-limit")
            if entry.size <= plan.max_bytes:
                transaction.count(BYTES_FULL)
        else:
            before = read_value(self.store, "known", key, ENTRY) if self.crawl.round > 1 else None
            same = before and before.stamp == entry.stamp and not entry.edited
            # An index knows the page by the URL that it was given, however it is spelt today.
            entry.url = before.url if before else entry.url
            entry.change = "unchanged" if same else "changed" if before else "new"
            entry.state = "kept"
            transaction.count(ITEMS)
            transaction.count(BYTES, entry.size)
            transaction.count(entry.change)
            if not self.crawl.baseline:
                transaction.hold(key, entry)


def cap_reached(store: Store, crawl: Crawl) -> str | None:
    max_pages = crawl.plan.max_pages
    if max_pages is not None and store.counters.get(ITEMS, 0) >= max_pages:
        return "page-limit"
    return "size-limit" if BYTES_FULL in store.counters else None


def _may_be_a_notice(entry: Entry, page: Page, before: Page | None) -> bool:
    if entry.replaced or (before and before.hash == page.hash and not before.modified):
        return True
    if page.content_type != "text/html" or (page.length or 0) > _NOTICE_LENGTH:
        return False
    site = f"://{host_of(entry.url)}/"
    return not any(site in link for link in page.links)


def _undecided(entry: Entry | None) -> bool:
    if entry is None or entry.state in ("queued", "waiting"):
        return True
    return not entry.visited and entry.reason not in _REFUSED_BY_URL


def _improved(known: Entry, offer: Entry) -> Entry:
    better = replace(known, hops=min(known.hops, offer.hops), orphan=False)
    better.lastmod = known.lastmod or offer.lastmod
    better.guessed = known.guessed and offer.guessed
    closer = (offer.depth, _SOURCE_RANK[offer.source]) < (known.depth, _SOURCE_RANK[known.source])
    if closer or known.orphan:
        better.depth, better.source, better.referrer = offer.depth, offer.source, offer.referrer
    if offer.wanted and not known.wanted:
        better.wanted, better.link_text = True, offer.link_text
        if known.reason in _UNWANTED:
            better.requeue()
    return better
