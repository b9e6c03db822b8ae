"""A page's WebSockets, carried by the crawl because the browser has no network."""

import asyncio
import logging
from contextlib import AsyncExitStack
from socket import AF_INET, AddressFamily

import aiohttp
from aiohttp.abc import ResolveResult
from playwright.async_api import Page, WebSocketRoute
from scrapy import Request
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware

from urlrules.browser.network import Ask, Network, Unanswered, as_sent
from urlrules.browser.rendered import RenderOptions
from urlrules.browser.settling import Activity
from urlrules.fetch.private_addresses import AddressGuard, check_addresses
from urlrules.fetch.requests import Refused
from urlrules.urls.parts import origin_of

logger = logging.getLogger(__name__)


class SocketRelay:
    """One socket. Rules, credentials and the proxy go by the http(s) form of its URL."""

    def __init__(
        self, options: RenderOptions, network: Network, page: Page, route: WebSocketRoute
    ) -> None:
        self._options, self._network, self._page, self._route = options, network, page, route
        self._url = as_sent("http" + route.url.removeprefix("ws"))
        #: What the page has sent; None when it closes the socket.
        self._outgoing: asyncio.Queue[str | bytes | None] = asyncio.Queue()
        route.on_message(self._outgoing.put_nowait)
        route.on_close(lambda code, reason: self._outgoing.put_nowait(None))

    async def run(self, activity: Activity) -> None:
        try:
            async with AsyncExitStack() as stack:
                with activity.request():
                    await self._network.check(self._url)
                    request = await self._request()
                    session = await stack.enter_async_context(self._session(request))
                    socket = await self._connect(session, request)
                sending = asyncio.create_task(self._send(socket))
                try:
                    async for message in socket:
                        if isinstance(message.data, str | bytes):
                            activity.stir()
                            self._route.send(message.data)
                finally:
                    sending.cancel()
        except (Unanswered, Refused, aiohttp.ClientError, OSError, ValueError) as error:
            self._log(error)
        await self._route.close()

    async def _request(self) -> Request:
        crawler = self._network.crawler
        headers = {"Origin": origin_of(self._page.url)}
        if agent := crawler.settings["USER_AGENT"]:
            headers["User-Agent"] = agent
        if cookies := await self._page.context.cookies(self._url):
            headers["Cookie"] = "; ".join(f"{it['name']}={it['value']}" for it in cookies)
        request = self._network.request(Ask(self._url, "GET", headers))
        if proxies := crawler.get_downloader_middleware(HttpProxyMiddleware):
            proxies.process_request(request)
        return request

    def _session(self, request: Request) -> aiohttp.ClientSession:
        """A proxy resolves the name itself, and may well be at a private address."""
        guard = None if request.meta.get("proxy") else self._network.policy.guard
        trace = aiohttp.TraceConfig()
        trace.on_request_redirect.append(_refuse_redirect)
        connector = aiohttp.TCPConnector(resolver=_GuardedResolver(guard))
        return aiohttp.ClientSession(connector=connector, trace_configs=[trace])

    async def _connect(
        self, session: aiohttp.ClientSession, request: Request
    ) -> aiohttp.ClientWebSocketResponse:
        headers = dict(request.headers.to_tuple_list())
        # Through a tunnel, the proxy's password is for the proxy alone.
        for_proxy = {}
        if self._url.startswith("https:") and "Proxy-Authorization" in headers:
            for_proxy["Proxy-Authorization"] = headers.pop("Proxy-Authorization")
        return await session.ws_connect(
            self._url,
            protocols=self._route.protocols,
            headers=headers,
            proxy=request.meta.get("proxy"),
            proxy_headers=for_proxy or None,
            ssl=self._network.crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
            max_msg_size=self._options.size_limit,
        )

    async def _send(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        try:
            while (message := await self._outgoing.get()) is not None:
                if isinstance(message, str):
                    await socket.send_str(message)
                else:
                    await socket.send_bytes(message)
        except (aiohttp.ClientError, OSError, UnicodeError) as error:
            self._log(error)
        await socket.close()

    def _log(self, error: Exception) -> None:
        """By its origin alone, since a socket's URL often holds a token."""
        logger.debug(f"A WebSocket to {origin_of(self._url)} failed: {type(error).__name__}")


async def _refuse_redirect(*_: object) -> None:
    """aiohttp would follow it to a URL that no rule has seen. A browser follows none."""
    raise Unanswered("redirect")


class _GuardedResolver(aiohttp.ThreadedResolver):
    """Raises Refused before aiohttp connects to a private address."""

    def __init__(self, guard: AddressGuard | None) -> None:
        super().__init__()
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: AddressFamily = AF_INET
    ) -> list[ResolveResult]:
        results = await super().resolve(host, port, family)
        await check_addresses(self._guard, host, (result["host"] for result in results))
        return results
