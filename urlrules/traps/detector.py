"""Telling an endless family of pages from a long one.

A page is *barren* when it has no line of text and no link that its family, the pages with the same
path but for its numbers, has not shown before. Dates, numbers and the words of the page's own URL
do not count as new, nor do links that repeat that URL. Only the links from a barren page to its
like are ever held back.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from urlrules.extract.visible import Visible
from urlrules.traps.patterns import MONTH, MONTHS, Kinship, family_of
from urlrules.traps.self_references import without_echoes

_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DATE_WORDS = frozenset(
    word for name in f"{MONTHS} {_DAYS}".split() for word in (name, name[:3])
) | {"st", "nd", "rd", "th"}
_DATE = re.compile(
    rf"(?<!\d)[12]\d{{3}}(?:[-/](?:[01]?\d(?!\d)|{MONTH})|[01]\d[0-3]\d(?!\d))"
    r"|[?&](?:year|month|week|day|date)="
)
_WORD = re.compile(r"[^\W\d_]+")
_REPEATS = re.compile(r"((?:/[^/]+){1,8}?)\1+(?=/|$)")

#: After this many barren pages in a row, a family of dates counts as empty.
_EMPTY = 5
#: Barren pages that count on may branch, so their number has a bound too: this many allowances.
_COUNTING = 50
_MAX_FAMILIES = 50_000
_MAX_REMEMBERED = 300_000


def repeats(path: str) -> int:
    """The most times in a row that a run of segments occurs. Numbers count half: /1/1/1 is real."""
    segments = path.split("/")
    if len(set(segments)) + 1 >= len(segments):
        return 1
    counts = [
        len(run[0]) // len(run[1]) // (2 if run[1][1:].isdigit() else 1)
        for run in _REPEATS.finditer(path)
    ]
    return max(counts, default=1)


class Suspects(NamedTuple):
    #: Links that count on from a barren page.
    chained: frozenset[str] = frozenset()
    #: Dates, filters and nestings for which the family has no allowance left.
    trapped: frozenset[str] = frozenset()


@dataclass(slots=True)
class _Family:
    pages: int = 0
    barren_run: int = 0
    barren_counters: int = 0
    allowed: set[str] = field(default_factory=set)


class TrapDetector:
    def __init__(self, allowance: int) -> None:
        self._allowance = allowance
        self._families: dict[str, _Family] = {}
        self._shown: set[int] = set()
        self._kinship = Kinship()

    def inspect(
        self, url: str, links: list[str], unseen: list[str], shown: Callable[[], Visible]
    ) -> Suspects:
        """Sort out the ``unseen`` ones among a page's ``links``."""
        dated = _DATE.search(url)
        kin = self._kinship.of(url, links, unseen)
        name, family = kin.family, self._family(kin.family)
        family.pages += 1
        if family.pages <= kin.grace:
            return Suspects()
        alike = kin.alike(unseen)
        if not alike and not dated:
            return Suspects()
        others = kin.others(links)
        if dated:
            others = [family_of(it) if _DATE.search(unquote(it)) else it for it in others]
        chained = {link for link in alike if not dated and kin.counts_on(link)}
        if (
            self._is_new(name, others)
            or self._is_new(name, _gists(url, shown().lines))
            or (chained and self._is_new(name, without_echoes(url, shown().pictures)))
        ):
            family.barren_run = 0
            return Suspects()
        family.barren_run += 1
        family.barren_counters += bool(chained)
        if family.barren_counters > _COUNTING * self._allowance > 0:
            chained = set()
        spent = [link for link in alike if link not in chained]
        if dated:
            spent += [link for link in unseen if _DATE.search(link) and self._is_barren(link)]
        payer = self._family(kin.payer)
        trapped = [link for link in spent if not self._allow(payer, link)]
        return Suspects(frozenset(chained), frozenset(trapped))

    def _family(self, name: str) -> _Family:
        if len(self._families) > _MAX_FAMILIES:
            self._families = {key: it for key, it in self._families.items() if it.allowed}
        return self._families.setdefault(name, _Family())

    def _is_new(self, name: str, things: Iterable[object]) -> bool:
        if len(self._shown) > _MAX_REMEMBERED:
            self._shown.clear()
        before = len(self._shown)
        self._shown.update(hash((name, thing)) for thing in things)
        return len(self._shown) > before

    def _is_barren(self, link: str) -> bool:
        family = self._families.get(family_of(link))
        return family is not None and family.barren_run >= _EMPTY

    def _allow(self, family: _Family, link: str) -> bool:
        if len(family.allowed) < self._allowance:
            family.allowed.add(link)
        return not self._allowance or link in family.allowed


def _gists(url: str, lines: Iterable[str]) -> Iterable[tuple[str, ...]]:
    ignored = _DATE_WORDS.union(_WORD.findall(unquote(url).lower()))
    for line in lines:
        yield tuple(word for word in _WORD.findall(line.lower()) if word not in ignored)
