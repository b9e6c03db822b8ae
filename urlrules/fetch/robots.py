"""Fetching robots.txt and keeping a copy, as RFC 9309 has it."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable

import msgspec

from urlrules.fetch.requests import Requests, redirect_target
from urlrules.fetch.retry import FetchFailure, RetryPolicy
from urlrules.fetch.robots_rules import RobotsRules
from urlrules.parse.links import resolve
from urlrules.storage.store import Store
from urlrules.storage.transaction import transact

SIZE_LIMIT = 500 * 1024
_PATIENCE = 20
_MAX_REDIRECTS = 5
#: A larger file is cut off, and its beginning is read.
_DOWNLOAD_LIMIT = 2 * SIZE_LIMIT
#: A copy is used this long from the store, then as long from memory: a day at most.
_VALID_FOR = 12 * 3600
#: A worker also takes a copy that another made this long before it began.
_SHARED_FOR = 600
_NOT_UTF8 = re.compile("[\udc80-\udcff]")

_MayFollow = Callable[[str], Awaitable[bool]]


class Robots(RobotsRules):
    """What one origin's robots.txt says to this crawler, and until when that holds."""

    def __init__(self, origin: str, text: str, agent: str) -> None:
        super().__init__(text, agent)
        self.sitemaps = [resolve(f"{origin}/robots.txt", url) for url in self.sitemaps]
        self.expires = time.monotonic() + _VALID_FOR


class RobotsReader:
    """Downloads robots.txt files, and shares them with other workers through the store."""

    def __init__(self, requests: Requests, retries: RetryPolicy, store: Store, round: int) -> None:
        self._requests, self._retries = requests, retries
        #: The origins whose file came from Scrapy's HTTP cache.
        self.from_cache: set[str] = set()
        self._store, self._round = store, round
        self._oldest = store.now() - (_SHARED_FOR if store.shared else 0)

    async def read(
        self, origin: str, may_follow: _MayFollow, *, insist: bool
    ) -> str | FetchFailure:
        """The file's text, empty if there is none, or why the origin cannot be asked."""
        note = f"robots {origin}"
        if stored := self._store.read("notes", [note])[0]:
            round, at, text = msgspec.json.decode(stored, type=tuple[int, float, str])
            if round == self._round and at > max(self._oldest, self._store.now() - _VALID_FOR):
                return text
        deadline, spent = time.monotonic() + _PATIENCE, 0
        while isinstance(answer := await self._try(origin, may_follow, deadline), FetchFailure):
            wait = self._retries.wait(answer, spent) if insist else None
            if wait is None or time.monotonic() + wait >= deadline - 0.5:
                return answer
            spent += answer.cost
            await asyncio.sleep(wait)
        value = [self._round, self._store.now(), answer]
        transact(self._store, lambda transaction: transaction.write("notes", note, value))
        return answer

    async def _try(
        self, origin: str, may_follow: _MayFollow, deadline: float
    ) -> str | FetchFailure:
        url = f"{origin}/robots.txt"
        for _ in range(_MAX_REDIRECTS + 1):
            meta = {
                "dont_obey_robotstxt": True,
                "download_timeout": max(0.5, deadline - time.monotonic()),
            }
            try:
                response = await self._requests.download(url, _DOWNLOAD_LIMIT, meta)
            except Exception as error:  # Whatever a handler or a middleware raises, it is unread.
                return self._retries.of_error(error)
            if "cached" in response.flags:
                self.from_cache.add(origin)
            if response.status >= 500 or response.status in (202, 206, 429):
                return self._retries.of_response(response)
            if 200 <= response.status < 300:
                return _text(response.body)
            target = redirect_target(response, url)
            if target is None or not await may_follow(target):
                break
            url = target
        return ""


def _text(body: bytes) -> str:
    """The whole lines within the limit. Bytes of another encoding become a URL's escapes."""
    if len(body) > SIZE_LIMIT:
        body = body[: max(body.rfind(end, 0, SIZE_LIMIT) for end in (b"\n", b"\r")) + 1]
    text = body.decode("utf-8-sig", "surrogateescape")
    return _NOT_UTF8.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", text)
