"""The SQLite store's tables, behind a memory of the values that were last read or written.

A statement costs more than the rest of a URL's bookkeeping. So a value is read once while it is in
use, and many are written at a time.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence

from urlrules.storage.sql import put_values
from urlrules.storage.store import TABLES, Table

TABLE_SCHEMA = [
    f"CREATE TABLE IF NOT EXISTS {table} (key TEXT PRIMARY KEY, value BLOB NOT NULL)"
    + ("" if table in ("pages", "staged", "listings", "backlinks") else " WITHOUT ROWID")
    for table in TABLES
]
_CHUNK = 500
#: The bytes that are held in memory at most, and what a value takes there besides its own.
_MEMORY, _OVERHEAD = 4 * 2**20, 200

_Values = dict[str, bytes | None]


class Tables:
    """Values by table and key. What is written reaches the database with `flush`, or earlier."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._known: dict[Table, _Values] = defaultdict(dict)
        self._unwritten: dict[Table, _Values] = defaultdict(dict)
        self._size = 0
        #: The tables that have no rows in the database.
        self._empty = {
            it for it in TABLES if not db.execute(f"SELECT 1 FROM {it} LIMIT 1").fetchall()
        }

    def read(self, table: Table, keys: Sequence[str]) -> list[bytes | None]:
        known = self._known[table]
        if table in self._empty or not (missing := [key for key in keys if key not in known]):
            return list(map(known.get, keys))
        found: _Values = dict.fromkeys(missing)
        for start in range(0, len(missing), _CHUNK):
            chunk = missing[start : start + _CHUNK]
            marks = ",?" * (len(chunk) - 1)
            query = f"SELECT key, value FROM {table} WHERE key IN (?{marks})"
            found.update(self._db.execute(query, chunk))
        values = list(map(found.get, keys, map(known.get, keys)))
        self._remember(table, found)
        return values

    def read_after(self, table: Table, key: str) -> list[tuple[str, bytes]]:
        """The next rows in the order of their keys."""
        self._flush(table)
        query = f"SELECT key, value FROM {table} WHERE key > ? ORDER BY key LIMIT {_CHUNK}"
        return self._db.execute(query, (key,)).fetchall()

    def write(self, table: Table, values: _Values) -> None:
        """A value of None deletes."""
        self._unwritten[table].update(values)
        self._remember(table, values)

    def clear(self, table: Table) -> None:
        self._db.execute(f"DELETE FROM {table}")
        self._known[table], self._unwritten[table] = {}, {}
        self._empty.add(table)

    def flush(self) -> None:
        for table in list(self._unwritten):
            self._flush(table)

    def _flush(self, table: Table) -> None:
        if values := self._unwritten.pop(table, None):
            self._empty.discard(table)
            put_values(self._db, table, values)

    def _remember(self, table: Table, values: _Values) -> None:
        self._known[table].update(values)
        self._size += _OVERHEAD * len(values) + sum(map(len, filter(None, values.values())))
        if self._size > _MEMORY:
            self.flush()
            self._known.clear()
            self._size = 0
