"""The middleware pair, for spiders other than ``site``: two thin callers of one recorder."""

from collections.abc import AsyncIterator
from typing import Any, Self
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.offsite import OffsiteMiddleware
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Headers, Response
from scrapy.settings import BaseSettings

from urlrules import compat
from urlrules.fetch.request_kinds import START
from urlrules.fetch.requests import Refused, cut_off
from urlrules.middleware.recorder import Recorder
from urlrules.options.host_spider import host_spider_options
from urlrules.outcome import Refusal
from urlrules.output.input_errors import refusing_bad_input

RECORDERS: "WeakKeyDictionary[Crawler, Recorder | None]" = WeakKeyDictionary()
_DROPPERS = {RobotsTxtMiddleware: "robots", OffsiteMiddleware: "off-site"}


def add_middlewares(settings: BaseSettings) -> None:
    # Ahead of Scrapy's robots.txt middleware, and between the spider and Scrapy's own filters.
    settings.setdefault_in_component_priority_dict(
        "DOWNLOADER_MIDDLEWARES", UrlRulesDownloaderMiddleware, 40
    )
    settings.setdefault_in_component_priority_dict(
        "SPIDER_MIDDLEWARES", UrlRulesSpiderMiddleware, 950
    )


def _recorder_of(crawler: Crawler) -> Recorder:
    """Raises NotConfigured if no option is given."""
    if crawler not in RECORDERS and crawler.spider:
        with refusing_bad_input():
            given = host_spider_options(crawler.settings, crawler.spider)
            RECORDERS[crawler] = Recorder(crawler, crawler.spider, given) if given else None
    crawler.signals.connect(_forget, signals.engine_stopped)
    if (recorder := RECORDERS.get(crawler)) is None:
        raise NotConfigured
    return recorder


def _forget(sender: Crawler) -> None:
    """A recorder refers to its crawler, and would keep it alive for the rest of the process."""
    RECORDERS.pop(sender, None)


class UrlRulesDownloaderMiddleware:
    """Stands before the network, so it also sees redirects, retries and media downloads.

    An error in a check stops the request too: nothing is caught here.
    """

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(recorder := _recorder_of(crawler))
        if recorder.url_filter.rules.reads_media_type:
            crawler.signals.connect(middleware.headers_received, signals.headers_received)
        return middleware

    def process_request(self, request: Request) -> None:
        self._recorder.requested(request)
        filtered = None if self._recorder.has_admitted(request) else self._recorder.decide(request)
        if filtered and filtered.refusal and not filtered.fetch:
            self._refuse(request, filtered.refusal)

    def headers_received(self, headers: Headers, request: Request) -> None:
        # The status is not known here, so the body is cut off and the response goes on.
        if self._recorder.type_refusal(request, headers):
            cut_off(request)

    def process_response(self, request: Request, response: Response) -> Response:
        refusal = self._recorder.type_refusal(request, response.headers)
        if refusal and response.status < 300:
            self._refuse(request, refusal)
        self._recorder.answered(request, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, Refused):
            return
        reason, said = "failed", ""
        if isinstance(exception, IgnoreRequest):
            reasons = (it for by, it in _DROPPERS.items() if compat.was_raised_by(exception, by))
            reason, said = next(reasons, reason), str(exception)
        self._recorder.failed(request, Refusal(reason, None, said or repr(exception)))

    def _refuse(self, request: Request, refusal: Refusal) -> None:
        self._recorder.refused(request, refusal)
        raise Refused(refusal)


class UrlRulesSpiderMiddleware:
    """Prunes a spider's requests before the queue, and applies the index rules to its items."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(_recorder_of(crawler))

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if isinstance(output, Request):
                output.meta[START] = output.url
                if self._recorder.admits(output, None):
                    yield output
            elif self._recorder.keeps(output, None):
                yield output

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Request):
                # A spider that hands a response's meta on hands this on too. A retry may keep it.
                if START in output.meta and output.meta[START] != output.url:
                    del output.meta[START]
                if self._recorder.admits(output, response):
                    yield output
            elif self._recorder.keeps(output, response):
                yield output
