"""What can only be decided when the queue has run dry. Any worker may do it, and do it again."""

from math import inf

from msgspec.structs import replace

from urlrules.state.ledger import Ledger
from urlrules.state.model import Entry
from urlrules.state.transaction import Transaction, entries, revise, transact

_NOT_FOUND = (404, 410)
_NO_EVIDENCE = ("failed", "too-large", "needs-browser", "page-limit", "size-limit", "trap")
#: These depend on the way to the URL, which a page that was missed might have changed.
_BY_LINK = ("depth", "nofollow", "off-site")


def conclude(ledger: Ledger) -> bool:
    """Return whether the round is over; if not, there is more in the queue again."""
    for step in (_widen, _fall_back):
        if ledger.cap:
            break
        if ledger.floor == inf:
            step(ledger)
        if ledger.floor != inf:
            return False
    decide_waiting(ledger)
    if ledger.crawl.round > 1:
        _mark_gone(ledger)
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

    revise(ledger.store, lambda entry: entry.hops, review)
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


def _mark_gone(ledger: Ledger) -> None:
    complete = not ledger.cap and not _has_gaps(ledger)
    for chunk in entries(ledger.store, "known"):

        def work(transaction: Transaction, chunk: list[tuple[str, Entry]] = chunk) -> None:
            transaction.load(key for key, _ in chunk)
            for key, before in chunk:
                now = transaction.entry(key)
                if _is_gone(ledger, before, now, complete):
                    status = now.status if now else 0
                    gone = replace(before, change="gone", status=status, visited=True)
                    transaction.put(key, gone)
                    transaction.hold(key, gone)

        transact(ledger.store, work)


def _is_gone(ledger: Ledger, before: Entry, now: Entry | None, complete: bool) -> bool:
    if now is None:
        now = replace(before)
        now.requeue()
        ledger.judge.admit(now)
        if now.state == "queued":
            return complete or not now.wanted
    if now.state != "skipped" or now.outage:
        return False
    if now.reason in _BY_LINK:
        return complete
    return now.status in _NOT_FOUND or now.reason not in _NO_EVIDENCE


def _has_gaps(ledger: Ledger) -> bool:
    """Whether something that could lead to other pages went unread."""
    for chunk in entries(ledger.store):
        if any(entry.outage for _, entry in chunk):
            return True
        unread = [
            (key, entry)
            for key, entry in chunk
            if entry.reason in ("failed", "too-large", "needs-browser")
        ]
        answered_before = ledger.store.read("pages", [key for key, _ in unread])
        for (_, entry), before in zip(unread, answered_before, strict=True):
            exists = entry.status not in _NOT_FOUND
            if entry.guessed:
                if exists and _had_sitemap(ledger):
                    return True
            elif entry.depth == 0 or (before and exists):
                return True
    return False


def _had_sitemap(ledger: Ledger) -> bool:
    known = entries(ledger.store, "known")
    return any(entry.source == "sitemap" for chunk in known for _, entry in chunk)
