"""The headers, cookies and form values that the user gave. No error here quotes a value."""

import os
import re
from collections.abc import Iterable
from typing import Any

from urlrules.errors import InputError
from urlrules.login.cookie_file import BrowserState, read_cookie_file
from urlrules.options.definition import Options
from urlrules.urls.parts import hostname, registered_domain

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+)\s*:\s*(.*)", re.ASCII | re.DOTALL)
_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}", re.ASCII)
#: Headers that log nobody in.
_PUBLIC = re.compile(r"Accept(?:-.*)?|Cache-Control|Dnt|From|Pragma|Referer|Sec-.*")


class Credentials:
    """All that may log a crawl in, checked before any request is made."""

    def __init__(
        self, options: Options, project_headers: dict[str, Any], start_origins: Iterable[str]
    ) -> None:
        self.headers = project_headers | _headers(options.header)
        #: It is for every host and for robots.txt, as no other header is.
        self.user_agent = self.headers.pop("User-Agent", None)
        self.form_values = _form_values(options.login_data)
        if bool(options.login_url) != bool(self.form_values):
            raise InputError(
                "login_url and login_data go together: the page that has the login form, and "
                "NAME=VALUE for each field that you would fill in."
            )
        self.saved = BrowserState([], {})
        #: The start URLs' domains for which a cookie or a login may hold.
        self.domains = {_domain(origin) for origin in start_origins}
        if options.cookie_file:
            self.saved = read_cookie_file(options.cookie_file)
        if options.login_url or options.logged_in:
            return
        if options.cookie_file:
            self._check_saved(options.cookie_file, options.allowed_domains)
        else:
            self.domains = set()

    @property
    def may_log_in(self) -> bool:
        return bool(self.domains) or not all(map(_PUBLIC.fullmatch, self.headers))

    def _check_saved(self, path: str, allowed_domains: Iterable[str]) -> None:
        """Without a cookie for the site, the crawl would quietly be a visitor's."""
        wanted = self.domains | {registered_domain(it.lstrip("*.")) for it in allowed_domains}
        cookies = [
            (name, cookie)
            for cookie in self.saved.cookies
            for host in (cookie.domain.lstrip("."), cookie.domain.removesuffix(".local"))
            if (name := registered_domain(host)) in wanted
        ]
        found = {name for name, cookie in cookies if not cookie.is_expired()}
        found |= wanted & set(map(_domain, self.saved.local_storage))
        if not found:
            problem = "has only expired cookies" if cookies else "has no cookie"
            raise InputError(
                f"cookie_file: {path} {problem} for {min(self.domains)}. Log in to the site in "
                "your browser, and save its cookies again."
            )
        self.domains = found


def _domain(origin: str) -> str:
    return registered_domain(hostname(f"{origin}/"))


def _headers(lines: Iterable[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if not (found := _HEADER.fullmatch(line)):
            raise InputError(f"header {number}: expected 'Name: value'.")
        name = found[1].title()
        value = _expanded(found[2], f"header {number}").strip()
        if not value.replace("\t", " ").isprintable():
            raise InputError(f"header {number}: its value has a line break or a control character.")
        joint = "; " if name == "Cookie" else ", "
        headers[name] = headers[name] + joint + value if name in headers else value
    return headers


def _form_values(lines: Iterable[str]) -> dict[str, str]:
    values = {}
    for number, line in enumerate(lines, 1):
        name, equals, value = line.partition("=")
        if not equals or not name.strip():
            raise InputError(f"login_data {number}: expected NAME=VALUE, one field at a time.")
        values[name.strip()] = _expanded(value, f"login_data {number}")
    return values


def _expanded(value: str, where: str) -> str:
    """``$NAME`` is read from the environment, and ``$$`` opens a value with a dollar sign."""
    if not (found := _VARIABLE.fullmatch(value)):
        return value.removeprefix("$") if value.startswith("$$") else value
    name = found[1] or found[2]
    if not os.environ.get(name):
        # What does not look like a variable's name may be a password.
        shown = name if re.fullmatch("[A-Z][A-Z_]*", name) else "that it names"
        raise InputError(
            f"{where}: the environment variable {shown} is not set, or is empty. For a value "
            "that opens with a dollar sign, type '$$'."
        )
    return os.environ[name]
