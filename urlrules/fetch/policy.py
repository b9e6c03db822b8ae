"""May this URL be fetched, and when? One answer, for pages and for every other request."""

import asyncio
import logging
import time
from typing import NamedTuple

from scrapy import Request
from scrapy.http import Response

from urlrules.fetch.private_addresses import PRIVATE, AddressGuard
from urlrules.fetch.retry import FetchFailure
from urlrules.fetch.robots import Robots, RobotsReader
from urlrules.fetch.throttle import Throttle
from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.filtering.url_filter import Kind
from urlrules.outcome import Refusal
from urlrules.urls.parts import host_of, hostname, is_web_url, origin_of

logger = logging.getLogger(__name__)

_FORBIDDEN = Refusal("robots", None, "robots.txt forbids it.")
_REMEMBERED = 5000
#: An origin whose robots.txt could not be read is asked again after this many seconds.
_ASK_AGAIN = 600


class Origin(NamedTuple):
    """What is known of one scheme, host and port."""

    robots: Robots
    #: Why nothing at all is fetched from it.
    bar: Refusal | None = None


class FetchPolicy:
    """Puts together the rules, the guard against private addresses, robots.txt and the pace.

    A URL from the frontier has passed the rules already, and needs only `origin_refusal`.
    """

    def __init__(
        self,
        rules: CrawlPolicy,
        guard: AddressGuard | None,
        robots: RobotsReader,
        throttle: Throttle,
        *,
        agent: str,
        obeys: bool,
    ) -> None:
        self.rules, self.guard = rules, guard
        self._robots, self._throttle = robots, throttle
        self._agent, self._obeys = agent, obeys
        self._origins: dict[str, Origin] = {}
        self._opening: dict[str, asyncio.Task[Origin]] = {}

    async def refusal(self, url: str, kind: Kind, *, by_rules: bool = True) -> Refusal | None:
        """Why a request is not to be made. robots.txt has no say in a "resource"."""
        if by_rules and (refusal := self.rules.request_refusal(url, kind)):
            return refusal
        if not is_web_url(url):
            return None
        if kind == "resource":
            return None if await self._is_reachable(url) else PRIVATE
        name = origin_of(url)
        return self.origin_refusal(self.origin(name) or await self.open(name), url)

    async def await_turn(self, url: str) -> None:
        """Wait until a request from outside the frontier keeps to its host's delay."""
        await self._throttle.await_turn(host_of(url))

    def origin(self, name: str) -> Origin | None:
        """None until it is opened, and again when its robots.txt is out of date."""
        origin = self._origins.get(name)
        return origin if origin and origin.robots.expires > time.monotonic() else None

    def origin_refusal(self, origin: Origin, url: str) -> Refusal | None:
        forbidden = self._obeys and not origin.robots.allows(url)
        return origin.bar or (_FORBIDDEN if forbidden else None)

    async def open(self, name: str, *, for_sitemaps: bool = False) -> Origin:
        """Check the address and read robots.txt, which if not obeyed still names the sitemaps."""
        if name not in self._opening:
            self._opening[name] = asyncio.create_task(self._open(name, for_sitemaps))
            self._opening[name].add_done_callback(lambda _: self._opening.pop(name))
        return await asyncio.shield(self._opening[name])

    async def accepts(self, request: Request, response: Response) -> bool:
        """Whether the address that answered may be reached. Not every handler asks beforehand."""
        if self.guard is None or response.ip_address is None or request.meta.get("proxy"):
            return True
        return await self.guard.accepts(hostname(request.url), response.ip_address)

    def close(self) -> None:
        for task in self._opening.values():
            task.cancel()

    async def _open(self, name: str, for_sitemaps: bool) -> Origin:
        text: str | FetchFailure = ""
        bar = None if await self._is_reachable(f"{name}/") else PRIVATE
        if not bar and (self._obeys or for_sitemaps):
            text = await self._robots.read(name, self._may_follow, insist=self._obeys)
        robots = Robots(name, text if isinstance(text, str) else "", self._agent)
        if isinstance(text, FetchFailure) and text.refusal:
            bar = text.refusal
        elif isinstance(text, FetchFailure) and self._obeys:
            detail = f"{name}/robots.txt could not be read ({text.detail}), so nothing is fetched."
            logger.warning(detail)
            bar = Refusal("robots", None, detail)
            robots.expires = time.monotonic() + _ASK_AGAIN
        crawl_delay, is_cached = robots.delay * self._obeys, name in self._robots.from_cache
        self._throttle.open(host_of(f"{name}/"), crawl_delay, is_cached=is_cached)
        if len(self._origins) >= _REMEMBERED:
            del self._origins[next(iter(self._origins))]
        self._origins[name] = origin = Origin(robots, bar)
        return origin

    async def _is_reachable(self, url: str) -> bool:
        return self.guard is None or await self.guard.allows(hostname(url))

    async def _may_follow(self, url: str) -> bool:
        """A robots.txt may redirect to any host, but not to a URL that is excluded."""
        is_robots = url.partition("?")[0].endswith("/robots.txt")
        return is_web_url(url) and not await self.refusal(url, "resource", by_rules=not is_robots)
