"""Handing a crawl's pages to a Python caller, at the caller's pace."""

import asyncio
import os
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from urlrules.api.channel import Channel
from urlrules.api.errors import CrawlError
from urlrules.api.messages import Kind
from urlrules.api.receipts import Receipts
from urlrules.errors import InputError
from urlrules.site.runner import Runner

#: With this many pages waiting for the caller, no request is sent until half of them are taken.
_MOST_WAITING = 64
_SECONDS_BETWEEN_BEATS = 0.5
#: How long a crawl that its caller has left may take to close in good order.
_SECONDS_TO_CLOSE = 2
#: And how long, if its event loop is blocked.
_SECONDS_TO_END = 5


class Delivery:
    """Keeps each item in Scrapy's hands until the caller has dealt with it.

    So a run cannot end, and count its pages as delivered, while one of them is still in doubt.
    The event loop goes on meanwhile, and so do the downloads under way.
    """

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._waiting: deque[tuple[str | None, asyncio.Future[None]]] = deque()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._has_left = self._is_closed = self._owes_pages = False
        #: Why a page could not be sent.
        self.failure: str | None = None
        Thread(target=self._listen, daemon=True).start()

    def connect(self, crawler: Crawler, *, has_folder: bool) -> None:
        self._crawler = crawler
        self._has_other_outputs = has_folder or bool(crawler.settings.getdict("FEEDS"))
        crawler.signals.connect(self._started, signals.engine_started)
        crawler.signals.connect(self._deliver, signals.item_scraped)

    def _started(self) -> None:
        spider: Any = self._crawler.spider
        self._runner: Runner = spider.runner
        self._receipts = Receipts(self._runner.outbox)
        # Connected after the runner's own handler, so that no sign of life follows this one.
        self._crawler.signals.connect(self._close, signals.spider_closed)
        self._loop = asyncio.get_running_loop()
        self._beat()

    async def _deliver(self, item: Any) -> None:
        if not self._has_left:
            try:
                self._channel.send(Kind.PAGE, item)
            except Exception as error:
                self.failure = f"A pipeline made an item that cannot be pickled: {error!r}"
                self._channel.send(Kind.END, CrawlError(self.failure))
                self._leave()
        if self._has_left:
            self._owes_pages = True
            return
        taken = asyncio.get_running_loop().create_future()
        self._waiting.append((getattr(item, "url", None), taken))
        if len(self._waiting) >= _MOST_WAITING:
            self._crawler.engine.pause()
        await taken

    def _listen(self) -> None:
        for _ in self._channel.receipts():
            self._call(self._taken)
        if self._loop:
            self._call(self._leave)
            time.sleep(_SECONDS_TO_END)
        os._exit(1)

    def _call(self, callback: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # The event loop is closed: the crawl is over.
            if self._loop:
                self._loop.call_soon_threadsafe(callback)

    def _taken(self) -> None:
        if not self._waiting:
            return
        url, taken = self._waiting.popleft()
        # Another output may yet lose the page, so then only the end of the run vouches for it.
        if url and not self._has_other_outputs:
            self._receipts.add(url)
        if len(self._waiting) <= _MOST_WAITING // 2:
            self._crawler.engine.unpause()
        if not taken.done():
            taken.set_result(None)

    def _beat(self) -> None:
        """The runner gives no sign of life to other workers while it waits for the caller."""
        if self._is_closed:
            return
        asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_BEATS, self._beat)
        with suppress(InputError):  # The state has failed, which the runner finds and reports.
            self._receipts.save()
            if self._waiting:
                self._runner.beat()

    def _leave(self) -> None:
        if self._has_left or self._is_closed:
            return
        self._has_left, self._owes_pages = True, bool(self._waiting)
        # To the end of the run, the caller is an output that could not be written in full: the
        # run then neither vouches for its pages nor finishes the round.
        self._crawler.stats.inc_value("feedexport/failed_count/caller")
        while self._waiting:
            if not (taken := self._waiting.popleft()[1]).done():
                taken.set_result(None)
        self._stopping = asyncio.ensure_future(self._crawler.stop_async())
        asyncio.get_running_loop().call_later(_SECONDS_TO_CLOSE, self._break_off)

    def _break_off(self) -> None:
        """Scrapy would wait for every download under way. A state takes this for a kill."""
        self._close()
        os._exit(1)

    def _close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        with suppress(InputError):  # Without receipts, the pages merely come again.
            self._receipts.save()
            if self._has_left:
                self._receipts.hand_back(reopen=self._owes_pages)
