"""Twin URLs: those that differ only by a closing slash, an index file, case, scheme or ``www.``."""

import re
from functools import cache
from itertools import product

_INDEX = re.compile(r"/(?:(?:index|default)\.(?:[sx]?html?|php|aspx?|jsp|cfm))?(?:#!?/?)?$")


def folded(url: str) -> str:
    """What a URL and all its twins have in common."""
    place, mark, query = url.lower().partition("://")[2].removeprefix("www.").partition("?")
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
    place, mark, query = url.partition("://")[2].removeprefix("www.").partition("?")
    place = place.removesuffix("/")
    return [f"{start}{place}{end}{mark}{query}" for start, end in _plainer_ends(own[1:4])]


@cache
def _plainer_ends(than: tuple[bool, ...]) -> list[tuple[str, str]]:
    return [
        (f"{'http' if http else 'https'}://{'www.' * www}", "/" * slash)
        for http, www, slash in product((False, True), repeat=3)
        if (http, www, slash) < than
    ]
