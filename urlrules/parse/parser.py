"""From a response to the page that is stored: one parse for links, metadata and content."""

import time
from hashlib import sha256

from scrapy.http import HtmlResponse, Response, TextResponse

from urlrules.errors import TooLarge
from urlrules.extract.content import Extractor
from urlrules.options.definition import Options
from urlrules.parse.directives import refresh_target, robots_directives
from urlrules.parse.html import Document
from urlrules.parse.links import LinkResolver, resolve
from urlrules.parse.media_types import (
    FILE_EXTENSIONS,
    HTML_TYPES,
    TEXT_TYPES,
    extension_of,
    media_type_of,
)
from urlrules.rules import Rules
from urlrules.storage.model import Page
from urlrules.urls.parts import is_web_url


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


class Reader:
    def __init__(
        self, options: Options, rules: Rules, *, agent: str, obeys: bool, link_text: bool
    ) -> None:
        self.agent = agent
        self._options = options
        self._rules = rules
        self._obeys = obeys
        self.link_text = link_text
        self._resolver = LinkResolver()
        form = "text" if options.content == "none" else options.content
        self._extractor = Extractor(form, options.selector, options.drop_selector)
        self._extracts = options.content != "none" or options.min_text > 0

    def confirmed(self, stored: Page, response: Response) -> Page | None:
        """The stored page after a 304, unless that is for a version with another date."""
        modified = response.headers.get(b"Last-Modified")
        if not stored.etag and modified and modified.decode("latin-1") != stored.modified:
            return None
        for value in response.headers.getlist(b"X-Robots-Tag"):
            self._direct(stored, *robots_directives(value.decode("latin-1"), self.agent))
        stored.fetched_at = _now()
        return stored

    def open(self, url: str, response: Response) -> tuple[Page, Document | None]:
        """Read the headers and all of a body that is not HTML. HTML is parsed, for `read_html`."""
        headers = {name.lower(): values for name, values in dict.items(response.headers) if values}

        def header(name: bytes) -> str | None:
            return headers[name][-1].decode("latin-1") if name in headers else None

        media_type = media_type_of(headers.get(b"content-type", [b""])[-1]) or _sniffed(response)
        page = Page(
            response.status,
            content_type=media_type,
            language=header(b"content-language"),
            fetched_at=_now(),
            etag=header(b"etag"),
            modified=header(b"last-modified"),
        )
        for value in headers.get(b"x-robots-tag", ()):
            self._direct(page, *robots_directives(value.decode("latin-1"), self.agent))
        if refresh := header(b"refresh"):
            self._refresh(page, url, url, refresh_target(refresh))
        if isinstance(response, TextResponse) and media_type in HTML_TYPES:
            if not self._extracts:
                page.hash = digest(response.body)
            html = response.body if response.encoding == "utf-8" else response.text
            return page, Document(html, self.agent)
        if isinstance(response, TextResponse) and media_type in TEXT_TYPES and self._extracts:
            self._take(page, response.text, response.text)
        else:
            page.hash = digest(response.body)
        return page, None

    def read_links(self, page: Page, url: str, document: Document, encoding: str) -> str:
        """Fill in the links and the metadata. Return the base URL."""
        base = resolve(url, document.base) if document.base else url
        if not is_web_url(base):
            base = url
        anchors = document.anchors() if self.link_text else []
        hrefs = [href for href, _ in anchors] if self.link_text else document.hrefs()
        if len(hrefs) > self._options.max_links:
            raise TooLarge(f"It has {len(hrefs):,} links, over max_links.")
        urls = self._resolver.resolve(base, hrefs, encoding)
        if self.link_text:
            links = dict.fromkeys(
                f"{urls[href.partition('#')[0]]}\t{text}" for href, text in anchors
            )
        else:
            links = dict.fromkeys(urls.values())
            links.pop(url, None)
        page.links = list(dict.fromkeys([*page.links, *links]) if page.links else links)
        page.title, page.description = document.title, document.description
        page.language = document.language or page.language
        page.canonical = resolve(base, document.canonical) if document.canonical else None
        self._direct(page, document.noindex, document.nofollow)
        self._refresh(page, url, base, document.refresh)
        return base

    def read_content(self, page: Page, document: Document, base: str) -> None:
        """This takes the document apart, so it comes last."""
        if self._extracts:
            self._take(page, *self._extractor.extract(document, base))

    def _take(self, page: Page, text: str, value: str) -> None:
        page.length, page.hash = len(text), digest(text.encode())
        page.content = None if self._options.content == "none" else value

    def _direct(self, page: Page, noindex: bool, nofollow: bool) -> None:
        if self._obeys:
            page.noindex |= noindex
            page.nofollow |= nofollow

    def _refresh(self, page: Page, url: str, base: str, target: str | None) -> None:
        # A page that reloads itself is a page.
        if not target or (destination := resolve(base, target)) == url:
            return
        # A browser stays on the page while it downloads a file or hands a URL to another program.
        if is_web_url(destination) and extension_of(destination) not in FILE_EXTENSIONS:
            page.redirect = destination
        elif destination not in page.links:
            page.links = [*page.links, destination]


def _sniffed(response: Response) -> str:
    """Without a Content-Type, Scrapy has chosen the response's class by its bytes."""
    if isinstance(response, HtmlResponse):
        return "text/html"
    return "text/plain" if type(response) is TextResponse else "application/octet-stream"
