"""The download handler of urlrules' own settings."""

from aiohttp import ClientConnectorSSLError
from aiohttp.http import HttpProcessingError
from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    DownloadConnectionRefusedError,
    DownloadFailedError,
    ResponseDataLossError,
)
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached


class TolerantHandler(AiohttpDownloadHandler):
    """Scrapy's aiohttp handler, with its default handler for the hosts that aiohttp cannot read.

    aiohttp is the faster, but refuses what browsers and stock Scrapy take: a header of over 8 kB,
    over 128 headers, a repeated Content-Length, a TLS server without secure renegotiation.
    """

    experimental = False

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._stock: HTTP11DownloadHandler | None = None
        self._odd_hosts: set[str] = set()

    async def download_request(self, request: Request) -> Response:
        host = urlparse_cached(request).netloc
        objection = None
        if host not in self._odd_hosts:
            try:
                return await super().download_request(request)
            except (DownloadFailedError, DownloadConnectionRefusedError) as error:
                if not (objection := _objection(error)):
                    raise
                self._odd_hosts.add(host)
                if request.method not in ("GET", "HEAD"):
                    raise
        self._stock = self._stock or HTTP11DownloadHandler.from_crawler(self.crawler)
        try:
            response = await self._stock.download_request(request)
        except (DownloadFailedError, ResponseDataLossError) as error:
            # Each takes some things that the other does not, so a retry starts with aiohttp.
            self._odd_hosts.discard(host)
            if objection:
                raise DownloadFailedError(objection) from error
            raise
        if "dataloss" in response.flags:
            self._odd_hosts.discard(host)
        return response

    async def close(self) -> None:
        await super().close()
        if self._stock:
            await self._stock.close()


def _objection(error: Exception) -> str | None:
    """What aiohttp has against the way a server speaks. A bad certificate is another matter."""
    cause = error.__cause__
    if isinstance(cause, ClientConnectorSSLError):
        return f"the TLS handshake failed ({cause.os_error})"
    if cause and isinstance(cause.__cause__, HttpProcessingError):
        said = cause.__cause__.message.partition("\n")[0][:60]
        return f"the response is not valid HTTP ({said})"
    return None
