"""The downloader middleware of ``site``, which holds every request to the fetch policy."""

from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from urlrules.fetch.policy import FetchPolicy
from urlrules.fetch.private_addresses import PRIVATE
from urlrules.fetch.request_kinds import is_allowed, is_robots, request_kind
from urlrules.fetch.requests import ALLOW, BODY_LIMIT, Refused, cut_off
from urlrules.parse.media_types import media_type_of
from urlrules.urls.parts import is_web_url, without_user_info


class FetchPolicyMiddleware:
    """Checks what pipelines, extensions and other middlewares request, and limits all bodies.

    ``site``'s own requests have been checked already, unless something has changed their URL.
    """

    def __init__(self, policy: FetchPolicy) -> None:
        self._policy = policy

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider: Any = crawler.spider
        middleware = cls(spider.fetch_policy)
        crawler.signals.connect(middleware.headers_received, signals.headers_received)
        crawler.signals.connect(middleware.bytes_received, signals.bytes_received)
        return middleware

    async def process_request(self, request: Request) -> None:
        meta = request.meta
        if BODY_LIMIT in meta and meta[ALLOW] == request.url:
            if refusal := self._policy.rules.method_refusal(request.method):
                raise Refused(refusal)
            return
        url, kind = without_user_info(request.url), request_kind(request)
        by_rules = not is_allowed(request) and not is_robots(request)
        if BODY_LIMIT in meta or meta.get("dont_obey_robotstxt"):
            kind = "resource"
        if refusal := await self._policy.refusal(url, kind, by_rules=by_rules):
            raise Refused(refusal)
        if BODY_LIMIT not in meta and is_web_url(url):
            await self._policy.await_turn(url)

    async def process_response(self, request: Request, response: Response) -> Response:
        if not await self._policy.accepts(request, response):
            raise Refused(PRIVATE)
        return response

    def headers_received(self, headers: Headers, body_length: object, request: Request) -> None:
        # The status is not known here, so the body is cut off and the response goes on.
        if limit := request.meta.get(BODY_LIMIT):
            request.meta["download_maxsize"] = limit.limit  # for a project's own decompression
            if not limit.admits_headers(media_type_of(headers.get(b"Content-Type")), body_length):
                cut_off(request)

    def bytes_received(self, data: bytes, request: Request) -> None:
        if (limit := request.meta.get(BODY_LIMIT)) and not limit.admits_bytes(len(data)):
            cut_off(request)
