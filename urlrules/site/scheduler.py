"""Scrapy's scheduler for ``site``. The queue itself is the store's."""

from collections import deque
from typing import Any, Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from urlrules.outcome import Refusal
from urlrules.site.dispatcher import Dispatcher
from urlrules.site.task import TASK


class SiteScheduler(BaseScheduler):
    """Takes the dispatcher's requests. Those that other components schedule go first."""

    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler, dispatcher: Dispatcher) -> None:
        self._crawler, self._dispatcher = crawler, dispatcher
        #: Requests that wait for room in Scrapy's downloader.
        self._ready: deque[Request] = deque()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider: Any = crawler.spider
        scheduler: Self = spider.scheduler
        return scheduler

    def has_pending_requests(self) -> bool:
        return bool(self._ready)

    def enqueue_request(self, request: Request) -> bool:
        self._ready.append(request)
        return True

    def next_request(self) -> Request | None:
        self.fill()
        return self._ready.popleft() if self._ready else None

    def fill(self) -> None:
        """Have requests ready. They go by way of the engine, where extensions may refuse them."""
        ready = self._ready
        while not ready and (requests := list(iter(self._dispatcher.next_request, None))):
            for request in requests:
                self._crawler.engine.crawl(request)
                if not ready or ready[-1] is not request:
                    self._dispatcher.drop(request.meta[TASK], Refusal("ignored"))
