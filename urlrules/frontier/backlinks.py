"""Which pages link to a URL: the stored pages' links turned round, a block of pages at a time.

A crawl with ``state`` saves the blocks at its end. Where none are saved, or the crawl has moved on
since, they are made from the pages again.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from hashlib import sha256
from itertools import filterfalse

import msgspec
from msgspec import Raw, Struct

from urlrules.frontier.frontier import NOT_FOUND
from urlrules.frontier.views import RoundPages
from urlrules.storage.model import Entry, Link
from urlrules.storage.store import EPOCH, Batch, Store
from urlrules.storage.transaction import CRAWL, decode, encode, entries, read_value
from urlrules.urls.identity import ParamStripper

#: A resolved link of this shape is its own key, which spares normalizing most links.
_PLAIN = re.compile(r"https?://[a-z0-9.-]++(?<!\.)(?::\d++)?/[\w/.~-]*+", re.ASCII)
_PAGES_AT_ONCE = 50
_NOTE = "backlinks"
_OUTCOMES = ("kept", "gone", "waiting", "skipped/", "queued", EPOCH)


class _Block(Struct, array_like=True):
    #: The URLs that were never read for links, by reason.
    unread: Raw
    #: The key and URL of each URL that redirects, by the key of its target.
    redirects: dict[str, list[tuple[str, str]]]
    pages: Raw
    #: For each key, the places in ``pages`` of those that link to it.
    links: Raw


_BLOCK = msgspec.json.Decoder(_Block)
_LINKS = msgspec.json.Decoder(dict[str, Raw])
_PLACES = msgspec.json.Decoder(list[int])
_URLS = msgspec.json.Decoder(list[str])
_UNREAD = msgspec.json.Decoder(dict[str, list[str]])
_SAVED = msgspec.json.Decoder(tuple[str, list[str]])


class Backlinks:
    """Answers questions on the links of a store's current round. It holds one block at a time."""

    def __init__(self, store: Store) -> None:
        self._store, self._pages = store, RoundPages(store)
        crawl = read_value(store, "notes", "crawl", CRAWL)
        stripper = ParamStripper(crawl.plan.strip_params if crawl else ())
        self._key: Callable[[str], str] = lru_cache(10_000)(
            lambda link: stripper.key(Link.unpack(link).url)
        )
        tallies = sorted(it for it in store.counters.items() if it[0].startswith(_OUTCOMES))
        self._version = _digest([crawl and (crawl.round, crawl.plan.digest), tallies])

    def save(self) -> None:
        """A block is named by its content, so that several workers may save at the same time."""
        version, old = self._saved()
        if version == self._version:
            return
        names = []
        for block in self._made():
            names.append(sha256(block).hexdigest()[:16])
            self._store.commit(Batch(writes={"backlinks": {names[-1]: block}}))
        writes: dict[str, bytes | None] = dict.fromkeys(set(old) - set(names))
        writes[_NOTE] = encode((self._version, names))
        self._store.commit(Batch(writes={"backlinks": writes}))

    def linking(self, keys: Collection[str]) -> Iterator[tuple[str, list[str]]]:
        """Each key with URLs of pages that link to it. A key or a URL may come more than once."""
        needles = [encode(key) for key in keys] if len(keys) <= 5 else None
        for value in self._blocks():
            if needles is not None and not any(needle in value for needle in needles):
                continue
            block = decode(_BLOCK, value)
            links = _LINKS.decode(block.links)
            found = (
                [key for key in links if key in keys] if needles is None else links.keys() & keys
            )
            pages = _URLS.decode(block.pages) if found else []
            for key in found:
                yield key, [pages[place] for place in _PLACES.decode(links[key])]

    def redirects(self) -> Iterator[tuple[str, str, str]]:
        """The key and the URL of each URL that redirects, and the key of its target."""
        for value in self._blocks():
            for target, sources in decode(_BLOCK, value).redirects.items():
                yield from ((key, url, target) for key, url in sources)

    def unread(self, reasons: Collection[str | None]) -> Iterator[str]:
        """The keys of the URLs whose links are unknown for these reasons; None for the queued."""
        for value in self._blocks():
            for reason, keys in _UNREAD.decode(decode(_BLOCK, value).unread).items():
                yield from keys if (reason or None) in reasons else ()

    def _saved(self) -> tuple[str, list[str]]:
        return read_value(self._store, "backlinks", _NOTE, _SAVED) or ("", [])

    def _blocks(self) -> Iterator[bytes]:
        version, names = self._saved()
        if version != self._version:
            return self._made()
        return (value for name in names if (value := self._store.read("backlinks", [name])[0]))

    def _made(self) -> Iterator[bytes]:
        return map(self._block, entries(self._store))

    def _block(self, chunk: list[tuple[str, Entry]]) -> bytes:
        unread, redirects = defaultdict(list), defaultdict(list)
        urls: list[str] = []
        links: dict[str, list[int]] = defaultdict(list)
        chunk = [(key, entry.as_met) for key, entry in chunk if not entry.sitemap_level]
        for start in range(0, len(chunk), _PAGES_AT_ONCE):
            some = chunk[start : start + _PAGES_AT_ONCE]
            pages = self._pages.read([key for key, entry in some if entry.visited])
            for key, entry in some:
                page = pages.get(key)
                if entry.target:
                    redirects[entry.target].append((key, entry.url))
                elif page:
                    place = len(urls)
                    urls.append(entry.url)
                    for link in page.links:
                        links[link].append(place)
                has_page = entry.status not in NOT_FOUND
                if entry.state != "kept" and has_page and (not page or page.unrendered):
                    unread[entry.reason or ""].append(key)
        for link in list(filterfalse(_PLAIN.fullmatch, links)):
            if (key := self._key(link)) != link:
                links[key] += links.pop(link)
        return encode((unread, redirects, urls, links))


def _digest(value: object) -> str:
    return sha256(encode(value)).hexdigest()[:16]
