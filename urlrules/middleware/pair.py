"""The middleware pair: two thin callers of one checkpoint."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured, StopDownload
from scrapy.http import Headers, Response
from scrapy.settings import BaseSettings

from urlrules.fetch.requests import METER
from urlrules.middleware.recorder import Guest
from urlrules.middleware.request_filter import CHECKPOINTS, START, Checkpoint
from urlrules.options.host_spider import guest_options
from urlrules.outcome import Ruling
from urlrules.output.input_errors import refusing_bad_input
from urlrules.parse.media_types import media_type_of


class Refused(IgnoreRequest):
    """What an errback gets for a request that the rules stopped."""

    def __init__(self, ruling: Ruling) -> None:
        super().__init__(
            f"urlrules: {ruling.reason}" + (f" ({ruling.rule})" if ruling.rule else "")
        )
        self.ruling = ruling


def add_middlewares(settings: BaseSettings) -> None:
    # Ahead of Scrapy's robots.txt middleware, and between the spider and Scrapy's own filters.
    settings.setdefault_in_component_priority_dict(
        "DOWNLOADER_MIDDLEWARES", UrlRulesDownloaderMiddleware, 40
    )
    settings.setdefault_in_component_priority_dict(
        "SPIDER_MIDDLEWARES", UrlRulesSpiderMiddleware, 950
    )


def _checkpoint(crawler: Crawler) -> Checkpoint | None:
    if crawler not in CHECKPOINTS and crawler.spider:
        with refusing_bad_input():
            given = guest_options(crawler.settings, crawler.spider)
            CHECKPOINTS[crawler] = Guest(crawler, crawler.spider, given) if given else None
    crawler.signals.connect(_forget, signals.engine_stopped)
    return CHECKPOINTS.get(crawler)


def _forget(sender: Crawler) -> None:
    """A checkpoint refers to its crawler, and would keep it alive for the rest of the process."""
    CHECKPOINTS.pop(sender, None)


class UrlRulesDownloaderMiddleware:
    """Stands before the network, so it also sees redirects, retries and media downloads.

    An error in a check stops the request too: nothing is caught here.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "UrlRulesDownloaderMiddleware":
        checkpoint = _checkpoint(crawler)
        if checkpoint is None:
            raise NotConfigured
        if isinstance(checkpoint, Guest):
            middleware: UrlRulesDownloaderMiddleware = _RecordingMiddleware(checkpoint)
        else:
            middleware = cls(checkpoint)
            crawler.signals.connect(middleware.bytes_received, signals.bytes_received)
        if checkpoint.reads_headers:
            crawler.signals.connect(middleware.headers_received, signals.headers_received)
        return middleware

    def process_request(self, request: Request) -> None:
        decision = self._checkpoint.decide(request)
        if decision and decision.ruling and not decision.fetch:
            self._checkpoint.refused(request, decision.ruling)
            raise Refused(decision.ruling)

    def headers_received(self, headers: Headers, body_length: Any, request: Request) -> None:
        # The status is not known here, so the body is cut off and the response goes on.
        media_type = media_type_of(headers.get(b"Content-Type"))
        cut = self._checkpoint.refusal_of_type(request, media_type)
        if meter := request.meta.get(METER):
            request.meta["download_maxsize"] = meter.limit  # for a project's own decompression
            meter.received = 0
            if isinstance(body_length, int) and not meter.keeps_start:
                cut = cut or meter.too_large(body_length)
            meter.cut = cut
        if cut:
            _cut_off(request)

    def bytes_received(self, data: bytes, request: Request) -> None:
        if meter := request.meta.get(METER):
            meter.received += len(data)
            meter.cut = meter.too_large(meter.received)
            if meter.cut:
                _cut_off(request)


def _cut_off(request: Request) -> None:
    request.meta["dont_cache"] = True
    raise StopDownload(fail=False)


class _RecordingMiddleware(UrlRulesDownloaderMiddleware):
    """For a spider that is not ours, which does not itself record how each request ended."""

    def __init__(self, guest: Guest) -> None:
        super().__init__(guest)
        self._guest = guest

    def process_request(self, request: Request) -> None:
        self._guest.requested(request)
        if not self._guest.has_admitted(request):
            super().process_request(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status < 300 and self._guest.reads_headers:
            media_type = media_type_of(response.headers.get(b"Content-Type"))
            if ruling := self._guest.refusal_of_type(request, media_type):
                self._guest.refused(request, ruling)
                raise Refused(ruling)
        self._guest.answered(request, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not isinstance(exception, Refused):
            said = str(exception) if isinstance(exception, IgnoreRequest) else ""
            reason = (
                "robots" if "robots.txt" in said else "off-site" if "offsite" in said else "failed"
            )
            self._guest.failed(request, Ruling(reason, None, said or repr(exception)))


class UrlRulesSpiderMiddleware:
    """Prunes a spider's requests before the queue, and applies the index rules to its items."""

    def __init__(self, guest: Guest) -> None:
        self._guest = guest

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        guest = _checkpoint(crawler)
        # ``site`` puts its links to the gate before they are requests.
        if not isinstance(guest, Guest):
            raise NotConfigured
        return cls(guest)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if isinstance(output, Request):
                output.meta[START] = output.url
                if self._guest.admits(output, None):
                    yield output
            elif self._guest.keeps(output, None):
                yield output

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Request):
                # A spider that hands a response's meta on hands this on too. A retry may keep it.
                if START in output.meta and output.meta[START] != output.url:
                    del output.meta[START]
                if self._guest.admits(output, response):
                    yield output
            elif self._guest.keeps(output, response):
                yield output
