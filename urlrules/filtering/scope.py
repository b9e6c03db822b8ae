"""What counts as the site."""

from collections.abc import Iterable

import can_ada

from urlrules.rules import Domains
from urlrules.urls.identity import identity, page_form
from urlrules.urls.parts import hostname, is_web_url, registered_domain, site_of

#: Marks a single page among the directories of a scope.
_PAGE = "="


def takes_scope_along(start: str, target: str) -> bool:
    """Whether a start URL's redirect stays with its owner. Only a move to https may change port."""
    if not is_web_url(target):
        return False
    before, after = can_ada.parse(start), can_ada.parse(target)
    upgraded = (before.protocol, after.protocol) == ("http:", "https:")
    same_owner = registered_domain(before.hostname) == registered_domain(after.hostname)
    return same_owner and (upgraded or before.port == after.port)


class Scope:
    """The parts of the web that start URLs mark out, and ``allowed_domains``.

    With no ``kind`` there are no start URLs: the domains alone decide, if there are any.
    """

    def __init__(self, kind: str | None, domains: Domains) -> None:
        self._kind = kind or ("host" if domains else "any")
        self._domains = domains
        self.parts: set[str] = set()
        #: An origin that is wholly inside. The next URL is nearly always on it.
        self._last_origin: tuple[str, ...] = ()

    def add(self, parts: Iterable[str]) -> None:
        self.parts.update(parts)

    def part(self, url: str) -> str:
        """What a start URL adds to the scope."""
        return self._part(page_form(url))

    def landing_part(self, url: str) -> str:
        """What a start URL's redirect adds: only the page, if its directory is a wider one."""
        part = self.part(url)
        if self._kind == "directory" and any(it.startswith(f"{part}/") for it in self.parts):
            return _PAGE + _place(page_form(url))
        return part

    def covers(self, form: str) -> bool:
        """Whether a URL, in the form that rules see, is inside. One with no host is."""
        if self._kind == "any" or form.startswith(self._last_origin):
            return True
        if not form.partition(":")[2].startswith("//"):
            return True
        if (part := self._part(form)) in self.parts:
            if self._kind in ("host", "domain"):
                self._last_origin = (form[: form.index("/", form.index("//") + 2) + 1],)
            return True
        if self._kind == "directory" and _PAGE + _place(form) in self.parts:
            return True
        while self._kind == "directory" and (part := part.rpartition("/")[0]):
            if part in self.parts:
                return True
        return bool(self._domains) and self._domains.covers(hostname(form))

    def _part(self, form: str) -> str:
        if self._kind in ("host", "any"):
            return site_of(form)
        if self._kind == "domain":
            return registered_domain(hostname(form))
        place = _place(form)
        return place if self._kind == "page" else _directory(place)


def _directory(place: str) -> str:
    """That of the route, such as ``#/guide``, unless the route lies at the application's top."""
    requested, _, route = place.partition("#")
    path = requested.partition("?")[0]
    directory = route.removeprefix("!").partition("?")[0].rpartition("/")[0]
    return f"{path}#{directory}" if directory else path.rpartition("/")[0]


def _place(form: str) -> str:
    return identity(f"{site_of(form)}/{form.split('/', 3)[3]}")
