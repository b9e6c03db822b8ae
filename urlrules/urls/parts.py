"""The parts of an absolute URL that is already in its parsed form."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import can_ada

if TYPE_CHECKING:
    from tldextract import TLDExtract

_USER_INFO = re.compile(r"(?<=://)[^/?#\s]*@")


def is_web_url(url: str) -> bool:
    """Whether a resolved link is a valid http or https URL."""
    return url.startswith(("http://", "https://")) and can_ada.can_parse(url)


def origin_of(url: str) -> str:
    """Scheme, host and port: the unit of robots.txt and of credentials."""
    return url[: url.index("/", 8)]


def host_of(url: str) -> str:
    """Host and port: the unit of politeness."""
    return url.split("/", 3)[2]


def site_of(url: str) -> str:
    """Host and port, the same over http and https, and with or without ``www.``."""
    return host_of(url).removeprefix("www.")


def hostname(url: str) -> str:
    """The host without its port, or ``""`` if there is none."""
    parts = url.split("/", 3)
    if len(parts) < 4 or parts[1]:
        return ""
    host = parts[2]
    return host.rpartition(":")[0] if ":" in host and host[-1] != "]" else host


def split_query(url: str) -> tuple[str, str]:
    """What comes before the query, and the query."""
    place, _, query = url.partition("?")
    return place, query


def without_user_info(text: str) -> str:
    """Any text, less the user and password of the first URL in it."""
    return _USER_INFO.sub("", text, count=1) if "@" in text else text


@lru_cache(4096)
def registered_domain(name: str) -> str:
    """The part of a host name that one owner holds, such as ``example.co.uk``."""
    if "." not in name or name[-1].isdigit():
        return name
    return _suffixes()(name).top_domain_under_public_suffix or ".".join(name.split(".")[-2:])


@cache
def _suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    # The list that ships with the library: nothing is downloaded.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
