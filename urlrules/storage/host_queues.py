"""The SQLite store's queue: one queue per host, shallowest first, at that host's pace."""

import heapq
import sqlite3
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import count as count_from
from math import inf

from urlrules.storage.sql import put_rows
from urlrules.storage.store import Claim, Pace

QUEUE_SCHEMA = [
    "CREATE TABLE queue (host TEXT, depth INTEGER, id INTEGER, key TEXT NOT NULL,"
    " PRIMARY KEY (host, depth, id)) WITHOUT ROWID",
    "CREATE TABLE later (due REAL, host TEXT, depth INTEGER, key TEXT)",
    "CREATE INDEX later_due ON later (due)",
]
_READ_AHEAD, _MOST_UNWRITTEN = 32, 1000


@dataclass(slots=True)
class _Queue:
    #: Depth, id and key of the rows next in line.
    ahead: deque[tuple[int, int, str]] = field(default_factory=deque)
    #: The table has no rows beyond those ahead and those lent.
    exhausted: bool = False
    lent: dict[str, tuple[int, int]] = field(default_factory=dict)
    limit: int | None = None
    delay: float | None = None
    resumes: float = 0.0
    alarm: float = 0.0


class HostQueues:
    """Lends queued URLs, with the hosts taking turns."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._queues: defaultdict[str, _Queue] = defaultdict(_Queue)
        self._sleeping: list[tuple[float, str]] = []
        rows = db.execute("SELECT host, max(id) FROM queue GROUP BY host").fetchall()
        self._ids = count_from(max((last for _, last in rows), default=0) + 1)
        #: Hosts that may have both work and room, in the order of their turns.
        self._ready: dict[str, None] = dict.fromkeys(host for host, _ in rows)
        self._next_due = 0.0
        #: The rows that are yet to be written, and the keys of those yet to be deleted.
        self._pushed: list[tuple[str, int, int, str]] = []
        self._acked: list[tuple[str, int, int]] = []

    def flush(self) -> None:
        put_rows(self._db, "queue", self._pushed)
        self._db.executemany(
            "DELETE FROM queue WHERE host = ? AND depth = ? AND id = ?", self._acked
        )
        self._pushed, self._acked = [], []

    def push(self, pushes: list[tuple[str, int, str, float]]) -> None:
        for host, depth, key, wait in pushes:
            if wait:
                due = time.time() + wait
                self._db.execute("INSERT INTO later VALUES (?, ?, ?, ?)", (due, host, depth, key))
                self._next_due = min(self._next_due, due)
                continue
            self._pushed.append((host, depth, next(self._ids), key))
            self._ready[host] = None
            if queue := self._queues.get(host):
                queue.exhausted = False
                if queue.ahead and depth < queue.ahead[-1][0]:
                    queue.ahead.clear()
        if len(self._pushed) > _MOST_UNWRITTEN:
            self.flush()

    def ack(self, claim: Claim) -> None:
        if place := self._queues[claim.host].lent.pop(claim.token, None):
            self._acked.append((claim.host, *place))
            self._ready[claim.host] = None

    def pace(self, host: str, limit: int | None, delay: float | None, pause: float) -> None:
        queue = self._queues[host]
        queue.limit = limit or queue.limit
        queue.delay = queue.delay if delay is None else delay
        queue.resumes = max(queue.resumes, time.time() + pause) if pause >= 0 else 0
        self._ready[host] = None

    def claim(self, count: int, default: Pace) -> tuple[list[Claim], float | None]:
        now = time.time()
        if self._next_due <= now:
            self._admit_retries(now)
        while self._sleeping and self._sleeping[0][0] <= now:
            self._ready[heapq.heappop(self._sleeping)[1]] = None
        claims: list[Claim] = []
        while self._ready and len(claims) < count:
            host = next(iter(self._ready))
            del self._ready[host]
            if claim := self._take(host, now, default):
                claims.append(claim)
                self._ready[host] = None
        wake = min(self._next_due, self._sleeping[0][0] if self._sleeping else inf)
        return claims, None if wake == inf else wake - now

    def _take(self, host: str, now: float, default: Pace) -> Claim | None:
        queue = self._queues[host]
        limit = queue.limit or default.limit
        if len(queue.lent) >= limit:
            return None
        if not queue.ahead and not queue.exhausted:
            self._read_ahead(host, queue)
        if not queue.ahead:
            return None
        if queue.resumes > now:
            if queue.alarm != queue.resumes:
                queue.alarm = queue.resumes
                heapq.heappush(self._sleeping, (queue.resumes, host))
            return None
        queue.resumes = now + (default.delay if queue.delay is None else queue.delay)
        depth, row, key = queue.ahead.popleft()
        queue.lent[str(row)] = depth, row
        return Claim(key, host, str(row), limit)

    def _read_ahead(self, host: str, queue: _Queue) -> None:
        self.flush()
        size = _READ_AHEAD + len(queue.lent)
        query = "SELECT depth, id, key FROM queue WHERE host = ? ORDER BY depth, id LIMIT ?"
        rows = self._db.execute(query, (host, size)).fetchall()
        queue.exhausted = len(rows) < size
        queue.ahead.extend(row for row in rows if str(row[1]) not in queue.lent)

    def _admit_retries(self, now: float) -> None:
        query = "SELECT host, depth, key, 0 FROM later WHERE due <= ? ORDER BY due"
        self.push(self._db.execute(query, (now,)).fetchall())
        self._db.execute("DELETE FROM later WHERE due <= ?", (now,))
        self._next_due = self._db.execute("SELECT min(due) FROM later").fetchone()[0] or inf
