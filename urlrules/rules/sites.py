"""The scheme and host with which a pattern opens."""

import re

from urlrules.rules.errors import PatternError
from urlrules.rules.form import HOST_START, escape
from urlrules.urls.normal import normalize, readable

WEB_SCHEMES = ("http", "https")
_HOST_LIKE = re.compile(r"(?:(?:[\w-]+\.)+[^\W\d][\w-]+\.?|\d+(?:\.\d+){3})(?::\d+)?")


def split_url(url: str) -> tuple[str, str, str]:
    """Scheme, host with port, and the readable rest after the first slash, of a typed URL."""
    scheme, slashes, rest = (normalize(url) or "").partition("://")
    if not slashes or "/" not in rest or ":" in scheme:
        raise PatternError("it is not a valid URL such as 'https://example.com/docs/'")
    host, _, rest = rest.partition("/")
    return scheme, host, readable(rest)


def leading_host(pattern: str) -> str | None:
    """The normalized host with which a pattern such as ``example.com/blog`` seems to open."""
    first = pattern.partition("/")[0]
    url = normalize(f"https://{first}/") if _HOST_LIKE.fullmatch(first) else None
    return url and url.split("/")[2]


def host_pattern(host: str) -> str:
    """A pattern for a host and its ``www.`` twin."""
    return rf"{HOST_START}(?:www\.)?{escape(host.removeprefix('www.'))}"


def site_pattern(scheme: str, host: str) -> str:
    """A pattern for every spelling of one site, up to the end of the host."""
    schemes = "https?" if scheme in WEB_SCHEMES else escape(scheme)
    return rf"\A{schemes}:{HOST_START}{host_pattern(host)}"
