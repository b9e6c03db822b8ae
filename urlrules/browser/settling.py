"""Telling when a page has finished drawing itself, and reading it then."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

import msgspec
from playwright.async_api import Page

from urlrules.errors import TooLarge
from urlrules.parse.html import Document

_POLL = 0.05
#: Seconds without a request, a change or a short timer after which a page has settled.
_QUIET = 0.3
#: Seconds after which a page that has content is read, though it polls or animates on.
_PATIENCE = 5

#: Runs before the page's scripts. A timer is short if it is due within two seconds and is not
#: deep in a chain of timers, which is how clocks and carousels run.
WATCH = """(() => {
  const {setTimeout: later, setInterval: repeat, clearTimeout: clear} = window;
  const timers = new Map();
  let changes = 0, depth = 0;
  new MutationObserver(() => changes++)
    .observe(document, {subtree: true, childList: true, characterData: true});
  window.setTimeout = (task, delay, ...rest) => {
    if (typeof task !== "function") return later(task, delay);
    const level = depth + 1;
    const id = later(() => {
      if (timers.get(id)) changes++;
      timers.delete(id);
      depth = level;
      try { task.apply(window, rest); } finally { depth = 0; }
    }, delay);
    timers.set(id, level <= 3 && !(delay > 2000));
    return id;
  };
  window.setInterval = (...given) => {
    const id = repeat(...given);
    timers.set(id, false);
    return id;
  };
  window.clearTimeout = window.clearInterval = id => { timers.delete(id); clear(id); };
  // A download would reach the interceptor looking like a move to another page.
  navigation.addEventListener("navigate", it => it.downloadRequest === null || it.preventDefault());
  Object.defineProperty(window, "__urlrules", {value: () => ({
    parsed: document.readyState !== "loading",
    changes,
    timers: timers.size > 0,
    short_timers: [...timers.values()].includes(true),
  })});
})()"""

#: The document as it is shown, with open shadow roots in place; null if it is over the limit.
_SERIALIZE = """limit => {
  const inert = document.implementation.createHTMLDocument();
  const flatten = node => {
    const copy = inert.importNode(node, false);
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    // The content of <noscript> is raw text, which would come out escaped.
    const own = node.localName === "noscript" ? [] : (node.shadowRoot || node).childNodes;
    for (const child of slotted.length ? slotted : own) copy.appendChild(flatten(child));
    return copy;
  };
  const root = document.documentElement;
  if (!root) return "";
  const shadowed = [...root.querySelectorAll("*")].some(node => node.shadowRoot);
  const html = (document.doctype ? "<!DOCTYPE html>" : "")
    + (shadowed ? flatten(root) : root).outerHTML;
  return limit && html.length > limit ? null : html;
}"""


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


async def settled_html(page: Page, activity: Activity, deadline: float, size_limit: int) -> str:
    """Wait for the page to come to rest. Raises TooLarge.

    A slow answer cannot be told from a long poll. So a page that shows nothing yet is waited for
    as long as a request is open, and one that has content only while patience lasts.
    """
    changes, patient_until, looked = -1, inf, -inf
    while True:
        await asyncio.sleep(_POLL)
        state = await _state(page)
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
            html, looked = await _html(page, size_limit), now
            if (quiet and not (patient and state.timers)) or not is_empty(html):
                return html


def is_empty(html: str) -> bool:
    return Document(html.encode(errors="replace"), "utf-8").read_scripts().needs_browser


async def _state(page: Page) -> _State:
    try:
        return msgspec.convert(await page.evaluate("window.__urlrules?.()"), _State)
    except msgspec.ValidationError:
        return _State()


async def _html(page: Page, limit: int) -> str:
    html = await page.evaluate(_SERIALIZE, limit)
    if not isinstance(html, str) or len(html.encode(errors="replace")) > limit > 0:
        raise TooLarge(f"Once rendered, it is over {limit:,} bytes (DOWNLOAD_MAXSIZE).")
    return html
