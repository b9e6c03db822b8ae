"""From the store's queue to requests: claim, check the origin, and ask only for what is needed."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any

from scrapy import Request

from urlrules.fetch.policy import FetchPolicy, Origin
from urlrules.fetch.spacing import Spacing
from urlrules.fetch.throttle import Throttle
from urlrules.frontier.frontier import Frontier
from urlrules.outcome import Refusal
from urlrules.site.alarm import Alarm
from urlrules.site.outcomes import Outcomes
from urlrules.site.run_error import RunError
from urlrules.site.seeding import Seeder
from urlrules.site.task import CrawlTask, TaskRequests
from urlrules.storage.store import Claim
from urlrules.storage.transaction import ENTRY, read_value
from urlrules.urls.parts import origin_of

#: Claims that may end without a request before the event loop gets a turn.
_BURST = 200


class Dispatcher:
    """Claims queued URLs and makes their requests. It knows which of them are in flight."""

    def __init__(
        self,
        frontier: Frontier,
        fetch_policy: FetchPolicy,
        throttle: Throttle,
        requests: TaskRequests,
        outcomes: Outcomes,
        seeder: Seeder,
        alarm: Alarm,
        error: RunError,
        *,
        capacity: int,
    ) -> None:
        self._frontier, self._store = frontier, frontier.store
        self._fetch_policy, self._throttle, self._requests = fetch_policy, throttle, requests
        self._outcomes, self._seeder = outcomes, seeder
        self._alarm, self._error, self._capacity = alarm, error, capacity
        self._claimed: deque[Claim] = deque()
        #: Claims that wait for their origin's robots.txt, or for their host to come back.
        self._parked: dict[str, list[Claim]] = {}
        self._waits: set[asyncio.Task[None]] = set()
        self._in_flight: dict[Claim, CrawlTask] = {}
        self._spacing = Spacing()
        #: Whether asking the store for work might give any.
        self._may_have_work = False

    @property
    def is_busy(self) -> bool:
        return bool(self._in_flight)

    def is_in_flight(self, task: CrawlTask) -> bool:
        return task.claim in self._in_flight

    def look_for_work(self) -> None:
        self._may_have_work = True

    def next_request(self) -> Request | None:
        if not (self._may_have_work or self._claimed) or self._error or self._frontier.cap:
            return None
        if self._requests.must_wait:
            return None
        with self._error.catching():
            for _ in range(_BURST):
                if not self._claimed and not self._claim():
                    return None
                if wait := self._spacing.wait(len(self._in_flight) + len(self._claimed)):
                    self._alarm.within(wait)
                    return None
                if request := self._prepare(self._claimed.popleft()):
                    return request
                self._may_have_work = True
        self._alarm.within(0)
        return None

    def done(self, task: CrawlTask, latency: float | None = None) -> None:
        """The task's outcome has been recorded."""
        del self._in_flight[task.claim]
        self._may_have_work = True
        if latency is not None:
            self._spacing.answered(latency)

    def drop(self, task: CrawlTask, refusal: Refusal) -> None:
        """End a task whose request will never be answered."""
        self.done(task)
        with self._error.catching():
            self._outcomes.no_page(task, refusal, outage=refusal.reason == "failed")
            self._throttle.unused(task.claim.host)

    def drop_all(self, refusal: Refusal) -> None:
        for task in list(self._in_flight.values()):
            self.drop(task, refusal)

    def renew(self) -> None:
        self._claimed += self._store.renew(self._claims())

    def close(self) -> None:
        """Hand back what was claimed and never asked for."""
        for wait in self._waits:
            wait.cancel()
        self._fetch_policy.close()
        if self._store.shared and not self._error:
            for claim in self._claims():
                self._frontier.release(claim)

    def _claims(self) -> list[Claim]:
        parked = [claim for claims in self._parked.values() for claim in claims]
        return [*self._claimed, *parked, *self._in_flight]

    def _claim(self) -> bool:
        room = self._capacity - len(self._in_flight) - len(self._parked)
        if self._may_have_work and room > 0:
            self._may_have_work = False
            claims, wait = self._store.claim(room, self._throttle.default_pace)
            self._claimed += claims
            self._seeder.sync()
            if wait is not None:
                self._alarm.within(wait)
        return bool(self._claimed)

    def _prepare(self, claim: Claim) -> Request | None:
        """Return the request for a claim, unless it can be ended without one or has to wait."""
        entry = read_value(self._store, "urls", claim.key, ENTRY)
        if entry is None or entry.state != "queued":
            self._frontier.release(claim)
            return None
        name, host = origin_of(entry.url), claim.host
        if (origin := self._fetch_policy.origin(name)) is None:
            sitemaps = self._seeder.needs_sitemaps(entry)
            self._park(claim, name, lambda: self._fetch_policy.open(name, for_sitemaps=sitemaps))
        elif self._throttle.seems_down(host):
            self._park(claim, host, lambda: self._throttle.await_recovery(host, name))
        elif request := self._request(task := CrawlTask(claim, entry), origin):
            self._in_flight[claim] = task
            self._throttle.sent(host)
            return request
        else:
            self._throttle.unused(host)
        return None

    def _request(self, task: CrawlTask, origin: Origin) -> Request | None:
        outcomes, key = self._outcomes, task.claim.key
        stored = self._requests.stand_in(task)
        if self._fetch_policy.rules.is_removed(key):
            outcomes.no_page(task, Refusal("removed"))
        elif refusal := self._requests.refusal(task):
            outcomes.no_page(task, refusal)
        elif refusal := self._fetch_policy.origin_refusal(origin, task.entry.url):
            unread = refusal is origin.bar and refusal.reason == "robots"
            outcomes.no_page(task, refusal, outage=unread)
        elif stored and stored.round == self._frontier.crawl.round:
            outcomes.page(task, stored, emit=False)
        elif abandoned := self._throttle.abandoned(task.claim.host):
            outcomes.no_page(task, Refusal("failed", None, abandoned), outage=True)
        else:
            return self._requests.make(task, stored)
        return None

    def _park(self, claim: Claim, name: str, wait: Callable[[], Coroutine[Any, Any, Any]]) -> None:
        if name not in self._parked:
            task = asyncio.create_task(self._unpark(claim.host, name, wait()))
            self._waits.add(task)
            task.add_done_callback(self._waits.discard)
        self._parked.setdefault(name, []).append(claim)

    async def _unpark(self, host: str, name: str, wait: Coroutine[Any, Any, Any]) -> None:
        with self._error.catching():
            await wait
            claims = self._parked.pop(name)
            if self._throttle.delay(host):
                # They were claimed before the pace was known.
                for claim in claims:
                    self._frontier.release(claim)
            else:
                self._claimed += claims
        self._alarm.within(0)
