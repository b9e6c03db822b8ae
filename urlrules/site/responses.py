"""What a response, or the error in its place, means for its URL."""

import asyncio
from itertools import islice

import can_ada
from scrapy import Request
from scrapy.http import Response

from urlrules.errors import CutShort, NotASitemap, TooLarge
from urlrules.fetch.requests import BODY_LIMIT, BodyLimit, redirect_target
from urlrules.fetch.retry import FetchFailure, RetryPolicy
from urlrules.fetch.throttle import Throttle
from urlrules.filtering.crawl_policy import CrawlPolicy, may_be_sitemap
from urlrules.frontier.counters import SITEMAP_PAGES
from urlrules.frontier.frontier import Frontier
from urlrules.login.client import LoginError, NoAnswer
from urlrules.login.session import NotAPage, Refetch, Session
from urlrules.outcome import Refusal
from urlrules.parse.links import absolute
from urlrules.parse.media_types import media_type_of
from urlrules.site.outcomes import Kept, Outcomes
from urlrules.site.pages import PageReader
from urlrules.site.task import CrawlTask
from urlrules.sitemaps.reader import read_sitemap
from urlrules.storage.model import Entry, Page
from urlrules.urls.routes import route_of

_CHUNK = 1000
#: Accepted for later, as bot challenges answer; no content; a part that nobody asked for.
_NOT_PAGES = (202, 204, 205, 206)


class ResponseHandler:
    """Makes each answer a page, a redirect, a sitemap's entries, a row or another try."""

    def __init__(
        self,
        outcomes: Outcomes,
        pages: PageReader,
        frontier: Frontier,
        policy: CrawlPolicy,
        throttle: Throttle,
        retries: RetryPolicy,
        session: Session | None,
    ) -> None:
        self._outcomes, self._pages, self._session = outcomes, pages, session
        self._frontier, self._policy = frontier, policy
        self._throttle, self._retries = throttle, retries

    async def answered(self, task: CrawlTask, request: Request, response: Response) -> Kept | None:
        """Return the page if it is kept and nothing stands in the way of emitting it."""
        try:
            if self._session:
                await self._session.check(task.entry, response)
            return await self._answered(task, request, response)
        except Refetch as again:
            self._outcomes.put_back(task, again.wait)
            return None
        except LoginError:
            self._outcomes.put_back(task)
            raise
        except NoAnswer as error:
            self._outcomes.failure(task, error.failure)
            return None
        except NotAPage as error:
            refusal, outage = error.refusal, False
        except TooLarge as error:
            refusal, outage = Refusal("too-large", None, str(error)), False
        except NotASitemap as error:
            refusal, outage = Refusal("failed", None, f"It is not a sitemap: {error}."), False
        except CutShort as error:
            # Some sites answer every unknown path with an empty 200.
            refusal = Refusal("failed", None, f"It is cut short: {error}.")
            outage = bool(response.body)
        self._outcomes.no_page(task, refusal, status=response.status, outage=outage)
        return None

    def failed(self, task: CrawlTask, request: Request, error: BaseException) -> None:
        if cut := request.meta[BODY_LIMIT].cut:
            # A project's own middleware has failed on what was left of the body.
            self._outcomes.no_page(task, cut)
        else:
            self._outcomes.failure(task, self._retries.of_error(error))

    async def _answered(self, task: CrawlTask, request: Request, response: Response) -> Kept | None:
        outcomes, status, url = self._outcomes, response.status, task.entry.url
        target = redirect_target(response, url)
        stored = task.stored if status == 304 else None
        has_body = 200 <= status < 300 and status not in _NOT_PAGES
        if has_body or target or stored:
            self._throttle.answered(task.claim, url)
        else:
            outcomes.failure(task, self._retries.of_response(response))
        if "cached" in response.flags:
            self._throttle.unused(task.claim.host)
        if target:
            return outcomes.page(task, self._pages.redirect(status, target))
        if stored:
            if self._pages.confirm(stored, response):
                return outcomes.page(task, stored)
            outcomes.again(task)
        elif has_body:
            return await self._read(task, request.meta[BODY_LIMIT], response)
        return None

    async def _read(self, task: CrawlTask, limit: BodyLimit, response: Response) -> Kept | None:
        entry, media_type = task.entry, media_type_of(response.headers.get(b"Content-Type"))
        if limit.received is None and not limit.cut:
            # A cache, or a handler that sends no signals, has bypassed the check of the headers.
            limit.admits_headers(media_type)
        outcome: Page | FetchFailure | Refusal | None = limit.cut
        if not outcome and not await self._is_sitemap(entry, media_type, response, limit.limit):
            outcome = await self._pages.read(entry, media_type, response)
        if isinstance(outcome, Page):
            return self._outcomes.page(task, outcome)
        if isinstance(outcome, FetchFailure):
            self._outcomes.failure(task, outcome)
        else:
            self._outcomes.no_page(task, outcome, status=response.status)
        return None

    async def _is_sitemap(
        self, entry: Entry, media_type: str, response: Response, size_limit: int
    ) -> bool:
        """Read it if it is one. A start URL need not be."""
        if not entry.sitemap_level and not may_be_sitemap(entry, media_type):
            return False
        try:
            await self._read_sitemap(entry, response, size_limit)
        except NotASitemap:
            if entry.sitemap_level:
                raise
            return False
        return True

    async def _read_sitemap(self, sitemap: Entry, response: Response, size_limit: int) -> None:
        """Its contents may be twice the size that it may be sent in."""
        base = can_ada.parse(sitemap.url)
        listings = read_sitemap(response.body, 2 * size_limit or 2**62)
        while True:
            offers = []
            try:
                for listing in islice(listings, _CHUNK):
                    route = "" if listing.is_sitemap else route_of(listing.url)
                    url = absolute(base, listing.url) + route
                    offers.append(self._policy.listed(listing, url, sitemap))
            finally:
                # What came before a limit struck still counts.
                gives_pages = any(not it.sitemap_level and not it.hops for _, it in offers)
                is_feed = sitemap.source == "link"
                self._frontier.add(offers, SITEMAP_PAGES if gives_pages and not is_feed else None)
            if len(offers) < _CHUNK:
                break
            await asyncio.sleep(0)
