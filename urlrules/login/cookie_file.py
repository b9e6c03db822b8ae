"""Reading a browser's cookies.txt, or a storage state that Playwright has saved."""

import json
import re
from collections.abc import Mapping
from http.cookiejar import Cookie
from pathlib import Path
from typing import Any, NamedTuple

from urlrules.errors import InputError

_HTTP_ONLY = "#httponly_"
#: Domain, subdomains too, path, secure, expiry, name and value. Editors turn tabs into spaces.
_LINE = re.compile(
    r"(\S+)\s+(true|false)\s+(/[^\t]*?)\s+(true|false)\s+(?:(-?\d{1,20})(?:\.\d+)?\s+|(?<=\t))"
    r"(\S+)(?:\s+(.*))?",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"[\0-\x1f\x7f]")


class BrowserState(NamedTuple):
    """What a browser keeps of a login."""

    cookies: list[Cookie]
    #: The names and values in each origin's localStorage.
    local_storage: dict[str, dict[str, str]]


def read_cookie_file(path: str) -> BrowserState:
    """No error quotes the file, which is all secrets."""
    try:
        text = Path(path).read_text("utf-8-sig")
    except OSError as error:
        # Somebody may have typed the cookies themselves.
        name = "the file" if "=" in path else path
        raise InputError(f"cookie_file: cannot read {name}: {error.strerror}.") from None
    except ValueError:
        raise InputError(
            f"cookie_file: {path} is not UTF-8 text. Export the cookies as cookies.txt."
        ) from None
    if not text.lstrip().startswith(("{", "[")):
        return BrowserState(_netscape_cookies(text, path), {})
    try:
        state = json.loads(text)
        return _from_storage_state({"cookies": state} if isinstance(state, list) else state)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError(
            f"cookie_file: {path} opens like JSON, but is not a Playwright storage state: an "
            'object whose "cookies" each have a "name", a "value" and a "domain".'
        ) from None


def from_playwright(cookie: Mapping[str, Any]) -> Cookie:
    """Browser extensions export the same fields, but for the name of the expiry."""
    return _cookie(
        cookie["name"],
        cookie["value"],
        cookie["domain"],
        cookie.get("path", "/"),
        int(cookie.get("expires") or cookie.get("expirationDate") or 0),
        secure=bool(cookie.get("secure")),
        http_only=bool(cookie.get("httpOnly")),
    )


def _from_storage_state(state: Mapping[str, Any]) -> BrowserState:
    cookies = [from_playwright(it) for it in state["cookies"]]
    storage = {
        origin["origin"]: {it["name"]: it["value"] for it in origin["localStorage"]}
        for origin in state.get("origins", ())
        if origin.get("localStorage")
    }
    return BrowserState(cookies, storage)


def _netscape_cookies(text: str, path: str) -> list[Cookie]:
    cookies = []
    for number, typed in enumerate(text.split("\n"), 1):
        line = typed.lstrip("\ufeff").strip()
        if http_only := line.lower().startswith(_HTTP_ONLY):
            line = line[len(_HTTP_ONLY) :]
        elif not line or line.startswith("#"):
            continue
        found = _LINE.fullmatch(line)
        if not found or _CONTROL.search(found[6] + (found[7] or "")):
            raise InputError(
                f"cookie_file: {path}, line {number} is not a cookie. A line of cookies.txt has "
                "seven fields with tabs between: domain, TRUE or FALSE, path, TRUE or FALSE, "
                "expiry, name and value. For 'name=value', give the header 'Cookie: name=value'."
            )
        domain, subdomains, folder, secure, expires, name, value = found.groups("")
        domain = "." * (subdomains.lower() == "true") + domain.lstrip(".")
        flags = {"secure": secure.lower() == "true", "http_only": http_only}
        cookies.append(_cookie(name, value, domain, folder, int(expires or 0), **flags))
    return cookies


def _cookie(
    name: str, value: str, domain: str, path: str, expires: int, *, secure: bool, http_only: bool
) -> Cookie:
    """A ``domain`` that opens with a dot takes in its subdomains. An expiry of 0 or -1 is none."""
    if _CONTROL.search(name + value + path):
        raise ValueError("a control character")
    host = re.sub(r":\d+$", "", domain.lower().lstrip("."))
    has_subdomains = domain.startswith(".") and "." in host
    return Cookie(
        version=0,
        name=name,
        value=value,
        port=None,
        port_specified=False,
        # Python's jar files a host without a dot under "<host>.local".
        domain=f".{host}" if has_subdomains else host if "." in host else f"{host}.local",
        domain_specified=has_subdomains,
        domain_initial_dot=has_subdomains,
        path=path,
        path_specified=True,
        secure=secure,
        expires=expires if expires > 0 else None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if http_only else {},
    )
