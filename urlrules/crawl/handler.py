"""The download handler of urlrules' own settings."""

from aiohttp.http import HttpProcessingError
from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, ResponseDataLossError
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached


class TolerantHandler(AiohttpDownloadHandler):
    """Scrapy's aiohttp handler, with its default handler for the hosts that aiohttp cannot read.

    aiohttp is the faster, but refuses responses that browsers and stock Scrapy take: a header of
    over 8 kB, over 128 headers, a repeated Content-Length.
    """

    experimental = False

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._stock: HTTP11DownloadHandler | None = None
        self._odd_hosts: set[str] = set()

    async def download_request(self, request: Request) -> Response:
        host = urlparse_cached(request).netloc
        refusal = None
        if host not in self._odd_hosts:
            try:
                return await super().download_request(request)
            except DownloadFailedError as error:
                cause = error.__cause__ and error.__cause__.__cause__
                if not isinstance(cause, HttpProcessingError):
                    raise
                self._odd_hosts.add(host)
                if request.method not in ("GET", "HEAD"):
                    raise
                refusal = cause
        self._stock = self._stock or HTTP11DownloadHandler.from_crawler(self.crawler)
        try:
            return await self._stock.download_request(request)
        except (DownloadFailedError, ResponseDataLossError):
            # Each takes some things that the other does not, so a retry starts with aiohttp.
            self._odd_hosts.discard(host)
            if refusal:
                said = refusal.message.partition("\n")[0][:60]
                raise DownloadFailedError(f"the response is not valid HTTP ({said})") from refusal
            raise

    async def close(self) -> None:
        await super().close()
        if self._stock:
            await self._stock.close()
