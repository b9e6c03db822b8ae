"""The throttle on the real host queues, with a clock that jumps over each wait."""

from collections import Counter
from contextlib import closing
from types import SimpleNamespace

import pytest
from scrapy.http import Response
from scrapy.settings import Settings

from urlrules.fetch import throttle
from urlrules.fetch.retry import RetryPolicy
from urlrules.storage import host_queues
from urlrules.storage.opening import open_store
from urlrules.storage.store import Batch, Pace

RETRIES = RetryPolicy(Settings({"RETRY_TIMES": 4}))


def failure(status, **headers):
    return RETRIES.of_response(Response("http://127.0.0.1/", status, headers))


class Host:
    """One host with 40 queued URLs."""

    def __init__(self, store, clock, pace=Pace(8, 0), **slots):  # noqa: B008
        self.store, self.clock = store, clock
        self.throttle = throttle.Throttle(store, throttle.Paces(pace, slots), RETRIES, None, 600)
        store.commit(Batch(pushes=[("host", 1, str(number), 0) for number in range(40)]))

    def claim(self):
        """The next claims, after any wait."""
        while True:
            claims, sleep = self.store.claim(100, self.throttle.default_pace)
            if claims:
                return claims
            self.clock.now += sleep + 1e-6

    def end(self, claim, wait=None):
        pushes = [] if wait is None else [("host", 1, claim.key, wait)]
        self.store.commit(Batch(acks=[claim], pushes=pushes))


@pytest.fixture
def host(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    clock.time = clock.monotonic = lambda: clock.now
    for module in throttle, host_queues:
        monkeypatch.setattr(module, "time", clock)
    with closing(open_store(None)) as store:
        yield lambda *args, **slots: Host(store, clock, *args, **slots)


def test_errors_halve_the_concurrency_and_answers_bring_it_back(host):
    host = host()
    for claim in host.claim():
        host.end(claim, host.throttle.failed(claim, failure(500), 0))
    sizes = []
    for _ in range(8):
        claims = host.claim()
        sizes.append(len(claims))
        for claim in claims:
            host.throttle.answered(claim, None)
            host.end(claim, 0)
    assert sizes == [4, 4, 5, 5, 6, 6, 7, 7]


def test_crawl_delay_counts_from_robots_txt_and_from_each_answer(host):
    host = host()
    host.throttle.open("host", 2)
    times = []
    for _ in range(3):
        [claim] = host.claim()
        times.append(round(host.clock.now))
        host.clock.now += 1
        host.throttle.answered(claim, None)
        host.end(claim)
    assert times == [2, 5, 8]


def test_a_slot_has_its_own_pace_and_an_unused_turn_costs_no_delay(host):
    host = host(Pace(8, 0), host=Pace(24, 5))
    host.throttle.open("host", 0, is_cached=True)
    for _ in range(24):
        assert len(host.claim()) == 1
        host.throttle.unused("host")
    assert host.clock.now == 0
    assert host.store.claim(100, Pace(8, 0))[0] == []


def test_a_host_is_suspected_after_eight_urls_and_given_up_for_a_pause_over_max_wait(host):
    host = host()
    *first, last = host.claim()
    for claim in first:
        host.throttle.failed(claim, failure(502), 0)
    assert not host.throttle.seems_down("host")
    host.throttle.failed(last, failure(502), 0)
    assert host.throttle.seems_down("host")
    assert host.throttle.failed(last, failure(429, **{"Retry-After": "601"}), 0) is None
    assert "over max_wait" in host.throttle.abandoned("host")


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1"}])
def test_urls_that_are_always_throttled_end_in_about_two_minutes(host, caplog, headers):
    host, tries, failed = host(), Counter(), 0
    while failed < 40:
        for claim in host.claim():
            wait = host.throttle.failed(claim, failure(429, **headers), tries[claim.key])
            host.end(claim, wait)
            failed += wait is None
            tries[claim.key] += 1
    assert 90 < host.clock.now < 170
    assert min(tries.values()) >= 4
    assert caplog.text.count("slowing down") == 1
