"""A stored crawl as its users see it: one row per URL, and its pages."""

from collections.abc import Iterator

from urlrules.outcome import Row
from urlrules.state.model import Entry, Page
from urlrules.state.store import Store
from urlrules.state.transaction import ENTRY, PAGE, decode, entries, keys

SITEMAP_KEY = "sitemap "
_STOPPED = "It was set aside: the crawl was stopped before its turn."


def rows(store: Store, cap: str | None = None) -> Iterator[Row]:
    """Every URL of the round, pages that are gone aside. What is still queued is set aside."""
    removed = keys(store, "removed")
    for chunk in entries(store):
        for key, entry in chunk:
            if not entry.is_row or entry.change == "gone":
                continue
            if entry.nesting and store.read("urls", [key.removeprefix(SITEMAP_KEY)])[0]:
                continue
            if key in removed:
                entry.skip("removed")
            elif entry.state in ("queued", "waiting"):
                entry.reason, entry.detail = cap or "page-limit", None if cap else _STOPPED
            yield Row(
                entry.url, entry.reason, entry.rule, entry.referrer, entry.detail, entry.link_text
            )


def pages(store: Store, *, changes_only: bool) -> Iterator[tuple[Entry, Page | None]]:
    """The site as last seen, each page once, or else the last round's differences."""
    removed = keys(store, "removed")
    shown = ("new", "changed", "gone") if changes_only else ("new", "changed", "unchanged")
    for chunk in entries(store):
        chosen = [
            (key, entry)
            for key, entry in chunk
            if entry.change in shown and (key not in removed or entry.change == "gone")
        ]
        yield from _with_pages(store, chosen)
    if changes_only:
        return
    # A page that this round could not reach, with no evidence that it is gone, still counts.
    for chunk in entries(store, "known"):
        current = store.read("urls", [key for key, _ in chunk])
        missed = [
            (key, entry)
            for (key, entry), now in zip(chunk, current, strict=True)
            if key not in removed and not (now and decode(ENTRY, now).change)
        ]
        for entry, page in _with_pages(store, missed):
            if page and not page.redirect:
                entry.change = "unchanged" if page.hash == entry.hash else "changed"
                entry.hash = page.hash
                yield entry, page


def _with_pages(
    store: Store, chosen: list[tuple[str, Entry]]
) -> Iterator[tuple[Entry, Page | None]]:
    for key, entry in chosen:
        [value] = store.read("pages", [key])
        yield entry, decode(PAGE, value) if value else None
