"""Scrapy's retries and redirects, for the requests of pipelines and extensions.

``site`` retries and redirects its own requests through the frontier, where each step gets a row.
"""

from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import (
    BaseRedirectMiddleware,
    MetaRefreshMiddleware,
    RedirectMiddleware,
)
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.http import Response

from urlrules.fetch.requests import BODY_LIMIT


class OtherRetries(RetryMiddleware):
    """Skips ``site``'s requests. ``dont_retry`` would also stop a project's own retries."""

    def process_response(self, request: Request, response: Response) -> Any:  # type: ignore[override]
        is_ours = BODY_LIMIT in request.meta
        return response if is_ours else super().process_response(request, response)

    def process_exception(self, request: Request, exception: Exception) -> Any:  # type: ignore[override]
        is_ours = BODY_LIMIT in request.meta
        return None if is_ours else super().process_exception(request, exception)


class _WithoutReferer(BaseRedirectMiddleware):
    """Drops the Referer, which Scrapy leaves to a spider middleware that ``site`` does not run."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler.settings)
        middleware.crawler = crawler
        return middleware

    def handle_referer(self, request: Request, response: Response) -> None:
        request.headers.pop("Referer", None)


class OtherRedirects(_WithoutReferer, RedirectMiddleware):
    """Follows HTTP redirects. ``site``'s requests say ``dont_redirect``."""


class OtherRefreshes(_WithoutReferer, MetaRefreshMiddleware):
    """Follows meta refreshes. ``site``'s requests say ``dont_redirect``."""
