"""Resolving many hrefs. A site's pages share most of theirs, so each is resolved once for all."""

from collections.abc import Callable, Sequence
from itertools import compress, count, repeat
from operator import is_

import can_ada

_MEMO_SIZE = 50_000


class Resolver:
    """Remembers what ``resolve`` makes of a base URL, an href and the encoding of its page."""

    def __init__(self, resolve: Callable[[can_ada.URL, str, str], str]) -> None:
        self._resolve = resolve
        #: By origin or directory, and by encoding.
        self._memos: dict[tuple[str, str], dict[str, str]] = {}
        self._size = 0

    def resolve(self, base: str, hrefs: Sequence[str], encoding: str = "utf-8") -> list[str]:
        """The result for each href."""
        if self._size > _MEMO_SIZE:
            self._memos.clear()
            self._size = 0
        place = base.partition("?")[0]
        on_origin = self._memos.setdefault(("/".join(place.split("/", 3)[:3]), encoding), {})
        in_directory = self._memos.setdefault((place[: place.rfind("/") + 1], encoding), {})
        urls = list(map(on_origin.get, hrefs, map(in_directory.get, hrefs)))
        parsed, on_page = can_ada.parse(base), dict[str, str]()
        for at in compress(count(), map(is_, urls, repeat(None))):
            href = hrefs[at]
            if href.startswith(("/", "https://", "http://")):
                memo = on_origin
            elif href.startswith(".") or (href[:1].isalnum() and ":" not in href):
                memo = in_directory
            else:  # A fragment or a bare query depends on more of the base than its directory.
                memo = on_page
            if href not in memo:
                memo[href] = self._resolve(parsed, href, encoding)
                self._size += memo is not on_page
            urls[at] = memo[href]
        self._size += 1
        return urls  # type: ignore[return-value]  # Every None has been replaced.
