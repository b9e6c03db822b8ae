"""Filters that a site writes into the path, as in ``/shop/red/large`` or ``/shop/red+large``.

A filtered page links to itself with one more word, and so does a directory. But filters combine in
either order: the page for ``red`` offers ``large``, and the page for ``large`` offers ``red``.
"""

import re
from urllib.parse import unquote

from urlrules.urls.parts import split_query

_SEPARATOR = re.compile(r"(?:[/+,;|]|%2[BC]|%7C|%20)+")
_DIGIT = re.compile(r"\d")
_MAX_REMEMBERED = 300_000
_MAX_OFFERS = 2_000
#: A longer path is the business of the guards on length and repeats.
_MAX_WORDS = 30


def words_of(link: str) -> list[str]:
    """The scheme, the host and the words of the path."""
    return _SEPARATOR.split(split_query(link)[0].rstrip("/"))


class Facets:
    """Learns which words in a site's paths are filters, from the links that add them."""

    def __init__(self) -> None:
        #: Digests of a host, a word in a page's path, and a word that one of its links adds.
        self._offers: set[int] = set()

    def combinations(self, url: str, links: list[str]) -> list[str]:
        """If the page combines two filters or more, its links that add or change one."""
        own = words_of(url)
        if not 2 < len(own) <= _MAX_WORDS:
            return []
        host, last, path = own[1], own[-1], set(own[2:])
        steps = _steps(own, [link for link in links if last in link][:_MAX_OFFERS])
        if not steps:
            return []
        if len(self._offers) > _MAX_REMEMBERED:
            self._offers.clear()
        offers = self._offers
        added = {word for _, word, adds in steps if adds}
        offers.update(hash((host, had, word)) for had in path for word in added)
        offered = {word for _, word, _ in steps}
        # Numbered sections have the same children at every level, and would pass for filters.
        named = [word for word in path if not _DIGIT.search(unquote(word))]
        chosen = [had for had in named if any(hash((host, it, had)) in offers for it in offered)]
        if len(chosen) < 2:
            return []
        return [
            link
            for link, word, _ in _steps(own, links)
            if not word or any(hash((host, word, had)) in offers for had in chosen)
        ]


def _steps(own: list[str], links: list[str]) -> list[tuple[str, str, bool]]:
    """The links with at most one other word: each with that word, and whether it is one more."""
    steps, known = [], set(own)
    for link in links:
        words = words_of(link)
        if 0 <= len(words) - len(own) <= 1 and words[1] == own[1]:
            new = [word for word in words if word not in known]
            if len(new) < 2:
                steps.append((link, "".join(new), bool(new) and known.issubset(words)))
    return steps
