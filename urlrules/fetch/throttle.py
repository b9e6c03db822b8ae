"""Going easier on a host that is in trouble, and back to full speed when it is not."""

import asyncio
import logging
import time
from collections import defaultdict
from dataclasses import dataclass, field

from urlrules.fetch.requests import Fetcher
from urlrules.fetch.retry import RetryPolicy, Trouble
from urlrules.storage.store import Claim, Pace, Store

logger = logging.getLogger(__name__)

#: This many different URLs failing in a row raise the question of whether the host is down.
_SUSPICIOUS = 8
_LONG = 10
#: The host's pause after a 429 that does not say for how long. The URL's own wait grows.
_SHORT_PAUSE = 0.5
#: A URL is not tried again once it has been throttled this long, while no other URL was answered.
_THROTTLED_FOR = 90


@dataclass(slots=True)
class _Host:
    successes: int = 0
    failing: set[str] = field(default_factory=set)
    #: When each URL was first told to slow down, since the last answer. The earliest comes first.
    throttled: dict[str, float] = field(default_factory=dict)
    announced: bool = False
    tolerance: int = _SUSPICIOUS
    #: A URL that answered, to try when nothing else does.
    witness: str | None = None
    crawl_delay: float = 0
    #: Why nothing more is asked of it.
    abandoned: str | None = None

    def recover(self) -> None:
        self.throttled.clear()
        self.announced = False


class Backoff:
    """Sets each host's pace by how it answers, and decides when to give it up."""

    def __init__(
        self, store: Store, pace: Pace, policy: RetryPolicy, fetcher: Fetcher, max_wait: float
    ) -> None:
        self._store = store
        self._pace = pace
        self._policy = policy
        self._fetcher = fetcher
        self._max_wait = max_wait
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)

    def delay(self, host: str) -> float:
        return max(self._pace.delay, self._hosts[host].crawl_delay)

    def obey_crawl_delay(self, host: str, seconds: float) -> None:
        if seconds > self._hosts[host].crawl_delay:
            self._hosts[host].crawl_delay = seconds
            # The request for robots.txt counts as the first.
            self._store.pace(host, limit=1, delay=self.delay(host), pause=self.delay(host))
            logger.log(
                logging.WARNING if seconds >= _LONG else logging.INFO,
                f"{host} has 'Crawl-delay: {seconds:g}' in its robots.txt: "
                f"that is at most {86400 / seconds:,.0f} pages a day.",
            )

    def answered(self, claim: Claim, page: str | None) -> None:
        host = self._hosts[claim.host]
        host.witness, host.tolerance = page or host.witness, _SUSPICIOUS
        host.failing.clear()
        host.recover()
        host.successes += 1
        if host.crawl_delay:
            self._store.pace(claim.host, pause=host.crawl_delay)
        elif claim.limit < self._pace.limit and host.successes >= 2 * claim.limit:
            host.successes = 0
            self._store.pace(claim.host, limit=claim.limit + 1)

    def failed(self, claim: Claim, trouble: Trouble, spent: int) -> float | None:
        """Slow the host down. Return the seconds before the URL's next try, if it gets one."""
        host = self._hosts[claim.host]
        host.successes = 0
        host.failing.add(claim.key)
        wait = self._policy.wait(trouble, spent)
        pause = 0 if trouble.pause is None else trouble.pause or _SHORT_PAUSE
        if pause > self._max_wait:
            self._abandon(claim.host, f"it asked for a pause of {pause:,.0f} s, over max_wait")
        elif pause and self._throttled_too_long(claim, trouble):
            wait = None
        if host.abandoned:
            return None
        if pause >= _LONG:
            logger.warning(f"{claim.host} answered {trouble.detail}: pausing it for {pause:.0f} s.")
        limit = max(1, claim.limit // 2)
        self._store.pace(claim.host, limit=limit, pause=max(pause, host.crawl_delay))
        return wait

    def abandoned(self, host: str) -> str | None:
        return self._hosts[host].abandoned

    def seems_down(self, name: str) -> bool:
        host = self._hosts[name]
        return len(host.failing) >= host.tolerance and not host.abandoned

    async def await_recovery(self, name: str, origin: str) -> None:
        """Try one URL with growing waits, so that an outage costs the others no retries."""
        host = self._hosts[name]
        deadline, wait = time.monotonic() + self._max_wait, 0.0
        while trouble := await self._probe(host.witness or f"{origin}/robots.txt"):
            if not wait:
                logger.warning(
                    f"{name} is down ({trouble.detail}): "
                    f"waiting for it for up to {self._max_wait:g} s (max_wait)."
                )
            wait = max(min(30, 2 * wait), 1, trouble.pause or 0, self.delay(name))
            if time.monotonic() + wait > deadline:
                self._abandon(name, f"it stayed down ({trouble.detail})")
                return
            await asyncio.sleep(wait)
        host.failing.clear()
        if wait:
            host.recover()
        else:
            # It is the pages that are broken, and there may be many more of them.
            host.tolerance *= 2

    def _throttled_too_long(self, claim: Claim, trouble: Trouble) -> bool:
        """Each such answer pauses the host, so all the retries of many URLs would take hours."""
        host, now = self._hosts[claim.host], time.monotonic()
        since = host.throttled.setdefault(claim.key, now)
        lasted = now - next(iter(host.throttled.values()))
        if lasted > self._max_wait:
            self._abandon(claim.host, f"it answered only {trouble.detail} for over max_wait")
        elif lasted >= _LONG and not host.announced:
            host.announced = True
            logger.warning(
                f"{claim.host} has answered only {trouble.detail} for {lasted:.0f} s: "
                "slowing down, and trying each URL again for about two minutes."
            )
        return now - since >= _THROTTLED_FOR

    async def _probe(self, url: str) -> Trouble | None:
        try:
            response = await self._fetcher.download(url, 2**16, {"urlrules_allow": True})
        except Exception as error:  # Whatever a handler or a middleware raises, it is no answer.
            trouble = self._policy.of_error(error)
        else:
            if response.status == 204 and url.endswith("/robots.txt"):
                return None
            trouble = self._policy.of_response(response)
        return trouble if trouble.cost else None

    def _abandon(self, name: str, why: str) -> None:
        host = self._hosts[name]
        if not host.abandoned:
            host.abandoned = f"{name} was given up: {why}."
            logger.error(host.abandoned)
