"""Chromium's life: started by scrapy-playwright's handler, replaced when it dies, and closed."""

import asyncio
import logging
import os
import shutil
from contextlib import suppress
from copy import copy
from itertools import count
from typing import Any

from playwright.async_api import Browser as Chromium
from playwright.async_api import Error
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import Settings
from scrapy.signalmanager import SignalManager
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler as Handler
from scrapy_playwright.page import PageMethod

from urlrules.browser.network import Network
from urlrules.browser.rendered import Crashed, Rendered, RenderOptions, Unavailable
from urlrules.browser.tab import Tab, first_line

logger = logging.getLogger(__name__)

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
#: Chromium gets no network: every address fails to resolve, IP literals too. What a `Tab` does
#: not intercept and answer, such as a popup or Chromium's own traffic, therefore goes nowhere.
#: Playwright itself turns off background networking, component updates and sync.
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    # WebRTC sends UDP without the resolver. Chromium and its headless shell name this differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-gpu",
)
_SECONDS_TO_OPEN, _SECONDS_TO_CLOSE = 60, 10
_INSTALL_CHROMIUM = (
    "install it from the system's packages or with 'playwright install chromium', "
    "or give its path as the browser option."
)


class Browser:
    def __init__(self, crawler: Crawler, network: Network, options: RenderOptions) -> None:
        self._crawler, self._network, self._options = crawler, network, options
        self._program = options.program or next(filter(None, map(shutil.which, _PROGRAMS)), None)
        # Chromium refuses to run as root with its sandbox on.
        self._sandboxed = not (hasattr(os, "geteuid") and os.geteuid() == 0)
        self._handler: Handler | None = None
        #: The browser that opened the latest page; None until one has.
        self._chromium: Chromium | None = None
        self._opening = asyncio.Lock()
        self._numbers = count()

    async def render(self, url: str, response: Response) -> Rendered:
        """Raises Crashed or Unavailable."""
        async with self._opening:
            handler, tab = await self._open(url, response)
        try:
            return await tab.outcome()
        finally:
            try:
                await asyncio.wait_for(tab.close(), _SECONDS_TO_CLOSE)
            except Exception:  # A dead Playwright driver raises no narrower class.
                if handler is self._handler:
                    await self.close()

    async def close(self) -> None:
        """If this process is killed instead, the driver sees its pipe close and ends Chromium."""
        handler, self._handler = self._handler, None
        if handler is None:
            return
        try:
            await asyncio.wait_for(handler.close(), _SECONDS_TO_CLOSE)
        except Exception as error:
            logger.debug(f"The browser did not close in good order: {error!r}")
            # Stopping the driver kills the browser.
            with suppress(Exception):
                await asyncio.wait_for(handler.browser_provider.close(), _SECONDS_TO_CLOSE)

    async def _open(self, url: str, response: Response) -> tuple[Handler, Tab]:
        tab = Tab(self._options, self._network, url, response)
        # If the browser dies while it opens a page, Playwright's call may never return.
        watched = self._chromium if self._handler else None
        if watched:
            watched.on("disconnected", tab.lose_browser)
        try:
            async with asyncio.timeout(_SECONDS_TO_OPEN):
                handler = self._handler or await self._start()
                page = await tab.open(handler.download_request(self._request(tab)))
        except Exception as error:
            await self.close()
            if self._chromium:
                raise Crashed(first_line(error)) from error
            if self._sandboxed and isinstance(error, Error) and "sandbox" in error.message.lower():
                logger.warning("Chromium's sandbox does not work here, so it runs without.")
                self._sandboxed = False
                return await self._open(url, response)
            raise Unavailable(self._why_not(error), _INSTALL_CHROMIUM) from error
        finally:
            if watched:
                watched.remove_listener("disconnected", tab.lose_browser)
        self._chromium = page.context.browser
        return handler, tab

    def _why_not(self, error: Exception) -> str:
        logger.debug(f"Chromium did not start: {error}")
        if self._program is None and "Executable doesn't exist" in str(error):
            return "Chromium was not found"
        return f"Chromium did not start ({first_line(error)})"

    async def _start(self) -> Handler:
        """The handler reads a crawler's settings and starts on its ``engine_started`` signal.

        The crawl's settings are frozen and its engine is long started, so the handler gets a view
        of the crawler with settings and signals of its own.
        """
        view: Crawler = copy(self._crawler)
        view.signals = SignalManager(view)
        view.settings = Settings(
            {
                "PLAYWRIGHT_LAUNCH_OPTIONS": self._launch_options(),
                "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": 0,
            }
        )
        self._handler = handler = Handler.from_crawler(view)
        await view.signals.send_catch_log_async(signals.engine_started)
        return handler

    def _launch_options(self) -> dict[str, Any]:
        return {
            "executable_path": self._program and (shutil.which(self._program) or self._program),
            "args": list(_FLAGS),
            "chromium_sandbox": self._sandboxed,
            # Ctrl-C reaches the driver too, and the crawl still has its open pages to finish.
            "handle_sigint": False,
        }

    def _request(self, tab: Tab) -> Request:
        meta = {
            "verbatim_url": True,
            "playwright": True,
            # A context each, so that no page depends on what an earlier one stored.
            "playwright_context": str(next(self._numbers)),
            "playwright_context_kwargs": {
                "user_agent": self._options.user_agent,
                "accept_downloads": False,
                "service_workers": "block",
            },
            "playwright_include_page": True,
            "playwright_page_init_callback": tab.prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_page_methods": [PageMethod(tab.read)],
        }
        return Request(tab.url, meta=meta)
