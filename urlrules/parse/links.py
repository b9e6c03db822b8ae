"""From the hrefs that a page wrote to the absolute URLs that a browser would request."""

import re
from collections.abc import Iterable
from itertools import repeat
from operator import itemgetter
from string import punctuation
from urllib.parse import quote

import can_ada
from w3lib.encoding import resolve_encoding

from urlrules.urls.resolver import Resolver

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


def resolve_all(base: str, hrefs: Iterable[str], encoding: str) -> dict[str, str]:
    """Map each distinct href of a page, without its fragment, to its URL."""
    bare = list(dict.fromkeys(map(itemgetter(0), map(str.partition, hrefs, repeat("#")))))
    return dict(zip(bare, _RESOLVER.resolve(base, bare, encoding), strict=True))


def _as_requested(base: can_ada.URL, href: str, encoding: str) -> str:
    return absolute(base, href if href.isascii() else _encoded(href, encoding))


_RESOLVER = Resolver(_as_requested)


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
