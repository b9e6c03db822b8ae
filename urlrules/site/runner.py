"""Driving a job from its first request to its last item."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from math import inf
from typing import Any

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future

from urlrules.fetch.requests import TICKET
from urlrules.frontier.closing import conclude, decide_waiting
from urlrules.frontier.views import pages
from urlrules.item import PageItem
from urlrules.outcome import Ruling
from urlrules.output.progress import show_progress
from urlrules.site.dispatcher import Dispatcher
from urlrules.site.responses import Kept, Visits
from urlrules.site.shutdown import end, publish_stats
from urlrules.site.wiring import Job
from urlrules.storage.model import Entry, Page
from urlrules.storage.store import StateError

logger = logging.getLogger(__name__)

_TICK = 0.1
_BEAT = 2
#: For how long a kept page waits for shallower ones, which might lower its depth.
_PATIENCE = 60


class Runner:
    def __init__(self, job: Job, callback: Callable[..., Any], errback: Callable[..., Any]) -> None:
        self.job = job
        self._visits = Visits(job)
        self.dispatcher = Dispatcher(job, self._visits, (callback, errback), self._wake)
        #: Requests that wait for room in Scrapy's downloader.
        self.ready: deque[Request] = deque()
        self._woken = asyncio.Event()
        self._alarm: asyncio.TimerHandle | None = None
        self._pump: asyncio.Task[None] | None = None
        self._began = self._beaten = time.monotonic()
        self._floor, self._held_since = -1.0, self._began
        self._concluded = self._complete = False
        self._unsent = 0
        connect = job.crawler.signals.connect
        connect(self._idle, signals.spider_idle)
        connect(self._item_error, signals.item_error)
        connect(self._stopped, signals.engine_stopped)

    def start(self) -> None:
        self._pump = asyncio.create_task(self._run())

    async def handle(
        self, request: Request, result: Response | BaseException
    ) -> AsyncIterator[Any]:
        """Record how a request ended, and yield the items that are ready."""
        job, ticket, kept = self.job, request.meta[TICKET], None
        if ticket.claim not in self.dispatcher.in_flight:
            return
        try:
            if isinstance(result, Response):
                self.dispatcher.spacing.answered(request.meta.get("download_latency", 0))
                kept = await self._visits.answered(ticket, request, result)
            else:
                self._visits.failed(ticket, request, result)
        except StateError as error:
            job.fail(str(error))
        except Exception as error:
            logger.exception(f"Error while reading {ticket.entry.url}")
            with job.guarded():
                self._visits.end(ticket, Ruling("failed", None, repr(error)), outage=True)
        del self.dispatcher.in_flight[ticket.claim]
        self.dispatcher.hungry = True
        for item in self._items([kept] if kept else []):
            yield item
        if job.ledger.floor != self._floor:
            for item in self._released():
                yield item
        if job.store.durable:
            return
        # A temporary store ends with the process. While it holds pages back, one callback has to
        # be open, so that they can still be emitted if the crawl is stopped.
        engine, in_flight = job.crawler.engine, self.dispatcher.in_flight
        while not in_flight and engine.running and self._holds_back():
            await asyncio.sleep(_TICK)
        if not in_flight and not engine.running:
            with job.guarded():
                decide_waiting(job.ledger)
            for item in self._released(inf):
                yield item

    def close(self) -> None:
        if self._pump:
            self._pump.cancel()
        show_progress(None)
        with self.job.guarded():
            self.dispatcher.close()
        publish_stats(self.job, final=True)

    def _holds_back(self) -> bool:
        ledger, store = self.job.ledger, self.job.store
        with self.job.guarded():
            if ledger.floor != inf and not ledger.cap:
                return "waiting" in store.counters or bool(store.held(inf, 1))
        return False

    def _items(self, kept: list[Kept] | list[tuple[Entry, Page | None]]) -> list[PageItem]:
        wanted = ("new", "changed", "gone") if self.job.options.changes_only else None
        make = self.job.items.make
        return [make(*it) for it in kept if wanted is None or it[0].change in wanted]

    def _released(self, depth: float | None = None) -> Iterator[PageItem]:
        """The kept pages whose depth can no longer change."""
        job = self.job
        if job.ledger.floor != self._floor:
            self._floor, self._held_since = job.ledger.floor, time.monotonic()
        if depth is None:
            overdue = time.monotonic() - self._held_since > _PATIENCE
            depth = inf if overdue or self._concluded else self._floor
        with job.guarded():
            while not job.error and (taken := job.outbox.take(depth)):
                items = self._items(taken)
                self._unsent += len(items)
                for item in items:
                    yield item
                    self._unsent -= 1

    def _wake(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if seconds < _TICK and (not self._alarm or loop.time() + seconds < self._alarm.when()):
            self._set_alarm(seconds)

    def _set_alarm(self, seconds: float) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm = asyncio.get_running_loop().call_later(max(seconds, 0.001), self._woken.set)

    async def _run(self) -> None:
        """Do what no response sets off: timers, other workers' progress, and the end."""
        job, engine = self.job, self.job.crawler.engine
        with job.guarded():
            self._complete = job.crawl.finished
            if not self._complete:
                job.open()
            while engine.running and not job.error and not self._complete:
                self._woken.clear()
                self._set_alarm(_TICK)
                self.dispatcher.hungry = True
                if not self.ready and (request := self.dispatcher.next_request()):
                    engine.crawl(request)
                self._beat()
                show_progress(job.store.counters)
                self._complete = await self._advance()
                if not self._complete:
                    await self._woken.wait()
            # While a stopped worker waits for its last answers, it must not be taken for dead.
            while not engine.running:
                await asyncio.sleep(_TICK)
                self._beat()
        if engine.running:
            self._pump = None
            held = job.crawl.review and job.crawl.review.held
            reason = "error" if job.error else "held" if held else "finished"
            await engine.close_spider_async(reason=reason)

    async def _advance(self) -> bool:
        """Emit what no callback will, and return whether this run has nothing more to do."""
        job, engine = self.job, self.job.crawler.engine
        busy = self.dispatcher.in_flight
        if not busy and not self._concluded:
            job.sync()
        dry = not busy and (job.ledger.floor == inf or bool(job.ledger.cap))
        self._concluded = dry and (self._concluded or await self._conclude())
        others_at_work = self._concluded and job.store.shared and job.outbox.beat(leaving=True)
        if not job.store.held(inf, 1):
            self._held_since = time.monotonic()
        if busy and time.monotonic() - self._held_since <= _PATIENCE:
            return False
        for item in self._released():
            if not engine.running:
                return False
            await self._emit(item)
        return self._concluded and not others_at_work and not job.error

    async def _conclude(self) -> bool:
        job, options = self.job, self.job.options
        if not conclude(job.ledger, max_gone=options.max_gone, drop_orphans=options.drop_orphans):
            self._woken.set()
            return False
        if job.crawl.review and job.crawl.stands:
            job.outbox.fill(changes_only=options.changes_only)
        elif job.crawl.review and not options.changes_only and job.outbox.volunteer("replay"):
            # An output that starts empty must not say that the site is.
            for entry, page in pages(job.store, changes_only=False):
                entry.change = "unchanged"
                await self._emit(job.items.make(entry, page))
        return True

    async def _emit(self, item: PageItem) -> None:
        """Send an item that follows no response. Spider middlewares get an empty one with it."""
        scraper = self.job.crawler.engine.scraper
        if any(scraper.spidermw.methods["process_spider_output"]):
            request = Request(item.url, lambda *_: [item], meta={"depth": item.depth})
            response = Response(item.url, request=request)
            await maybe_deferred_to_future(scraper.enqueue_scrape(response, request))
        else:
            await scraper.start_itemproc_async(item, response=None)
        self._beat()

    def _beat(self) -> None:
        if time.monotonic() - self._beaten > _BEAT:
            self._beaten = time.monotonic()
            publish_stats(self.job)
            if self.job.store.shared:
                self.dispatcher.renew()
                self.job.outbox.beat(leaving=self._concluded)

    def _idle(self) -> None:
        """Scrapy has nothing under way, so whatever counts as in flight was dropped silently."""
        with self.job.guarded():
            while self.dispatcher.in_flight:
                _, ticket = self.dispatcher.in_flight.popitem()
                dropped = Ruling(
                    "failed", None, "A middleware or an extension dropped the request."
                )
                self._visits.end(ticket, dropped, outage=True)
        if self.job.ledger.floor == inf or self.job.ledger.cap:
            self._woken.set()
        raise DontCloseSpider

    def _item_error(self, item: Any) -> None:
        if isinstance(item, PageItem):
            with self.job.guarded():
                self.job.ledger.undeliver(self.job.judge.stripper.key(item.url))

    async def _stopped(self) -> None:
        renderer = self._visits.renderer
        await renderer.close()
        notes = [renderer.advice] if renderer.advice else []
        seconds = time.monotonic() - self._began
        end(self.job, seconds, notes, complete=self._complete, all_sent=not self._unsent)
