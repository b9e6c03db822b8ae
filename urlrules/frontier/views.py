"""A stored crawl as its users see it: one row per URL, and its pages."""

from collections.abc import Iterator, Sequence

from urlrules.outcome import Row
from urlrules.storage.model import Entry, Page
from urlrules.storage.store import Store, Table
from urlrules.storage.transaction import ENTRY, PAGE, decode, entries, keys, stored_crawl

SITEMAP_KEY = "sitemap "
_STOPPED = "It was set aside: the crawl was stopped before its turn."


def rows(store: Store, cap: str | None = None) -> Iterator[Row]:
    """Every URL of the round, pages that are gone aside. What is still queued is set aside."""
    removed = keys(store, "removed")
    for chunk in entries(store):
        for key, entry in chunk:
            if not entry.is_row or entry.change == "gone":
                continue
            if entry.state == "kept":
                entry.detail = entry.detail and f"Content is missing: {entry.detail}."
            if entry.sitemap_level and store.read("urls", [key.removeprefix(SITEMAP_KEY)])[0]:
                continue
            if key in removed:
                entry.skip("removed")
            elif entry.state in ("queued", "waiting"):
                entry.reason, entry.detail = cap or "page-limit", None if cap else _STOPPED
            yield Row(
                entry.url,
                entry.reason,
                entry.rule,
                entry.referrer,
                entry.detail,
                entry.link_text,
                entry.status,
            )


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
