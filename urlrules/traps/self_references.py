"""Links that repeat the address of their page: ``/login?next=…``, share buttons, feeds.

Each page has other ones, so they would make any trap look as if it always had something new.
"""

from collections.abc import Iterable
from urllib.parse import unquote

from urlrules.urls.parts import origin_of, split_query


def without_self_references(url: str, links: Iterable[str]) -> list[str]:
    """The links, each without what its query repeats of the page's URL."""
    address = _decoded(url.removeprefix(origin_of(url)))
    own = _params(address.partition("?")[2])
    return [_without_address(link, address, own) if "?" in link else link for link in links]


def _without_address(link: str, address: str, own: set[str]) -> str:
    place, query = split_query(link)
    query = _decoded(query)
    if f"{address}&" in f"{query}&":
        return place
    # One shared parameter may be a page's way to its own details: /list?id=5 and /item?id=5.
    return link if len(own) < 2 else "&".join([place, *sorted(_params(query) - own)])


def _decoded(text: str) -> str:
    return unquote(unquote(text)).replace("+", " ")


def _params(query: str) -> set[str]:
    """Each name with its value. Of ``back=days=7``, which holds a query, that is ``days=7``."""
    return {"=".join(param.split("=")[-2:]) for param in query.replace("?", "&").split("&")}
