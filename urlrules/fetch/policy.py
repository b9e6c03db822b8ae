"""What has to be known of an origin before anything is requested from it."""

import logging
import time
from typing import NamedTuple

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from urlrules.fetch.private_addresses import PRIVATE, AddressGuard
from urlrules.fetch.requests import Fetcher
from urlrules.fetch.retry import RetryPolicy, Trouble
from urlrules.fetch.robots import Robots, RobotsReader
from urlrules.filtering.url_filter import Gate
from urlrules.frontier.frontier import Ledger
from urlrules.outcome import Ruling
from urlrules.parse.links import is_web_url
from urlrules.urls.normal import hostname

logger = logging.getLogger(__name__)

_FORBIDDEN = Ruling("robots", None, "robots.txt forbids it.")
_REMEMBERED = 5000
#: An origin whose robots.txt could not be read is asked again after this many seconds.
_ASK_AGAIN = 600


class Origin(NamedTuple):
    """What is known of one scheme, host and port."""

    robots: Robots
    #: Why nothing at all is fetched from it.
    bar: Ruling | None = None


class Origins:
    """Checks each origin's address and reads its robots.txt, once."""

    def __init__(
        self,
        settings: BaseSettings,
        gate: Gate,
        guard: AddressGuard | None,
        fetcher: Fetcher,
        policy: RetryPolicy,
        ledger: Ledger,
    ) -> None:
        self.obeys = settings.getbool("ROBOTSTXT_OBEY")
        self._agent: str = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
        self._gate = gate
        self._guard = guard
        self._reader = RobotsReader(
            fetcher, policy, ledger.store, ledger.crawl.round, self._may_follow
        )
        self._known: dict[str, Origin] = {}

    def get(self, name: str) -> Origin | None:
        origin = self._known.get(name)
        return origin if origin and origin.robots.expires > time.monotonic() else None

    async def load(self, name: str, *, for_sitemaps: bool) -> Origin:
        """Check the address and read robots.txt, which if not obeyed still names the sitemaps."""
        text: str | Trouble = ""
        bar = None if await self.is_reachable(f"{name}/") else PRIVATE
        if not bar and (self.obeys or for_sitemaps):
            text = await self._reader.read(name, insist=self.obeys)
        robots = Robots(name, text if isinstance(text, str) else "", self._agent)
        if isinstance(text, Trouble) and self.obeys:
            detail = f"{name}/robots.txt could not be read ({text.detail}), so nothing is fetched."
            logger.warning(detail)
            bar = Ruling("robots", None, detail)
            robots.expires = time.monotonic() + _ASK_AGAIN
        if len(self._known) >= _REMEMBERED:
            del self._known[next(iter(self._known))]
        self._known[name] = origin = Origin(robots, bar)
        return origin

    def refusal(self, origin: Origin, url: str) -> Ruling | None:
        forbidden = self.obeys and not origin.robots.allows(url)
        return origin.bar or (_FORBIDDEN if forbidden else None)

    async def is_reachable(self, url: str) -> bool:
        return self._guard is None or await self._guard.allows(hostname(url))

    async def accepts(self, request: Request, response: Response) -> bool:
        """Whether the address that answered is one that the crawl may reach."""
        if self._guard is None or response.ip_address is None or request.meta.get("proxy"):
            return True
        return await self._guard.accepts(hostname(request.url), response.ip_address)

    async def _may_follow(self, url: str) -> bool:
        """A robots.txt may redirect to any host, but not to a URL that is excluded."""
        if not is_web_url(url):
            return False
        is_robots = url.partition("?")[0].endswith("/robots.txt")
        allowed = is_robots or self._gate.decide(url, "", "sitemap", roams=True).fetch
        return allowed and await self.is_reachable(url)
