"""A page's WebSockets, carried by the crawl because the browser has no network."""

import asyncio
import logging

import aiohttp
from playwright.async_api import Page, WebSocketRoute
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware

from urlrules.browser.network import Ask, Network, Unanswered, as_sent
from urlrules.browser.rendered import RenderOptions
from urlrules.browser.settling import Activity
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
        guard = aiohttp.TraceConfig()
        guard.on_request_redirect.append(_refuse_redirect)
        try:
            async with aiohttp.ClientSession(trace_configs=[guard]) as session:
                with activity.request():
                    await self._network.check(self._url)
                    socket = await self._connect(session)
                sending = asyncio.create_task(self._send(socket))
                try:
                    async for message in socket:
                        if isinstance(message.data, str | bytes):
                            activity.stir()
                            self._route.send(message.data)
                finally:
                    sending.cancel()
        except (Unanswered, aiohttp.ClientError, OSError, ValueError) as error:
            logger.debug(f"The browser got no WebSocket to {self._url}: {type(error).__name__}")
        await self._route.close()

    async def _connect(self, session: aiohttp.ClientSession) -> aiohttp.ClientWebSocketResponse:
        crawler = self._network.crawler
        headers = {"Origin": origin_of(self._page.url)}
        if agent := crawler.settings["USER_AGENT"]:
            headers["User-Agent"] = agent
        if cookies := await self._page.context.cookies(self._url):
            headers["Cookie"] = "; ".join(f"{it['name']}={it['value']}" for it in cookies)
        request = self._network.request(Ask(self._url, "GET", headers))
        if proxies := crawler.get_downloader_middleware(HttpProxyMiddleware):
            proxies.process_request(request)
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
            ssl=crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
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
            logger.debug(f"The WebSocket to {self._url} broke: {type(error).__name__}")
        await socket.close()


async def _refuse_redirect(*_: object) -> None:
    """aiohttp would follow it to a URL that no rule has seen. A browser follows none."""
    raise Unanswered("redirect")
