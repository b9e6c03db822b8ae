"""A record of URLs for a spider that keeps its own queue."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

from urlrules.frontier.broken_links import LinkedRows
from urlrules.outcome import Refusal, Row
from urlrules.rules import normalize
from urlrules.storage.model import Entry, Page
from urlrules.storage.opening import open_store
from urlrules.storage.transaction import PAGE, Transaction, decode, transact
from urlrules.urls.identity import identity
from urlrules.urls.parts import without_user_info

_CHUNK, _PAGES_AT_ONCE = 500, 50


@lru_cache(10_000)
def _key(url: str) -> str:
    return identity(normalize(url) or url)


class UrlLog:
    """What happened to a URL outranks a link that admitted it, and that one that refused it."""

    def __init__(self, on_skip: Callable[[Entry], None] | None) -> None:
        self._store = open_store(None)
        self._on_skip = on_skip
        self._notes: list[Entry] = []
        #: The URLs of the requests that each of the latest pages has led to.
        self._links: defaultdict[str, set[str]] = defaultdict(set)
        self._rows: LinkedRows | None = None

    def found_on(self, page: str, url: str) -> None:
        """Note that a page led to a request, whether or not its URL is new."""
        if page not in self._links and len(self._links) >= _PAGES_AT_ONCE:
            self._save_links()
        self._links[page].add(url)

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

    def redirect(self, url: str, target: str) -> None:
        refusal = Refusal("redirect", None, f"It redirects to {target}")
        self._note(Entry(url, visited=True, target=_key(target)), refusal)

    def rows(self) -> Iterator[Row]:
        """Call this only when the crawl is over."""
        if self._rows is None:
            self._flush()
            self._save_links()
            self._rows = LinkedRows(self._store)
        return self._rows()

    def close(self) -> None:
        if self._rows:
            self._rows.close()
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

    def _save_links(self) -> None:
        found: defaultdict[str, set[str]] = defaultdict(set)
        for page, links in self._links.items():
            found[_key(page)].update(map(_key, links))
        self._links.clear()

        def work(transaction: Transaction) -> None:
            stored = transaction.read("pages", list(found))
            for (key, links), value in zip(found.items(), stored, strict=True):
                before = decode(PAGE, value).links if value else ()
                transaction.write("pages", key, Page(0, list(links.union(before))))

        transact(self._store, work)

    def _flush(self) -> None:
        notes = [(_key(entry.url), entry) for entry in self._notes]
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
