"""The pages and feeds that `<link>` elements and `Link` headers name."""

import re
from collections.abc import Callable

from urlrules.extract.tree import words
from urlrules.rules.extensions import bare_media_type

_SEQUENCE = words("next prev previous")
_FEED_TYPES = words("application/rss+xml application/atom+xml application/rdf+xml")
_HEADER_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_PARAMETER = re.compile(r';\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^;\s]*))')


class Relations:
    """Collects a page's canonical URL, neighbours, translations and feeds, as written."""

    def __init__(self) -> None:
        self.canonical: str | None = None
        self.pages: list[str] = []
        self.feeds: list[str] = []

    def add(self, href: str | None, attribute: Callable[[str], str | None]) -> None:
        """Take note of one link, whose attributes the function gives by name."""
        relations = (attribute("rel") or "").lower().split()
        if not href:
            return
        if "canonical" in relations:
            self.canonical = self.canonical or href
        if "alternate" in relations and bare_media_type(attribute("type") or "") in _FEED_TYPES:
            self.feeds.append(href)
        elif not _SEQUENCE.isdisjoint(relations) or (
            "alternate" in relations and attribute("hreflang")
        ):
            self.pages.append(href)

    def add_header(self, value: str) -> None:
        """Take note of the links in a `Link` header."""
        for href, parameters in _HEADER_LINK.findall(value):
            named = {
                name.lower(): quoted or bare
                for name, quoted, bare in _PARAMETER.findall(parameters)
            }
            # With an anchor, the link is said of another resource.
            if "anchor" not in named:
                self.add(href.strip(), named.get)
