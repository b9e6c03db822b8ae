"""From the store's queue to requests: claim, check the origin, and ask only for what is needed."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any

from scrapy import Request

from urlrules.fetch.requests import TICKET, Ticket
from urlrules.fetch.spacing import Spacing
from urlrules.filtering.crawl_policy import kind_of
from urlrules.outcome import Ruling
from urlrules.parse.links import origin_of
from urlrules.site.responses import SITEMAP_SIZE_FACTOR, Visits
from urlrules.site.wiring import Job
from urlrules.storage.model import Page
from urlrules.storage.store import Claim
from urlrules.storage.transaction import ENTRY, fetch

#: Claims that may end without a request before the event loop gets a turn.
_BURST = 200


class Dispatcher:
    def __init__(
        self,
        job: Job,
        visits: Visits,
        callbacks: tuple[Callable[..., Any], Callable[..., Any]],
        wake: Callable[[float], None],
    ) -> None:
        self._job = job
        self._visits = visits
        self._callbacks = callbacks
        self._wake = wake
        settings = job.crawler.settings
        self._capacity = settings.getint("CONCURRENT_REQUESTS") or 10_000
        self._sitemap_timeout = 4 * settings.getfloat("DOWNLOAD_TIMEOUT")
        self._claimed: deque[Claim] = deque()
        #: Claims that wait for their origin's robots.txt, or for their host to come back.
        self._parked: dict[str, list[Claim]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self.in_flight: dict[Claim, Ticket] = {}
        self.spacing = Spacing()
        #: Whether asking the store for work might give any.
        self.hungry = False
        #: Take the sitemaps' word for their pages, without fetching them.
        self.lists_only = False

    @property
    def claims(self) -> list[Claim]:
        parked = [claim for claims in self._parked.values() for claim in claims]
        return [*self._claimed, *parked, *self.in_flight]

    def next_request(self) -> Request | None:
        if not (self.hungry or self._claimed) or self._job.error or self._job.ledger.cap:
            return None
        with self._job.guarded():
            for _ in range(_BURST):
                if not self._claimed and not self._claim():
                    return None
                if wait := self.spacing.wait(len(self.in_flight) + len(self._claimed)):
                    self._wake(wait)
                    return None
                if request := self._prepare(self._claimed.popleft()):
                    return request
                self.hungry = True
        self._wake(0)
        return None

    def renew(self) -> None:
        self._claimed += self._job.store.renew(self.claims)

    def close(self) -> None:
        """Hand back what was claimed and never asked for."""
        for task in self._tasks:
            task.cancel()
        if self._job.store.shared and not self._job.error:
            for claim in self.claims:
                self._job.ledger.release(claim)

    def _claim(self) -> bool:
        room = self._capacity - len(self.in_flight) - len(self._parked)
        if self.hungry and room > 0:
            self.hungry = False
            claims, wait = self._job.store.claim(room, self._job.pace)
            self._claimed += claims
            self._job.sync()
            if wait is not None:
                self._wake(wait)
        return bool(self._claimed)

    def _prepare(self, claim: Claim) -> Request | None:
        """Return the request for a claim, unless it can be ended without one or has to wait."""
        job = self._job
        entry = fetch(job.store, "urls", claim.key, ENTRY)
        if entry is None or entry.state != "queued":
            job.ledger.release(claim)
            return None
        name = origin_of(entry.url)
        origin = job.origins.get(name)
        if origin is None:
            for_sitemaps = entry.source == "start" and not entry.nesting and job.reads_sitemaps
            self._park(claim, name, lambda: self._open(claim.host, name, for_sitemaps))
            return None
        if job.backoff.seems_down(claim.host):
            self._park(claim, claim.host, lambda: job.backoff.await_recovery(claim.host, name))
            return None

        ticket = Ticket(claim, entry, kind_of(entry), job.judge.roams(entry))
        stored = job.ledger.latest(claim.key) if job.store.durable else None
        if stored and (stored.reading != job.reading or stored.unrendered or entry.loops):
            stored = None
        if claim.key in job.judge.removed:
            self._visits.end(ticket, Ruling("removed"))
        elif ruling := job.origins.refusal(origin, entry.url):
            unread = ruling is origin.bar and ruling.reason == "robots"
            self._visits.end(ticket, ruling, outage=unread)
        elif stored and stored.round == job.crawl.round:
            self._visits.finish(ticket, stored, emit=False)
        elif self.lists_only and ticket.kind == "page" and entry.source == "sitemap":
            self._visits.finish(ticket, Page(0), emit=False)
        elif abandoned := job.backoff.abandoned(claim.host):
            self._visits.end(ticket, Ruling("failed", None, abandoned), outage=True)
        else:
            return self._request(ticket, stored)
        if job.backoff.delay(claim.host):
            job.store.pace(claim.host, pause=-1)
        return None

    def _request(self, ticket: Ticket, stored: Page | None) -> Request:
        job, entry = self._job, ticket.entry
        headers, meta, limit = {}, dict[str, Any]({TICKET: ticket}), job.size_limit
        if entry.referrer and entry.referrer.startswith(f"{origin_of(entry.url)}/"):
            headers[b"Referer"] = entry.referrer.encode()
        if stored and not entry.attempts and _may_be_revalidated(stored):
            validators = {b"If-None-Match": stored.etag, b"If-Modified-Since": stored.modified}
            headers |= {name: it.encode("latin-1") for name, it in validators.items() if it}
            ticket.stored = stored
        if ticket.kind == "sitemap":
            limit *= SITEMAP_SIZE_FACTOR
            meta["download_timeout"] = self._sitemap_timeout
        self.in_flight[ticket.claim] = ticket
        return job.fetcher.request(entry.url, limit, meta, *self._callbacks, headers=headers)

    async def _open(self, host: str, name: str, for_sitemaps: bool) -> None:
        origin = await self._job.origins.load(name, for_sitemaps=for_sitemaps)
        if self._job.origins.obeys and origin.robots.delay:
            self._job.backoff.obey_crawl_delay(host, origin.robots.delay)

    def _park(self, claim: Claim, name: str, wait: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if name not in self._parked:
            task = asyncio.create_task(self._unpark(claim.host, name, wait()))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        self._parked.setdefault(name, []).append(claim)

    async def _unpark(self, host: str, name: str, wait: Coroutine[Any, Any, None]) -> None:
        job = self._job
        with job.guarded():
            await wait
            claims = self._parked.pop(name)
            if delay := job.backoff.delay(host):
                # The request that was just made counts, and the claims came before the pace.
                job.store.pace(host, pause=delay)
                for claim in claims:
                    job.ledger.release(claim)
            else:
                self._claimed += claims
        self._wake(0)


def _may_be_revalidated(page: Page) -> bool:
    """Whether a 304 would show that the page is as it was.

    A rendered page can change while its shell does not, and a 304 need not say that an
    X-Robots-Tag has been lifted.
    """
    return not (page.rendered or page.redirect or page.noindex or page.nofollow)
