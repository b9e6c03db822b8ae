"""Reading and changing a store's typed values, all at once or not at all."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import msgspec

from urlrules.storage.model import Crawl, Entry, Page
from urlrules.storage.store import EPOCH, Batch, Claim, StateError, Store, Table
from urlrules.urls.parts import host_of

T = TypeVar("T")

encode = msgspec.json.Encoder().encode
ENTRY = msgspec.json.Decoder(Entry)
PAGE = msgspec.json.Decoder(Page)
CRAWL = msgspec.json.Decoder(Crawl)


def decode(decoder: "msgspec.json.Decoder[T]", value: bytes) -> T:
    try:
        return decoder.decode(value)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise StateError(f"the state is damaged ({error}). Restore it, or give another.") from error


def read_value(
    store: Store, table: Table, key: str, decoder: "msgspec.json.Decoder[T]"
) -> T | None:
    [value] = store.read(table, [key])
    return None if value is None else decode(decoder, value)


def stored_crawl(store: Store) -> Crawl:
    crawl = read_value(store, "notes", "crawl", CRAWL)
    if crawl is None:
        raise StateError(f"state {store.name} holds no crawl.")
    return crawl


def entries(store: Store, table: Table = "urls") -> Iterator[list[tuple[str, Entry]]]:
    for chunk in store.scan(table):
        yield [(key, decode(ENTRY, value)) for key, value in chunk]


def keys(store: Store, table: Table) -> set[str]:
    return {key for chunk in store.scan(table) for key, _ in chunk}


class Transaction:
    """Entries are changed in place, then `put`. Counters and queues follow from their states."""

    def __init__(self, store: Store, *, guesses: bool = False) -> None:
        self.store, self._guesses = store, guesses and store.shared
        self.batch = Batch()
        self._entries: dict[str, Entry | None] = {}
        self._tallies: dict[str, str] = {}
        self._changed: dict[str, Entry] = {}
        self._waits: dict[str, float] = {}

    def read(self, table: Table, names: list[str], *, rare: bool = False) -> list[bytes | None]:
        """Read values, on the condition that they are still the same at the commit.

        What this transaction has written counts. A first try takes ``rare`` ones for absent, which
        spares asking a server for them.
        """
        values: list[bytes | None] = [None] * len(names)
        if not (rare and self._guesses):
            values = self.store.read(table, names)
        if self.store.shared:
            self.batch.read += [(table, *pair) for pair in zip(names, values, strict=True)]
        written = self.batch.writes.get(table)
        return list(map(written.get, names, values)) if written else values

    def write(self, table: Table, key: str, value: object) -> None:
        self.batch.writes.setdefault(table, {})[key] = None if value is None else encode(value)

    def load(self, names: Iterable[str]) -> None:
        """Read many entries in one go, ahead of `entry`."""
        if missing := list({key for key in names if key not in self._entries}):
            for key, value in zip(missing, self.read("urls", missing), strict=True):
                entry = self._entries[key] = None if value is None else decode(ENTRY, value)
                if entry is not None:
                    self._tallies[key] = entry.tally

    def entry(self, key: str) -> Entry | None:
        if key not in self._entries:
            self.load([key])
        return self._entries[key]

    def put(self, key: str, entry: Entry) -> None:
        self._entries[key] = self._changed[key] = entry

    def settle(self, claim: Claim) -> Entry | None:
        """End a claim, and return its entry to be changed, unless another worker was first."""
        self.batch.acks.append(claim)
        entry = self.entry(claim.key)
        if entry is None or entry.state != "queued":
            return None
        self.put(claim.key, entry)
        self._waits[claim.key] = 0
        return entry

    def defer(self, key: str, seconds: float) -> None:
        """Keep a settled entry that is still queued from being claimed again for a while."""
        self._waits[key] = seconds

    def counter(self, name: str) -> int:
        """A counter with this transaction's `count` calls, on the same condition as `read`."""
        stored = self.batch.read_counters.setdefault(name, self.store.counters.get(name, 0))
        return stored + self.batch.counts.get(name, 0)

    def count(self, name: str, amount: int = 1) -> None:
        self.batch.counts[name] = self.batch.counts.get(name, 0) + amount

    def clear(self, *tables: Table) -> None:
        """Empty tables before this transaction's writes."""
        self.batch.clears = tables
        if "urls" in tables:
            self.batch.clears += ("twins", "listings", "backlinks")
            self.count(EPOCH, self.counter(EPOCH) + 1)

    def hold(self, key: str, entry: Entry) -> None:
        """Put a kept page in the outbox, until no shallower URL is queued."""
        self.batch.outbox[key] = entry.depth + entry.awaits_twins

    def send(self, names: list[str], run: str) -> list[str]:
        """Make ``run`` the one that emits these pages. Return those that no other run has."""
        senders = self.read("sent", names, rare=True)
        unsent = [key for key, sender in zip(names, senders, strict=True) if sender is None]
        for key in unsent:
            self.write("sent", key, run)
        return unsent

    def commit(self) -> bool:
        batch, counts = self.batch, self.batch.counts
        if self._changed:
            batch.writes["urls"] = {key: encode(entry) for key, entry in self._changed.items()}
        for key, entry in self._changed.items():
            before, after = self._tallies.get(key, ""), entry.tally
            if before != after:
                counts[after] = counts.get(after, 0) + 1
                if before:
                    counts[before] = counts.get(before, 0) - 1
            if entry.state == "queued" and (key in self._waits or not before.startswith("queued")):
                batch.pushes.append((host_of(entry.url), entry.depth, key, self._waits.get(key, 0)))
        done = self.store.commit(batch)
        if done and self.store.on_skip:
            for key, entry in self._changed.items():
                if entry.reason and entry.is_row and entry.tally != self._tallies.get(key):
                    self.store.on_skip(entry)
        return done


def transact(store: Store, work: Callable[[Transaction], T]) -> T:
    """Run ``work`` until its changes are made on what it read. It must have no other effect."""
    transaction = Transaction(store, guesses=True)
    while True:
        result = work(transaction)
        if transaction.commit():
            return result
        transaction = Transaction(store)


def revise(
    store: Store,
    concerns: Callable[[Entry], object],
    change: Callable[[Transaction, str, Entry], None],
) -> None:
    """Call ``change`` on every entry that ``concerns`` picks, a chunk to a transaction."""
    for chunk in entries(store):
        picked = [key for key, entry in chunk if concerns(entry)]

        def work(transaction: Transaction, picked: list[str] = picked) -> None:
            transaction.load(picked)
            for key in picked:
                if (entry := transaction.entry(key)) and concerns(entry):
                    change(transaction, key, entry)

        if picked:
            transact(store, work)
