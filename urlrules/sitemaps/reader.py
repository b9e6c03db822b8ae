"""Read the URLs out of a sitemap, sitemap index, RSS or Atom feed, or text list.

Generators write XML that no XML parser accepts, so this one only scans for the few tags that
matter. It reads no DTD and expands no declared entity.
"""

import codecs
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import AnyStr, NamedTuple

from w3lib.encoding import read_bom, resolve_encoding

from urlrules.errors import CutShort, NotASitemap, TooLarge
from urlrules.sitemaps.inflate import CHUNK, inflate

__all__ = ["CutShort", "Listing", "NotASitemap", "TooLarge", "read_sitemap"]

#: How far from the start the declaration is looked for, and from the end the last tag.
_NEAR = 1024
_MAX_ALTERNATES = 100_000
_UNMARKED = {"<?".encode(name): name for name in ("utf-16-le", "utf-16-be")}
_DECLARATION = re.compile(rb"""\s*+<\?xml\s[^<>]{0,200}?encoding\s*+=\s*+["']([\w.:-]{1,40})""")
_PROLOG = re.compile(r"(?:<\?[^<>]*+>\s*+)*+\s*+(?:<[^<>]*+)?")
_ROOTS = r"(?:[\w.-]{1,40}+:)?(?:urlset|sitemapindex|rss|rdf|feed)"
# The group holds a tag that ends the file's entries, and is empty for one that leads to more.
_OPEN_OR_CLOSED = re.compile(
    rf"<(?:(/{_ROOTS}\s*+>|{_ROOTS}(?:\s[^<>]*+(?<=/)|/)>)"
    rf"|(?:{_ROOTS}|(?:[\w.-]{{1,40}}+:)?(?:url|loc|sitemap|item|entry))[\s>])",
    re.IGNORECASE,
)
_PREFIX = r"(?:([\w.-]{1,40}+):)?"
_ROOT = re.compile(rf"<{_PREFIX}(urlset|sitemapindex|rss|rdf|feed|html)(?=[\s/>])", re.IGNORECASE)
_URL_LINE = re.compile(r"^[ \t]*+((?:https?:/)?/[^\s<>][^\t\n<>]*+)(?=[\t\n])", re.I | re.M)
_FULL_URL_LINE = re.compile(r"^[ \t]*+https?://", re.IGNORECASE | re.MULTILINE)
_HIDING = re.compile(r"<!--|<!\[CDATA\[")
_REFERENCE = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#([0-9]{1,7})|#[xX]([0-9a-fA-F]{1,6}));")
_NAMED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_ATTRIBUTE = re.compile(r"""\s(href|rel|hreflang)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", re.I)
# The first form is the usual start of an entry, taken in one step for speed.
_SITEMAP_TAG = re.compile(
    r"<(?:url>\s*+<loc>([^<]++)</loc>\s*+(?:<lastmod>([^<]*+)</lastmod>)?"
    r"(?:\s*+<changefreq>[^<]*+</changefreq>)?(?:\s*+<priority>[^<]*+</priority>)?(?:\s*+</url>)?"
    rf"|{_PREFIX}(?i:(url|loc|lastmod|sitemap|/?image|/?video|link))(\s[^<>]*+)?>([^<]*+))"
)
_FEED_TAG = re.compile(
    rf"<(/?){_PREFIX}(item|entry|source|link|guid|updated|published|pubdate|date)"
    r"(\s[^<>]*+)?>([^<]*+)",
    re.IGNORECASE,
)


class Listing(NamedTuple):
    """One entry. The URL is as the file wrote it, and may be relative."""

    url: str
    lastmod: str | None
    is_sitemap: bool


def read_sitemap(body: bytes, limit: int) -> Iterator[Listing]:
    """Yield the entries of a file, which may be gzipped.

    Raises NotASitemap before the first entry, TooLarge after those in the first `limit` bytes, or
    CutShort after those that are whole.
    """
    head, texts = _peek(_decoded(inflate(body, limit)))
    plain_head = "".join(_plain(iter([head])))
    root = _ROOT.search(plain_head)
    kind = root[2].lower() if root else None
    if root and kind != "html":
        pieces = _cut(_to_the_end(_plain(texts), root), "<")
        if kind in ("urlset", "sitemapindex"):
            yield from _read_urlset(pieces, kind == "sitemapindex")
        else:
            yield from _read_feed(pieces)
    elif not kind and not head.startswith("<") and _FULL_URL_LINE.search(head):
        yield from _read_list(texts)
    elif len(head) < CHUNK and _PROLOG.fullmatch(plain_head):
        raise CutShort("it ends before its first element" if head else "it is empty")
    else:
        raise NotASitemap("it is an HTML page" if kind else "it is no sitemap, feed or URL list")


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    head = b""
    try:
        while len(head) < _NEAR and (chunk := next(chunks, None)) is not None:
            head += chunk
    except (TooLarge, CutShort) as error:
        chunks = _raising(b"", error)
    return codecs.iterdecode(chain([head], chunks), _encoding(head), "replace")


def _encoding(head: bytes) -> str:
    """What the byte order mark says, or else the XML declaration, or else UTF-8."""
    if marked := read_bom(head)[0] or _UNMARKED.get(head[:4]):
        return marked
    declaration = _DECLARATION.match(head)
    if declaration and (declared := resolve_encoding(declaration[1].decode())):
        # Generators declare UTF-16 and then save as UTF-8, in which the declaration was just read.
        with suppress(LookupError, UnicodeError):
            if declaration[0].decode(declared, "replace") == declaration[0].decode("latin-1"):
                return declared
    return "utf-8"


def _peek(texts: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The start of the text after any blank space, and the text again from there."""
    head = ""
    try:
        while len(head) < CHUNK and (text := next(texts, None)) is not None:
            head = (head + text).lstrip(" \t\r\n\0\ufeff")
    except (TooLarge, CutShort) as error:
        if not _ROOT.search(head) and not _FULL_URL_LINE.search(head):
            raise
        texts = _raising("", error)
    return head, chain([head], texts)


def _raising(nothing: AnyStr, error: Exception) -> Iterator[AnyStr]:
    yield nothing
    raise error


def _to_the_end(texts: Iterator[str], root: re.Match[str]) -> Iterator[str]:
    """Pass the XML on, and raise CutShort unless the root is closed after the last entry."""
    is_closed, tail = False, ""
    for text in texts:
        yield text
        tail += text
        if len(tail) > CHUNK:
            is_closed, tail = _is_closed(tail, before=is_closed), tail[-_NEAR:]
    if not _is_closed(tail, before=is_closed):
        raise CutShort(f"it ends before </{root[0][1:]}>")


def _is_closed(text: str, *, before: bool) -> bool:
    # Only the last of these tags counts, and it is seldom far from the end.
    closers = _OPEN_OR_CLOSED.findall(text[-_NEAR:]) or _OPEN_OR_CLOSED.findall(text)
    return bool(closers[-1]) if closers else before


def _plain(texts: Iterator[str]) -> Iterator[str]:
    """The XML without its comments, and with CDATA rewritten as escaped text."""
    held, closer = "", ""
    for text in texts:
        text = held + text
        parts, at = [], 0
        while True:
            if not closer:
                opener = _HIDING.search(text, at)
                if not opener:
                    break
                parts.append(text[at : opener.start()])
                at, closer = opener.end(), "-->" if opener[0] == "<!--" else "]]>"
            end = text.find(closer, at)
            stop = end if end >= 0 else max(at, len(text) - len(closer) + 1)
            if closer == "]]>":
                parts.append(text[at:stop].replace("&", "&amp;").replace("<", "&lt;"))
            if end < 0:
                at = stop
                break
            at, closer = end + len(closer), ""
        # Hold back what may be the first half of an opener or a closer.
        stop = at if closer else text.rfind("<", max(at, len(text) - len("<![CDATA")))
        if not closer and (stop < 0 or not _may_open(text[stop:])):
            stop = len(text)
        held = text[stop:]
        yield "".join(parts) + text[at:stop]


def _may_open(text: str) -> bool:
    return "<![CDATA[".startswith(text) or "<!--".startswith(text)


def _cut(texts: Iterator[str], mark: str) -> Iterator[str]:
    """Regroup the text so that each piece ends with the mark, and the next starts with it.

    What follows the last mark may have been cut short, and is left out.
    """
    held = ""
    for text in texts:
        whole, found, rest = text.rpartition(mark)
        if found:
            yield held + whole + mark
            held = mark + rest
        elif len(held) < CHUNK:
            held += text


def _read_list(texts: Iterator[str]) -> Iterator[Listing]:
    for lines in _cut((text.replace("\r", "\n") for text in chain(texts, "\n")), "\n"):
        for url in _URL_LINE.findall(lines):
            yield Listing(url.rstrip(), None, False)


def _read_urlset(pieces: Iterator[str], is_sitemap: bool) -> Iterator[Listing]:
    """The entries, and then the translations that have no entry, and so no date, of their own."""
    # Each ``hreflang`` URL, and whether an entry is known to list it too.
    alternates: dict[str, bool] = {}
    stop: Exception | None = None
    url, lastmod, own_prefix, in_media = "", None, "", False
    try:
        for piece in pieces:
            if len(alternates) > _MAX_ALTERNATES:
                yield from _unlisted(alternates)
            for location, date, prefix, name, attributes, text in _SITEMAP_TAG.findall(piece):
                name = name.lower() or "url"
                if name in ("url", "sitemap"):
                    if url:
                        yield Listing(url, lastmod, is_sitemap)
                        if alternates:
                            alternates[url] = True
                    url, lastmod = _value(location), date.strip() or None
                    own_prefix, in_media, is_sitemap = prefix, False, name == "sitemap"
                elif name == "link":
                    given = _attributes(attributes)
                    is_alternate = given.get("rel", "").lower() == "alternate"
                    if is_alternate and "hreflang" in given and given.get("href", "").strip():
                        alternates.setdefault(_value(given["href"]), False)
                elif prefix and prefix != own_prefix:
                    continue
                elif name == "lastmod":
                    lastmod = text.strip() or None
                elif name != "loc":
                    in_media = not name.startswith("/")
                elif not in_media:
                    if url:
                        yield Listing(url, lastmod, is_sitemap)
                        lastmod = None
                    url = _value(text)
    except (TooLarge, CutShort) as error:
        stop = error
    if url:
        yield Listing(url, lastmod, is_sitemap)
        alternates[url] = True
    yield from _unlisted(alternates)
    if stop:
        raise stop


def _unlisted(alternates: dict[str, bool]) -> Iterator[Listing]:
    yield from (Listing(url, None, False) for url, listed in alternates.items() if not listed)
    alternates.clear()


def _read_feed(pieces: Iterator[str]) -> Iterator[Listing]:
    entry: dict[str, str] | None = None
    in_source = False
    try:
        for piece in pieces:
            for closing, _, name, attributes, text in _FEED_TAG.findall(piece):
                name = name.lower()
                if name in ("item", "entry"):
                    yield from _feed_listing(entry)
                    entry, in_source = None if closing else {}, False
                elif name == "source":
                    in_source = not closing and not attributes.endswith("/")
                elif entry is not None and not closing and not in_source:
                    entry[name] = entry.get(name) or _feed_value(name, attributes, text)
    except TooLarge:
        yield from _feed_listing(entry)
        raise
    yield from _feed_listing(entry)


def _attributes(text: str) -> dict[str, str]:
    return {key.lower(): one or other for key, one, other in _ATTRIBUTE.findall(text)}


def _feed_value(name: str, attributes: str, text: str) -> str:
    given = _attributes(attributes)
    if given.get("rel", "alternate") != "alternate":
        return ""
    value = _value(given.get("href", text))
    return "" if name == "guid" and not value.startswith(("http://", "https://")) else value


def _feed_listing(entry: dict[str, str] | None) -> Iterator[Listing]:
    if entry and (url := entry.get("link") or entry.get("guid")):
        dates = (entry.get(name) for name in ("updated", "published", "pubdate", "date"))
        yield Listing(url, next(filter(None, dates), None), False)


def _value(text: str) -> str:
    """Decode XML's own references. A bare `&`, as in `&copy=1`, stays."""
    return (_REFERENCE.sub(_character, text) if "&" in text else text).strip()


def _character(reference: re.Match[str]) -> str:
    name, decimal, hexadecimal = reference.groups()
    if name:
        return _NAMED[name]
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return chr(code) if 0 < code <= sys.maxunicode and not 0xD800 <= code < 0xE000 else reference[0]
