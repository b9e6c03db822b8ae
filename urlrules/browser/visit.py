"""One use of a tab: answering the requests of what it shows, until there is a result."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic, TypeVar

from playwright.async_api import Error, WebSocketRoute

from urlrules.browser.network import Answer, Ask, Network, as_sent
from urlrules.browser.rendered import Crashed, RenderOptions
from urlrules.browser.settling import Activity
from urlrules.browser.sockets import SocketRelay
from urlrules.browser.tab import Tab
from urlrules.errors import TooLarge
from urlrules.urls.parts import origin_of
from urlrules.urls.routes import route_of

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
_Read = TypeVar("_Read")

#: The protocol's resource types that add nothing to a page's text or links.
_NEEDLESS = frozenset(
    {"Image", "Media", "Font", "TextTrack", "Manifest", "Ping", "Prefetch", "CSPViolationReport"}
)
_REUSABLE = frozenset({"Script", "Stylesheet"})
_CONNECTIONS_PER_ORIGIN = 6


class Visit(ABC, Generic[Result]):
    """Opens a URL in a tab and serves its requests. A subclass says what is done with the page."""

    #: Whether the tab can be used again afterwards.
    leaves_tab_usable = False
    _tab: Tab
    _deadline: float

    def __init__(
        self, options: RenderOptions, network: Network, url: str, *, is_secret: bool = False
    ) -> None:
        self.url, self._is_secret = url, is_secret
        self._options, self._network = options, network
        self._activity = Activity()
        self._connections: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_CONNECTIONS_PER_ORIGIN)
        )
        self._tasks: set[asyncio.Task[None]] = set()
        self._ended: asyncio.Future[Result | Exception] = asyncio.Future()
        #: How often the main frame has asked for a document, and how often that cut a read short.
        self._loads = self._interruptions = 0

    async def run(self, tab: Tab) -> Result:
        """Raises Crashed or TooLarge."""
        self._tab, limit = tab, self._options.timeout
        # What a restless page has by then is read just before the time limit.
        self._deadline = time.monotonic() + limit - min(3, limit / 4)
        tab.on_request = lambda event: self._spawn(self._serve(event))
        tab.on_socket = self._relay
        self._spawn(self._visit())
        either: list[asyncio.Future[Any]] = [self._ended, tab.lost]
        try:
            await asyncio.wait(either, timeout=limit, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._ended.cancel()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._ended.cancelled():
            if tab.lost.done():
                raise Crashed(tab.lost.result())
            return self._timed_out(f"{limit:g} s (render_timeout)")
        result = self._ended.result()
        if isinstance(result, TooLarge):
            raise result
        if not isinstance(result, Exception):
            return result
        if not await tab.is_alive():
            raise Crashed("the browser stopped answering")
        return self._broke(result)

    @abstractmethod
    async def _use(self) -> Result:
        """Work on the page, which has begun to load."""

    @abstractmethod
    async def _navigate(self, ask: Ask, route: str) -> Answer | None:
        """Answer the main frame's request for a document."""

    @abstractmethod
    async def _resource(self, ask: Ask, kind: str) -> Answer | None:
        """Answer any other request. ``kind`` is the protocol's resource type."""

    @abstractmethod
    def _timed_out(self, limit: str) -> Result: ...

    @abstractmethod
    def _broke(self, error: Exception) -> Result: ...

    async def _visit(self) -> None:
        await self._tab.go(self.url, self._network.cookies(self.url))
        self._end(await self._use())

    async def _despite_loads(self, read: Callable[[], Awaitable[_Read]]) -> _Read:
        """Each new document in the main frame may cut one attempt at reading short."""
        while True:
            try:
                return await read()
            except Error:
                self._interruptions += 1
                if self._interruptions > self._loads:
                    raise

    async def _fetch(self, ask: Ask, kind: str) -> Answer:
        async with self._connections[origin_of(ask.url)]:
            return await self._network.fetch(
                ask, reusable=kind in _REUSABLE, is_secret=self._is_secret
            )

    def _relay(self, route: WebSocketRoute) -> None:
        relay = SocketRelay(self._options, self._network, self._tab.page, route)
        self._spawn(relay.run(self._activity), vital=False)

    async def _serve(self, event: dict[str, Any]) -> None:
        with self._activity.request():
            answer = await self._answer(event)
            paused, send = {"requestId": event["requestId"]}, self._tab.session.send
            if answer:
                # This fails if the page has lost interest, or the answer is not valid HTTP.
                with suppress(Error):
                    await send("Fetch.fulfillRequest", paused | _fulfilment(answer))
                    return
            # Any other reason would replace a frame's document with an error page.
            with suppress(Error):
                await send("Fetch.failRequest", paused | {"errorReason": "Aborted"})

    async def _answer(self, event: dict[str, Any]) -> Answer | None:
        ask, kind = _ask(event["request"]), event["resourceType"]
        if kind in _NEEDLESS or _is_speculative(ask, kind):
            return None
        if kind == "Document" and event["frameId"] == self._tab.main_frame:
            self._loads += 1
            return await self._navigate(ask, route_of(event["request"].get("urlFragment", "")))
        return await self._resource(ask, kind)

    def _end(self, result: Result | Exception) -> None:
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
                logger.debug(f"While rendering {self.url}: {type(error).__name__}")


def _ask(request: dict[str, Any]) -> Ask:
    body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
    return Ask(as_sent(request["url"]), request["method"], request["headers"], body)


def _is_speculative(ask: Ask, kind: str) -> bool:
    """Prefetches and the site's icon, which the protocol files under other types."""
    is_icon = kind == "Other" and ask.headers.get("Accept", "").startswith("image/")
    return is_icon or "prefetch" in ask.headers.get("Sec-Purpose", "")


def _fulfilment(answer: Answer) -> dict[str, Any]:
    return {
        "responseCode": answer.status,
        # Chromium refuses a status that it has no phrase for.
        "responsePhrase": "OK" if answer.status == 200 else str(answer.status),
        "responseHeaders": [{"name": name, "value": value} for name, value in answer.headers],
        "body": b64encode(answer.body).decode(),
    }
