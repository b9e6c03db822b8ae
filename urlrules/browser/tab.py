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

from urlrules.browser.rendered import LocalStorage

_SECONDS_TO_ANSWER = 5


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

    def __init__(self) -> None:
        self.on_request: Callable[[dict[str, Any]], None] = lambda event: None
        self.on_socket: Callable[[WebSocketRoute], None] = lambda route: None
        #: Done, with the cause, once the page or the browser has gone away.
        self.lost: asyncio.Future[str] = asyncio.Future()

    async def open(self, chromium: Browser, user_agent: str | None, stored: LocalStorage) -> None:
        context = await chromium.new_context(
            user_agent=user_agent, accept_downloads=False, service_workers="block"
        )
        self.page = page = await context.new_page()
        page.on("crash", lambda _: self.lose("the page's process ended"))
        page.on("close", lambda _: self.lose("the browser's process ended"))
        page.on("dialog", _dismiss)
        context.on("page", _close_popup)
        await page.add_init_script(script("watch"))
        if stored:
            await page.add_init_script(_call_of(script("seed_storage"), stored))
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
