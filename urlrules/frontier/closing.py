"""What can only be decided when the queue has run dry. Any worker may do it, and do it again."""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf

from msgspec.structs import replace

from urlrules.frontier import outage, rounds
from urlrules.frontier.counters import LINKS_INSTEAD, SCOPE_GROWN, SCOPE_REVIEWED, SITEMAP_PAGES
from urlrules.frontier.frontier import NOT_FOUND, Frontier
from urlrules.frontier.orphans import Missing, MissingPages
from urlrules.frontier.twins import kept_twin
from urlrules.storage.model import Entry
from urlrules.storage.store import EPOCH
from urlrules.storage.transaction import ENTRY, Transaction, entries, read_value, revise, transact

_CHUNK = 500


def conclude(frontier: Frontier, *, max_gone: str, drop_orphans: bool) -> bool:
    """Return whether the round is over; if not, there is more in the queue again."""
    store, crawl = frontier.store, frontier.crawl
    epoch = store.counters.get(EPOCH, 0)
    missing = MissingPages(frontier, drop_orphans=drop_orphans)

    def queue_orphans(frontier: Frontier) -> None:
        if crawl.baseline and not outage.has_lost_its_start(frontier, max_gone):
            for chunk in _chunks(page for page in missing if page.cause == "orphan"):
                frontier.add([(page.key, page.now) for page in chunk if page.now])

    crawl.review = rounds.stored_crawl(store).review
    for step in () if crawl.review else (_widen, _fall_back, queue_orphans):
        if frontier.cap:
            break
        if frontier.least_queued_depth == inf:
            step(frontier)
        if frontier.least_queued_depth != inf:
            return False
    decide_waiting(frontier)
    if crawl.baseline and not crawl.review:
        _defer_to_unanswered_twins(frontier)
        crawl.review = rounds.record(store, outage.review(frontier, missing, max_gone), epoch)
        if not crawl.review:
            return False
    if crawl.round > 1 and crawl.stands:
        for chunk in _chunks(page for page in missing if page.cause != "orphan"):
            _mark_gone(frontier, chunk)
    return True


def decide_waiting(frontier: Frontier) -> None:
    if "waiting" in frontier.store.counters:
        revise(frontier.store, lambda entry: entry.state == "waiting", frontier.keeper.keep)


def _defer_to_unanswered_twins(frontier: Frontier) -> None:
    """A page that merely failed tonight keeps its place, which its twin would else take."""

    def restore(transaction: Transaction, key: str, _: Entry) -> None:
        before = read_value(frontier.store, "known", key, ENTRY)
        twin = before and kept_twin(transaction, key, before.hash)
        if before and twin and twin[1].change == "new":
            frontier.keeper.replace_by_twin(transaction, *twin, before.url)

    if {"new", "skipped/failed"} <= frontier.store.counters.keys():
        revise(
            frontier.store, lambda it: it.reason == "failed" and it.status not in NOT_FOUND, restore
        )


def _widen(frontier: Frontier) -> None:
    """Look again at what was off-site before a start URL's redirect took the scope along."""
    counters = frontier.store.counters
    grown = counters.get(SCOPE_GROWN, 0)
    if grown == counters.get(SCOPE_REVIEWED, 0):
        return

    def review(transaction: Transaction, key: str, entry: Entry) -> None:
        offer = replace(entry)
        offer.requeue()
        offers = [frontier.policy.admit(offer)]
        if entry.reason == "off-site" and offer.reason != "off-site":
            transaction.put(key, offer)
        else:
            frontier.enqueue_links(transaction, frontier.merge(transaction, offers))

    revise(frontier.store, lambda entry: entry.hops and not entry.orphan, review)
    transact(
        frontier.store,
        lambda change: change.count(SCOPE_REVIEWED, grown - change.counter(SCOPE_REVIEWED)),
    )


def _fall_back(frontier: Frontier) -> None:
    """Follow links after all, when no sitemap gave a URL."""
    if not frontier.sitemap_only or {SITEMAP_PAGES, LINKS_INSTEAD} & frontier.store.counters.keys():
        return
    starts = [
        key for chunk in entries(frontier.store) for key, entry in chunk if not entry.sitemap_level
    ]

    def work(transaction: Transaction) -> None:
        transaction.count(LINKS_INSTEAD)
        for key in starts:
            if (entry := transaction.entry(key)) and (page := frontier.page(key)):
                frontier.enqueue_links(transaction, [(entry, page)])

    transact(frontier.store, work)


def _mark_gone(frontier: Frontier, pages: list[Missing]) -> None:
    def work(transaction: Transaction) -> None:
        transaction.load(page.key for page in pages)
        for key, before, now, _ in pages:
            gone = replace(before, change="gone", status=now.status if now else 0, visited=True)
            if now and now.state == "skipped":
                gone.met = replace(now, url=before.url)
            transaction.put(key, gone)
            transaction.hold(key, gone)

    transact(frontier.store, work)


def _chunks(pages: Iterable[Missing]) -> Iterator[list[Missing]]:
    pages = iter(pages)
    return iter(lambda: list(islice(pages, _CHUNK)), [])
