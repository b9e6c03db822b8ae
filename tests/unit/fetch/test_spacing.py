"""The gap between requests, on a clock that the test moves."""

from types import SimpleNamespace

import pytest

from urlrules.fetch import spacing


@pytest.mark.parametrize(("latency", "requests"), [(0.2, 64), (0.05, 16), (5, 8), (0.001, 16)])
def test_requests_are_spread_out_but_all_leave_within_one_answer(monkeypatch, latency, requests):
    clock = [100.0]
    monkeypatch.setattr(spacing, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    gaps = spacing.Spacing()
    gaps.answered(10 * latency)
    gaps.answered(latency)
    departures = []
    while len(departures) < requests:
        if wait := gaps.wait(requests):
            clock[0] += wait + 1e-9
        else:
            departures.append(clock[0])
    assert departures[-1] - departures[0] < latency
    assert len(set(departures)) == (1 if latency < 0.01 else requests - 1)
