"""The download handler of urlrules' own settings."""

from socket import AF_INET

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, ResponseDataLossError
from scrapy.http import Response

from urlrules import compat
from urlrules.fetch.client import Client
from urlrules.fetch.connection import Unreadable
from urlrules.fetch.private_addresses import AddressGuard, look_up
from urlrules.fetch.requests import BODY_LIMIT
from urlrules.urls.parts import host_of, hostname, without_user_info

#: With any of these set, Scrapy's default handler serves every request.
_NOT_SUPPORTED = (
    "DOWNLOAD_BIND_ADDRESS",
    "DOWNLOAD_TLS_MAX_VERSION",
    "DOWNLOAD_TLS_MIN_VERSION",
    "DOWNLOADER_CLIENT_TLS_CIPHERS",
    "DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING",
)


class HttpHandler(BaseDownloadHandler):
    """Fetches ``site``'s requests with `Client`, and all others with Scrapy's default handler.

    That one also takes the hosts whose answers llhttp refuses and browsers take, such as those
    with a repeated Content-Length.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        policy = getattr(crawler.spider, "fetch_policy", None)
        self._guard: AddressGuard | None = policy and policy.guard
        supported = not any(map(crawler.settings.getpriority, _NOT_SUPPORTED))
        self._client = Client(crawler, self._guard) if supported else None
        self._stock: HTTP11DownloadHandler | None = None
        self._odd_hosts: set[str] = set()

    async def download_request(self, request: Request) -> Response:
        host, objection = host_of(request.url), None
        is_plain = BODY_LIMIT in request.meta and "bindaddress" not in request.meta
        if self._client and is_plain and host not in self._odd_hosts:
            try:
                return await self._client.download(request)
            except Unreadable as error:
                objection = str(error)
                self._odd_hosts.add(host)
                if request.method not in ("GET", "HEAD"):
                    raise
        try:
            response = await self._download_as_scrapy_does(request)
        except (DownloadFailedError, ResponseDataLossError) as error:
            # Each takes some things that the other does not, so a retry starts with `Client`.
            self._odd_hosts.discard(host)
            if objection:
                raise DownloadFailedError(objection) from error
            raise
        if "dataloss" in response.flags:
            self._odd_hosts.discard(host)
        return response

    async def close(self) -> None:
        for part in self._client, self._stock:
            if part:
                await part.close()

    async def _download_as_scrapy_does(self, request: Request) -> Response:
        name = hostname(without_user_info(request.url) + "/")
        if self._guard and not request.meta.get("proxy") and await self._guard.guards(name):
            [(*_, address), *_] = await look_up(name, 0, self._guard, AF_INET)
            compat.pin_address(self.crawler.settings, name, str(address[0]))
        self._stock = self._stock or HTTP11DownloadHandler.from_crawler(self.crawler)
        return await self._stock.download_request(request)
