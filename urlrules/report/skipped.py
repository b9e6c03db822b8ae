"""The file of skipped rows, as CSV or JSON Lines."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from urlrules.outcome import REASONS, Row
from urlrules.report.cells import as_text, printable
from urlrules.report.files import replacing

FIELDS = ("url", "reason", "rule", "referrer", "detail", "linked_from")

_Record = dict[str, str | int | None]


def recording_skipped(rows: Iterable[Row], path: Path) -> Iterator[Row]:
    """Pass ``rows`` on, writing the skipped ones. The file appears when the last has passed."""
    with replacing(path) as file:
        write = _csv_writer(file) if path.suffix.lower() == ".csv" else _json_writer(file)
        for row in rows:
            if row.reason is not None:
                write(_record(row, row.reason))
            yield row


def _record(row: Row, reason: str) -> _Record:
    record: _Record = {
        "url": row.url,
        "reason": reason,
        "rule": row.rule,
        "referrer": row.referrer,
        "detail": row.detail or REASONS[reason],
    }
    if reason == "failed":
        record["linked_from"] = len(row.linked_from)
    return record


def _csv_writer(file: TextIO) -> Callable[[_Record], object]:
    write = csv.writer(file).writerow
    write(FIELDS)
    return lambda record: write([_cell(record.get(name)) for name in FIELDS])


def _cell(value: str | int | None) -> str | int | None:
    return as_text(printable(value)) if isinstance(value, str) else value


def _json_writer(file: TextIO) -> Callable[[_Record], object]:
    # ASCII output escapes every control character, also those that JSON itself permits.
    encode = json.JSONEncoder().encode
    return lambda record: file.write(encode(record) + "\n")
