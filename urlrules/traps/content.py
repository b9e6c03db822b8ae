"""Whether a page shows anything that the pages of its URL pattern have not shown before."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar
from urllib.parse import unquote

from urlrules.extract.visible import Visible
from urlrules.traps.dates import DATE_WORDS
from urlrules.traps.figures import Figures, differ, figures_of
from urlrules.traps.request_ids import is_plain, link_without_ids, text_without_ids
from urlrules.traps.self_references import without_self_references
from urlrules.urls.parts import origin_of

_T = TypeVar("_T")

_WORD = re.compile(r"[^\W\d_]+")
_NAME_WITH_DIGITS = re.compile(r"(?<==)[a-z_.-]{3,}\d[\w.-]*")
_SEPARATOR = re.compile(r"[/?&=+,;| ]")
_MAX_REMEMBERED = 300_000
_MAX_PATTERNS = 200
#: With how many of the latest pages figures are compared. A crawl may walk a series both ways.
_RECENT = 8
#: Prices and readings recur by chance, so along a pager the same figures count this many times.
_RECURRENCES = 4


class PageContent:
    """What a page shows, in the forms in which pages are compared."""

    def __init__(self, url: str, shown: Visible) -> None:
        self._url, self._shown = url, shown
        #: The path and the query, decoded.
        self.address = unquote(url.removeprefix(origin_of(url))).lower()

    def lines(self, *, plain_only: bool = False) -> Iterable[tuple[str, ...]]:
        """The words of each line, without ids, dates and the words of the page's own URL.

        ``plain_only`` gives just the lines that cannot hold an id, which is much quicker.
        """
        ignored = DATE_WORDS.union(_WORD.findall(unquote(self._url).lower()))
        text = "\n".join(filter(is_plain, self._shown.lines)).lower() if plain_only else self._text
        return (_words(line, ignored) for line in text.split("\n"))

    def headings(self) -> Iterable[tuple[str, ...]]:
        """The words of the title and of each heading. These may well be in the URL too."""
        # In `?name=sha256` the digits belong to the name. Elsewhere they may be a page number.
        names = _NAME_WITH_DIGITS.findall(self.address)
        names = [it for it in names if DATE_WORDS.isdisjoint(_WORD.findall(it))]
        for heading in self._headings:
            yield (*_words(heading, DATE_WORDS), *(it for it in names if it in heading))

    def media(self) -> list[str]:
        return without_self_references(self._url, map(link_without_ids, self._shown.media))

    def figures(self) -> Figures:
        title = self._headings[0] if self._headings else ""
        return figures_of(f"{title}\n|{self._text}", self.address)

    @cached_property
    def _text(self) -> str:
        # As one text, because a label and its id are often in two elements.
        return text_without_ids("\n".join(self._shown.lines)).lower()

    @cached_property
    def _headings(self) -> list[str]:
        return [text_without_ids(it, is_heading=True).lower() for it in self._shown.headings]


class SeenContent:
    """Remembers what the pages of each URL pattern have shown. To ask is also to record."""

    def __init__(self) -> None:
        self._digests: set[int] = set()
        self._recent: dict[str, deque[Figures]] = defaultdict(lambda: deque(maxlen=_RECENT))

    def is_new(self, pattern: str, kind: str, things: Iterable[object]) -> bool:
        """Whether any of these things of one kind, such as links, is new to the pattern."""
        return bool(self.new_ones(pattern, kind, things))

    def new_ones(self, pattern: str, kind: str, things: Iterable[_T]) -> list[_T]:
        digests = self._digests
        if len(digests) > _MAX_REMEMBERED:
            digests.clear()
        new = {key: it for it in things if (key := hash((pattern, kind, it))) not in digests}
        digests.update(new)
        return list(new.values())

    def has_new_text(self, pattern: str, page: PageContent) -> bool:
        if self.is_new(pattern, "first page", [None]):
            # Or the next page's heading would pass for new, only because none is on record.
            self.has_own_subject(pattern, page, is_paged=False)
            return self.is_new(pattern, "line", page.lines())
        return any(self.is_new(pattern, "line", page.lines(plain_only=it)) for it in (True, False))

    def has_new_value(self, pattern: str, page: PageContent) -> bool:
        """Whether the page's URL is more than another combination of known values."""
        return self.is_new(pattern, "value", _SEPARATOR.split(page.address))

    def has_own_subject(self, pattern: str, page: PageContent, *, is_paged: bool) -> bool:
        """Whether the page has a title, a heading, media or figures of its own."""
        found = [
            self.is_new(pattern, "heading", page.headings()),
            self.is_new(pattern, "media", page.media()),
            self._has_own_figures(pattern, page.figures(), _RECURRENCES if is_paged else 1),
        ]
        return any(found)

    def _has_own_figures(self, pattern: str, figures: Figures, times: int) -> bool:
        if len(self._recent) > _MAX_PATTERNS:
            self._recent.clear()
        differs = all(differ(figures, theirs) for theirs in self._recent[pattern])
        self._recent[pattern].append(figures)
        if not figures or not differs:
            return False
        return any(self.is_new(pattern, "figures", [(figures, time)]) for time in range(times))


def _words(line: str, ignored: frozenset[str]) -> tuple[str, ...]:
    return tuple(word for word in _WORD.findall(line) if word not in ignored)
