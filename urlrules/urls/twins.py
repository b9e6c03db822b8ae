"""Twin URLs: those that differ only by a closing slash, an index file, case, scheme or ``www.``."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product

_INDEX = re.compile(r"/(?:(?:index|default)\.(?:[sx]?html?|php|aspx?|jsp|cfm))?(?:#!?/?)?$")


def folded(url: str) -> str:
    """What a URL and all its twins have in common."""
    place, mark, query = _without_start(url.lower())
    if (
        place[-1] != "/"
        and "/index." not in place
        and "/default." not in place
        and "#" not in place
    ):
        return place + mark + query
    return _INDEX.sub("", place) + mark + query


def rank(url: str) -> tuple[bool | str, ...]:
    """Sorts the plainest spelling first."""
    place = url.partition("?")[0]
    is_odd = url != url.lower() or bool((end := _INDEX.search(place)) and end[0] != "/")
    return is_odd, url.startswith("http:"), "://www." in place, place.endswith("/"), url


def plainer(url: str) -> list[str] | None:
    """The twins that `rank` puts before a URL, or None if there are too many to list."""
    is_odd, is_http, has_www, has_slash, _ = own = rank(url)
    if is_odd:
        return None
    if not (is_http or has_www or has_slash):
        return []
    place, mark, query = _without_start(url)
    place = place.removesuffix("/")
    return [f"{start}{place}{end}{mark}{query}" for start, end in _plainer_ends(own[1:4])]


def other_spellings(url: str) -> Iterator[str]:
    """The twins that a person is likeliest to have meant, and the same with ``.html``."""
    place, mark, query = _without_start(url)
    place = place.removesuffix("/index.html").removesuffix("/")
    for scheme, www, stem, end in product(
        ("https", "http"), ("", "www."), (place, place.lower()), ("", "/", "/index.html", ".html")
    ):
        yield f"{scheme}://{www}{stem}{end}{mark}{query}"


def _without_start(url: str) -> tuple[str, str, str]:
    """Host and path, the question mark and the query, without scheme or ``www.``."""
    return url.partition("://")[2].removeprefix("www.").partition("?")


@cache
def _plainer_ends(than: tuple[bool, ...]) -> list[tuple[str, str]]:
    return [
        (f"{'http' if http else 'https'}://{'www.' * www}", "/" * slash)
        for http, www, slash in product((False, True), repeat=3)
        if (http, www, slash) < than
    ]
