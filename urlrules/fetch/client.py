"""One HTTP exchange, with the signals and the exceptions of a Scrapy handler."""

import asyncio
import re
import time
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError, StopDownload
from scrapy.http import Headers, Response

from urlrules import compat
from urlrules.fetch.connection import Answer, Unanswered
from urlrules.fetch.pool import Pool, Route
from urlrules.fetch.private_addresses import AddressGuard

#: The scheme, the host with its port, and what a server is asked for.
_URL = re.compile(r"(https?)://(?:[^/?#]*@)?([^/?#\s]+)/?([^#\s]*)(?:#.*)?", re.ASCII)
_WITH_BODY = ("POST", "PUT", "PATCH")
_PROXY_LOGIN = b"Proxy-Authorization"


class Client:
    """Downloads with a pool of connections. Redirects, cookies and decoding are not its job."""

    def __init__(self, crawler: Crawler, guard: AddressGuard | None) -> None:
        self._crawler = crawler
        self._pool = Pool(guard, verifies=crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"))

    async def download(self, request: Request) -> Response:
        timeout = request.meta.get("download_timeout", 180)
        download = _Download(self._crawler, request)
        try:
            async with asyncio.timeout(timeout or None):
                answer = await self._exchange(download, *_written(request))
        except TimeoutError as error:
            late = f"Getting {request.url} took longer than {timeout} seconds."
            raise DownloadTimeoutError(late) from error
        return download.response(answer)

    async def close(self) -> None:
        self._pool.close()

    async def _exchange(self, download: "_Download", route: Route, message: bytes) -> Answer:
        method, idle = download.request.method, self._pool.take(route)
        while True:
            connection = idle or await self._pool.open(route)
            answer = Answer(download.takes_head, download.takes_chunk, has_body=method != "HEAD")
            try:
                await connection.exchange(message, answer)
                break
            except Unanswered:
                # A server may close an idle connection just as a request is on its way.
                if not idle or method not in ("GET", "HEAD"):
                    raise
                idle = None
        if answer.leaves_open:
            self._pool.keep(route, connection)
        else:
            connection.transport.abort()
        return answer


class _Download:
    """Tells Scrapy's components of an answer as it arrives, and makes a response of it."""

    _headers: Headers

    def __init__(self, crawler: Crawler, request: Request) -> None:
        self._crawler, self.request = crawler, request
        self._began = time.monotonic()
        self._stop: StopDownload | None = None

    def takes_head(self, answer: Answer) -> bool:
        self.request.meta["download_latency"] = time.monotonic() - self._began
        self._headers = headers = compat.headers_of(answer.headers)
        return self._goes_on(signals.headers_received, headers=headers, body_length=answer.length)

    def takes_chunk(self, chunk: bytes) -> bool:
        return self._goes_on(signals.bytes_received, data=chunk)

    def response(self, answer: Answer) -> Response:
        url, body = self.request.url, b"".join(answer.chunks)
        flags = ["download_stopped"] if self._stop else ["dataloss"] if answer.broke_off else []
        kind = compat.response_class(self._headers, url, body)
        response = kind(
            url, status=answer.status, body=body, flags=flags, protocol=f"HTTP/{answer.version}"
        )
        response.headers = self._headers  # As an argument, they would be copied.
        if self._stop and self._stop.fail:
            self._stop.response = response
            raise self._stop
        return response

    def _goes_on(self, signal: object, **values: Any) -> bool:
        for _, result in self._crawler.signals.send_catch_log(
            signal, request=self.request, spider=self._crawler.spider, **values
        ):
            if isinstance(error := getattr(result, "value", None), StopDownload):
                self._stop = error
        return self._stop is None


def _written(request: Request) -> tuple[Route, bytes]:
    """A request's route and its bytes. Raises ValueError if a line break would add to them."""
    if not (parts := _URL.fullmatch(request.url)):
        raise ValueError("the URL has no host, or has white space in it")
    scheme, host, rest = parts.groups()
    route, target = Route(f"{scheme}://{host}"), f"/{rest}"
    headers = compat.header_pairs(request.headers)
    if proxy := request.meta.get("proxy"):
        route = route._replace(proxy=proxy if "://" in proxy else f"http://{proxy}")
        if scheme == "http":
            target = route.origin + target
        else:
            # Through a tunnel, the proxy's password is for the proxy alone.
            route = route._replace(proxy_login=request.headers.get(_PROXY_LOGIN))
            headers = [it for it in headers if it[0].title() != _PROXY_LOGIN]
    names = set(map(bytes.lower, request.headers))
    if b"host" not in names:
        headers.insert(0, (b"Host", host.encode()))
    if (request.body or request.method in _WITH_BODY) and b"content-length" not in names:
        headers.append((b"Content-Length", b"%d" % len(request.body)))
    lines = [f"{request.method} {target} HTTP/1.1".encode(), *map(b": ".join, headers)]
    everything = b"".join([*lines, route.proxy_login or b""])
    if b"\n" in everything or b"\r" in everything:
        raise ValueError("a header of the request has a line break in it")
    return route, b"\r\n".join([*lines, b"", request.body])
