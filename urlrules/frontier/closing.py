"""What can only be decided when the queue has run dry. Any worker may do it, and do it again."""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf

from msgspec.structs import replace

from urlrules.frontier import outage, rounds
from urlrules.frontier.frontier import Ledger
from urlrules.frontier.orphans import Missing, MissingPages
from urlrules.storage.model import Entry
from urlrules.storage.store import EPOCH
from urlrules.storage.transaction import Transaction, entries, revise, transact

_CHUNK = 500


def conclude(ledger: Ledger, *, max_gone: str, drop_orphans: bool) -> bool:
    """Return whether the round is over; if not, there is more in the queue again."""
    store, crawl = ledger.store, ledger.crawl
    epoch = store.counters.get(EPOCH, 0)
    missing = MissingPages(ledger, drop_orphans=drop_orphans)

    def queue_orphans(ledger: Ledger) -> None:
        if crawl.baseline and not outage.has_lost_its_start(ledger, max_gone):
            for chunk in _chunks(page for page in missing if page.cause == "orphan"):
                ledger.add([(page.key, page.now) for page in chunk if page.now])

    crawl.review = rounds.stored_crawl(store).review
    for step in () if crawl.review else (_widen, _fall_back, queue_orphans):
        if ledger.cap:
            break
        if ledger.floor == inf:
            step(ledger)
        if ledger.floor != inf:
            return False
    decide_waiting(ledger)
    if crawl.baseline and not crawl.review:
        crawl.review = rounds.record(store, outage.review(ledger, missing, max_gone), epoch)
        if not crawl.review:
            return False
    if crawl.round > 1 and crawl.stands:
        for chunk in _chunks(page for page in missing if page.cause != "orphan"):
            _mark_gone(ledger, chunk)
    return True


def decide_waiting(ledger: Ledger) -> None:
    if "waiting" in ledger.store.counters:
        revise(ledger.store, lambda entry: entry.state == "waiting", ledger.keep)


def _widen(ledger: Ledger) -> None:
    """Look again at what was off-site before a start URL's redirect took the scope along."""
    counters = ledger.store.counters
    grown = counters.get("scope", 0)
    if grown == counters.get("scope-reviewed", 0):
        return

    def review(transaction: Transaction, key: str, entry: Entry) -> None:
        offer = replace(entry)
        offer.requeue()
        offers = [ledger.judge.admit(offer)]
        if entry.reason == "off-site" and offer.reason != "off-site":
            transaction.put(key, offer)
        else:
            ledger.spread(transaction, ledger.merge(transaction, offers))

    revise(ledger.store, lambda entry: entry.hops and not entry.orphan, review)
    transact(
        ledger.store,
        lambda change: change.count("scope-reviewed", grown - change.counter("scope-reviewed")),
    )


def _fall_back(ledger: Ledger) -> None:
    """Follow links after all, when no sitemap gave a URL."""
    if not ledger.sitemap_only or {"listed", "fell-back"} & ledger.store.counters.keys():
        return
    starts = [key for chunk in entries(ledger.store) for key, entry in chunk if not entry.nesting]

    def work(transaction: Transaction) -> None:
        transaction.count("fell-back")
        for key in starts:
            if (entry := transaction.entry(key)) and (page := ledger.page(key)):
                ledger.spread(transaction, [(entry, page)])

    transact(ledger.store, work)


def _mark_gone(ledger: Ledger, pages: list[Missing]) -> None:
    def work(transaction: Transaction) -> None:
        transaction.load(page.key for page in pages)
        for key, before, now, _ in pages:
            gone = replace(before, change="gone", status=now.status if now else 0, visited=True)
            transaction.put(key, gone)
            transaction.hold(key, gone)

    transact(ledger.store, work)


def _chunks(pages: Iterable[Missing]) -> Iterator[list[Missing]]:
    pages = iter(pages)
    return iter(lambda: list(islice(pages, _CHUNK)), [])
