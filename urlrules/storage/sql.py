"""Many rows in few statements: a statement's own cost is most of a small row's."""

import sqlite3
from collections.abc import Mapping, Sequence
from itertools import chain

_CHUNK = 100


def put_rows(db: sqlite3.Connection, table: str, rows: Sequence[tuple[object, ...]]) -> None:
    if not rows:
        return
    marks = f"(?{',?' * (len(rows[0]) - 1)})"
    whole = len(rows) - len(rows) % _CHUNK
    if whole:
        chunks = (tuple(chain(*rows[at : at + _CHUNK])) for at in range(0, whole, _CHUNK))
        db.executemany(f"REPLACE INTO {table} VALUES {','.join([marks] * _CHUNK)}", chunks)
    db.executemany(f"REPLACE INTO {table} VALUES {marks}", rows[whole:])


def put_values(db: sqlite3.Connection, table: str, values: Mapping[str, object]) -> None:
    """Write a table of keys and values, where None deletes."""
    # In the order of the keys, each page of the table's tree is visited once.
    rows = [(key, value) for key in sorted(values) if (value := values[key]) is not None]
    put_rows(db, table, rows)
    if len(rows) < len(values):
        gone = [(key,) for key, value in values.items() if value is None]
        db.executemany(f"DELETE FROM {table} WHERE key = ?", gone)
