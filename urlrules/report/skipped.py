"""The file of skipped rows, as CSV or JSON Lines."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from urlrules.outcome import REASONS, Row
from urlrules.report.cells import as_text, printable
from urlrules.report.files import replacing

FIELDS = ("url", "reason", "rule", "referrer", "detail")

_Record = tuple[str | None, ...]


def recording_skipped(rows: Iterable[Row], path: Path) -> Iterator[Row]:
    """Pass ``rows`` on, writing the skipped ones. The file appears when the last has passed."""
    with replacing(path) as file:
        write = _csv_writer(file) if path.suffix.lower() == ".csv" else _json_writer(file)
        for row in rows:
            if row.reason is not None:
                detail = row.detail or REASONS[row.reason]
                write((row.url, row.reason, row.rule, row.referrer, detail))
            yield row


def _csv_writer(file: TextIO) -> Callable[[_Record], object]:
    write = csv.writer(file).writerow
    write(FIELDS)
    return lambda record: write([as_text(printable(cell)) if cell else "" for cell in record])


def _json_writer(file: TextIO) -> Callable[[_Record], object]:
    # ASCII output escapes every control character, also those that JSON itself permits.
    encode = json.JSONEncoder().encode
    return lambda record: file.write(encode(dict(zip(FIELDS, record, strict=True))) + "\n")
