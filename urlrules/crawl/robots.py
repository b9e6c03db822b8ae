"""robots.txt, as RFC 9309 has it."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from math import isfinite

import msgspec
from protego import Protego

from urlrules.crawl.fetching import Fetcher, redirect_target
from urlrules.crawl.trouble import RetryPolicy, Trouble
from urlrules.pages.links import resolve
from urlrules.state.store import Store
from urlrules.state.transaction import transact

SIZE_LIMIT = 500 * 1024
_PATIENCE = 20
_MAX_REDIRECTS = 5
#: A larger file is cut off, and its beginning is read.
_DOWNLOAD_LIMIT = 16 * 2**20
#: A copy is used this long from the store, then as long from memory: a day at most.
_VALID_FOR = 12 * 3600
#: A worker also takes a copy that another made this long before it began.
_SHARED_FOR = 600
#: A group that names a version, as copied from a server's log, holds for every version.
_VERSIONED = re.compile(r"(user-agent *+: *+urlrules)/\S*", re.IGNORECASE)


class Robots:
    """What one origin's robots.txt says to this crawler."""

    def __init__(self, origin: str, text: str, agent: str) -> None:
        self._parsed = Protego.parse(_VERSIONED.sub(r"\1", text)) if text else None
        self._agent = agent
        self.expires = time.monotonic() + _VALID_FOR
        self.sitemaps: list[str] = []
        self.delay = 0.0
        if self._parsed:
            self.sitemaps = [resolve(f"{origin}/robots.txt", url) for url in self._parsed.sitemaps]
            delay = self._parsed.crawl_delay(agent) or 0
            self.delay = delay if isfinite(delay) and delay > 0 else 0

    def allows(self, url: str) -> bool:
        return self._parsed is None or self._parsed.can_fetch(url, self._agent)


class RobotsReader:
    def __init__(
        self,
        fetcher: Fetcher,
        policy: RetryPolicy,
        store: Store,
        round: int,
        may_follow: Callable[[str], Awaitable[bool]],
    ) -> None:
        self._fetcher = fetcher
        self._policy = policy
        self._store = store
        self._round = round
        self._oldest = store.now() - (_SHARED_FOR if store.shared else 0)
        self._may_follow = may_follow

    async def read(self, origin: str, *, insist: bool) -> str | Trouble:
        """The file's text, empty if there is none, or why the origin cannot be asked."""
        note = f"robots {origin}"
        if stored := self._store.read("notes", [note])[0]:
            round, at, text = msgspec.json.decode(stored, type=tuple[int, float, str])
            if round == self._round and at > max(self._oldest, self._store.now() - _VALID_FOR):
                return text
        deadline, spent = time.monotonic() + _PATIENCE, 0
        while isinstance(answer := await self._try(origin, deadline), Trouble):
            wait = self._policy.wait(answer, spent) if insist else None
            if wait is None or time.monotonic() + wait >= deadline - 0.5:
                return answer
            spent += answer.cost
            await asyncio.sleep(wait)
        value = [self._round, self._store.now(), answer]
        transact(self._store, lambda transaction: transaction.write("notes", note, value))
        return answer

    async def _try(self, origin: str, deadline: float) -> str | Trouble:
        url = f"{origin}/robots.txt"
        for _ in range(_MAX_REDIRECTS + 1):
            meta = {
                "dont_obey_robotstxt": True,
                "download_timeout": max(0.5, deadline - time.monotonic()),
            }
            try:
                response = await self._fetcher.download(url, _DOWNLOAD_LIMIT, meta)
            except Exception as error:  # Whatever a handler or a middleware raises, it is unread.
                return self._policy.of_error(error)
            if response.status >= 500 or response.status == 429:
                return self._policy.of_response(response)
            if 200 <= response.status < 300:
                body = response.body
                if len(body) > SIZE_LIMIT:
                    body = body[: max(body.rfind(end, 0, SIZE_LIMIT) for end in (b"\n", b"\r")) + 1]
                return body.decode("utf-8-sig", "replace")
            target = redirect_target(response, url)
            if target is None or not await self._may_follow(target):
                break
            url = target
        return ""
