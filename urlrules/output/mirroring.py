"""Keeping a folder of pages in step with a crawl."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from itemadapter import ItemAdapter
from msgspec.structs import replace

from urlrules.frontier import rounds, views
from urlrules.item import Items
from urlrules.output.folder import HIDDEN, Folder
from urlrules.report.files import replacing_bytes
from urlrules.storage.store import Store

logger = logging.getLogger(__name__)

_MOST_LOGGED = 10


class Mirror:
    """Applies items, or a whole state, to a folder. One file that fails does not stop the rest."""

    def __init__(self, folder: Folder, state: str | None) -> None:
        self._folder, self._state = folder, state or ""
        self.failures = 0

    def apply(self, item: Any) -> None:
        page = ItemAdapter(item)
        with self._counting_failure():
            if page.get("change") == "gone":
                self._folder.delete(self._folder.name_of(page["url"]))
            else:
                self._folder.write(page)

    def catch_up(self, store: Store, *, writes: bool = True) -> None:
        """Make up for the items that the folder never got. Raises OSError if any file failed.

        Without ``writes``, files are only deleted.
        """
        crawl = rounds.stored_crawl(store)
        items = Items(replace(crawl.plan, links=False, chunk_size=None))
        # A database with no name is a temporary file, so memory stays flat.
        with closing(sqlite3.connect("")) as names:
            names.execute("CREATE TABLE names (name TEXT PRIMARY KEY) WITHOUT ROWID")
            add = "INSERT OR IGNORE INTO names VALUES (?)"
            for entry, page in views.pages(store, changes_only=True) if crawl.baseline else ():
                if entry.change == "gone":
                    self.apply(items.make(entry, page))
            for entry, page in views.pages(store, changes_only=False):
                names.execute(add, [self._folder.name_of(entry.url)])
                if writes:
                    self.apply(items.make(entry, page))
            # Each state has its list of files, so crawls that share a folder keep to their own.
            listing = self._folder.reach(f"{HIDDEN}/{_identity(store, self._state)}.txt")
            for name in _lines(listing):
                if names.execute("SELECT 1 FROM names WHERE name = ?", [name]).fetchone():
                    continue
                if crawl.baseline or crawl.finished:
                    self._folder.delete(name)
                else:  # A first crawl may yet come to it.
                    names.execute(add, [name])
            with replacing_bytes(listing, os.urandom(6).hex()) as file:
                file.writelines(
                    f"{it}\n".encode() for (it,) in names.execute("SELECT * FROM names")
                )
        if self.failures:
            raise OSError(f"{self.failures:,} of the files in {self._folder.path} failed")

    @contextmanager
    def _counting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failures += 1
            if self.failures <= _MOST_LOGGED:
                logger.error(f"folder: {error}.")


def _identity(store: Store, state: str) -> str:
    place = store.name if store.shared else Path(state).expanduser().resolve()
    return sha256(os.fsencode(place)).hexdigest()[:12]


def _lines(path: Path) -> Iterator[str]:
    if path.exists():
        with path.open(encoding="utf-8", errors="replace") as file:
            yield from (line.rstrip("\n") for line in file)
