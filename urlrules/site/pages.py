"""From a response to the stored page: parsed, rendered or converted, and checked for traps."""

import re
import time
from collections.abc import Mapping
from functools import lru_cache, partial
from urllib.parse import unquote

from scrapy.http import Response

from urlrules import compat
from urlrules.browser.rendered import Rendered
from urlrules.browser.renderer import Renderer
from urlrules.extract.visible import visible
from urlrules.fetch.retry import FetchFailure
from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.frontier.frontier import Frontier
from urlrules.outcome import Refusal
from urlrules.parse.directives import robots_directives
from urlrules.parse.parser import ParseConfig, ParsedPage, last_value, parse, parse_in_steps
from urlrules.site.documents import DocumentReader
from urlrules.site.lockstep import Lockstep
from urlrules.storage.model import Entry, Link, Page
from urlrules.traps.detector import TrapDetector
from urlrules.urls.routes import normal_route, split_id

_Headers = Mapping[bytes, list[bytes]]
_ROUTE_LINK = re.compile(rb"""href=["']?#!?/\w""")
_DOCSIFY = re.compile(rb"\$docsify\s*=|<script[^<>]{0,300}docsify")


class PageReader:
    """Reads pages under one set of options, which ``reading`` is a digest of."""

    def __init__(
        self,
        config: ParseConfig,
        policy: CrawlPolicy,
        renderer: Renderer,
        frontier: Frontier,
        *,
        reading: str,
        follows_refresh: bool,
    ) -> None:
        self._config, self._policy, self._renderer = config, policy, renderer
        self._frontier, self._reading, self._follows_refresh = frontier, reading, follows_refresh
        self._always_renders = policy.options.render == "always"
        self._documents = DocumentReader(config, wants_all=policy.options.documents)
        self._traps = TrapDetector(policy.options.trap_variants, frontier.undiscovered)
        self._lockstep = Lockstep()

    def redirect(self, status: int, target: str) -> Page:
        return Page(status, redirect=target, reading=self._reading)

    def confirm(self, stored: Page, response: Response) -> bool:
        """Bring a stored page up to date after a 304, unless that is for another version."""
        headers = compat.header_lists(response.headers)
        date = last_value(headers, b"last-modified")
        if not stored.etag and date and date != stored.last_modified:
            return False
        for value in headers.get(b"x-robots-tag", ()) if self._config.obeys else ():
            noindex, nofollow = robots_directives(value.decode("latin-1"), self._config.agent)
            stored.noindex |= noindex
            stored.nofollow |= nofollow
        stored.fetched_at = _now()
        return True

    async def read(
        self, entry: Entry, media_type: str, response: Response
    ) -> Page | FetchFailure | Refusal:
        url, _, route = entry.url.partition("#")
        body, headers = response.body, compat.header_lists(response.headers)
        document_type = self._documents.type_of(url, media_type, body)
        is_asked_for = document_type and self._documents.wants_all
        if not is_asked_for and (refusal := self._policy.unwanted(url, media_type)):
            return refusal
        page = Page(response.status, fetched_at=_now(), reading=self._reading)
        page.etag = last_value(headers, b"etag")
        page.last_modified = last_value(headers, b"last-modified")
        if document_type:
            headers = {**headers, b"content-type": [document_type.encode()]}
        steps = parse_in_steps(url, headers, body, self._config, start=entry.source == "start")
        parsed = await self._lockstep.parse(steps, len(body))
        parsed.redirect = parsed.redirect if self._follows_refresh else None
        _fill(page, parsed)
        if document_type:
            await self._documents.read(page, body, document_type)
        if parsed.html is None:
            return page
        must_render = bool(self._always_renders or parsed.needs_browser or route)
        # An application whose shell has text of its own shows itself by its links.
        may_be_application = entry.source == "start" and _ROUTE_LINK.search(body)
        if not page.redirect and (must_render or may_be_application):
            rendered = await self._render(entry.url, response, parsed.encoding or "utf-8")
            if rendered.failure:
                return rendered.failure
            if rendered.html is not None:
                parsed = self._parse_rendered(rendered, headers, body)
                _fill(page, parsed)
                page.rendered, page.shortfall = True, rendered.shortfall
            page.redirect = rendered.redirect
            page.unrendered = rendered.problem if must_render else None
        urls = page.link_urls if self._config.link_text else page.links
        shown = partial(visible, parsed.html or b"", parsed.encoding)
        unseen = self._frontier.unseen(page.links)
        page.chained, page.trapped = self._traps.inspect(entry.url, urls, unseen, shown)
        return page

    async def close(self) -> list[str]:
        """Return what the summary should say about pages that could not be read."""
        await self._renderer.close()
        await self._documents.close()
        return [it for it in (self._renderer.advice, self._documents.advice) if it]

    async def _render(self, url: str, response: Response, encoding: str) -> Rendered:
        """A route's ``?id=`` is an anchor if it names an element and makes no difference."""
        rendered = await self._renderer.render(url, response, encoding)
        bare, anchor = split_id(url)
        if anchor and rendered.html and f' id="{unquote(anchor)}"' in rendered.html:
            other = await self._renderer.render(bare, response, encoding)
            if other.html and _shown(other.html) == _shown(rendered.html):
                return Rendered(url, redirect=bare)
        return rendered

    def _parse_rendered(self, rendered: Rendered, headers: _Headers, shell: bytes) -> ParsedPage:
        html = (rendered.html or "").encode(errors="replace")
        parsed = parse(rendered.url, headers, html, self._config, rendered=True)
        if normal_route(rendered.url):
            parsed.canonical = None  # It is the shell's, the same for every route.
        if _DOCSIFY.search(shell):
            # docsify links every heading so, and rendering each only to find an anchor takes long.
            links = [split_id(link)[0] for link in parsed.links]
            parsed.links = links if parsed.link_texts else list(dict.fromkeys(links))
        return parsed


def _shown(html: str) -> object:
    return visible(html.encode(errors="replace"), "utf-8")


def _fill(page: Page, parsed: ParsedPage) -> None:
    """A rendered page keeps the links and directives of its source too."""
    links = parsed.links
    if parsed.link_texts:
        links = [Link(*link).pack() for link in zip(links, parsed.link_texts, strict=True)]
    page.links = list(dict.fromkeys([*page.links, *links])) if page.links else links
    page.noindex |= parsed.noindex
    page.nofollow |= parsed.nofollow
    page.content_type, page.redirect, page.feeds = (
        parsed.content_type,
        parsed.redirect,
        parsed.feeds,
    )
    page.title, page.description = parsed.title, parsed.description
    page.language, page.canonical = parsed.language, parsed.canonical
    page.published, page.modified, page.author = parsed.published, parsed.modified, parsed.author
    page.content, page.length, page.hash = parsed.content, parsed.length, parsed.hash
    page.fields, page.sections = parsed.fields, list(parsed.sections)
    page.asks_for_password, page.says_not_found = parsed.asks_for_password, parsed.says_not_found
    page.load_more = parsed.load_more


def _now() -> str:
    return _iso_time(int(time.time()))


@lru_cache(1)
def _iso_time(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))
