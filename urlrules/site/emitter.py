"""Which kept pages are ready to leave as items."""

import time
from collections.abc import Iterable, Iterator
from math import inf

from urlrules.frontier import views
from urlrules.frontier.closing import decide_waiting
from urlrules.frontier.frontier import Frontier
from urlrules.frontier.outbox import Outbox
from urlrules.item import Items, PageItem
from urlrules.site.run_error import RunError
from urlrules.storage.model import Entry, Page

#: For how long a kept page waits for shallower ones, which might lower its depth.
_PATIENCE = 60


class Emitter:
    """Makes items: in a first crawl once their depth is final, and in a resync at its end."""

    def __init__(
        self, frontier: Frontier, outbox: Outbox, error: RunError, *, changes_only: bool
    ) -> None:
        self._frontier, self._store, self._outbox = frontier, frontier.store, outbox
        self._error, self._changes_only = error, changes_only
        self._items = Items(frontier.crawl.plan)
        self._depth, self._held_since = -1.0, time.monotonic()
        self._unsent = 0

    @property
    def all_sent(self) -> bool:
        """Whether every item that was taken from the outbox has been passed on."""
        return not self._unsent

    def open(self, *, output_starts_empty: bool) -> None:
        self._outbox.beat()
        if output_starts_empty and self._store.durable and not self._store.shared:
            self._outbox.rewind()
            if not self._frontier.crawl.baseline:
                self._outbox.fill(changes_only=False)

    def items(self, pages: Iterable[tuple[Entry, Page | None]]) -> list[PageItem]:
        make, left_out = self._items.make, "unchanged" if self._changes_only else ""
        return [make(entry, page) for entry, page in pages if entry.change != left_out]

    def has_moved_deeper(self) -> bool:
        return self._frontier.least_queued_depth != self._depth

    def is_overdue(self) -> bool:
        if not self._store.held(inf, 1):
            self._held_since = time.monotonic()
        return time.monotonic() - self._held_since > _PATIENCE

    def holds_back(self) -> bool:
        with self._error.catching():
            if self._frontier.least_queued_depth != inf and not self._frontier.cap:
                return "waiting" in self._store.counters or bool(self._store.held(inf, 1))
        return False

    def released(self, *, everything: bool = False) -> Iterator[PageItem]:
        """The kept pages whose depth can no longer change, or that have waited long enough."""
        if self.has_moved_deeper():
            self._depth, self._held_since = self._frontier.least_queued_depth, time.monotonic()
        everything |= time.monotonic() - self._held_since > _PATIENCE
        with self._error.catching():
            while not self._error and (
                taken := self._outbox.take(inf if everything else self._depth)
            ):
                items = self.items(taken)
                self._unsent += len(items)
                for item in items:
                    yield item
                    self._unsent -= 1

    def rest(self) -> Iterator[PageItem]:
        """All that is kept so far, for a crawl that is stopped and cannot be resumed."""
        with self._error.catching():
            decide_waiting(self._frontier)
        return self.released(everything=True)

    def reviewed(self) -> Iterator[PageItem]:
        """Let out an accepted resync's pages. For a held one, give the last good crawl's."""
        crawl = self._frontier.crawl
        if crawl.review and crawl.stands:
            self._outbox.fill(changes_only=self._changes_only)
        elif crawl.review and not self._changes_only and self._outbox.volunteer("replay"):
            # An output that starts empty must not say that the site is.
            for entry, page in views.pages(self._store, changes_only=False):
                entry.change = "unchanged"
                yield self._items.make(entry, page)
