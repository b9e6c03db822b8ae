"""Rendering a page in a browser. Nothing of the browser is imported before a page needs it."""

import asyncio
import logging
from typing import TYPE_CHECKING, NamedTuple

from scrapy.http import TextResponse

from urlrules.crawl.trouble import Trouble

if TYPE_CHECKING:
    from urlrules.crawl.browser import Browser
    from urlrules.crawl.job import Job

logger = logging.getLogger(__name__)

MAX_OPEN_PAGES = 4
_TRIES = 3
_INSTALL_EXTRA = (
    "pip install 'urlrules[browser]', and Chromium (from the system's packages, "
    "or with 'playwright install chromium')."
)


class Rendered(NamedTuple):
    url: str
    html: str | None = None
    #: Why there is no ``html``.
    problem: str | None = None
    #: Where the page's scripts sent the browser.
    redirect: str | None = None
    #: A failure that may pass, such as a 503 for the page's data. The page is to be tried again.
    failure: Trouble | None = None


class Crashed(Exception):
    """The page or the whole browser went away in mid-render. Another try may succeed."""


class Unavailable(Exception):
    """No page can be rendered in this run."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.cause, self.remedy = cause, remedy


class Renderer:
    def __init__(self, job: "Job") -> None:
        self._job = job
        self._browser: Browser | None = None
        self._unavailable: str | None = None
        self._room = asyncio.Semaphore(MAX_OPEN_PAGES)
        #: A sentence for the summary, once a page could not be rendered.
        self.advice: str | None = None

    async def render(self, url: str, response: TextResponse) -> Rendered:
        """The browser gets the ``response`` that ``url`` has just given, without asking again."""
        if self._job.options.render == "never":
            return Rendered(url, problem="Its content is made by JavaScript, and render is never.")
        async with self._room:
            for _ in range(_TRIES):
                if self._unavailable:
                    return Rendered(url, problem=self._unavailable)
                try:
                    return await self._loaded().render(url, response)
                except Crashed as crash:
                    logger.info(f"The browser crashed on {url}: {crash}")
                    self._job.crawler.stats.inc_value("urlrules/browser/crashes")
                except Unavailable as error:
                    self._unavailable = f"It needs a browser, and {error.cause}."
                    self.advice = f"Some pages need JavaScript, and {error.cause}: {error.remedy}"
        return Rendered(url, problem=self._unavailable or f"The browser crashed {_TRIES} times.")

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()

    def _loaded(self) -> "Browser":
        if self._browser is None:
            try:
                from urlrules.crawl.browser import Browser
            except ImportError as error:
                logger.debug(f"The browser extra cannot be imported: {error}")
                raise Unavailable("the browser extra is not installed", _INSTALL_EXTRA) from error
            self._browser = Browser(self._job)
        return self._browser
