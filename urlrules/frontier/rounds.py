"""What a run does with the state that it finds: start, resume, join or resync."""

from functools import partial
from math import inf

from msgspec.structs import replace

from urlrules.frontier.counters import BYTES_FULL, REMOVALS, STARTS_ANSWERED
from urlrules.frontier.frontier import NOT_FOUND
from urlrules.frontier.keeping import cap_reached
from urlrules.frontier.resuming import doubt_earlier_answers
from urlrules.storage.model import Baseline, Crawl, Entry, Review, StoredOptions
from urlrules.storage.store import EPOCH, StateError, Store, Table
from urlrules.storage.transaction import (
    CRAWL,
    Transaction,
    decode,
    encode,
    entries,
    keys,
    revise,
    stored_crawl,
    transact,
)

__all__ = ["begin", "finish", "record", "remove", "resync", "stored_crawl"]

_SET_ASIDE = ("page-limit", "size-limit")


def _save(store: Store, crawl: Crawl, *cleared: Table) -> Crawl:
    def work(transaction: Transaction) -> None:
        transaction.clear(*cleared)
        transaction.write("notes", "crawl", crawl)

    transact(store, work)
    return crawl


def begin(store: Store, plan: StoredOptions) -> Crawl:
    """Prepare the state for a run with this plan. On Redis the result may be finished already."""

    def adopt(transaction: Transaction) -> Crawl:
        crawl = _read(transaction) or Crawl(plan, open=True)
        if not set(crawl.plan.sites) & set(plan.sites):
            raise StateError(
                f"state {store.name} holds a crawl of {crawl.plan.sites[0]}, not of "
                f"{plan.sites[0]}. Give each site its own state."
            )
        if crawl.open:
            if not crawl.baseline and next(store.scan("known"), None):  # opened in format 1
                crawl.baseline = Baseline(crawl.round - 1, crawl.plan)
            crawl = _under(plan, crawl)
            transaction.write("notes", "crawl", crawl)
        return crawl

    crawl = transact(store, adopt)
    extended = _caps_raised(crawl.plan, plan) and _has_set_aside(store) and not crawl.is_held
    if store.shared:
        same = crawl.plan.digest == plan.digest
        if crawl.plan.matches(plan) or (same and not extended and crawl.finished):
            doubt_earlier_answers(store, crawl)
            return crawl
        if not (same and extended and crawl.finished):
            raise StateError(
                f"state {store.name} holds a crawl with other start URLs, rules or caps. Give "
                "every worker the same options. To change them, let the crawl finish and run "
                "'urlrules resync', or use another #name."
            )
    elif crawl.is_held or (crawl.finished and not extended):
        return _save(store, _under(plan, resync(store)))
    # New rules or a lower cap walk the site from its start, reading this round's pages from the
    # store.
    anew = not store.shared and (
        crawl.stale or crawl.plan.digest != plan.digest or _caps_raised(plan, crawl.plan)
    )
    if crawl.review and not (anew or extended):
        return crawl  # Only its output is left to write.
    if crawl.review and crawl.finished:
        crawl.baseline = _adopt(store, crawl)
    doubt_earlier_answers(store, crawl)
    _take_up(store, extended)
    return _save(store, _under(plan, crawl), *(("urls", "scope") if anew else ()))


def record(store: Store, review: Review, epoch: int) -> Review | None:
    """Store the judgement on a resync, and return the one that counts: the first worker's.

    There is none if the round has been started afresh since ``epoch``.
    """

    def work(transaction: Transaction) -> Review | None:
        crawl = _read(transaction)
        if not crawl or crawl.review or transaction.counter(EPOCH) != epoch:
            return crawl.review if crawl else None
        transaction.write("notes", "crawl", replace(crawl, review=review))
        return review

    return transact(store, work)


def finish(store: Store, crawl: Crawl) -> None:
    """Mark the round as over, unless the state has moved on to other work meanwhile."""

    def work(transaction: Transaction) -> None:
        stored = _read(transaction)
        if stored and stored.round == crawl.round and stored.plan.matches(crawl.plan):
            transaction.write("notes", "crawl", replace(stored, finished=True))

    transact(store, work)


def resync(store: Store) -> Crawl:
    """Open the next round of a finished crawl. A held round is forgotten."""
    crawl = stored_crawl(store)
    if crawl.open:
        return crawl
    if not crawl.finished and not crawl.is_held:
        raise StateError(f"the crawl in state {store.name} is not finished. Run it to its end.")
    baseline = crawl.baseline if crawl.is_held else _adopt(store, crawl)
    opened = Crawl(crawl.plan, crawl.round + 1, open=True, stale=crawl.stale, baseline=baseline)
    return _save(store, opened, "urls", "staged", "scope", "sent", "runs")


def _adopt(store: Store, crawl: Crawl) -> Baseline | None:
    """Make an accepted round the last good crawl. After a kill, this can be done again."""
    unconfirmed = {encode(run) for run in keys(store, "runs")}
    for chunk in entries(store):
        transact(store, partial(_adopt_entries, chunk, unconfirmed))
    if not next(store.scan("known"), None):
        return None
    baseline = Baseline(crawl.round, crawl.plan, started=STARTS_ANSWERED in store.counters)
    if crawl.baseline and cap_reached(store, crawl):
        # What the options put out of reach shows only in a round that runs to its end.
        baseline.plan, baseline.removals = crawl.baseline.plan, crawl.baseline.removals
    return baseline


def _adopt_entries(
    chunk: list[tuple[str, Entry]], unconfirmed: set[bytes], transaction: Transaction
) -> None:
    """A change that went to a run which never closed its output is reported again."""
    names, pages = [key for key, _ in chunk], transaction.batch.writes.setdefault("pages", {})
    columns = (transaction.store.read(table, names) for table in ("staged", "known", "sent"))
    for (key, entry), page, was_kept, sender in zip(chunk, *columns, strict=True):
        is_delivered = sender not in unconfirmed or entry.change == "unchanged"
        if entry.change == "gone" or (entry.sitemap_level and entry.status in NOT_FOUND):
            if is_delivered:
                transaction.write("known", key, None)
                pages[key] = None
            continue
        if entry.change:
            transaction.write("known", key, entry if is_delivered else replace(entry, stamp=""))
        # A page that is neither kept nor gone stays as it was.
        if page and (entry.change or not was_kept):
            pages[key] = page


def _under(plan: StoredOptions, crawl: Crawl) -> Crawl:
    """The round, begun or taken up with these options."""
    baseline = crawl.baseline
    if baseline and crawl.stale:
        baseline = replace(baseline, removals=True)
    return Crawl(plan, crawl.round, baseline=baseline)


def remove(store: Store, urls: dict[str, str], *, undo: bool) -> list[str]:
    """Take pages, by key, out of every crawl on this state, or let them back in.

    Return the URLs for which that changed nothing.
    """
    crawl = stored_crawl(store)

    def work(transaction: Transaction) -> list[str]:
        removed = transaction.read("removed", list(urls))
        for key, url in urls.items():
            transaction.write("removed", key, None if undo else url)
        transaction.count(REMOVALS)
        transaction.write("notes", "crawl", replace(_read(transaction) or crawl, stale=True))
        return [url for url, was in zip(urls.values(), removed, strict=True) if bool(was) != undo]

    return transact(store, work)


def _read(transaction: Transaction) -> Crawl | None:
    [value] = transaction.read("notes", ["crawl"])
    return decode(CRAWL, value) if value else None


def _caps_raised(before: StoredOptions, after: StoredOptions) -> bool:
    pairs = (before.max_pages, after.max_pages), (before.max_bytes, after.max_bytes)
    return any((new or inf) > (old or inf) for old, new in pairs)


def _has_set_aside(store: Store) -> bool:
    names = ("queued/", *(f"skipped/{reason}" for reason in _SET_ASIDE))
    return any(name.startswith(names) for name in store.counters)


def _take_up(store: Store, extended: bool) -> None:
    """Queue again what an outage cost and, under higher caps, what was set aside."""

    def requeue(transaction: Transaction, key: str, entry: Entry) -> None:
        entry.requeue()
        entry.attempts = 0
        transaction.put(key, entry)

    revise(store, lambda entry: entry.outage or (extended and entry.reason in _SET_ASIDE), requeue)
    if extended:
        transact(
            store,
            lambda transaction: transaction.count(BYTES_FULL, -transaction.counter(BYTES_FULL)),
        )
