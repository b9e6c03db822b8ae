"""Going easier on a host that is in failure, and back to full speed when it is not."""

import asyncio
import logging
import time
from collections import defaultdict
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from urlrules.fetch.requests import Requests
from urlrules.fetch.retry import FetchFailure, RetryPolicy
from urlrules.storage.store import Claim, Pace, Store
from urlrules.urls.parts import hostname

logger = logging.getLogger(__name__)

#: This many different URLs failing in a row raise the question of whether the host is down.
_SUSPICIOUS = 8
_LONG = 10
#: The host's pause after a 429 that does not say for how long. The URL's own wait grows.
_SHORT_PAUSE = 0.5
#: A URL is not tried again once it has been throttled this long, while no other URL was answered.
_THROTTLED_FOR = 90


class Paces(NamedTuple):
    """The pace that the user has set: for every host, and by name in DOWNLOAD_SLOTS."""

    default: Pace
    slots: dict[str, Pace]

    def of(self, host: str) -> Pace:
        if not self.slots:
            return self.default
        return self.slots.get(hostname(f"//{host}/")) or self.slots.get(host, self.default)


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
    last_sent: float = -inf
    #: Why nothing more is asked of it.
    abandoned: str | None = None

    def recover(self) -> None:
        self.throttled.clear()
        self.announced = False


class Throttle:
    """Sets each host's pace by how it answers, and decides when to give it up."""

    def __init__(
        self, store: Store, paces: Paces, retries: RetryPolicy, requests: Requests, max_wait: float
    ) -> None:
        self._store = store
        self._paces = paces
        self._retries = retries
        self._requests = requests
        self._max_wait = max_wait
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)

    @property
    def default_pace(self) -> Pace:
        return self._paces.default

    def delay(self, host: str) -> float:
        return max(self._paces.of(host).delay, self._hosts[host].crawl_delay)

    def open(self, name: str, crawl_delay: float, *, is_cached: bool = False) -> None:
        """Set a host's own pace, once its robots.txt has been asked for."""
        host, pace = self._hosts[name], self._paces.of(name)
        if crawl_delay > host.crawl_delay:
            host.crawl_delay = crawl_delay
            logger.log(
                logging.WARNING if crawl_delay >= _LONG else logging.INFO,
                f"{name} has 'Crawl-delay: {crawl_delay:g}' in its robots.txt: "
                f"that is at most {86400 / crawl_delay:,.0f} pages a day.",
            )
        if (delay := self.delay(name)) or pace != self._paces.default:
            # The request for robots.txt counts as the first, unless a cache has answered it.
            pause = -1 if is_cached else delay
            self.sent(name)
            limit = 1 if host.crawl_delay else pace.limit
            self._store.pace(name, limit=limit, delay=delay, pause=pause)

    def sent(self, host: str) -> None:
        """Note that a request has gone out."""
        self._hosts[host].last_sent = max(self._hosts[host].last_sent, time.monotonic())

    def unused(self, host: str) -> None:
        """A claim has ended without reaching its host, so the next need not wait."""
        if self.delay(host):
            self._store.pace(host, pause=-1)

    async def await_turn(self, name: str) -> None:
        """Take a turn between the frontier's requests, which are put off to make room."""
        if delay := self.delay(name):
            host, now = self._hosts[name], time.monotonic()
            host.last_sent = turn = max(now, host.last_sent + delay)
            self._store.pace(name, pause=turn - now + delay)
            await asyncio.sleep(turn - now)

    def answered(self, claim: Claim, page: str | None) -> None:
        host = self._hosts[claim.host]
        host.witness, host.tolerance = page or host.witness, _SUSPICIOUS
        host.failing.clear()
        host.recover()
        host.successes += 1
        if host.crawl_delay:
            self._store.pace(claim.host, pause=host.crawl_delay)
        elif claim.limit < self._paces.of(claim.host).limit and host.successes >= 2 * claim.limit:
            host.successes = 0
            self._store.pace(claim.host, limit=claim.limit + 1)

    def failed(self, claim: Claim, failure: FetchFailure, spent: int) -> float | None:
        """Slow the host down. Return the seconds before the URL's next try, if it gets one."""
        host = self._hosts[claim.host]
        host.successes = 0
        host.failing.add(claim.key)
        wait = self._retries.wait(failure, spent)
        pause = 0 if failure.pause is None else failure.pause or _SHORT_PAUSE
        if pause > self._max_wait:
            self._abandon(claim.host, f"it asked for a pause of {pause:,.0f} s, over max_wait")
        elif pause and self._throttled_too_long(claim, failure):
            wait = None
        if host.abandoned:
            return None
        if pause >= _LONG:
            logger.warning(f"{claim.host} answered {failure.detail}: pausing it for {pause:.0f} s.")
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
        while failure := await self._probe(host.witness or f"{origin}/robots.txt"):
            if not wait:
                logger.warning(
                    f"{name} is down ({failure.detail}): "
                    f"waiting for it for up to {self._max_wait:g} s (max_wait)."
                )
            wait = max(min(30, 2 * wait), 1, failure.pause or 0, self.delay(name))
            if time.monotonic() + wait > deadline:
                self._abandon(name, f"it stayed down ({failure.detail})")
                return
            await asyncio.sleep(wait)
        host.failing.clear()
        self._store.pace(name, pause=self.delay(name))
        if wait:
            host.recover()
        else:
            # It is the pages that are broken, and there may be many more of them.
            host.tolerance *= 2

    def _throttled_too_long(self, claim: Claim, failure: FetchFailure) -> bool:
        """Each such answer pauses the host, so all the retries of many URLs would take hours."""
        host, now = self._hosts[claim.host], time.monotonic()
        since = host.throttled.setdefault(claim.key, now)
        lasted = now - next(iter(host.throttled.values()))
        if lasted > self._max_wait:
            self._abandon(claim.host, f"it answered only {failure.detail} for over max_wait")
        elif lasted >= _LONG and not host.announced:
            host.announced = True
            logger.warning(
                f"{claim.host} has answered only {failure.detail} for {lasted:.0f} s: "
                "slowing down, and trying each URL again for about two minutes."
            )
        return now - since >= _THROTTLED_FOR

    async def _probe(self, url: str) -> FetchFailure | None:
        try:
            response = await self._requests.download(url, 2**16, {})
        except Exception as error:  # Whatever a handler or a middleware raises, it is no answer.
            failure = self._retries.of_error(error)
        else:
            if response.status == 204 and url.endswith("/robots.txt"):
                return None
            failure = self._retries.of_response(response)
        return failure if failure.cost else None

    def _abandon(self, name: str, why: str) -> None:
        host = self._hosts[name]
        if not host.abandoned:
            host.abandoned = f"{name} was given up: {why}."
            logger.error(host.abandoned)
