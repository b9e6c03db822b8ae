"""The one form of a URL, and the readable spelling of it that patterns are compared with."""

import re
import string
from urllib.parse import quote, unquote

import can_ada

from urlrules.urls.parts import hostname

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
# An escape, or a character that the WHATWG parser leaves raw though RFC 3986 has no place for it.
_RESPELLED = re.compile(r'%[0-9A-Fa-f]{2}|[%\[\]\\^`{|}"<> ]')
_TIDY = re.compile(r"https?://[^/@]*+(?<!\.)/[\w!$&'()*+,./:;=?@~-]*+(?<!\?)", re.ASCII)
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
# Non-ASCII bytes, the characters that have no meaning of their own in a URL, and a lone '%'.
_READABLE = re.compile(
    r"(?:%[89A-F][0-9A-F])+|%(?:2[027]|3[CE]|5[B-E]|60|7[B-D]|25(?![0-9A-Fa-f]{2}))"
)
_UNDECODED = re.compile("[\udc80-\udcff]")


def normalize(url: str) -> str | None:
    """The one spelling of an absolute URL, all in ASCII, or ``None`` if it is malformed.

    Fragment, user info, default port, an empty query and a dot after the host are dropped.
    Escapes of unreserved characters are decoded; the others are written in capitals.
    """
    try:
        parsed = can_ada.parse(url.strip())
    except (ValueError, TypeError):  # TypeError: the text has a lone surrogate
        return None
    href = str(parsed)
    if _TIDY.fullmatch(href) and ".:" not in href:
        return href
    scheme, host = parsed.protocol, parsed.hostname
    if not href.startswith("//", len(scheme)):
        return href.partition("#")[0].rstrip()
    port = f":{parsed.port}" if parsed.port else ""
    rest = respelled((parsed.pathname or "/") + parsed.search)
    if host.endswith("."):
        # Without its dots the host may read as an IP address, so it is parsed again.
        host = host.rstrip(".")
        return normalize(f"{scheme}//{host}{port}{rest}") if host else None
    return f"{scheme}//{host.lower()}{port}{rest}"


def respelled(text: str) -> str:
    """Part of a parsed URL with its escapes as `normalize` writes them."""
    return _RESPELLED.sub(_respell, text)


def readable(text: str) -> str:
    """Part of a URL or of a pattern with the escapes decoded that do not change its structure."""
    if "%" not in text:
        return text
    return _READABLE.sub(_decode, _ESCAPE.sub(_respell, text))


def with_unicode_host(url: str) -> str:
    """A normalized URL with its host in Unicode instead of punycode."""
    host = hostname(url)
    decoded = can_ada.idna_decode(host.encode())  # type: ignore[arg-type]  # its stub says str
    return url.replace(f"//{host}", f"//{decoded}", 1)


def _respell(match: re.Match[str]) -> str:
    text = match[0]
    if len(text) == 1:
        return f"%{ord(text):02X}"
    char = chr(int(text[1:], 16))
    return char if char in _UNRESERVED else text.upper()


def _decode(match: re.Match[str]) -> str:
    text = unquote(match[0], errors="surrogateescape")
    return _UNDECODED.sub(lambda byte: quote(byte[0], errors="surrogateescape"), text)
