"""The time limit and the headers that every request gets."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers
from scrapy.settings import BaseSettings

from urlrules import compat


class RequestDefaultsMiddleware:
    """Does in one step what Scrapy's time-out, default-headers and User-Agent middlewares do."""

    def __init__(self, settings: BaseSettings) -> None:
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        given = settings.getdict("DEFAULT_REQUEST_HEADERS")
        self._headers = Headers({name: it for name, it in given.items() if it is not None})
        if settings["USER_AGENT"]:
            self._headers.setdefault(b"User-Agent", settings["USER_AGENT"])

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings)

    # Like its neighbours, a coroutine: Scrapy would wrap a plain result in one, at more cost.
    async def process_request(self, request: Request) -> None:
        if self._timeout:
            request.meta.setdefault("download_timeout", self._timeout)
        compat.add_missing_headers(request.headers, self._headers)
