"""Noting in a state which pages a Python caller has dealt with."""

from msgspec.structs import replace

from urlrules.frontier.outbox import Outbox
from urlrules.storage.transaction import CRAWL, Transaction, decode, encode, stored_crawl, transact
from urlrules.urls.identity import ParamStripper

#: Stands in the place of the run that emitted a page. It is no run, so it never dies.
_CALLER = "caller"


class Receipts:
    """Counts pages as delivered one by one, so that only the others come again in the next run."""

    def __init__(self, outbox: Outbox) -> None:
        self._store, self._run = outbox.store, outbox.run
        crawl = stored_crawl(self._store)
        self._round, self._key = crawl.round, ParamStripper(crawl.plan.strip_params).key
        self._unsaved: list[str] = []

    def add(self, url: str) -> None:
        if self._store.durable:
            self._unsaved.append(self._key(url))

    def save(self) -> None:
        keys, self._unsaved = self._unsaved, []

        def work(transaction: Transaction) -> None:
            for key, sender in zip(keys, transaction.read("sent", keys), strict=True):
                if sender == encode(self._run):
                    transaction.write("sent", key, _CALLER)

        if keys:
            transact(self._store, work)

    def hand_back(self, *, reopen: bool) -> None:
        """Let the next worker emit this run's other pages at once, without waiting for its silence.

        With ``reopen``, it does so even if another worker has finished the round meanwhile.
        """

        def work(transaction: Transaction) -> None:
            # Last seen at the beginning of time, and still at work then.
            transaction.write("runs", self._run, [0, False])
            [stored] = transaction.read("notes", ["crawl"])
            if reopen and stored and (crawl := decode(CRAWL, stored)).round == self._round:
                transaction.write("notes", "crawl", replace(crawl, finished=False))

        if self._store.shared:
            transact(self._store, work)
