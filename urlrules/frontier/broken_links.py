"""Giving the row of each URL that failed the pages that link to it."""

import sqlite3
from collections.abc import Iterator
from itertools import islice

from urlrules.frontier import views
from urlrules.frontier.backlinks import Backlinks
from urlrules.frontier.frontier import MAX_REDIRECTS
from urlrules.outcome import Row
from urlrules.storage.store import Store
from urlrules.storage.transaction import ENTRY, entries, read_value

_KEYS_AT_ONCE = 50_000


class LinkedRows:
    """A round's rows, with ``linked_from``. The links wait in a temporary file until `close`."""

    def __init__(self, store: Store, cap: str | None = None) -> None:
        self._store, self._cap = store, cap
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE links (url, page, PRIMARY KEY (url, page)) WITHOUT ROWID")
        if not {"skipped/failed", "gone"} & store.counters.keys():
            return
        backlinks, ends = Backlinks(store), self._dead_ends()
        while failed := dict(islice(ends, _KEYS_AT_ONCE)):
            pairs = (
                (failed[key], page) for key, pages in backlinks.linking(failed) for page in pages
            )
            self._db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", pairs)

    def __call__(self) -> Iterator[Row]:
        return map(self._linked, views.rows(self._store, self._cap))

    def gone(self) -> Iterator[Row]:
        """The rows that are left out of the others because their URLs are ``gone`` items."""
        return map(self._linked, views.gone_rows(self._store))

    def close(self) -> None:
        self._db.close()

    def _linked(self, row: Row) -> Row:
        if row.reason != "failed":
            return row
        found = self._db.execute("SELECT page FROM links WHERE url = ?", (row.url,))
        pages = tuple(page for (page,) in found)
        referrer = pages[0] if pages and row.referrer not in pages else row.referrer
        return row._replace(referrer=referrer, linked_from=pages)

    def _dead_ends(self) -> Iterator[tuple[str, str]]:
        """Each key that fails or redirects to a failure, with the URL that failed."""
        for chunk in entries(self._store):
            for key, entry in chunk:
                end = entry.as_met
                for _ in range(MAX_REDIRECTS + 1):
                    if end.reason != "redirect" or not end.target:
                        break
                    end = (read_value(self._store, "urls", end.target, ENTRY) or entry).as_met
                if end.reason == "failed":
                    yield key, end.url
