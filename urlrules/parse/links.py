"""From the hrefs that a page wrote to the absolute URLs that a browser would request."""

import re
from collections.abc import Iterable
from string import punctuation
from urllib.parse import quote

import can_ada
from w3lib.encoding import resolve_encoding

_MEMO_SIZE = 50_000
_SHOWN = 300
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


def absolute(base: can_ada.URL, href: str) -> str:
    """Resolve a link, without its fragment or user info. A malformed one comes back as text."""
    try:
        url = base + href
    except ValueError:
        return " ".join(href[:_SHOWN].split())
    if "@" in href:
        url.username = url.password = ""
    text = str(url).partition("#")[0]
    # Inline data and scripts are only ever reported.
    return text if text.startswith(("http:", "https:")) else text[:_SHOWN]


def resolve(base: str, href: str | bytes) -> str:
    if isinstance(href, bytes):
        href = quote(href, safe=punctuation + " ")
    return absolute(can_ada.parse(base), href)


class LinkResolver:
    """Pages of one directory share most of their hrefs, so each is resolved once for them all."""

    def __init__(self) -> None:
        self._memos: dict[tuple[str, str], dict[str, str]] = {}
        self._size = 0

    def resolve(self, base: str, hrefs: Iterable[str], encoding: str) -> dict[str, str]:
        """Map each distinct href, without its fragment, to its URL."""
        if self._size > _MEMO_SIZE:
            self._memos.clear()
            self._size = 0
        memo = self._memos.setdefault((base.partition("?")[0].rpartition("/")[0], encoding), {})
        known = memo.get
        urls = {(bare := href.partition("#")[0]): known(bare, "") for href in hrefs}
        parsed = can_ada.parse(base)
        for href in [href for href, url in urls.items() if not url]:
            urls[href] = url = absolute(
                parsed, href if href.isascii() else _encoded(href, encoding)
            )
            self._size += 1
            # An empty href or a bare query depends on more of the base than its directory.
            if (href[:1].isalnum() and ":" not in href) or href.startswith(
                ("/", ".", "https://", "http://")
            ):
                memo[href] = url
        return urls


def _encoded(href: str, encoding: str) -> str:
    """A browser sends a path as UTF-8, but a query in the encoding of the page."""
    path, mark, query = href.partition("?")
    codec = resolve_encoding(encoding)
    if codec is None or codec.startswith("utf"):
        return href
    return path + mark + _NOT_ASCII.sub(lambda found: _encoded_character(found[0], codec), query)


def _encoded_character(character: str, codec: str) -> str:
    try:
        return quote(character.encode(codec), punctuation)
    except UnicodeEncodeError:
        return f"%26%23{ord(character)}%3B"
