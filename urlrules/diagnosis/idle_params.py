"""Query parameters that never change a page's content."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from urlrules.diagnosis.evidence import Evidence
from urlrules.storage.model import Entry
from urlrules.urls.identity import ParamStripper

_LEAST_REPEATS = 5
_MOST_TRIED = 5
#: The share of the pages with the parameter that must have been seen with another value or none.
_COMPARED = 0.8
_NAME = re.compile(r"[?&]([\w.-]+)=", re.ASCII)
_SUMS = """
SELECT count(*), sum(urls > 1), sum(contents > 1), sum(max(kept - 1, 0)), count(DISTINCT content)
FROM (SELECT count(*) urls, count(DISTINCT content) contents, sum(kept) kept, min(content) content
      FROM pages GROUP BY bare HAVING max(has))
"""


class IdleParam(NamedTuple):
    """A parameter, and how many kept pages merge into others without it."""

    name: str
    repeats: int


def idle_params(evidence: Evidence) -> Iterator[IdleParam]:
    repeats: Counter[str] = Counter()
    for keys in evidence.by_content():
        if len(keys) > 1:
            for name in {name for key in keys[:100] for name in _NAME.findall(key)}:
                repeats[name] += len(keys) - len(set(map(ParamStripper([name]).strip, keys)))
    for name, count in repeats.most_common(_MOST_TRIED):
        if count >= _LEAST_REPEATS and (proven := _tried(evidence, name)):
            yield IdleParam(name, proven)


def _tried(evidence: Evidence, name: str) -> int:
    """Group all pages by their URLs without the parameter, in a temporary file."""
    strip = ParamStripper([name]).strip

    def row(key: str, entry: Entry) -> tuple[str, bool, str, bool]:
        bare = strip(key)
        # A URL that fails or redirects without the parameter needs it.
        return bare, bare != key, entry.hash or entry.reason or "", entry.state == "kept"

    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE pages (bare, has, content, kept)")
        rows = (row(key, entry) for key, entry in evidence.answers() if not entry.outage)
        db.executemany("INSERT INTO pages VALUES (?, ?, ?, ?)", rows)
        pages, compared, changed, repeats, contents = db.execute(_SUMS).fetchone()
    # One notice at every URL, such as a login form, says nothing of the parameter.
    is_one_notice = contents == 1 and pages > 1
    return 0 if changed or is_one_notice or compared < _COMPARED * pages else int(repeats)
