"""The ways in which a site can make URLs without end, and which of them a page may be part of."""

import re
from abc import ABC, abstractmethod
from itertools import accumulate, islice

from urlrules.traps.dates import MONTH
from urlrules.traps.facets import Facets, words_of
from urlrules.traps.request_ids import TOKEN, link_without_ids
from urlrules.traps.self_references import without_self_references
from urlrules.urls.parts import origin_of, split_query

_NUMBER = re.compile(rf"-?\d+|(?<=[/=-])(?:{MONTH})(?![a-z])")
_PAGING = re.compile(r"(?:p|pg|page|paged|offset|start|skip|[a-z_]*id)=\d+")
_MAX_TOKENS = 10
_MAX_DESCENTS = 100
_MAX_REMEMBERED = 300_000


class TrapKind(ABC):
    """One page, seen as a possible part of one kind of trap."""

    #: How many pages of a pattern pass before any is looked at closely.
    trusted_pages = 5
    #: Whether real pages are linked in this way too, so that headings, media and figures count.
    may_be_series = False

    def __init__(self, url: str, pattern: str, budget_key: str | None = None) -> None:
        self.url = url
        #: Names the pages with which this one is compared.
        self.pattern = pattern
        #: Names the pages that share its budget of variants: by default, the whole site.
        self.budget_key = budget_key or f"{origin_of(url)}/"

    @abstractmethod
    def variants(self, links: list[str]) -> list[str]:
        """The links that would lead further into the trap."""

    @abstractmethod
    def content_links(self, links: list[str]) -> list[str]:
        """The links that count as content, without the parts that the trap varies."""

    def is_pagination(self, link: str) -> bool:
        """Whether a variant leads on as a link to the next page does."""
        return False


class _Parameters(TrapKind):
    """Pages that differ in numbers and parameters: pagers, calendars, filters in the query."""

    may_be_series = True

    def __init__(self, url: str) -> None:
        pattern = pattern_of(url)
        super().__init__(url, pattern, pattern)

    def variants(self, links: list[str]) -> list[str]:
        # Every variant has the pattern's end in it, which rules out most links with no regex.
        end = self.pattern.rpartition("0")[2]
        return [link for link in links if end in link and self._is_variant(link)]

    def content_links(self, links: list[str]) -> list[str]:
        variants = set(self.variants(links))
        return without_self_references(self.url, (it for it in links if it not in variants))

    def is_pagination(self, link: str) -> bool:
        ours, theirs = _params(self.url), _params(link)
        if len(theirs) <= 1 and differ_in_numbers("&".join(ours), "&".join(theirs)):
            return True
        return all(_PAGING.fullmatch(param) for param in set(ours) ^ set(theirs))

    def _is_variant(self, link: str) -> bool:
        if pattern_of(link) != self.pattern:
            return False
        ours, theirs = ({it.partition("=")[0] for it in _params(url)} for url in (self.url, link))
        return ours <= theirs or theirs <= ours


class _NestedPaths(TrapKind):
    """One page that answers for every path, so that its relative links lead ever deeper."""

    trusted_pages = 1

    def variants(self, links: list[str]) -> list[str]:
        site = f"{origin_of(self.url)}/"
        return [link for link in links if link.startswith(site)]

    def content_links(self, links: list[str]) -> list[str]:
        # A relative link is a new URL in each directory, so only its last step can be new.
        return [words_of(link)[-1] for link in without_self_references(self.url, links)]


class _PathFilters(TrapKind):
    """Filters in the path, which combine in any order."""

    def __init__(self, url: str, combinations: list[str]) -> None:
        super().__init__(url, f"{origin_of(url)}/")
        self._combinations = set(combinations)

    def variants(self, links: list[str]) -> list[str]:
        return [link for link in links if link in self._combinations]

    def content_links(self, links: list[str]) -> list[str]:
        own = set(words_of(self.url))
        return [
            "/".join([word for word in words_of(link) if word not in own])
            + "".join(link.partition("?")[1:])
            for link in without_self_references(self.url, set(links) - self._combinations)
        ]


class _SessionIds(TrapKind):
    """A session id or a time stamp, which each response may write into its links afresh."""

    trusted_pages = 1
    may_be_series = True

    def __init__(self, url: str, slots: set[str]) -> None:
        self._slots = slots
        super().__init__(url, self._pattern_of(url))

    def variants(self, links: list[str]) -> list[str]:
        return [link for link in links if self._blank(link) != link]

    def content_links(self, links: list[str]) -> list[str]:
        # The link to the next page is no more content with a session id than without one.
        others = (link for link in links if self._pattern_of(link) != self.pattern)
        return [self._blank(link) for link in without_self_references(self.url, others)]

    def _pattern_of(self, link: str) -> str:
        return _NUMBER.sub("0", self._blank(link))

    def _blank(self, link: str) -> str:
        slots, link = self._slots, link_without_ids(link)
        return TOKEN.sub(lambda it: "" if _slot(it) in slots else it[0], link, _MAX_TOKENS)


class TrapClassifier:
    """Tells from a page's URL and links which kind of trap it could be part of."""

    def __init__(self) -> None:
        self._facets = Facets()
        #: Digests of a directory and the links that lead down from it.
        self._descents: set[int] = set()

    def learn(self, url: str, links: list[str]) -> None:
        """Take note of a page that needs no verdict. It may still show which words are filters."""
        self._facets.combinations(url, links)

    def classify(self, url: str, links: list[str], unseen: list[str]) -> TrapKind:
        if combinations := self._facets.combinations(url, links):
            return _PathFilters(url, combinations)
        if top := self._top(url, links, unseen):
            return _NestedPaths(url, top)
        if own := _tokens(url):
            fresh = {slot for link in unseen for slot, _ in _tokens(link) - own}
            if slots := fresh.intersection(slot for slot, _ in own):
                return _SessionIds(url, slots)
        return _Parameters(url)

    def _top(self, url: str, links: list[str], unseen: list[str]) -> str | None:
        """The highest directory above the page from which the very same links led down."""
        place = url.partition("?")[0]
        if not _descents(place, unseen):
            return None
        if len(self._descents) > _MAX_REMEMBERED:
            self._descents.clear()
        down = _descents(place, links)
        *above, directory = accumulate(f"{step}/" for step in place.split("/")[:-1])
        self._descents.add(hash((directory, down)))
        return next((it for it in above if hash((it, down)) in self._descents), None)


def pattern_of(link: str) -> str:
    """The URL without its query, and with 0 for each number and month."""
    return _NUMBER.sub("0", split_query(link)[0])


def differ_in_numbers(url: str, link: str) -> bool:
    """Whether two URLs, queries and all, are the same but for numbers and months."""
    return _NUMBER.sub("0", url) == _NUMBER.sub("0", link)


def _params(link: str) -> list[str]:
    return [param for param in split_query(link)[1].split("&") if param]


def _tokens(link: str) -> set[tuple[str, str]]:
    return {(_slot(it), it[0]) for it in islice(TOKEN.finditer(link), _MAX_TOKENS)}


def _slot(token: re.Match[str]) -> str:
    """Where a token stands: in the value of which parameter, or after which part of the path."""
    before = token.string[: token.start()]
    return before[max(map(before.rfind, "?&;")) + 1 :]


def _descents(place: str, links: list[str]) -> frozenset[str]:
    """A page's first links into subdirectories not named after it, in relative form."""
    directory = place[: place.rindex("/") + 1]
    below = islice((link for link in links if link.startswith(directory)), _MAX_DESCENTS)
    steps = (link[len(directory) :] for link in below if not link.startswith(f"{place}/"))
    return frozenset(step for step in steps if "/" in split_query(step)[0])
