"""Scrapy's scheduler for ``site``. The queue itself is the store's."""

from typing import Any, Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from urlrules.site.runner import Runner


class SiteScheduler(BaseScheduler):
    """Requests that middlewares and extensions schedule go first, and are not filtered."""

    supports_skip_dupefilter_once = True

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider: Any = crawler.spider
        return cls(spider.runner)

    def has_pending_requests(self) -> bool:
        return bool(self._runner.ready)

    def enqueue_request(self, request: Request) -> bool:
        self._runner.ready.append(request)
        return True

    def next_request(self) -> Request | None:
        runner = self._runner
        return runner.ready.popleft() if runner.ready else runner.dispatcher.next_request()

    def close(self, reason: str) -> None:
        self._runner.close()
