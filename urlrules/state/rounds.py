"""What a run does with the state that it finds: start, resume, join or resync."""

from math import inf

from msgspec.structs import replace

from urlrules.state.model import Crawl, Entry, Plan
from urlrules.state.store import StateError, Store
from urlrules.state.transaction import CRAWL, Transaction, decode, entries, fetch, revise, transact

_SET_ASIDE = ("page-limit", "size-limit")


def stored_crawl(store: Store) -> Crawl:
    crawl = fetch(store, "notes", "crawl", CRAWL)
    if crawl is None:
        raise StateError(f"state {store.name} holds no crawl.")
    return crawl


def save(store: Store, crawl: Crawl) -> Crawl:
    transact(store, lambda transaction: transaction.write("notes", "crawl", crawl))
    return crawl


def begin(store: Store, plan: Plan) -> Crawl:
    """Prepare the state for a run with this plan. On Redis the result may be finished already."""

    def adopt(transaction: Transaction) -> Crawl:
        crawl = _read(transaction) or Crawl(plan, open=True)
        if not set(crawl.plan.sites) & set(plan.sites):
            raise StateError(
                f"state {store.name} holds a crawl of {crawl.plan.sites[0]}, not of "
                f"{plan.sites[0]}. Give each site its own state."
            )
        if crawl.open:
            crawl = Crawl(plan, crawl.round)
            transaction.write("notes", "crawl", crawl)
        return crawl

    crawl = transact(store, adopt)
    extended = _caps_raised(crawl.plan, plan) and _has_set_aside(store)
    if store.shared:
        same = crawl.plan.digest == plan.digest
        if crawl.plan == plan or (same and not extended and crawl.finished):
            return crawl
        if not (same and extended and crawl.finished):
            raise StateError(
                f"state {store.name} holds a crawl with other start URLs, rules or caps. Give "
                "every worker the same options. To change them, let the crawl finish and run "
                "'urlrules resync', or use another #name."
            )
    elif crawl.finished and not extended:
        return save(store, Crawl(plan, resync(store).round))
    elif crawl.stale or crawl.plan.digest != plan.digest or _caps_raised(plan, crawl.plan):
        # New rules or a lower cap walk the site from its start, reading this round's pages from
        # the store.
        store.clear("urls", "scope")
    _take_up(store, extended)
    return save(store, Crawl(plan, crawl.round))


def finish(store: Store, crawl: Crawl) -> None:
    """Mark the round as over, unless the state has moved on to other work meanwhile."""

    def work(transaction: Transaction) -> None:
        stored = _read(transaction)
        if stored and (stored.round, stored.plan) == (crawl.round, crawl.plan):
            transaction.write("notes", "crawl", replace(stored, finished=True))

    transact(store, work)


def resync(store: Store) -> Crawl:
    """Open the next round of a finished crawl: what it kept is what changes are told from."""
    crawl = stored_crawl(store)
    if crawl.open:
        return crawl
    if not crawl.finished:
        raise StateError(f"the crawl in state {store.name} is not finished. Run it to its end.")
    for chunk in entries(store):

        def work(transaction: Transaction, chunk: list[tuple[str, Entry]] = chunk) -> None:
            for key, entry in chunk:
                if entry.change == "gone":
                    transaction.write("known", key, None)
                    transaction.write("pages", key, None)
                elif entry.change:
                    transaction.write("known", key, entry)

        transact(store, work)
    store.clear("urls", "scope", "sent", "runs")
    return save(store, Crawl(crawl.plan, crawl.round + 1, open=True))


def remove(store: Store, urls: dict[str, str], *, undo: bool) -> list[str]:
    """Take pages, by key, out of every crawl on this state, or let them back in.

    Return the URLs for which that changed nothing.
    """
    crawl = stored_crawl(store)

    def work(transaction: Transaction) -> list[str]:
        removed = transaction.read("removed", list(urls))
        for key, url in urls.items():
            transaction.write("removed", key, None if undo else url)
        transaction.count("removals")
        transaction.write("notes", "crawl", replace(_read(transaction) or crawl, stale=True))
        return [url for url, was in zip(urls.values(), removed, strict=True) if bool(was) != undo]

    return transact(store, work)


def _read(transaction: Transaction) -> Crawl | None:
    [value] = transaction.read("notes", ["crawl"])
    return decode(CRAWL, value) if value else None


def _caps_raised(before: Plan, after: Plan) -> bool:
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
        transact(store, lambda transaction: transaction.count("full", -transaction.counter("full")))
