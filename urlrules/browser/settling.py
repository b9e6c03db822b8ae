"""Telling when a page has finished drawing itself, and reading it then."""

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
#: Seconds without a request, a change or a short timer after which a page has settled.
_QUIET = 0.3
#: Seconds after which a page that has content is read, though it polls or animates on.
_PATIENCE = 5


class _State(msgspec.Struct):
    parsed: bool = False
    changes: int = 0
    timers: bool = False
    short_timers: bool = False


class Activity:
    """What one page has under way on the network."""

    def __init__(self) -> None:
        self.last = time.monotonic()
        #: When each unanswered request began.
        self.pending: list[float] = []

    def stir(self) -> None:
        self.last = time.monotonic()

    @contextmanager
    def request(self) -> Iterator[None]:
        self.pending.append(began := time.monotonic())
        try:
            yield
        finally:
            self.pending.remove(began)
            self.stir()


async def settled_html(tab: Tab, activity: Activity, deadline: float, size_limit: int) -> str:
    """Wait for the page to come to rest. Raises TooLarge.

    A slow answer cannot be told from a long poll. So a page that shows nothing yet is waited for
    as long as a request is open, and one that has content only while patience lasts.
    """
    changes, patient_until, looked = -1, inf, -inf
    while True:
        await asyncio.sleep(_POLL)
        state = await _state(tab)
        now = time.monotonic()
        if state.changes != changes or state.short_timers or not state.parsed:
            changes = state.changes
            activity.stir()
        if not state.parsed:
            continue
        patient_until = min(patient_until, now + _PATIENCE)
        patient = now < patient_until
        quiet = not activity.pending and now - activity.last >= _QUIET
        awaited = any(
            began < patient_until and now < began + _PATIENCE for began in activity.pending
        )
        if now - looked >= _QUIET and (quiet or now >= deadline or not (patient or awaited)):
            html, looked = await _html(tab, size_limit), now
            if (quiet and not (patient and state.timers)) or not is_empty(html):
                return html


def is_empty(html: str) -> bool:
    return Document(html.encode(errors="replace"), "utf-8").read_scripts().needs_browser


async def _state(tab: Tab) -> _State:
    try:
        return msgspec.convert(await tab.call("() => window.__urlrules?.()"), _State)
    except msgspec.ValidationError:
        return _State()


async def _html(tab: Tab, limit: int) -> str:
    html = await tab.call(script("serialize"), limit)
    if not isinstance(html, str) or len(html.encode(errors="replace")) > limit > 0:
        raise TooLarge(f"Once rendered, it is over {limit:,} bytes (DOWNLOAD_MAXSIZE).")
    return html
