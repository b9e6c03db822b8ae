"""Dates in URLs and in text. A calendar has a new one on every page, so they are no content."""

import re

_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"

#: A regex for a month's name, whole or in three letters.
MONTH = "|".join(name[:3] + (f"(?:{name[3:]})?" if name[3:] else "") for name in _MONTHS.split())
DATE_WORDS = frozenset(
    word for name in f"{_MONTHS} {_DAYS}".split() for word in (name, name[:3])
) | {"st", "nd", "rd", "th"}
DATE_IN_URL = re.compile(
    rf"(?<!\d)[12]\d{{3}}(?:[-/](?:[01]?\d(?!\d)|{MONTH})|[01]\d[0-3]\d(?!\d))"
    r"|[?&](?:year|month|week|day|date)="
)
_YEAR = r"(?:1[89]|2[0-2])\d\d(?![.,]?\d)"
_UNITS = r"(?:second|minute|hour|day|week|month|year)s?"
#: For text in lower case. Beside a year, any word is taken for a month, whatever the language.
DATE_IN_TEXT = re.compile(
    r"(?<![\d.,])(?:"
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?/\d\d?(?![\d/])|\d\d?\.\d\d?\."
    r"|\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
    r"|\d+ ?[年月日년월일]"
    rf"|(?:\d\d?\.? (?:[^\W\d]+\.?,? ){{1,3}}|\d\d?(?:, |/))?{_YEAR}(?:[-/]w?\d\d?(?!\d))?"
    rf"|\d\d?(?:st|nd|rd|th)\b|\d\d?\.? (?:{MONTH})\b|\d\d?\. (?=[^\W\d])"
    rf"|\b(?:{MONTH}|week|{'|'.join(_DAYS.split())})\.? \d\d?(?![\d:])"
    rf"|\d+ {_UNITS} ago|\bin \d+ {_UNITS}"
    r")"
)
