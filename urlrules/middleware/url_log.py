"""A record of URLs for a spider that keeps its own queue."""

from collections.abc import Callable, Iterator

from urlrules.frontier.views import rows
from urlrules.outcome import Refusal, Row
from urlrules.rules import normalize
from urlrules.storage.model import Entry
from urlrules.storage.opening import open_store
from urlrules.storage.transaction import Transaction, transact
from urlrules.urls.identity import identity
from urlrules.urls.parts import without_user_info

_CHUNK = 500


class UrlLog:
    """What happened to a URL outranks a link that admitted it, and that one that refused it."""

    def __init__(self, on_skip: Callable[[Entry], None] | None) -> None:
        self._store = open_store(None)
        self._on_skip = on_skip
        self._notes: list[Entry] = []

    def link(
        self,
        url: str,
        refusal: Refusal | None,
        referrer: str | None,
        text: str,
        *,
        admitted: bool = False,
    ) -> None:
        referrer = referrer and without_user_info(referrer)
        # LinkExtractor's text is a subclass of str, which holds its whole page and cannot be saved.
        self._note(Entry(url, referrer=referrer, link_text=str(text), wanted=admitted), refusal)

    def outcome(self, url: str, refusal: Refusal | None) -> None:
        self._note(Entry(url, visited=True), refusal)

    def rows(self) -> Iterator[Row]:
        self._flush()
        return rows(self._store)

    def close(self) -> None:
        self._store.close()

    def _note(self, entry: Entry, refusal: Refusal | None) -> None:
        entry.url, entry.state = without_user_info(entry.url).partition("#")[0], "kept"
        if refusal:
            entry.skip(
                refusal.reason, refusal.rule, refusal.detail and without_user_info(refusal.detail)
            )
            if self._on_skip and (entry.visited or not entry.wanted):
                self._on_skip(entry)
        self._notes.append(entry)
        if len(self._notes) >= _CHUNK:
            self._flush()

    def _flush(self) -> None:
        notes = [(identity(normalize(entry.url) or entry.url), entry) for entry in self._notes]
        self._notes = []

        def work(transaction: Transaction) -> None:
            transaction.load(key for key, _ in notes)
            for key, entry in notes:
                known = transaction.entry(key)
                if known and entry.visited:
                    entry.referrer, entry.link_text = known.referrer, known.link_text
                if not known or entry.visited or (entry.wanted and not known.wanted):
                    transaction.put(key, entry)

        transact(self._store, work)
