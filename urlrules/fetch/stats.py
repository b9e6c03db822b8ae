"""Scrapy's ``downloader/`` stats, without writing each request out only to measure it."""

from scrapy import Request
from scrapy.downloadermiddlewares.stats import DownloaderStats
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached
from twisted.web.http import RESPONSES

from urlrules import compat

_REQUEST_FRAME, _RESPONSE_FRAME = (
    len(b"  HTTP/1.1\r\nHost: \r\n\r\n"),
    len(b"HTTP/1.1 200 \r\n\r\n"),
)


class LeanDownloaderStats(DownloaderStats):
    """Counts what its base class does, for requests whose bodies are in memory."""

    async def process_request(self, request: Request) -> None:  # type: ignore[override]
        url, add = urlparse_cached(request), self.stats.inc_value
        target = len(url.path or "/") + sum(len(it) + 1 for it in (url.params, url.query) if it)
        line = len(request.method) + target + len(url.hostname or "") + _REQUEST_FRAME
        add("downloader/request_count")
        add(f"downloader/request_method_count/{request.method}")
        add("downloader/request_bytes", line + _size(request.headers) + len(request.body))

    async def process_response(self, request: Request, response: Response) -> Response:  # type: ignore[override]
        line, add = len(RESPONSES.get(response.status, b"")) + _RESPONSE_FRAME, self.stats.inc_value
        add("downloader/response_count")
        add(f"downloader/response_status_count/{response.status}")
        add("downloader/response_bytes", line + _size(response.headers) + len(response.body))
        return response


def _size(headers: Headers) -> int:
    return sum([len(name) + len(value) + 4 for name, value in compat.header_pairs(headers)])
