"""Driving a run from its first request to its last item."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Iterable
from math import inf
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response

from urlrules import compat
from urlrules.errors import InputError
from urlrules.frontier.frontier import Frontier
from urlrules.frontier.outbox import Outbox
from urlrules.item import PageItem
from urlrules.login.session import Session
from urlrules.outcome import Refusal
from urlrules.output.progress import show_progress
from urlrules.output.stats import publish_stats
from urlrules.site.alarm import TICK, Alarm
from urlrules.site.dispatcher import Dispatcher
from urlrules.site.emitter import Emitter
from urlrules.site.responses import ResponseHandler
from urlrules.site.run_error import RunError
from urlrules.site.scheduler import SiteScheduler
from urlrules.site.seeding import Seeder
from urlrules.site.shutdown import Shutdown
from urlrules.site.task import TASK

logger = logging.getLogger(__name__)

#: Seconds between signs of life to other workers.
_BEAT = 2
_DROPPED = Refusal("failed", None, "A middleware or an extension dropped the request.")


class Runner:
    """Hands responses on, does what no response sets off, and closes the spider at the end."""

    def __init__(
        self,
        crawler: Crawler,
        frontier: Frontier,
        outbox: Outbox,
        seeder: Seeder,
        scheduler: SiteScheduler,
        dispatcher: Dispatcher,
        responses: ResponseHandler,
        emitter: Emitter,
        shutdown: Shutdown,
        alarm: Alarm,
        error: RunError,
        conclude: Callable[[], bool],
        session: Session | None,
    ) -> None:
        self._crawler, self._frontier, self._store = crawler, frontier, frontier.store
        self.outbox, self._seeder, self._scheduler = outbox, seeder, scheduler
        self._dispatcher, self._responses, self._emitter = dispatcher, responses, emitter
        self._shutdown, self._alarm, self._error = shutdown, alarm, error
        self._conclude, self._session = conclude, session
        self._loop: asyncio.Task[None] | None = None
        self._beaten = time.monotonic()
        #: The round is over; and this run has nothing more to do for it.
        self._concluded = self._complete = False
        crawler.signals.connect(self._idle, signals.spider_idle)
        crawler.signals.connect(self._closed, signals.spider_closed)
        crawler.signals.connect(self._stopped, signals.engine_stopped)

    def start(self) -> None:
        self._loop = asyncio.create_task(self._run())

    async def handle(
        self, request: Request, result: Response | BaseException
    ) -> AsyncIterator[Any]:
        """Record how a request ended, and yield the items that are ready."""
        dispatcher, emitter, task = self._dispatcher, self._emitter, request.meta.get(TASK)
        if task is None or not dispatcher.is_in_flight(task):
            return
        kept = None
        try:
            if isinstance(result, Response):
                kept = await self._responses.answered(task, request, result)
            else:
                self._responses.failed(task, request, result)
            if self._store.durable and not self._store.shared:
                await asyncio.sleep(0)  # The answers that came together are saved together.
                self._store.save()
        except InputError as error:
            kept = None
            self._error.set(str(error))
        except Exception as error:
            logger.exception(f"Error while reading {task.entry.url}")
            dispatcher.drop(task, Refusal("failed", None, repr(error)))
        if dispatcher.is_in_flight(task):
            dispatcher.done(task, request.meta.get("download_latency"))
        for item in emitter.items([kept] if kept else []):
            yield item
        if emitter.has_moved_deeper():
            for item in emitter.released():
                yield item
        if self._store.durable:
            return
        # A temporary store ends with the process. While it holds pages back, one callback has to
        # be open, so that they can still be emitted if the crawl is stopped.
        engine = self._crawler.engine
        while not dispatcher.is_busy and engine.running and emitter.holds_back():
            await asyncio.sleep(TICK)
        if not dispatcher.is_busy and not engine.running:
            for item in emitter.rest():
                yield item

    async def _run(self) -> None:
        """Do what no response sets off: timers, other workers' progress, and the end."""
        engine, crawl = self._crawler.engine, self._frontier.crawl
        with self._error.catching():
            self._complete = crawl.finished
            if not self._complete:
                if self._session:
                    await self._session.open()
                self._emitter.open(output_starts_empty=self._shutdown.output_starts_empty)
                self._seeder.sync()
            while engine.running and not self._error and not self._complete:
                self._alarm.wind()
                self._dispatcher.look_for_work()
                self._scheduler.fill()
                self.beat()
                show_progress(self._store.counters)
                self._complete = await self._advance()
                if not self._complete:
                    await self._alarm.wait()
            # While a stopped worker waits for its last answers, it must not be taken for dead.
            while not engine.running:
                await asyncio.sleep(TICK)
                self.beat()
        if engine.running:
            self._loop = None
            reason = "error" if self._error else "held" if crawl.is_held else "finished"
            await engine.close_spider_async(reason=reason)

    async def _advance(self) -> bool:
        """Emit what no callback will, and return whether this run has nothing more to do."""
        is_busy = self._dispatcher.is_busy or self._scheduler.has_pending_requests()
        if not is_busy and not self._concluded:
            self._seeder.sync()
        if is_busy or not self._is_dry():
            self._concluded = False
        elif not self._concluded:
            self._concluded = self._conclude()
            if not self._concluded:
                self._alarm.ring()
            elif not await self._emit(self._emitter.reviewed()):
                return False
        if not self._emitter.is_overdue() and is_busy:
            return False
        all_sent = await self._emit(self._emitter.released(everything=self._concluded))
        if not (all_sent and self._concluded) or self._error:
            return False
        if self._store.shared:
            # Another worker may yet die, and leave its pages to this one.
            return not self.outbox.beat(leaving=True) and not self._store.held(inf, 1)
        return True

    async def _emit(self, items: Iterable[PageItem]) -> bool:
        """Return False if the crawl is stopped before the last of them."""
        for item in items:
            if not self._crawler.engine.running:
                return False
            await compat.send_item(self._crawler, item, item.url, {"depth": item.depth})
            self.beat()
        return True

    def _is_dry(self) -> bool:
        return self._frontier.least_queued_depth == inf or bool(self._frontier.cap)

    def beat(self) -> None:
        """Publish the stats, and show other workers that this one is at work."""
        if time.monotonic() - self._beaten > _BEAT:
            self._beaten = time.monotonic()
            publish_stats(self._crawler.stats, self._frontier)
            if self._store.shared:
                self._dispatcher.renew()
                self.outbox.beat()

    def _idle(self) -> None:
        """Scrapy has nothing under way, so whatever counts as in flight was dropped silently."""
        self._dispatcher.drop_all(_DROPPED)
        if self._is_dry():
            self._alarm.ring()
        raise DontCloseSpider

    def _closed(self) -> None:
        if self._loop:
            self._loop.cancel()
        show_progress(None)
        with self._error.catching():
            self._dispatcher.close()
        publish_stats(self._crawler.stats, self._frontier, final=True)

    async def _stopped(self) -> None:
        await self._shutdown.run(complete=self._complete, all_sent=self._emitter.all_sent)
