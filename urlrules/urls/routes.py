"""Routes: fragments such as ``#/guide`` and ``#!/guide``, which name an application's pages."""

from string import punctuation
from urllib.parse import quote

from urlrules.urls.normal import respelled

_IN_FRAGMENT = "".join(set(punctuation) - set('"<>`'))
_ROOTS = ("#/", "#!/")


def route_of(url: str) -> str:
    """The route of a URL or an href with its ``#``, or ``""``. An anchor after it is left off."""
    fragment = url.partition("#")[2].partition("#")[0].strip()
    if not fragment.startswith(("/", "!/")):
        return ""
    return "#" + quote(fragment, _IN_FRAGMENT, errors="replace")


def normal_route(url: str) -> str:
    """The one spelling of a URL's route. ``#/`` is the page with no route, so it gives ``""``."""
    if "#/" not in url and "#!/" not in url:
        return ""
    route = respelled(route_of(url)).removesuffix("?")
    return "" if route in _ROOTS else route


def continued(place: str, route: str, between: str = "") -> str:
    """A URL with a route as the rest of its path: ``/app?a`` and ``#/x?b`` give ``/app/x?a&b``."""
    path, _, query = place.partition("?")
    rest, _, more = route.partition("?")
    query = "&".join(filter(None, (query, more)))
    return f"{path.removesuffix('/')}{between}{rest.lstrip('#!')}{'?' if query else ''}{query}"


def split_id(url: str) -> tuple[str, str]:
    """A URL without its route's ``id`` parameter, and that. docsify writes anchors so."""
    place, _, route = url.partition("#")
    path, _, query = route.partition("?")
    params = query.split("&")
    anchor = next((it for it in params if it.startswith("id=")), None)
    if anchor is None:
        return url, ""
    others = "&".join(it for it in params if it != anchor)
    return f"{place}#{path}{'?' if others else ''}{others}", anchor.removeprefix("id=")
