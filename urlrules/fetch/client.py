"""One HTTP exchange through aiohttp, with the signals and the exceptions of a Scrapy handler."""

import ssl
import time
from functools import cached_property
from typing import Any

import aiohttp
from aiohttp.http import HttpProcessingError
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    StopDownload,
)
from scrapy.http import Response
from yarl import URL

from urlrules import compat
from urlrules.fetch.private_addresses import AddressGuard, GuardedResolver
from urlrules.urls.parts import host_of

_MAX_HEADER_SIZE, _MAX_HEADERS = 16 * 1024, 1000
#: Idle connections are kept for this long, and to this many hosts, so that files do not run out.
_KEEP_ALIVE, _MAX_KEPT_HOSTS = 15, 64


class Unreadable(DownloadFailedError):
    """aiohttp objects to the way in which the server speaks."""


class Client:
    """Downloads with a pool of connections. Redirects, cookies and decoding are not its job."""

    def __init__(self, crawler: Crawler, guard: AddressGuard | None) -> None:
        self._signals, self._settings, self._guard = crawler.signals, crawler.settings, guard
        self._spider = crawler.spider
        #: By whether they go through a proxy, whose own address may be private.
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._kept_hosts: dict[str, float] = {}

    async def download(self, request: Request) -> Response:
        timeout, began = request.meta.get("download_timeout", 180), time.monotonic()
        try:
            async with await self._send(request, timeout, began) as answer:
                request.meta["download_latency"] = time.monotonic() - began
                return await self._read(request, answer)
        except TimeoutError as error:
            late = f"Getting {request.url} took longer than {timeout} seconds."
            raise DownloadTimeoutError(late) from error
        except aiohttp.ClientError as error:
            raise _as_scrapy_s(error) from error

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _send(self, request: Request, timeout: float, now: float) -> aiohttp.ClientResponse:
        proxy, is_tls = request.meta.get("proxy"), request.url.startswith("https:")
        headers, for_proxy = compat.header_pairs(request.headers), None
        if proxy and is_tls:
            # Through a tunnel, the proxy's password is for the proxy alone.
            for_proxy = {name: it for name, it in headers if name.lower() == "proxy-authorization"}
            headers = [pair for pair in headers if pair[0] not in for_proxy]
        if not self._keeps_alive(host_of(request.url), now):
            headers.append(("Connection", "close"))
        return await self._session(bool(proxy)).request(
            request.method,
            _as_sent(request.url),
            data=request.body or None,
            headers=headers,
            timeout=aiohttp.ClientTimeout(timeout),
            ssl=self._tls if is_tls or (proxy and proxy.startswith("https:")) else True,
            allow_redirects=False,
            proxy=proxy and (proxy if "://" in proxy else f"http://{proxy}"),
            proxy_headers=for_proxy,
        )

    async def _read(self, request: Request, answer: aiohttp.ClientResponse) -> Response:
        headers, chunks, flags, stop = compat.headers_of(answer.raw_headers), [], [], None
        try:
            length = answer.content_length
            stop = self._signal(
                signals.headers_received, request, headers=headers, body_length=length
            )
            while not stop and (chunk := await answer.content.readany()):
                chunks.append(chunk)
                stop = self._signal(signals.bytes_received, request, data=chunk)
        except aiohttp.ClientPayloadError:
            flags.append("dataloss")
        body = b"".join(chunks)
        flags += ["download_stopped"] if stop else []
        protocol = "HTTP/{}.{}".format(*answer.version or (1, 1))
        kind = compat.response_class(headers, request.url, body)
        response = kind(
            request.url, status=answer.status, body=body, flags=flags, protocol=protocol
        )
        response.headers = headers  # As an argument, they would be copied.
        if stop and stop.fail:
            stop.response = response
            raise stop
        return response

    def _signal(self, signal: object, request: Request, **values: Any) -> StopDownload | None:
        results = self._signals.send_catch_log(
            signal, request=request, spider=self._spider, dont_log=StopDownload, **values
        )
        errors = (getattr(result, "value", None) for _, result in results)
        return next((error for error in errors if isinstance(error, StopDownload)), None)

    def _keeps_alive(self, host: str, now: float) -> bool:
        hosts = self._kept_hosts
        if hosts.pop(host, None) is None and len(hosts) >= _MAX_KEPT_HOSTS:
            idlest = next(iter(hosts))
            if now - hosts[idlest] < _KEEP_ALIVE:
                return False
            del hosts[idlest]
        hosts[host] = now
        return True

    def _session(self, proxied: bool) -> aiohttp.ClientSession:
        if proxied not in self._sessions:
            resolver = GuardedResolver(None if proxied else self._guard)
            self._sessions[proxied] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    resolver=resolver, limit=0, keepalive_timeout=_KEEP_ALIVE
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
                max_line_size=_MAX_HEADER_SIZE,
                max_field_size=_MAX_HEADER_SIZE,
                max_headers=_MAX_HEADERS,
            )
        return self._sessions[proxied]

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        # From Python 3.13 on, this refuses the certificates of many a company's own authority.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if not self._settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context


def _as_sent(url: str) -> URL:
    """yarl would drop an empty query, and some sites redirect /q to /q? for good."""
    parsed = URL(url, encoded=True)
    if url.endswith("?") and not parsed.raw_query_string:
        return parsed.with_path(f"{parsed.raw_path}?", encoded=True)
    return parsed


def _as_scrapy_s(error: aiohttp.ClientError) -> Exception:
    if isinstance(error, aiohttp.ClientConnectorSSLError):
        return Unreadable(f"the TLS handshake failed ({error.os_error})")
    if isinstance(error.__cause__, HttpProcessingError):
        said = error.__cause__.message.partition("\n")[0][:60]
        return Unreadable(f"the response is not valid HTTP ({said})")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return CannotResolveHostError(str(error))
    if isinstance(error, aiohttp.ClientConnectorError):
        return DownloadConnectionRefusedError(str(error))
    return DownloadFailedError(str(error))
