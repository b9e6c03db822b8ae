"""A stored crawl as its users see it: one row per URL, and its pages."""

from collections.abc import Iterator, Sequence

from urlrules.outcome import Row
from urlrules.storage.model import Entry, Page
from urlrules.storage.store import Store, Table
from urlrules.storage.transaction import (
    CRAWL,
    ENTRY,
    PAGE,
    decode,
    entries,
    keys,
    read_value,
    stored_crawl,
)

SITEMAP_KEY = "sitemap "
_STOPPED = "It was set aside: the crawl was stopped before its turn."


def rows(store: Store, cap: str | None = None) -> Iterator[Row]:
    """Every URL of the round, pages that are gone aside. What is still queued is set aside."""
    removed = keys(store, "removed")
    for chunk in entries(store):
        for key, entry in chunk:
            if not entry.is_row or entry.change == "gone":
                continue
            if entry.sitemap_level and store.read("urls", [key.removeprefix(SITEMAP_KEY)])[0]:
                continue
            yield row_of(entry, cap, is_removed=key in removed)


def gone_rows(store: Store) -> Iterator[Row]:
    """The pages that are gone, where this round met their URLs, with what it made of them."""
    for chunk in entries(store) if "gone" in store.counters else ():
        yield from (row_of(entry.met) for _, entry in chunk if entry.met)


def row_of(entry: Entry, cap: str | None = None, *, is_removed: bool = False) -> Row:
    reason, rule, detail = entry.reason, entry.rule, entry.detail
    if is_removed:
        reason, rule, detail = "removed", None, None
    elif entry.state == "kept":
        detail = detail and f"Content is missing: {detail}."
    elif entry.state != "skipped":
        reason, detail = cap or "page-limit", None if cap else _STOPPED
    return Row(entry.url, reason, rule, entry.referrer, detail, entry.link_text, entry.status)


class RoundPages:
    """Reads what URLs answered in the store's current round, or in its ``last_good`` crawl."""

    def __init__(self, store: Store, *, last_good: bool = False) -> None:
        crawl = read_value(store, "notes", "crawl", CRAWL)
        self._store, self._round = store, crawl.round if crawl else 0
        self._any_round = last_good
        is_staged = crawl and crawl.baseline and not last_good
        self._tables: list[Table] = ["staged", "pages"] if is_staged else ["pages"]

    def read(self, names: list[str]) -> dict[str, Page]:
        found: dict[str, Page] = {}
        for table in self._tables:
            names = [key for key in names if key not in found]
            for key, value in zip(names, self._store.read(table, names), strict=True):
                page = decode(PAGE, value) if value else None
                if page and (page.round == self._round or self._any_round):
                    found[key] = page
        return found


def pages(store: Store, *, changes_only: bool) -> Iterator[tuple[Entry, Page | None]]:
    """The site as last seen, each page once, or else the last round's differences.

    A resync that is held, or not yet judged, has seen nothing.
    """
    crawl, removed = stored_crawl(store), keys(store, "removed")
    shown = ("new", "changed", "gone") if changes_only else ("new", "changed", "unchanged")
    for chunk in entries(store) if crawl.stands else ():
        chosen = [
            (key, entry)
            for key, entry in chunk
            if entry.change in shown and (key not in removed or entry.change == "gone")
        ]
        yield from with_pages(store, chosen, ("staged", "pages"))
    if changes_only:
        return
    # A page that this round could not reach, with no evidence that it is gone, still counts.
    last_seen = crawl.baseline.round if crawl.baseline and not crawl.stands else crawl.round
    for chunk in entries(store, "known"):
        current = store.read("urls", [key for key, _ in chunk])
        missed = [
            (key, entry)
            for (key, entry), now in zip(chunk, current, strict=True)
            if key not in removed and not (crawl.stands and now and decode(ENTRY, now).change)
        ]
        for entry, page in with_pages(store, missed, ("pages",)):
            if page and not page.redirect:
                if crawl.stands or page.round != last_seen:
                    entry.change = "unchanged" if page.hash == entry.hash else "changed"
                entry.hash = page.hash
                yield entry, page


def with_pages(
    store: Store, chosen: list[tuple[str, Entry]], tables: Sequence[Table]
) -> Iterator[tuple[Entry, Page | None]]:
    """Each entry with its page from the first of the tables that has it."""
    for key, entry in chosen:
        value = next(filter(None, (store.read(table, [key])[0] for table in tables)), None)
        yield entry, decode(PAGE, value) if value else None
