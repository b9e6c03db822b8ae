"""Rendering a page in a browser. Nothing of the browser is imported before a page needs it."""

import asyncio
import logging
import re
from typing import TYPE_CHECKING, NamedTuple

import can_ada
from scrapy.http import TextResponse

from urlrules.extract.content import Extractor
from urlrules.fetch.retry import NO_ANSWER, Trouble
from urlrules.filtering.scope import registered_domain
from urlrules.parse.html import Document

if TYPE_CHECKING:
    from urlrules.browser.chromium import Browser
    from urlrules.site.wiring import Job

logger = logging.getLogger(__name__)

MAX_OPEN_PAGES = 4
_TRIES = 3
_INSTALL_EXTRA = (
    "pip install 'urlrules[browser]', and Chromium (from the system's packages, "
    "or with 'playwright install chromium')."
)
#: Characters of main text from which a page counts as having content of its own.
_REAL_CONTENT = 300
_LONGEST_NOTICE = 160
_ERROR_NOTICE = re.compile(
    r"went wrong|try again|\boops\b|timed out|(?:service|temporarily|currently) unavailable"
    r"|\b(?:an|unexpected|server|network|application) error\b|^error(?:\W*$|:| \d| \w+ing\b)"
    r"|(?:failed to|unable to|could not|couldn.t|cannot|can.t) (?:load|fetch|connect|reach)",
    re.IGNORECASE,
)


class Rendered(NamedTuple):
    """What came of rendering one page."""

    url: str
    html: str | None = None
    #: Why there is no ``html``.
    problem: str | None = None
    #: Where the page's scripts sent the browser.
    redirect: str | None = None
    #: A failure that may pass, such as a 503 for the page's data. The page is to be tried again.
    failure: Trouble | None = None


class FailedRequests:
    """The scripts and data that one page did not get, for a cause that may pass."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._troubles: dict[tuple[str, bytes], Trouble] = {}

    def begin(self, url: str, body: bytes) -> None:
        self._troubles.setdefault((url, body), NO_ANSWER)

    def end(self, url: str, body: bytes, trouble: Trouble | None) -> None:
        """The latest answer to a request counts, since pages ask again."""
        if trouble and trouble.may_pass:
            self._troubles[url, body] = trouble
        else:
            self._troubles.pop((url, body), None)

    def failure(self, html: str) -> Trouble | None:
        """The failed request that the page seems to show the want of, in place of its content.

        Working pages have dead trackers on other sites, and long polls that stay open. Those count
        only against a page that is empty, or that says little besides an error.
        """
        if not self._troubles:
            return None
        document = Document(html)
        empty = document.needs_browser()
        text = Extractor("text").extract(document, self._url).text
        short = len(text) < _REAL_CONTENT
        lines = (line for line in text.splitlines() if len(line) <= _LONGEST_NOTICE)
        notice = any(map(_ERROR_NOTICE.search, lines))
        suspects = []
        for (url, _), trouble in self._troubles.items():
            own, failed = _site(url) == _site(self._url), trouble is not NO_ANSWER
            if (short and notice) or (failed and (empty or (own and (short or notice)))):
                detail = f"Its request for {url.partition('?')[0]} failed ({trouble.detail})"
                # Another site has no say in the pace of this one.
                failure = Trouble(detail, 0, trouble.cost, trouble.pause if own else None)
                suspects.append((failed, own, failure))
        return max(suspects, key=lambda suspect: suspect[:2])[2] if suspects else None


def _site(url: str) -> tuple[str, str]:
    parsed = can_ada.parse(url)
    return registered_domain(parsed.hostname), parsed.port


class Crashed(Exception):
    """The page or the whole browser went away in mid-render. Another try may succeed."""


class Unavailable(Exception):
    """No page can be rendered in this run."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.cause, self.remedy = cause, remedy


class Renderer:
    """Renders pages, a few at a time, in a browser that it starts when first needed."""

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
                from urlrules.browser.chromium import Browser
            except ImportError as error:
                logger.debug(f"The browser extra cannot be imported: {error}")
                raise Unavailable("the browser extra is not installed", _INSTALL_EXTRA) from error
            self._browser = Browser(self._job)
        return self._browser
