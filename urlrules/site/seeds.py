"""The start URLs and sitemaps that the user gave, and the credentials that they carry."""

import re
from collections.abc import Iterator

from w3lib.http import basic_auth_header

from urlrules.options.definition import Options
from urlrules.options.typed_urls import parse_typed, read_url_file
from urlrules.rules import Rules
from urlrules.urls.parts import origin_of


class Seeds:
    """Iterates over the start URLs, any number of times, without their user info."""

    def __init__(self, options: Options, rules: Rules) -> None:
        self._files = options.url_file
        self._typed = options.url or (() if self._files else tuple(rules.start_urls))
        #: The Authorization header for each origin whose URL was typed with a password.
        self.credentials: dict[str, bytes] = {}
        for rule in options.include:
            if named := re.match(r"https?://[^/?#@\s]+@[\w.:-]+(?=/|$)", rule):
                self._clean(named[0], "include")
        self.sitemaps = [self._clean(url, "sitemap") for url in options.sitemap]
        self.login_url = options.login_url and self._clean(options.login_url, "login_url")
        if self.sitemaps and not self._typed and not self._files:
            self._typed = (origin_of(self.sitemaps[0]),)

    def __iter__(self) -> Iterator[str]:
        for url in self._typed:
            yield self._clean(url, "url")
        for path in self._files:
            for url, where in read_url_file(path):
                yield self._clean(url, where)

    def _clean(self, typed: str, where: str) -> str:
        url, login = parse_typed(typed, where)
        if login:
            self.credentials[origin_of(url)] = basic_auth_header(*login, "utf-8")
        return url
