"""Spreading requests over the time that an answer takes."""

import time

#: Timers are no finer than the first. The second is more than a page takes to process.
_LEAST, _MOST = 0.001, 0.003


class Spacing:
    """Requests that leave together are answered together, and then wait for each other's parsing
    before any is replaced. A short gap between them keeps the answers apart.

    The gap is under the quickest answer's time over the requests in flight, so it never limits
    the rate.
    """

    def __init__(self) -> None:
        self._latency = 0.0
        self._next = 0.0

    def answered(self, seconds: float) -> None:
        """Follow the quickest answers: down at once, and up by steps."""
        rising = self._latency and seconds > self._latency
        self._latency = self._latency + (seconds - self._latency) / 4 if rising else seconds

    def wait(self, requests: int) -> float:
        """The seconds until the next of this many requests may leave. On 0, it does."""
        gap = min(_MOST, 0.8 * self._latency / requests)
        if gap < _LEAST:
            return 0
        now = time.monotonic()
        if now < self._next:
            return self._next - now
        # Time lost to a late timer is made up.
        self._next = max(self._next, now - gap) + gap
        return 0
