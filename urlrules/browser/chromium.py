"""Chromium's life: started when first needed, replaced when it dies, and closed."""

import asyncio
import logging
import os
import shutil
from pathlib import Path

from playwright.async_api import Browser as Chromium
from playwright.async_api import Error, Playwright, async_playwright
from scrapy.statscollectors import StatsCollector

from urlrules.browser.rendered import Crashed, LocalStorage, RenderOptions, Unavailable
from urlrules.browser.tab import Tab, first_line
from urlrules.browser.visit import Result, Visit

logger = logging.getLogger(__name__)

#: The first is Chromium without its user interface, which takes a third less CPU.
_PROGRAMS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
#: Only the last list of features on a command line counts, so this one replaces Playwright's.
_FEATURES_OFF = (
    # A page is loaded from its own URL, and each redirect reaches the interceptor.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect",
    # Playwright relies on these being off.
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding",
    "ThirdPartyStoragePartitioning",
    # Services that have no network to use.
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints",
    "PreconnectToSearch",
    # Processes for an address bar that nobody sees, which are most of a new tab's cost.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess",
    # A new frame for each document of one site.
    "RenderDocument",
)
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
    f"--disable-features={','.join(_FEATURES_OFF)}",
)
_SECONDS_TO_OPEN, _SECONDS_TO_CLEAR, _SECONDS_TO_CLOSE = 60, 5, 10
_NO_TAB = "it opened no tab"
_INSTALL_CHROMIUM = (
    "install it from the system's packages or with 'playwright install chromium', "
    "or give its path as the browser option."
)


class Browser:
    """One Chromium at a time, which lends its tabs to visits."""

    def __init__(self, options: RenderOptions, stats: StatsCollector) -> None:
        self._options, self._stats = options, stats
        self._program = options.program or next(filter(None, map(shutil.which, _PROGRAMS)), None)
        # Chromium refuses to run as root with its sandbox on.
        self._sandboxed = not (hasattr(os, "geteuid") and os.geteuid() == 0)
        self._driver: Playwright | None = None
        self._chromium: Chromium | None = None
        self._has_worked = False
        self._tabs: set[Tab] = set()
        self._idle: list[Tab] = []
        #: Held while Chromium is started or stopped.
        self._changing = asyncio.Lock()

    async def run(self, visit: Visit[Result], stored: LocalStorage) -> Result:
        """Raises Crashed, Unavailable or TooLarge."""
        chromium = await self._running()
        tab = await self._used_tab(chromium, stored) or await self._new_tab(chromium, stored)
        try:
            return await visit.run(tab)
        finally:
            if visit.leaves_tab_usable and await self._clear(tab):
                self._idle.append(tab)
            else:
                await self._close(chromium, tab)

    async def close(self) -> None:
        """If this process is killed instead, the driver sees its pipe close and ends Chromium."""
        async with self._changing:
            await self._stop()

    async def _used_tab(self, chromium: Chromium, stored: LocalStorage) -> Tab | None:
        """Opening a tab starts a process, which costs more than a page does."""
        while self._idle:
            tab = self._idle.pop()
            if tab.stored is stored and not tab.lost.done():
                return tab
            await self._close(chromium, tab)
        return None

    async def _new_tab(self, chromium: Chromium, stored: LocalStorage) -> Tab:
        self._tabs.add(tab := Tab(stored))
        self._stats.inc_value("urlrules/browser/tabs")
        self._stats.max_value("urlrules/browser/most_tabs", len(self._tabs))
        opening = asyncio.create_task(tab.open(chromium, self._options))
        # If the browser dies while it opens a page, Playwright's call may never return.
        tab.lost.add_done_callback(lambda _: opening.cancel())
        try:
            await asyncio.wait([opening], timeout=_SECONDS_TO_OPEN)
        finally:
            opening.cancel()
        error = (
            opening.exception() if opening.done() and not opening.cancelled() else Error(_NO_TAB)
        )
        if error:
            await self._give_up(chromium)
            raise self._failure(error)
        self._has_worked = True
        return tab

    async def _clear(self, tab: Tab) -> bool:
        try:
            return await asyncio.wait_for(tab.clear(), _SECONDS_TO_CLEAR)
        except Exception as error:  # Whatever went wrong, closing the tab mends it.
            logger.debug(f"A tab is not used again: {first_line(error)}")
            return False

    async def _close(self, chromium: Chromium, tab: Tab) -> None:
        self._tabs.discard(tab)
        try:
            await asyncio.wait_for(tab.close(), _SECONDS_TO_CLOSE)
        except Exception:  # A dead Playwright driver raises no narrower class.
            await self._give_up(chromium)

    async def _running(self) -> Chromium:
        async with self._changing:
            if self._chromium and self._chromium.is_connected():
                return self._chromium
            await self._stop()
            try:
                async with asyncio.timeout(_SECONDS_TO_OPEN):
                    self._driver = await async_playwright().start()
                    self._chromium = await self._launch(self._driver)
            except Exception as error:
                failure = self._failure(error)
                await self._stop()
                raise failure from error
            self._chromium.on("disconnected", self._lose_tabs)
            self._stats.inc_value("urlrules/browser/starts")
            return self._chromium

    async def _launch(self, driver: Playwright) -> Chromium:
        try:
            return await driver.chromium.launch(
                executable_path=self._program and (shutil.which(self._program) or self._program),
                args=_FLAGS,
                chromium_sandbox=self._sandboxed,
                # Ctrl-C reaches the driver too, and the crawl still has its open pages to finish.
                handle_sigint=False,
            )
        except Error as error:
            # Only Chromium's own output tells, and no other failure may cost the sandbox.
            if not (self._sandboxed and "sandbox" in error.message.lower()):
                raise
        logger.warning("Chromium's sandbox does not work here, so it runs without.")
        self._sandboxed = False
        return await self._launch(driver)

    def _failure(self, error: BaseException) -> Crashed | Unavailable:
        if self._has_worked:
            return Crashed(first_line(error))
        logger.debug(f"Chromium did not start: {error}")
        own = self._driver and self._driver.chromium.executable_path
        if own and not self._program and not Path(own).exists():
            return Unavailable("Chromium was not found", _INSTALL_CHROMIUM)
        return Unavailable(f"Chromium did not start ({first_line(error)})", _INSTALL_CHROMIUM)

    async def _give_up(self, chromium: Chromium) -> None:
        async with self._changing:
            if chromium is self._chromium:
                await self._stop()

    async def _stop(self) -> None:
        chromium, driver, self._chromium, self._driver = self._chromium, self._driver, None, None
        if chromium:
            chromium.remove_listener("disconnected", self._lose_tabs)
            self._lose_tabs(chromium)
        # Stopping the driver kills a browser that did not close.
        for stop in ([chromium.close] if chromium else []) + ([driver.stop] if driver else []):
            try:
                await asyncio.wait_for(stop(), _SECONDS_TO_CLOSE)
            except Exception as error:
                logger.debug(f"The browser did not close in good order: {error!r}")

    def _lose_tabs(self, _: Chromium) -> None:
        for tab in self._tabs:
            tab.lose("the browser's process ended")
        self._tabs.clear()
        self._idle.clear()
