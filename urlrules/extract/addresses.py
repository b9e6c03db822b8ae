"""Make the addresses in extracted content usable away from their page."""

import re
from itertools import islice, repeat
from operator import itemgetter

import can_ada
from turbohtml import Element

from urlrules.urls.resolver import Resolver

# A page that loads images late keeps a placeholder in `src`, so that comes last.
_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "src")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_MOST_SOURCES = 16
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,|\s+(\d+(?:\.\d+)?)?[^,]*|$)")
#: What the URL parser drops, or escapes in a fragment.
_NOT_AS_WRITTEN = re.compile(r"[^!#-;=?-_a-~]")
_NOT_ADDRESSES = ("data:", "javascript:", "vbscript:")


def _absolute(base: can_ada.URL, address: str, _encoding: str = "") -> str:
    try:
        url = (base + address).href
    except ValueError:
        return ""
    return "" if url.startswith(_NOT_ADDRESSES) else url


_RESOLVER = Resolver(_absolute)


class Addresses:
    """Resolves one page's links and image sources.

    Inline data, a script and an address that is not valid come back empty.
    """

    def __init__(self, base_url: str) -> None:
        self._base_url, self._base = base_url, can_ada.parse(base_url)

    def absolute(self, address: str | None) -> str:
        return "" if address is None else _absolute(self._base, address)

    def all_absolute(self, addresses: list[str]) -> list[str]:
        if _NOT_AS_WRITTEN.search("".join(addresses)):
            return _RESOLVER.resolve(self._base_url, addresses)
        # Without their fragments, nearly all are known from other pages.
        parts = list(map(str.partition, addresses, repeat("#")))
        places = _RESOLVER.resolve(self._base_url, list(map(itemgetter(0), parts)))
        return [
            it and f"{it}{mark}{fragment}"
            for it, (_, mark, fragment) in zip(places, parts, strict=True)
        ]

    def image(self, img: Element) -> str:
        """An image's full URL."""
        return self.absolute(image_source(img))


def image_source(img: Element) -> str | None:
    """An image's address as written: in a lazy-loading attribute, `src` or a `srcset`."""
    sources = [img.attr(name) for name in _SOURCES]
    sets = [img.attr(name) for name in _SOURCE_SETS]
    if isinstance(picture := img.parent, Element) and picture.tag == "picture":
        earlier = islice(img.previous_siblings, _MOST_SOURCES)
        others = [it for it in earlier if isinstance(it, Element)]
        sets += [other.attr(name) for other in others for name in _SOURCE_SETS]
    largest = [_largest(it) if it else None for it in sets]
    for address in (*sources[:-1], *largest[:2], sources[-1], *largest[2:]):
        if address and not address.lstrip().startswith("data:"):
            return address
    return None


def _largest(source_set: str) -> str | None:
    candidates = _CANDIDATE.findall(source_set.strip(", \t\n"))
    return max(candidates, key=lambda it: float(it[1] or 1))[0] if candidates else None
