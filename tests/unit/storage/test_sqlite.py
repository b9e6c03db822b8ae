"""The SQLite store beside a dictionary, with so little memory that it keeps running over."""

import random

import pytest

from urlrules.storage import sqlite_tables
from urlrules.storage.sqlite import SqliteStore
from urlrules.storage.store import Batch

TABLES = ("pages", "sent", "twins")
KEYS = [f"key {number}" for number in range(30)]


@pytest.mark.parametrize("memory", [0, 3000, 10**6])
@pytest.mark.parametrize("durable", [False, True])
def test_what_is_read_is_what_was_committed_and_what_is_saved_outlasts_the_process(
    tmp_path, monkeypatch, memory, durable
):
    monkeypatch.setattr(sqlite_tables, "_MEMORY", memory)
    chance, folder = random.Random(memory), str(tmp_path) if durable else None
    store, rows, saved, count, saved_count = SqliteStore(folder), {}, {}, 0, 0
    for step in range(1500):
        table, keys, act = chance.choice(TABLES), chance.choices(KEYS, k=4), chance.random()
        if act < 0.5:
            writes = {key: chance.choice([None, b"%d" % step]) for key in keys}
            batch = Batch(writes={table: writes}, counts={"batches": 1}, may_wait=act < 0.4)
            batch.clears = (table,) if chance.random() < 0.05 else ()
            store.commit(batch)
            rows = {name: it for name, it in rows.items() if name[0] not in batch.clears}
            rows |= {(table, key): value for key, value in writes.items()}
            count += 1
            if not batch.may_wait:
                saved, saved_count = dict(rows), count
        elif act < 0.55:
            store.save()
            saved, saved_count = dict(rows), count
        elif act < 0.6 and durable:
            store.close()
            store, rows, count = SqliteStore(folder), dict(saved), saved_count
        elif act < 0.7:
            scanned = {(table, key): it for chunk in store.scan(table) for key, it in chunk}
            assert scanned == {name: it for name, it in rows.items() if it and name[0] == table}
        assert store.read(table, keys) == [rows.get((table, key)) for key in keys]
        assert store.counters.get("batches", 0) == count
    store.close()
