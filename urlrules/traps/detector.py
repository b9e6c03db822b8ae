"""Telling an endless series of pages from a long one.

Pages are compared within their *URL pattern*: as a rule, the path with its numbers blanked. Only a
page with no new content has links held back, and only its *variants*, the links to more pages like
it. docs/traps.md says what counts as new.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from urlrules.extract.visible import Visible
from urlrules.traps.content import PageContent, SeenContent
from urlrules.traps.dates import DATE_IN_URL
from urlrules.traps.patterns import TrapClassifier, TrapKind, differ_in_numbers, pattern_of
from urlrules.traps.request_ids import link_without_ids

_REPEATS = re.compile(r"((?:/[^/]+){1,8}?)\1+(?=/|$)")

#: After this many pages in a row with no new content, a pattern of dates is an empty calendar.
_EMPTY_RUN = 5
#: Pagination may branch, so its pages with no new content are bounded too, in budgets.
_PAGINATION_BUDGETS = 50
#: A page in a series links to the previous and the next one. With more, it offers filters.
_NEIGHBOURS = 2
_MAX_PATTERNS = 50_000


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
    """The links of a page with no new content that may lead into a trap."""

    #: Pagination links, which ``trap_chain`` stops when too many follow each other.
    chained: frozenset[str] = frozenset()
    #: Dates, filters, session ids and nested paths beyond the budget of ``trap_variants``.
    trapped: frozenset[str] = frozenset()


_NONE = Suspects()


@dataclass(slots=True)
class _History:
    """What one URL pattern has given so far. An empty page is one with no new content."""

    pages: int = 0
    empty_in_a_row: int = 0
    empty_paginated: int = 0
    #: The variants that were let through on the pattern's budget.
    admitted: set[str] = field(default_factory=set)


class TrapDetector:
    """Watches the pages of a crawl, and names the links that lead only to more of the same.

    ``budget`` is how many such links are followed all the same for each pattern, or 0 for all.
    ``undiscovered`` picks the links that would be new to the crawl, at the cost of a look-up.
    """

    def __init__(self, budget: int, undiscovered: Callable[[list[str]], list[str]]) -> None:
        self._budget, self._undiscovered = budget, undiscovered
        self._histories: dict[str, _History] = {}
        self._seen = SeenContent()
        self._classifier = TrapClassifier()

    def inspect(
        self, url: str, links: list[str], unseen: list[str], shown: Callable[[], Visible]
    ) -> Suspects:
        """Sort out the ``unseen`` ones among a page's ``links``, which may be new to the crawl.

        ``shown`` parses the page again, so it is called only once the links give cause.
        """
        # A calendar's day counts even with no link to judge: it shows whether its month is empty.
        dated = DATE_IN_URL.search(url) is not None
        if not unseen and not dated:
            self._classifier.learn(url, links)
            return _NONE
        kind = self._classifier.classify(url, links, unseen)
        history = self._history(kind.pattern)
        history.pages += 1
        if history.pages <= kind.trusted_pages:
            return _NONE
        variants = self._undiscovered(kind.variants(unseen))
        if not variants and not dated:
            return _NONE
        if self._has_new_links(kind, links, dated=dated):
            history.empty_in_a_row = 0
            return _NONE
        page = PageContent(url, shown())
        if self._seen.has_new_text(kind.pattern, page):
            history.empty_in_a_row = 0
            return _NONE
        paging = {link for link in variants if not dated and kind.is_pagination(link)}
        rest = [link for link in variants if link not in paging]
        if kind.may_be_series and self._seen.has_own_subject(
            kind.pattern, page, is_paged=bool(paging)
        ):
            # Each combination of filters has its own heading and counts, but lists the same goods.
            is_combination = not self._seen.has_new_value(kind.pattern, page)
            filters = [link for link in rest if not dated or not differ_in_numbers(url, link)]
            if is_combination and len(filters) > _NEIGHBOURS:
                return Suspects(trapped=self._over_budget(kind, filters))
            history.empty_in_a_row = 0
            return _NONE
        history.empty_in_a_row += 1
        history.empty_paginated += bool(paging)
        if history.empty_paginated > _PAGINATION_BUDGETS * self._budget > 0:
            paging, rest = set(), variants
        if dated:
            rest += [link for link in unseen if self._is_in_empty_calendar(link)]
        return Suspects(frozenset(paging), self._over_budget(kind, rest))

    def _history(self, pattern: str) -> _History:
        if len(self._histories) > _MAX_PATTERNS:
            self._histories = {key: it for key, it in self._histories.items() if it.admitted}
        return self._histories.get(pattern) or self._histories.setdefault(pattern, _History())

    def _has_new_links(self, kind: TrapKind, links: list[str], *, dated: bool) -> bool:
        # Most links are a menu's, and one that the pattern has shown as it stands needs no study.
        fresh = self._seen.new_ones(kind.pattern, "raw link", links)
        others = kind.content_links([link_without_ids(link) for link in fresh])
        if dated:
            others = [pattern_of(it) if DATE_IN_URL.search(unquote(it)) else it for it in others]
        return self._seen.is_new(kind.pattern, "link", others)

    def _is_in_empty_calendar(self, link: str) -> bool:
        history = self._histories.get(pattern_of(link)) if DATE_IN_URL.search(link) else None
        return history is not None and history.empty_in_a_row >= _EMPTY_RUN

    def _over_budget(self, kind: TrapKind, links: list[str]) -> frozenset[str]:
        admitted = self._history(kind.budget_key).admitted
        for link in links:
            if len(admitted) < self._budget:
                admitted.add(link)
        return frozenset(links) - admitted if self._budget else frozenset()
