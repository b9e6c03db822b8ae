"""What becomes of a claimed URL once it has answered, failed or been turned away."""

import asyncio
import logging
from itertools import islice

import can_ada
from scrapy import Request
from scrapy.http import Response, TextResponse

from urlrules.browser.renderer import Renderer
from urlrules.errors import CutShort, NotASitemap, TooLarge
from urlrules.fetch.private_addresses import PRIVATE
from urlrules.fetch.requests import METER, Meter, Ticket, redirect_target
from urlrules.fetch.retry import Trouble
from urlrules.filtering.scope import takes_scope_along
from urlrules.middleware.pair import Refused
from urlrules.outcome import Ruling
from urlrules.parse.html import Document
from urlrules.parse.links import absolute, origin_of
from urlrules.parse.media_types import media_type_of
from urlrules.parse.parser import digest
from urlrules.site.wiring import Job
from urlrules.sitemaps.reader import read_sitemap
from urlrules.storage.model import Entry, Page
from urlrules.traps.detector import TrapGuard

logger = logging.getLogger(__name__)

Kept = tuple[Entry, Page]

#: A sitemap may be this many times the size of a page, and its contents twice that again.
SITEMAP_SIZE_FACTOR = 2
_CHUNK = 1000
#: Accepted for later, as bot challenges answer; no content; a part that nobody asked for.
_NOT_PAGES = (202, 204, 205, 206)
#: A second attempt is made without validators.
_ASK_AFRESH = Trouble("HTTP 304 for another version than the stored one")


class Visits:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._traps = TrapGuard(job.options.trap_variants)
        self.renderer = Renderer(job)

    async def answered(self, ticket: Ticket, request: Request, response: Response) -> Kept | None:
        """Return the page if it is kept and nothing stands in the way of emitting it."""
        outcome: Page | Ruling | Trouble | None
        try:
            outcome = await self._read(ticket, request, response)
        except TooLarge as error:
            outcome = Ruling("too-large", None, str(error))
        except NotASitemap as error:
            outcome = Ruling("failed", None, f"It is not a sitemap: {error}.")
        except CutShort as error:
            # Some sites answer every unknown path with an empty 200.
            ruling = Ruling("failed", None, f"It is cut short: {error}.")
            self.end(ticket, ruling, status=response.status, outage=bool(response.body))
            return None
        if isinstance(outcome, Page):
            return self.finish(ticket, outcome)
        if outcome is _ASK_AFRESH:
            self._job.ledger.release(ticket.claim, attempts=1)
        elif isinstance(outcome, Trouble):
            self._troubled(ticket, outcome)
        else:
            self.end(ticket, outcome, status=response.status)
        return None

    async def _read(
        self, ticket: Ticket, request: Request, response: Response
    ) -> Page | Ruling | Trouble | None:
        """None is a sitemap that has been read."""
        job, status, url = self._job, response.status, ticket.entry.url
        if not await job.origins.accepts(request, response):
            return PRIVATE
        target = redirect_target(response, url)
        unchanged = ticket.stored if status == 304 else None
        if not ((200 <= status < 300 and status not in _NOT_PAGES) or target or unchanged):
            return job.policy.of_response(response)
        job.backoff.answered(ticket.claim, url)
        if target:
            return Page(status, redirect=target)
        if unchanged:
            return job.reader.confirmed(unchanged, response) or _ASK_AFRESH
        meter: Meter = request.meta[METER]
        if not meter.cut and not meter.received:
            # A cache, or a handler that sends no signals, has bypassed the check of the headers.
            media_type = media_type_of(response.headers.get(b"Content-Type"))
            meter.cut = job.checkpoint.refusal_of_type(request, media_type)
        if meter.cut:
            return meter.cut
        if ticket.kind != "sitemap":
            return await self._read_page(url, response)
        await self._read_sitemap(ticket.entry, response)
        return None

    def failed(self, ticket: Ticket, request: Request, error: BaseException) -> None:
        if isinstance(error, Refused):
            self.end(ticket, error.ruling)
        elif cut := request.meta[METER].cut:
            # What was left of the body could not be decompressed.
            self.end(ticket, cut)
        else:
            self._troubled(ticket, self._job.policy.of_error(error))

    def end(
        self, ticket: Ticket, ruling: Ruling | None, *, status: int = 0, outage: bool = False
    ) -> None:
        self._land(ticket.entry, None)
        if outage:
            self._job.crawler.stats.inc_value("urlrules/unreachable")
        self._job.ledger.end(ticket.claim, ruling, status=status, outage=outage)

    def finish(self, ticket: Ticket, page: Page, *, emit: bool = True) -> Kept | None:
        job = self._job
        self._land(ticket.entry, page)
        page.reading = job.reading
        entry = job.ledger.finish(ticket.claim, page, job.outbox.run if emit else None)
        return (entry, page) if entry else None

    def _troubled(self, ticket: Ticket, trouble: Trouble) -> None:
        job, claim = self._job, ticket.claim
        if not trouble.cost:
            if trouble.status:
                job.backoff.answered(claim, None)
        elif (wait := job.backoff.failed(claim, trouble, ticket.entry.attempts)) is not None:
            job.crawler.stats.inc_value("urlrules/retries")
            job.ledger.release(claim, wait, trouble.cost)
            return
        ruling = Ruling("failed", None, trouble.detail)
        self.end(ticket, ruling, status=trouble.status, outage=trouble.may_pass)

    def _land(self, entry: Entry, page: Page | None) -> None:
        """Where a start URL comes to rest is the site, and is where its sitemaps are looked for."""
        job = self._job
        if entry.source != "start" or entry.nesting:
            return
        if page and page.redirect:
            if takes_scope_along(entry.url, page.redirect):
                job.widen(page.redirect)
            return
        if not entry.redirects:
            job.widen(entry.url)
        name = origin_of(entry.url)
        origin = job.origins.get(name)
        if not job.reads_sitemaps or name in job.mapped or not origin or origin.bar:
            return
        job.mapped.add(name)
        named = job.starts.sitemaps or origin.robots.sitemaps
        referrer = None if job.starts.sitemaps else f"{name}/robots.txt"
        # "start" lets a sitemap that somebody named be on any host.
        found = [Entry(url, 0, "start", referrer, nesting=1) for url in named]
        guess = Entry(f"{name}/sitemap.xml", 0, "start", nesting=1, guessed=True)
        job.ledger.add([job.judge.admit(sitemap) for sitemap in found or [guess]])

    async def _read_page(self, url: str, response: Response) -> Page | Trouble:
        job = self._job
        page, document = job.reader.open(url, response)
        if document is None or not isinstance(response, TextResponse):
            return page
        base = job.reader.read_links(page, url, document, response.encoding)
        render = job.options.render
        if not page.redirect and (render == "always" or document.needs_browser()):
            rendered = await self.renderer.render(url, response)
            if rendered.failure:
                return rendered.failure
            if rendered.html is None:
                page.unrendered, page.redirect = rendered.problem, rendered.redirect
            else:
                document = Document(rendered.html, job.reader.agent)
                base = job.reader.read_links(page, rendered.url, document, "utf-8")
                page.rendered, page.redirect = True, rendered.redirect
                page.hash = digest("\n".join(document.lines()).encode())
        page.chained, page.trapped = self._traps.inspect(
            url, page.links, job.ledger.unseen(page.links), document
        )
        job.reader.read_content(page, document, base)
        return page

    async def _read_sitemap(self, sitemap: Entry, response: Response) -> None:
        job = self._job
        base = can_ada.parse(sitemap.url)
        listings = read_sitemap(response.body, 2 * SITEMAP_SIZE_FACTOR * job.size_limit or 2**62)
        while True:
            offers = []
            try:
                for listing in islice(listings, _CHUNK):
                    offers.append(job.judge.listed(listing, absolute(base, listing.url), sitemap))
            finally:
                # What came before a limit struck still counts.
                gives_pages = any(not entry.nesting and not entry.hops for _, entry in offers)
                job.ledger.add(offers, "listed" if gives_pages else None)
            if len(offers) < _CHUNK:
                break
            await asyncio.sleep(0)
