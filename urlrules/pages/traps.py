"""Telling an endless family of pages from a long one.

A page is *barren* when it has no line of text and no link that its family, the pages with the same
path but for its numbers, has not shown before. Dates, numbers and the words of the page's own URL
do not count as new, nor do links that repeat that URL. Only the links from a barren page to its
like are ever held back.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from urlrules.pages.echoes import without_echoes
from urlrules.pages.facets import Facets, words_of

_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DATE_WORDS = frozenset(
    word for name in f"{_MONTHS} {_DAYS}".split() for word in (name, name[:3])
) | {"st", "nd", "rd", "th"}
_MONTH = "|".join(name[:3] + (f"(?:{name[3:]})?" if name[3:] else "") for name in _MONTHS.split())
_NUMBER = re.compile(rf"-?\d+|(?<=[/=-])(?:{_MONTH})(?![a-z])")
_DATE = re.compile(
    rf"(?<!\d)[12]\d{{3}}(?:[-/](?:[01]?\d(?!\d)|{_MONTH})|[01]\d[0-3]\d(?!\d))"
    r"|[?&](?:year|month|week|day|date)="
)
_PAGING = re.compile(r"(?:p|pg|page|paged|offset|start|skip|[a-z_]*id)=\d+")
_WORD = re.compile(r"[^\W\d_]+")
_REPEATS = re.compile(r"((?:/[^/]+){1,8}?)\1+(?=/|$)")

#: Pages that a family shows before any is looked at closely.
_GRACE = 5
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


class Shown(Protocol):
    def lines(self) -> list[str]: ...

    def pictures(self) -> list[str]: ...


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


class TrapGuard:
    def __init__(self, allowance: int) -> None:
        self._allowance = allowance
        self._families: dict[str, _Family] = {}
        self._shown: set[int] = set()
        self._facets = Facets()

    def inspect(self, url: str, links: list[str], unseen: list[str], shown: Shown) -> Suspects:
        """Sort out the ``unseen`` ones among a page's ``links``."""
        nested = _nested(url, unseen)
        filtered = set(self._facets.combinations(url, links))
        name = url.split("/", 3)[2] if nested or filtered else _family_of(url)
        if len(self._families) > _MAX_FAMILIES:
            self._families = {key: it for key, it in self._families.items() if it.allowed}
        family = self._families.setdefault(name, _Family())
        family.pages += 1
        if family.pages <= _GRACE:
            return Suspects()
        dated = _DATE.search(url)
        if filtered:
            alike = [link for link in unseen if link in filtered]
        else:
            alike = nested or [link for link in unseen if _is_variant(url, name, link)]
        if not alike and not dated:
            return Suspects()
        if filtered:
            own = set(words_of(url))
            others = [_without(own, link) for link in without_echoes(url, set(links) - filtered)]
        elif nested:
            above = _directory(url, 2)
            others = without_echoes(url, (link for link in links if not link.startswith(above)))
        else:
            others = without_echoes(url, (it for it in links if not _is_variant(url, name, it)))
        if dated:
            others = [_family_of(it) if _DATE.search(unquote(it)) else it for it in others]
        counts = not (nested or filtered or dated)
        chained = {link for link in alike if counts and _counts_on(url, link)}
        if (
            self._is_new(name, others)
            or self._is_new(name, _gists(url, shown.lines()))
            or (chained and self._is_new(name, without_echoes(url, shown.pictures())))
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
        trapped = [link for link in spent if not self._allow(family, link)]
        return Suspects(frozenset(chained), frozenset(trapped))

    def _is_new(self, name: str, things: Iterable[object]) -> bool:
        if len(self._shown) > _MAX_REMEMBERED:
            self._shown.clear()
        before = len(self._shown)
        self._shown.update(hash((name, thing)) for thing in things)
        return len(self._shown) > before

    def _is_barren(self, link: str) -> bool:
        family = self._families.get(_family_of(link))
        return family is not None and family.barren_run >= _GRACE

    def _allow(self, family: _Family, link: str) -> bool:
        if len(family.allowed) < self._allowance:
            family.allowed.add(link)
        return not self._allowance or link in family.allowed


def _family_of(link: str) -> str:
    return _NUMBER.sub("0", link.partition("\t")[0].partition("?")[0])


def _without(words: set[str], link: str) -> str:
    return "/".join([word for word in words_of(link) if word not in words] + _params(link))


def _params(link: str) -> list[str]:
    return [param for param in link.partition("\t")[0].partition("?")[2].split("&") if param]


def _is_variant(url: str, family: str, link: str) -> bool:
    """The same page with other numbers, or with parameters changed, added or dropped."""
    if _family_of(link) != family:
        return False
    ours, theirs = ({param.partition("=")[0] for param in _params(it)} for it in (url, link))
    return ours <= theirs or theirs <= ours


def _counts_on(url: str, link: str) -> bool:
    ours, theirs = _params(url), _params(link)
    if len(theirs) <= 1 and [_NUMBER.sub("0", it) for it in ours] == [
        _NUMBER.sub("0", it) for it in theirs
    ]:
        return True
    return all(_PAGING.fullmatch(param) for param in set(ours) ^ set(theirs))


def _directory(url: str, up: int = 1) -> str:
    path = url.partition("?")[0]
    return path.rsplit("/", min(up, path.count("/") - 2))[0] + "/"


def _nested(url: str, links: list[str]) -> list[str]:
    """The links below a page, if one of them is the relative link that led to the page."""
    directory = _directory(url)
    size = len(directory)
    deeper = {
        place
        for place in {link.rpartition("/")[0] for link in links}
        if len(place) >= size and place.startswith(directory)
    }
    if not any(directory.endswith(f"{place[size - 1 :]}/") for place in deeper):
        return []
    return [link for link in links if link.rpartition("/")[0] in deeper]


def _gists(url: str, lines: Iterable[str]) -> Iterable[tuple[str, ...]]:
    ignored = _DATE_WORDS.union(_WORD.findall(unquote(url).lower()))
    for line in lines:
        yield tuple(word for word in _WORD.findall(line.lower()) if word not in ignored)
