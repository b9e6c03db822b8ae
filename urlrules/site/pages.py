"""From a response to the stored page: parsed, rendered if need be, and checked for traps."""

from scrapy.http import Response, TextResponse

from urlrules.browser.renderer import Renderer
from urlrules.fetch.retry import FetchFailure
from urlrules.frontier.frontier import Frontier
from urlrules.parse.html import Document
from urlrules.parse.parser import Reader, digest
from urlrules.storage.model import Entry, Page
from urlrules.traps.detector import TrapDetector


class PageReader:
    """Reads pages under one set of options, which ``reading`` is a digest of."""

    def __init__(
        self,
        reader: Reader,
        renderer: Renderer,
        traps: TrapDetector,
        frontier: Frontier,
        *,
        reading: str,
        always_renders: bool,
        follows_refresh: bool,
    ) -> None:
        self._reader, self._renderer, self._traps = reader, renderer, traps
        self._frontier, self._reading = frontier, reading
        self._always_renders, self._follows_refresh = always_renders, follows_refresh

    def redirect(self, status: int, target: str) -> Page:
        return Page(status, redirect=target, reading=self._reading)

    def confirm(self, stored: Page, response: Response) -> bool:
        """Bring a stored page up to date after a 304, unless that is for another version."""
        return self._reader.confirmed(stored, response) is not None

    async def read(self, entry: Entry, response: Response) -> Page | FetchFailure:
        url, reader = entry.url, self._reader
        page, document = reader.open(url, response)
        page.reading = self._reading
        if document is None or not isinstance(response, TextResponse):
            return page
        base = reader.read_links(page, url, document, response.encoding)
        page.redirect = page.redirect if self._follows_refresh else None
        if not page.redirect and (self._always_renders or document.needs_browser()):
            rendered = await self._renderer.render(url, response)
            if rendered.failure:
                return rendered.failure
            if rendered.html is None:
                page.unrendered, page.redirect = rendered.problem, rendered.redirect
            else:
                document = Document(rendered.html, reader.agent)
                base = reader.read_links(page, rendered.url, document, "utf-8")
                page.rendered, page.redirect = True, rendered.redirect
                page.hash = digest("\n".join(document.lines()).encode())
        urls = page.link_urls if reader.link_text else page.links
        unseen = self._frontier.unseen(page.links)
        page.chained, page.trapped = self._traps.inspect(url, urls, unseen, document)
        reader.read_content(page, document, base)
        return page

    async def close(self) -> list[str]:
        """Return what the summary should say about pages that could not be read."""
        await self._renderer.close()
        return [self._renderer.advice] if self._renderer.advice else []
