"""A store in one SQLite file, held by one process at a time."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

import msgspec

from urlrules.storage.host_queues import QUEUE_SCHEMA, HostQueues
from urlrules.storage.model import FORMAT_VERSION
from urlrules.storage.sql import put_values
from urlrules.storage.sqlite_tables import TABLE_SCHEMA, Tables
from urlrules.storage.store import Batch, Claim, Pace, StateError, Store, Table

FILE_NAME = "urlrules.sqlite"
_APPLICATION_ID = int.from_bytes(b"URLR")
_SCHEMA = [
    "CREATE TABLE outbox (key TEXT PRIMARY KEY, depth INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE INDEX outbox_depth ON outbox (depth)",
    *QUEUE_SCHEMA,
    f"PRAGMA application_id = {_APPLICATION_ID}",
]

P = ParamSpec("P")
T = TypeVar("T")


def _explained(
    method: Callable[Concatenate["SqliteStore", P], T],
) -> Callable[Concatenate["SqliteStore", P], T]:
    @wraps(method)
    def call(store: "SqliteStore", /, *args: P.args, **kwargs: P.kwargs) -> T:
        if store.failure:
            raise StateError(store.failure)
        try:
            return method(store, *args, **kwargs)
        except sqlite3.Error as error:
            # SQLite may have ended the transaction, and would save later statements one by one.
            store.failure = store.explain(error)
            raise StateError(store.failure) from error

    return call


class SqliteStore(Store):
    """A crawl in a folder, or with no folder in a file that ends with the process."""

    shared = False
    failure: str | None = None
    _is_saved = True

    def __init__(self, folder: str | None, *, create: bool = True, verify: bool = True) -> None:
        self._verifies = verify
        self.name = repr(folder) if folder else "in the temporary folder"
        self.durable = bool(folder)
        self._open(self._prepare(Path(folder).expanduser(), create) if folder else "")

    def _prepare(self, folder: Path, create: bool) -> str:
        if not create and not (folder / FILE_NAME).is_file():
            raise StateError(f"state {self.name} holds no crawl: it has no {FILE_NAME}.")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StateError(f"state {self.name} cannot be a folder: {error.strerror}.") from error
        return str(folder / FILE_NAME)

    @_explained
    def _open(self, path: str) -> None:
        # An empty path is a file that SQLite unlinks at once, so even a kill leaves nothing.
        self._db = db = sqlite3.connect(path, timeout=0, isolation_level=None)
        try:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("PRAGMA cache_size = -32000")
            db.execute("BEGIN EXCLUSIVE")
            is_new = not db.execute("SELECT 1 FROM sqlite_master").fetchone()
            if not is_new:
                self._check()
            db.execute("ROLLBACK")
        except BaseException:
            db.close()
            raise
        # In WAL mode, NORMAL loses nothing to a kill, and stays consistent through a power cut.
        db.execute(f"PRAGMA journal_mode = {'WAL' if self.durable else 'OFF'}")
        db.execute(f"PRAGMA synchronous = {'NORMAL' if self.durable else 'OFF'}")
        db.execute("PRAGMA wal_autocheckpoint = 8000")
        db.execute("BEGIN")
        # Each format so far has only added tables, and fields that have defaults.
        for statement in TABLE_SCHEMA + _SCHEMA * is_new:
            db.execute(statement)
        if db.execute("PRAGMA user_version").fetchone()[0] < FORMAT_VERSION:
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self._tables, self._queues = Tables(db), HostQueues(db)
        self._end_transaction()
        [counters] = self.read("notes", ["counters"])
        self.counters = msgspec.json.decode(counters or b"{}", type=dict[str, int])

    def _check(self) -> None:
        if self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise sqlite3.DatabaseError(f"{FILE_NAME} was not written by urlrules")
        self.check_version(self._db.execute("PRAGMA user_version").fetchone()[0])
        if self._verifies and self._db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError("it fails SQLite's integrity check")

    def explain(self, error: sqlite3.Error) -> str:
        if not isinstance(error, sqlite3.OperationalError):
            return f"state {self.name} is damaged ({error}). Restore it, or give another folder."
        if error.sqlite_errorname == "SQLITE_BUSY":
            return (
                f"state {self.name} is in use by another process. Wait for it to end; "
                "to share a crawl between processes, give a redis:// state."
            )
        return f"state {self.name} cannot be written ({error}). Is the disk full?"

    @_explained
    def save(self) -> None:
        if not self._is_saved:
            self._tables.write("notes", {"counters": msgspec.json.encode(self.counters)})
            self._tables.flush()
            self._queues.flush()
            self._end_transaction()
            self._is_saved = True

    def _end_transaction(self) -> None:
        """One is always open. A temporary store has no need to end it."""
        if self.durable:
            self._db.execute("COMMIT")
            self._db.execute("BEGIN")

    @_explained
    def read(self, table: Table, keys: Sequence[str]) -> list[bytes | None]:
        return self._tables.read(table, keys)

    def scan(self, table: Table) -> Iterator[list[tuple[str, bytes]]]:
        after = ""
        while chunk := self._chunk(table, after):
            yield chunk
            after = chunk[-1][0]

    @_explained
    def _chunk(self, table: Table, after: str) -> list[tuple[str, bytes]]:
        return self._tables.read_after(table, after)

    @_explained
    def commit(self, batch: Batch) -> bool:
        if batch.clears:
            self._clear(batch.clears)
        counters = self.counters
        for name, count in batch.counts.items():
            counters[name] = counters.get(name, 0) + count
            if not counters[name]:
                del counters[name]
        for table, writes in batch.writes.items():
            self._tables.write(table, writes)
        if batch.outbox:
            put_values(self._db, "outbox", batch.outbox)
        for claim in batch.acks:
            self._queues.ack(claim)
        if batch.pushes:
            self._queues.push(batch.pushes)
        if self.durable:
            self._is_saved = False
            if not batch.may_wait:
                self.save()
        return True

    @_explained
    def claim(self, count: int, default: Pace) -> tuple[list[Claim], float | None]:
        return self._queues.claim(count, default)

    def renew(self, claims: Sequence[Claim]) -> list[Claim]:
        # Claims live in memory, so those of an earlier process ended with it.
        return []

    def pace(
        self, host: str, *, limit: int | None = None, delay: float | None = None, pause: float = 0
    ) -> None:
        self._queues.pace(host, limit, delay, pause)

    @_explained
    def held(self, depth: float, count: int) -> list[str]:
        query = "SELECT key FROM outbox WHERE depth <= ? ORDER BY depth LIMIT ?"
        return [key for (key,) in self._db.execute(query, (depth, count))]

    def _clear(self, tables: Sequence[Table]) -> None:
        for table in tables:
            self._tables.clear(table)
        if "urls" in tables:
            for name in ("outbox", "queue", "later"):
                self._db.execute(f"DELETE FROM {name}")
            self.counters = {}
            self._queues = HostQueues(self._db)

    def now(self) -> float:
        return time.time()

    def close(self) -> None:
        self._db.close()
