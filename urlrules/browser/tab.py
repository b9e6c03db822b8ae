"""A tab of Chromium with cookies and storage of its own, whose every request is held back.

Requests are intercepted through the DevTools protocol, because Playwright's routes are not
consulted about the target of a redirect.
"""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import Browser, CDPSession, Dialog, Error, Page, WebSocketRoute

from urlrules.browser.network import as_sent
from urlrules.browser.rendered import LocalStorage, RenderOptions
from urlrules.urls.parts import origin_of

_SECONDS_TO_ANSWER = 5
#: Pages after which a tab is replaced, so that what they leak does not pile up.
_MOST_USES = 100


@cache
def script(name: str) -> str:
    """The text of one of this package's ``.js`` files."""
    return files("urlrules.browser").joinpath(f"{name}.js").read_text("utf-8")


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0].strip() or type(error).__name__


class Tab:
    """A page in a browser context of its own. Its user answers `on_request` and `on_socket`."""

    page: Page
    session: CDPSession
    main_frame: str

    def __init__(self, stored: LocalStorage) -> None:
        #: What its pages find in localStorage.
        self.stored = stored
        self._uses = 0
        #: Whether a frame or a popup may have stored something where `clear` does not look.
        self._has_had_others = False
        self.on_request: Callable[[dict[str, Any]], None] = lambda event: None
        self.on_socket: Callable[[WebSocketRoute], None] = lambda route: None
        #: Done, with the cause, once the page or the browser has gone away.
        self.lost: asyncio.Future[str] = asyncio.Future()

    async def open(self, chromium: Browser, options: RenderOptions) -> None:
        context = await chromium.new_context(
            user_agent=options.user_agent, accept_downloads=False, service_workers="block"
        )
        self.page = page = await context.new_page()
        page.on("crash", lambda _: self.lose("the page's process ended"))
        page.on("close", lambda _: self.lose("the browser's process ended"))
        page.on("dialog", _dismiss)
        context.on("page", _close_popup)
        page.on("frameattached", self._note_other)
        page.on("popup", self._note_other)
        parts = ",".join(map(script, ("scroll", "press", "serialize")))
        asked = json.dumps({"click": options.click, "limit": options.size_limit})
        await page.add_init_script(f"({script('growth')})({parts}, {asked});\n{script('watch')}")
        if self.stored:
            await page.add_init_script(_call_of(script("seed_storage"), self.stored))
        await page.route_web_socket(lambda _: True, lambda route: self.on_socket(route))
        self.session = session = await context.new_cdp_session(page)
        self.main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", lambda event: self.on_request(event))
        await session.send("Fetch.enable")

    async def go(self, url: str, cookies: list[Any]) -> None:
        """Return as soon as the URL's document has replaced the last."""
        if cookies:
            with suppress(Error):  # Chromium is stricter about cookies than Scrapy is.
                await self.page.context.add_cookies(cookies)
        await self.page.goto(url, wait_until="commit", timeout=0)

    async def call(self, function: str, *arguments: object) -> Any:
        """What a JavaScript function gives in the page. Raises Playwright's Error."""
        expression = _call_of(function, *arguments)
        asked = {"expression": expression, "returnByValue": True, "awaitPromise": True}
        answer = await self.session.send("Runtime.evaluate", asked)
        if "exceptionDetails" in answer:
            raise Error(answer["result"].get("description", "a script failed"))
        return answer["result"].get("value")

    def lose(self, cause: str) -> None:
        if not self.lost.done():
            self.lost.set_result(cause)

    async def is_alive(self) -> bool:
        """Asks the browser, since the error of a call may come before the news of a crash."""
        try:
            await asyncio.wait_for(self.session.send("Target.getTargetInfo"), _SECONDS_TO_ANSWER)
        except Exception:  # A dead Playwright driver raises no narrower class.
            return False
        return not self.lost.done()

    async def clear(self) -> bool:
        """Make the tab as good as new for another page, if that can be done."""
        self._uses += 1
        if self._has_had_others or self._uses >= _MOST_USES:
            return False
        origin, send = origin_of(as_sent(self.page.url)), self.session.send
        if self._uses == 1:
            await self.page.add_init_script(script("forget"))
        # The page has to go first, since it may store something as it leaves.
        await self.page.goto("about:blank", wait_until="commit", timeout=0)
        await asyncio.gather(
            send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"}),
            send("Network.clearBrowserCookies"),
        )
        return not self._has_had_others

    def _note_other(self, _: object) -> None:
        self._has_had_others = True

    async def close(self) -> None:
        with suppress(Error):
            await self.page.context.close()


def _call_of(function: str, *arguments: object) -> str:
    return f"({function})(...{json.dumps(arguments)})"


async def _dismiss(dialog: Dialog) -> None:
    with suppress(Error):
        await dialog.dismiss()


async def _close_popup(popup: Page) -> None:
    with suppress(Error):
        await popup.close()
