"""Kept pages on their way to a process's output.

A page counts as delivered once the process that emitted it has closed its output. The pages of a
process that never did so go back into the outbox.
"""

from uuid import uuid4

import msgspec

from urlrules.frontier.views import with_pages
from urlrules.storage.model import Entry, Page
from urlrules.storage.store import LEASE, Store
from urlrules.storage.transaction import Transaction, encode, revise, transact

_CHUNK = 100


class Outbox:
    """Hands each kept page to one run, and to another if that one dies."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.run = uuid4().hex[:12]
        #: The runs that were leaving already at this one's first `beat`.
        self._predecessors: set[str] | None = None

    def take(self, depth: float) -> list[tuple[Entry, Page | None]]:
        """Some of the pages down to a depth, each to be emitted by this run and no other."""
        while held := self.store.held(depth, _CHUNK):

            def work(transaction: Transaction, held: list[str] = held) -> list[tuple[str, Entry]]:
                transaction.batch.outbox = dict.fromkeys(held)
                names = transaction.send(held, self.run)
                transaction.load(names)
                return [(key, entry) for key in names if (entry := transaction.entry(key))]

            if taken := transact(self.store, work):
                return list(with_pages(self.store, taken, ("staged", "pages")))
        return []

    def beat(self, *, leaving: bool = False) -> bool:
        """Show that this run is alive, and recover what dead ones held.

        Return whether some other run is still at work, and so might yet die. Runs that leave
        together do not wait for each other, but each waits for those that it came after.
        """
        now = self.store.now()
        transact(
            self.store, lambda transaction: transaction.write("runs", self.run, [now, leaving])
        )
        dead, leavers, working = set(), set(), False
        for chunk in self.store.scan("runs"):
            for run, value in chunk:
                seen, left = msgspec.json.decode(value)
                if run == self.run:
                    continue
                if not self.store.shared or now - max(seen, self.store.back_since) > LEASE:
                    dead.add(run)
                elif left:
                    leavers.add(run)
                else:
                    working = True
        if self._predecessors is None:
            self._predecessors = leavers
        if dead:
            self._recall(dead)
        return working or not leavers.isdisjoint(self._predecessors)

    def rewind(self) -> None:
        """Count no page as delivered, for an output that starts empty."""
        transact(self.store, lambda transaction: transaction.clear("sent"))

    def fill(self, *, changes_only: bool) -> None:
        """Put in the round's pages. Those that are delivered already do not come out again."""
        left_out = (None, "unchanged") if changes_only else (None,)
        revise(self.store, lambda entry: entry.change not in left_out, Transaction.hold)

    def volunteer(self, task: str) -> bool:
        """Whether this run is the first of the round to take on a task."""
        return bool(transact(self.store, lambda transaction: transaction.send([task], self.run)))

    def confirm(self) -> None:
        transact(self.store, lambda transaction: transaction.write("runs", self.run, None))

    def _recall(self, dead: set[str]) -> None:
        senders = {encode(run) for run in dead}
        for chunk in self.store.scan("sent"):
            names = [key for key, sender in chunk if sender in senders]

            def work(transaction: Transaction, names: list[str] = names) -> None:
                transaction.load(names)
                for key, sender in zip(names, transaction.read("sent", names), strict=True):
                    if sender in senders:
                        transaction.write("sent", key, None)
                        if (entry := transaction.entry(key)) and entry.state == "kept":
                            transaction.hold(key, entry)

            transact(self.store, work)

        def forget(transaction: Transaction) -> None:
            for run in dead:
                transaction.write("runs", run, None)

        transact(self.store, forget)
