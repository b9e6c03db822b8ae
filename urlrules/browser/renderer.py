"""Rendering a page in a browser. Nothing of the browser is imported before a page needs it."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.http import Response

from urlrules.browser.network import Network
from urlrules.browser.rendered import (
    Crashed,
    LocalStorage,
    Rendered,
    RenderOptions,
    Submitted,
    Unavailable,
)
from urlrules.errors import TooLarge

if TYPE_CHECKING:
    from urlrules.browser.chromium import Browser
    from urlrules.browser.visit import Result, Visit

logger = logging.getLogger(__name__)

_TRIES = 3
_INSTALL_EXTRA = (
    "pip install 'urlrules[browser]', and Chromium (from the system's packages, "
    "or with 'playwright install chromium')."
)


class Renderer:
    """Renders pages, a few at a time, in a browser that it starts when first needed."""

    def __init__(self, crawler: Crawler, network: Network, options: RenderOptions) -> None:
        self._crawler, self._network, self._options = crawler, network, options
        self._browser: Browser | None = None
        self._unavailable: str | None = None
        self._stored: LocalStorage = {}
        self._room = asyncio.Semaphore(options.tabs)
        #: A sentence for the summary, once a page could not be rendered.
        self.advice: str | None = None

    async def render(self, url: str, response: Response, encoding: str) -> Rendered:
        """The browser gets the ``response`` that ``url`` has just given, without asking again."""
        if not self._options.enabled:
            return Rendered(url, problem="Its content is made by JavaScript, and render is never.")

        def visit() -> "Visit[Rendered]":
            from urlrules.browser.page_visit import PageVisit

            return PageVisit(self._options, self._network, url, response, encoding)

        result = await self._run(url, visit, self._stored)
        return Rendered(url, problem=result) if isinstance(result, str) else result

    async def submit_form(self, url: str, values: Mapping[str, str]) -> Submitted:
        """Open a URL, type one or more values into the fields with those names or ids, and submit.

        The page starts with the crawl's cookies and an empty localStorage.
        """
        if not self._options.enabled:
            return Submitted(url, problem="Its form needs JavaScript, and render is never.")

        def visit() -> "Visit[Submitted]":
            from urlrules.browser.form_visit import FormVisit

            return FormVisit(self._options, self._network, url, values)

        try:
            # No tab has been opened with this storage, so the form gets a new one.
            result = await self._run(url, visit, {})
        except TooLarge as error:
            result = str(error)
        return Submitted(url, problem=result) if isinstance(result, str) else result

    def set_local_storage(self, by_origin: LocalStorage) -> None:
        """Have each page from now on start with this in its origin's localStorage."""
        self._stored = {origin: dict(values) for origin, values in by_origin.items()}

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()

    async def _run(
        self, url: str, visit: Callable[[], "Visit[Result]"], stored: LocalStorage
    ) -> "Result | str":
        """The result of a visit, or why the browser could not make it."""
        async with self._room:
            for _ in range(_TRIES):
                if self._unavailable:
                    return self._unavailable
                try:
                    return await self._loaded().run(visit(), stored)
                except Crashed as crash:
                    logger.info(f"The browser crashed on {url}: {crash}")
                    self._crawler.stats.inc_value("urlrules/browser/crashes")
                except Unavailable as error:
                    self._unavailable = f"It needs a browser, and {error.cause}."
                    self.advice = f"Some pages need JavaScript, and {error.cause}: {error.remedy}"
        return self._unavailable or f"The browser crashed {_TRIES} times."

    def _loaded(self) -> "Browser":
        if self._browser is None:
            try:
                from urlrules.browser.chromium import Browser
            except ImportError as error:
                logger.debug(f"The browser extra cannot be imported: {error}")
                raise Unavailable("the browser extra is not installed", _INSTALL_EXTRA) from error
            self._browser = Browser(self._options, self._crawler.stats)
        return self._browser
