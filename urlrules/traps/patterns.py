"""The ways in which a site can make pages without end, and which of a page's links are its like."""

import re
from itertools import accumulate, islice

from urlrules.traps.facets import Facets, words_of
from urlrules.traps.self_references import without_echoes
from urlrules.urls.parts import origin_of, split_query

MONTHS = "january february march april may june july august september october november december"
MONTH = "|".join(name[:3] + (f"(?:{name[3:]})?" if name[3:] else "") for name in MONTHS.split())
_NUMBER = re.compile(rf"-?\d+|(?<=[/=-])(?:{MONTH})(?![a-z])")
_PAGING = re.compile(r"(?:p|pg|page|paged|offset|start|skip|[a-z_]*id)=\d+")
_TOKEN = re.compile(
    r"\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-z]*+\d)[a-z\d]{16,}|\d{10,})",
    re.ASCII | re.IGNORECASE,
)
_MAX_TOKENS = 10
_MAX_DESCENTS = 100
_MAX_REMEMBERED = 300_000


class Kin:
    """Pages that differ in numbers and parameters: counters, calendars, filters in the query."""

    #: Pages that a family shows before any is looked at closely.
    grace = 5

    def __init__(self, url: str, family: str) -> None:
        self.url = url
        #: The pages with which this one is compared.
        self.family = family
        #: The family whose allowance it spends.
        self.payer = family

    def alike(self, links: list[str]) -> list[str]:
        return [link for link in links if self._is_variant(link)]

    def others(self, links: list[str]) -> list[str]:
        """The links that show a page to have something new, if its family has not shown them."""
        return without_echoes(self.url, (link for link in links if not self._is_variant(link)))

    def counts_on(self, link: str) -> bool:
        """Whether a link that is alike leads on as pagination does."""
        ours, theirs = _params(self.url), _params(link)
        if len(theirs) <= 1 and [_NUMBER.sub("0", it) for it in ours] == [
            _NUMBER.sub("0", it) for it in theirs
        ]:
            return True
        return all(_PAGING.fullmatch(param) for param in set(ours) ^ set(theirs))

    def _is_variant(self, link: str) -> bool:
        if family_of(link) != self.family:
            return False
        ours, theirs = ({it.partition("=")[0] for it in _params(url)} for url in (self.url, link))
        return ours <= theirs or theirs <= ours


class _Nested(Kin):
    """One page that answers for every path, so that its relative links lead ever deeper."""

    grace = 1

    def __init__(self, url: str, top: str) -> None:
        super().__init__(url, top)
        self.payer = f"{origin_of(url)}/"

    def alike(self, links: list[str]) -> list[str]:
        return [link for link in links if link.startswith(self.payer)]

    def others(self, links: list[str]) -> list[str]:
        # A relative link is a new URL in each directory, so only its last step can be news.
        return [words_of(link)[-1] for link in without_echoes(self.url, links)]

    def counts_on(self, link: str) -> bool:
        return False


class _Filtered(Kin):
    """Filters in the path."""

    def __init__(self, url: str, combinations: list[str]) -> None:
        super().__init__(url, f"{origin_of(url)}/")
        self._combinations = set(combinations)

    def alike(self, links: list[str]) -> list[str]:
        return [link for link in links if link in self._combinations]

    def others(self, links: list[str]) -> list[str]:
        own = set(words_of(self.url))
        return [
            "/".join([word for word in words_of(link) if word not in own] + _params(link))
            for link in without_echoes(self.url, set(links) - self._combinations)
        ]

    def counts_on(self, link: str) -> bool:
        return False


class _Tokened(Kin):
    """A session id or a time stamp, which each response may write into its links afresh."""

    grace = 1

    def __init__(self, url: str, slots: set[str]) -> None:
        self._slots = slots
        super().__init__(url, _NUMBER.sub("0", self._blank(url)))
        self.payer = f"{origin_of(url)}/"

    def alike(self, links: list[str]) -> list[str]:
        return [link for link in links if self._blank(link) != link]

    def others(self, links: list[str]) -> list[str]:
        return [self._blank(link) for link in without_echoes(self.url, links)]

    def counts_on(self, link: str) -> bool:
        return False

    def _blank(self, link: str) -> str:
        slots = self._slots
        return _TOKEN.sub(lambda it: "" if _slot(it) in slots else it[0], link, _MAX_TOKENS)


class Kinship:
    def __init__(self) -> None:
        self._facets = Facets()
        #: Digests of a directory and the links that lead down from it.
        self._descents: set[int] = set()

    def of(self, url: str, links: list[str], unseen: list[str]) -> Kin:
        if combinations := self._facets.combinations(url, links):
            return _Filtered(url, combinations)
        if top := self._top(url, links, unseen):
            return _Nested(url, top)
        if own := _tokens(url):
            fresh = {slot for link in unseen for slot, _ in _tokens(link) - own}
            if slots := fresh.intersection(slot for slot, _ in own):
                return _Tokened(url, slots)
        return Kin(url, family_of(url))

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


def family_of(link: str) -> str:
    return _NUMBER.sub("0", split_query(link)[0])


def _params(link: str) -> list[str]:
    return [param for param in split_query(link)[1].split("&") if param]


def _tokens(link: str) -> set[tuple[str, str]]:
    return {(_slot(it), it[0]) for it in islice(_TOKEN.finditer(link), _MAX_TOKENS)}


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
