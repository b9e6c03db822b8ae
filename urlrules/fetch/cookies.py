"""Savings on what Scrapy and Python spend on every page."""

import gc
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response


class LazyCookiesMiddleware(CookiesMiddleware):
    """Leaves the cookie jars alone until there is a first cookie."""

    def process_request(self, request: Request) -> Any:  # type: ignore[override]
        return super().process_request(request) if self.jars or request.cookies else None

    def process_response(self, request: Request, response: Response) -> Any:  # type: ignore[override]
        if b"Set-Cookie" not in response.headers:
            return response
        return super().process_response(request, response)


class CalmCollector:
    """An extension that has the garbage collector run less often, and skip what start-up made.

    That holds for the whole process, so only urlrules' own settings turn it on.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        extension = cls()
        crawler.signals.connect(extension.engine_started, signals.engine_started)
        return extension

    def engine_started(self) -> None:
        gc.freeze()
        gc.set_threshold(10_000, 10, 10)
