"""Dates as pages and documents write them, turned into ISO 8601."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Dates such as 03/04/2024 are left out: nothing says which number is the month.
_DAYS = [
    re.compile(r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)"),
    re.compile(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?=T|$)"),
    re.compile(
        r"(?:[A-Za-z]+,? )?(?P<day>\d\d?)[ -](?P<month>[A-Za-z]{3,}),?[ -](?P<year>\d{4})\b"
    ),
    re.compile(
        r"(?:[A-Za-z]+,? )?(?P<month>[A-Za-z]{3,})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,?"
        r" (?P<year>\d{4})\b"
    ),
]
_TIME = re.compile(
    r"[T ,]+(?P<hour>\d\d?):?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<zone>Z|UTC|GMT)? ?(?P<offset>[-+]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
_YEAR_OR_MONTH = re.compile(r"[12]\d{3}(?:-(?:0[1-9]|1[012]))?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
# What programs write for "no date": the zero of .NET, Windows, Unix and spreadsheets.
_ZEROS = {date(1, 1, 1), date(1601, 1, 1), date(1899, 12, 30), date(1970, 1, 1)}


def iso_date(written: str) -> str | None:
    """As much of the date, time and offset as is written, or None if it is no clear date."""
    written = " ".join(written.split())
    if not written.isascii():
        return None
    if _YEAR_OR_MONTH.fullmatch(written):
        return written
    if seconds := _UNIX_TIME.fullmatch(written):
        return datetime.fromtimestamp(int(seconds[1]), UTC).isoformat()
    found = next(filter(None, (form.match(written) for form in _DAYS)), None)
    if found is None:
        return None
    month = found["month"]
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        day = date(int(found["year"]), number, int(found["day"]))
    except ValueError:
        return None
    return None if day in _ZEROS else _with_time(day, written[found.end() :])


def _with_time(day: date, rest: str) -> str:
    if time := _TIME.fullmatch(rest):
        zone = time["offset"] or ("Z" if time["zone"] else "")
        clock = f"{time['hour']:0>2}:{time['minute']}:{time['second'] or '00'}"
        with suppress(ValueError):
            return datetime.fromisoformat(f"{day}T{clock}{zone}").isoformat()
    return day.isoformat()
