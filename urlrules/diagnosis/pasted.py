"""The keys that a URL may be stored under, when a person has copied it from somewhere."""

from collections.abc import Iterator
from itertools import product
from urllib.parse import quote

from urlrules.options.typed_urls import parse_typed
from urlrules.rules import normalize
from urlrules.urls.identity import ParamStripper, identity
from urlrules.urls.parts import origin_of, site_of
from urlrules.urls.routes import normal_route, split_id


def pasted_url(text: str, starts: list[str]) -> str:
    """It may lack its scheme, or be a path on the first start URL's host. Raises InputError."""
    text = text.strip().removeprefix("<").removesuffix(">")
    if text.startswith("/") and not text.startswith("//") and starts:
        text = origin_of(starts[0]) + text
    text = text.removeprefix("//")
    url = parse_typed(text, "why")[0]
    if "://" not in text.partition("?")[0]:
        is_plain = any(it.startswith("http:") and site_of(it) == site_of(url) for it in starts)
        url = url.replace("https:", "http:", 1) if is_plain else url
    fragment = text.partition("#")[2]
    return f"{url}#{fragment}" if fragment else url


def readings(url: str, stripper: ParamStripper) -> Iterator[str]:
    """The likeliest first. A decoded URL no longer shows which characters the site escaped."""
    bare, _, fragment = url.partition("#")
    yield stripper.key(url)
    if normal_route(url):  # It is not the page at the same address without it.
        yield stripper.key(split_id(url)[0])
        return
    yield stripper.key(bare)
    yield identity(normalize(bare) or bare)
    origin = origin_of(bare)
    path, mark, query = bare.removeprefix(origin).partition("?")
    paths = path, quote(path, "/%")
    queries = query, quote(query, "&=%"), quote(query, "&=%+"), quote(query, "&=%+/")
    for path, query, space in product(paths, queries, ("%20", "+")):
        yield stripper.key(origin + path + mark + query.replace("%20", space))
    if fragment:  # A '#' that was '%23'.
        yield stripper.key(f"{bare}%23{fragment}")
