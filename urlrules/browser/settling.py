"""Telling when a page has finished drawing itself."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

import msgspec

from urlrules.browser.tab import Tab, script
from urlrules.errors import TooLarge
from urlrules.parse.html import Document

_POLL = 0.05
#: Seconds without a request, a change, a short timer or a busy worker after which a page is quiet.
_QUIET = 0.3
#: Seconds after which a page that has content is read, though it polls or animates on.
_PATIENCE = 5
#: Seconds that a page has to react to an attempt to scroll it.
_REACTION = 0.1
#: Characters of visible text that spare parsing a page to learn that it is not empty.
_SURELY_CONTENT = 5000


class _State(msgspec.Struct):
    parsed: bool = False
    #: Seconds since its elements or text last changed.
    idle: float = 0
    #: Whether a short timer or a worker's answer is due.
    busy: bool = False


class Activity:
    """What one page has under way on the network."""

    def __init__(self) -> None:
        self.last = time.monotonic()
        #: When each unanswered request began.
        self.pending: list[float] = []

    def stir(self, ago: float = 0) -> None:
        self.last = max(self.last, time.monotonic() - ago)

    @contextmanager
    def request(self) -> Iterator[None]:
        self.pending.append(began := time.monotonic())
        try:
            yield
        finally:
            self.pending.remove(began)
            self.stir()


class Settling:
    """Waits for a page to come to rest. If it ``scrolls``, it does so in the page's quiet moments.

    A slow answer cannot be told from a long poll. So a page that shows nothing yet is waited for
    as long as a request is open, and one that has content only while patience lasts. Some work
    cannot be seen at all, such as compiling or reading a database, so a page that is quiet and
    shows nothing is also waited for while patience lasts.
    """

    def __init__(
        self, tab: Tab, activity: Activity, deadline: float, limit: int, *, scrolls: bool = False
    ) -> None:
        self._tab, self._activity, self._deadline, self._limit = tab, activity, deadline, limit
        self._scrolls, self._scrolled_at = scrolls, -inf
        self._growths, self._patient_until = 0, inf
        #: When scrolling first had an effect.
        self.first_scrolled: float | None = None
        #: Whether the deadline came while the page was still growing.
        self.was_cut_short = False

    async def wait(self, patience: float = _PATIENCE) -> None:
        """Raises TooLarge."""
        activity, looked, pause, parsed_at = self._activity, -inf, _POLL, inf
        self._patient_until = inf
        while True:
            await asyncio.sleep(pause)
            state, now, pause = await _state(self._tab), time.monotonic(), _POLL
            activity.stir(0 if state.busy or not state.parsed else state.idle)
            if not state.parsed:
                continue
            parsed_at = min(parsed_at, now)
            self._patient_until = min(self._patient_until, now + patience)
            calm = 0 if activity.pending else now - activity.last
            is_due = self._scrolls and activity.last > self._scrolled_at
            is_overdue = now - max(self._scrolled_at, parsed_at) >= _QUIET
            if is_due and now < self._deadline and (calm >= _POLL or is_overdue):
                await self._scroll()
                if calm >= _POLL:
                    pause = _REACTION
                    continue
            quiet, patient = calm >= _QUIET, now < self._patient_until
            if quiet or now >= self._deadline or not (patient or self._awaits_answer(now)):
                self.was_cut_short = patient and self._growths > 1 and (is_due or not quiet)
                if quiet and not patient:
                    return
                if now - looked >= _QUIET:
                    looked = now
                    if await self._has_content():
                        return
            elif calm and not is_due:
                pause = max(_POLL, _QUIET - calm)

    async def html(self) -> str:
        """Raises TooLarge."""
        html = await self._tab.call(script("serialize"))
        if len(html.encode(errors="replace")) > self._limit > 0:
            raise too_large(self._limit)
        return str(html)

    async def _has_content(self) -> bool:
        text = await self._tab.call("() => document.body?.innerText?.length ?? 0")
        return text > _SURELY_CONTENT or not is_empty(await self.html())

    async def _scroll(self) -> None:
        began = time.monotonic()
        effect = await self._tab.call("() => __urlrulesGrowth.scroll()")
        if effect in ("moved", "grew"):
            self.first_scrolled = self.first_scrolled or began
            self._activity.stir()
        self._scrolls, self._scrolled_at = effect != "full", time.monotonic()
        if effect == "grew":
            self._growths += 1
            self._patient_until = self._scrolled_at + _PATIENCE

    def _awaits_answer(self, now: float) -> bool:
        pending = self._activity.pending
        return any(began < self._patient_until and now < began + _PATIENCE for began in pending)


def too_large(limit: int) -> TooLarge:
    return TooLarge(f"Once rendered, it is over {limit:,} bytes (DOWNLOAD_MAXSIZE).")


def is_empty(html: str) -> bool:
    return Document.of(html).read_scripts().needs_browser


async def _state(tab: Tab) -> _State:
    try:
        return msgspec.convert(await tab.call("() => window.__urlrules?.()"), _State)
    except msgspec.ValidationError:
        return _State()
