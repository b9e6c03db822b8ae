"""The kinds without wildcards: ``prefix:``, ``exact:``, ``path:`` and ``text:``."""

import re

from urlrules.rules.form import (
    HOST_START,
    PART_CHAR,
    PATH_END,
    PATH_SLASH,
    QUERY_END,
    QUERY_START,
    REST_OF_PATH,
    ROOT,
    Clause,
    escape,
    escape_anywhere,
)
from urlrules.rules.query import with_query
from urlrules.rules.shapes import split_query
from urlrules.rules.sites import leading_host, site_pattern, split_url
from urlrules.urls.normal import readable

_DOT_SEGMENT = re.compile(r"/(?:\.|(?!\.\./)[^/]+/\.\.)(?=/)")


def resolve_dots(path: str) -> str:
    """Part of a path without its ``/./`` and ``/name/../``."""
    while "./" in path and (shorter := _DOT_SEGMENT.sub("", path, count=1)) != path:
        path = shorter
    return path


def translate_prefix(body: str) -> list[Clause]:
    start, query = _site_and_path(body)
    return [with_query(start, query)]


def translate_page(body: str, *, and_under: bool) -> list[Clause]:
    """A URL typed without a prefix: that page on every spelling of its site."""
    start, query = _site_and_path(body)
    end = rf"(?:[/{QUERY_START}]|\z)" if and_under else r"\z"
    return [with_query(start + (end if query is None else QUERY_START), query)]


def translate_exact(body: str) -> list[Clause]:
    scheme, host, rest = split_url(body)
    path, mark, query = rest.partition("?")
    end = f"{QUERY_START}{escape(query)}{QUERY_END}" if mark else r"\z"
    origin = f"{escape(scheme)}:{HOST_START * 2}{escape(host)}"
    return [Clause((rf"\A{origin}{ROOT}{escape(path)}{end}",))]


def translate_path(body: str) -> list[Clause]:
    path, query = _split_at_mark(body)
    path = resolve_dots(readable(path))
    pattern = PATH_SLASH + escape(path[1:]) if path.startswith("/") else escape(path)
    return [with_query(pattern + (REST_OF_PATH if query is None else PATH_END), query)]


def translate_text(body: str, *, guessed: bool) -> list[Clause]:
    """A substring. After a typed ``text:`` even a ``?`` is only itself."""
    text, query = split_query(body) if guessed else (body, None)
    end = "" if query is None else QUERY_START
    patterns = [escape_anywhere(readable(text)) + end]
    typed_host, slash, path = text.partition("/")
    if (host := leading_host(text)) and (host != typed_host or (end and not slash)):
        rest = ROOT + escape_anywhere(readable(path)) if slash else f"{PART_CHAR}*{ROOT}"
        patterns.append(escape(host) + rest + end)
    return [with_query(pattern, query) for pattern in patterns]


def _site_and_path(body: str) -> tuple[str, str | None]:
    url, query = _split_at_mark(body)
    scheme, host, path = split_url(url)
    return site_pattern(scheme, host) + ROOT + escape(path), query


def _split_at_mark(body: str) -> tuple[str, str | None]:
    before, mark, query = body.partition("?")
    return before, query if mark else None
