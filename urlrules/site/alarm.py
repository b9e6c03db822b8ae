"""Waking the run's loop."""

import asyncio

#: The loop looks for work at least this often.
TICK = 0.1


class Alarm:
    """A sleep of one tick, which can be cut short."""

    def __init__(self) -> None:
        self._rung = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None

    def wind(self) -> None:
        self._rung.clear()
        self._set(TICK)

    async def wait(self) -> None:
        await self._rung.wait()

    def ring(self) -> None:
        self._rung.set()

    def within(self, seconds: float) -> None:
        due = asyncio.get_running_loop().time() + seconds
        if seconds < TICK and (not self._timer or due < self._timer.when()):
            self._set(seconds)

    def _set(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(max(seconds, 0.001), self.ring)
