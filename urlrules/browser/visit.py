"""One try at one page: answering its requests, and what comes of it.

Requests are intercepted through the DevTools protocol. Playwright's routes, on which
scrapy-playwright's hooks rest, are not consulted about the target of a redirect.
"""

import asyncio
import logging
import time
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error, Page, WebSocketRoute
from scrapy import Request
from scrapy.http import Response

from urlrules.browser.failed_requests import FailedRequests
from urlrules.browser.network import Answer, Ask, Network, Unanswered, as_sent
from urlrules.browser.rendered import Crashed, Rendered, RenderOptions
from urlrules.browser.settling import WATCH, Activity, is_empty, settled_html
from urlrules.browser.sockets import SocketRelay
from urlrules.errors import TooLarge
from urlrules.fetch.retry import FetchFailure
from urlrules.parse.media_types import media_type_of
from urlrules.rules import normalize
from urlrules.urls.parts import origin_of

logger = logging.getLogger(__name__)

#: The protocol's resource types that add nothing to a page's text or links.
_NEEDLESS = frozenset(
    {"Image", "Media", "Font", "TextTrack", "Manifest", "Ping", "Prefetch", "CSPViolationReport"}
)
_REUSABLE = frozenset({"Script", "Stylesheet"})
_VITAL = frozenset({"Script", "XHR", "Fetch"})
_CONNECTIONS_PER_ORIGIN = 6
_MAX_LOADS = 3


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0].strip() or type(error).__name__


class Tab:
    _page: Page
    _session: CDPSession
    _main_frame: str
    _deadline: float

    def __init__(
        self, options: RenderOptions, network: Network, url: str, response: Response
    ) -> None:
        self.url = url
        self._options, self._network, self._response = options, network, response
        self._activity = Activity()
        self._connections: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_CONNECTIONS_PER_ORIGIN)
        )
        self._tasks: set[asyncio.Task[None]] = set()
        self._prepared: asyncio.Future[Exception | None] = asyncio.Future()
        self._ended: asyncio.Future[Rendered | Exception] = asyncio.Future()
        self._loads = 0
        #: The first script or data that the page asked for in vain.
        self._missed: str | None = None
        self._failed = FailedRequests(url)

    async def open(self, download: Coroutine[Any, Any, Any]) -> Page:
        """Run the handler's download, which calls `prepare` and `read`, until there is a page."""
        self._spawn(download)
        try:
            if error := await self._prepared:
                raise error
        except BaseException:
            await self._cancel_tasks()
            raise
        return self._page

    def lose_browser(self, *_: object) -> None:
        self._end(Crashed("the browser's process ended"))

    async def outcome(self) -> Rendered:
        """Raises Crashed or TooLarge."""
        limit = self._options.timeout
        try:
            result = await asyncio.wait_for(self._ended, limit)
        except TimeoutError:
            return self._problem(f"It was not rendered within {limit:g} s (render_timeout).")
        if isinstance(result, Rendered):
            return result
        if isinstance(result, TooLarge | Crashed):
            raise result
        if self._page.is_closed() or "crashed" in str(result) or "closed" in str(result):
            raise Crashed(first_line(result))
        return self._problem(f"The browser could not read it ({first_line(result)}).")

    async def close(self) -> None:
        await self._cancel_tasks()
        with suppress(Error):
            await self._page.context.close()

    async def prepare(self, page: Page, request: Request) -> None:
        try:
            await self._prepare(page)
        except Exception as error:
            # The handler would log the error and load the page all the same.
            self._end(error)
            raise asyncio.CancelledError from error

    async def read(self, page: Page) -> None:
        try:
            self._end(await self._read(page))
        except Exception as error:
            self._end(error)
        # The handler would go on to wait for the load event and read the page with no size limit.
        raise asyncio.CancelledError

    async def _read(self, page: Page) -> Rendered:
        html, limit = None, self._options.size_limit
        while html is None:
            try:
                html = await settled_html(page, self._activity, self._deadline, limit)
            except Error as error:
                if "context was destroyed" not in error.message:  # by a reload
                    raise
        if not page.url.startswith(("http://", "https://")):
            return self._problem(f"Its scripts left it for {page.url[:100]}.")
        if failure := self._failed.failure(html):
            return Rendered(self.url, problem=failure.detail, failure=failure)
        if self._missed and is_empty(html):
            return self._problem(f"It stayed empty without {self._missed}.")
        return Rendered(as_sent(page.url), html)

    async def _prepare(self, page: Page) -> None:
        self._page, context = page, page.context
        page.on("crash", lambda _: self._end(Crashed("the page's process ended")))
        page.on("close", self.lose_browser)
        page.on("dialog", lambda dialog: self._spawn(dialog.dismiss(), vital=False))
        context.on("page", lambda popup: self._spawn(popup.close(), vital=False))
        await page.unroute("**")
        await page.add_init_script(WATCH)
        await page.route_web_socket(lambda _: True, self._relay)
        if cookies := self._network.cookies(self.url):
            with suppress(Error):  # Chromium is stricter about cookies than Scrapy is.
                await context.add_cookies(cookies)
        self._session = session = await context.new_cdp_session(page)
        self._main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", lambda event: self._spawn(self._serve(event)))
        await session.send("Fetch.enable")
        # What a restless page has by then is read just before the time limit.
        limit = self._options.timeout
        self._deadline = time.monotonic() + limit - min(1, limit / 4)
        if not self._prepared.done():
            self._prepared.set_result(None)

    def _relay(self, route: WebSocketRoute) -> None:
        relay = SocketRelay(self._options, self._network, self._page, route)
        self._spawn(relay.run(self._activity), vital=False)

    async def _serve(self, event: dict[str, Any]) -> None:
        with self._activity.request():
            answer = await self._answer(event)
            paused = {"requestId": event["requestId"]}
            if answer:
                # This fails if the page has lost interest, or the answer is not valid HTTP.
                with suppress(Error):
                    await self._session.send("Fetch.fulfillRequest", paused | _fulfilment(answer))
                    return
            # Any other reason would replace a frame's document with an error page.
            with suppress(Error):
                await self._session.send("Fetch.failRequest", paused | {"errorReason": "Aborted"})

    async def _answer(self, event: dict[str, Any]) -> Answer | None:
        ask, kind = _ask(event["request"]), event["resourceType"]
        is_document = kind == "Document"
        if kind in _NEEDLESS or _is_speculative(ask, kind):
            return None
        if is_document and event["frameId"] == self._main_frame:
            return await self._navigate(ask)
        try:
            await self._network.check(ask.url, is_frame=is_document)
            if kind in _VITAL:
                self._failed.begin(ask.url, ask.body)
            async with self._connections[origin_of(ask.url)]:
                answer = await self._network.fetch(ask, reusable=kind in _REUSABLE)
        except Unanswered as error:
            self._miss(ask, kind, str(error), error.failure)
            return None
        if answer.status >= 400:
            self._miss(ask, kind, f"HTTP {answer.status}", answer.failure)
        else:
            self._failed.end(ask.url, ask.body, None)
        return answer

    async def _navigate(self, ask: Ask) -> Answer | None:
        """The main frame may load its own URL, and reload it. Any other is the crawl's to judge."""
        if ask.method != "GET":
            return None
        if normalize(ask.url) != normalize(self.url):
            self._end(Rendered(self.url, redirect=ask.url))
            return None
        self._loads += 1
        if self._loads > _MAX_LOADS:
            return None
        if self._loads == 1:
            return _as_document(self._response)
        try:
            answer = await self._network.fetch(ask)
            why, failure = f"HTTP {answer.status}", answer.failure
            if answer.status < 400 and not (failure and failure.may_pass):
                return answer
        except Unanswered as error:
            why, failure = str(error), error.failure
        problem = f"The browser could not load it ({why})."
        failure = failure if failure and failure.may_pass else None
        self._end(Rendered(self.url, problem=problem, failure=failure))
        return None

    def _miss(self, ask: Ask, kind: str, why: str, failure: FetchFailure | None) -> None:
        logger.debug(f"Rendering {self.url} without {ask.url} ({why})")
        if kind in _VITAL:
            self._missed = self._missed or f"{ask.url} ({why})"
            self._failed.end(ask.url, ask.body, failure)

    def _problem(self, problem: str) -> Rendered:
        return Rendered(self.url, problem=problem)

    def _end(self, result: Rendered | Exception) -> None:
        if isinstance(result, Exception) and not self._prepared.done():
            self._prepared.set_result(result)
        if not self._ended.done():
            self._ended.set_result(result)

    def _spawn(self, work: Coroutine[Any, Any, Any], *, vital: bool = True) -> None:
        if self._ended.done():
            work.close()
            return
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(lambda _: self._reap(task, vital))

    def _reap(self, task: asyncio.Task[None], vital: bool) -> None:
        """An error in a vital task is the end of the page."""
        self._tasks.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            if vital:
                self._end(error)
            else:
                logger.debug(f"While rendering {self.url}: {first_line(error)}")

    async def _cancel_tasks(self) -> None:
        self._ended.cancel()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


def _ask(request: dict[str, Any]) -> Ask:
    body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
    return Ask(as_sent(request["url"]), request["method"], request["headers"], body)


def _is_speculative(ask: Ask, kind: str) -> bool:
    """Prefetches and the site's icon, which the protocol files under other types."""
    is_icon = kind == "Other" and ask.headers.get("Accept", "").startswith("image/")
    return is_icon or "prefetch" in ask.headers.get("Sec-Purpose", "")


def _as_document(response: Response) -> Answer:
    """In the encoding that the crawl read it in. The browser has its cookies already."""
    answer = Answer.of(response)
    headers = [pair for pair in answer.headers if pair[0] not in ("content-type", "set-cookie")]
    media_type = media_type_of(response.headers.get(b"Content-Type")) or "text/html"
    headers.append(("content-type", f"{media_type}; charset=utf-8"))
    return Answer(answer.status, headers, response.text.encode(errors="replace"))


def _fulfilment(answer: Answer) -> dict[str, Any]:
    return {
        "responseCode": answer.status,
        # Chromium refuses a status that it has no phrase for.
        "responsePhrase": "OK" if answer.status == 200 else str(answer.status),
        "responseHeaders": [{"name": name, "value": value} for name, value in answer.headers],
        "body": b64encode(answer.body).decode(),
    }
