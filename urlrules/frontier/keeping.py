"""Whether a page that has answered is kept: duplicates, caps, and what has changed."""

from urlrules.frontier import twins
from urlrules.frontier.changes import stamp
from urlrules.frontier.counters import BYTES, BYTES_FULL, ITEMS, SHORTFALL, STARTS_ANSWERED
from urlrules.frontier.discovery import REFUSED_BY_URL, canonical_key
from urlrules.frontier.policy import Policy
from urlrules.storage.model import Crawl, Entry, Page
from urlrules.storage.store import Store
from urlrules.storage.transaction import ENTRY, Transaction, read_value

_MAX_WAITERS = 100


class Keeper:
    """Takes a fetched page's entry to kept or skipped, within the frontier's transaction."""

    def __init__(self, store: Store, crawl: Crawl, policy: Policy) -> None:
        self._store, self._crawl, self._policy = store, crawl, policy

    def decide(
        self, transaction: Transaction, key: str, entry: Entry, page: Page, *, is_due: bool
    ) -> None:
        """``is_due`` says that no shallower URL is queued."""
        if entry.source == "start":
            transaction.count(STARTS_ANSWERED)
        if refusal := self._policy.refusal(entry, page):
            entry.skip(*refusal)
            return
        entry.hash, entry.detail = page.hash, page.shortfall
        entry.size = len(page.content.encode()) if page.content else 0
        entry.stamp = stamp(page, is_internal=self._policy.is_internal(entry, page))
        entry.canonical = canonical_key(self._policy, key, entry, page)
        if entry.canonical and _undecided(canonical := transaction.entry(entry.canonical)):
            entry.state = "waiting"
            # Those that do not fit on the list are decided when the queue runs dry.
            if canonical and len(canonical.waiters) < _MAX_WAITERS:
                canonical.waiters += (key,)
                transaction.put(entry.canonical, canonical)
        else:
            self.keep(transaction, key, entry, is_due=is_due)

    def wake_waiters(self, transaction: Transaction, entry: Entry) -> None:
        """Decide on the pages that name this one as their canonical URL."""
        decided = [entry]
        while decided:
            canonical = decided.pop()
            if _undecided(canonical):
                continue
            for key in canonical.waiters:
                if (waiter := transaction.entry(key)) and waiter.state == "waiting":
                    self.keep(transaction, key, waiter)
                    decided.append(waiter)
            canonical.waiters = ()

    def keep(
        self, transaction: Transaction, key: str, entry: Entry, *, is_due: bool = False
    ) -> None:
        """Keep a page, unless it repeats its canonical page or a twin, or is over a cap."""
        transaction.put(key, entry)
        canonical = transaction.entry(entry.canonical) if entry.canonical else None
        if canonical and _is_kept_or_twin(canonical) and canonical.hash == entry.hash:
            entry.skip("duplicate", None, f"It has the content of its canonical {canonical.url}")
            return
        before = read_value(self._store, "known", key, ENTRY) if self._crawl.round > 1 else None
        if twin := twins.kept_twin(transaction, key, entry.hash):
            if twins.stays(transaction, twin, key, entry, is_known=bool(before)):
                twins.skip_as_twin(entry, twin[1].url)
                return
            self.replace_by_twin(transaction, *twin, entry.url)
        if self._fits(transaction, entry):
            same = before and before.stamp == entry.stamp and not entry.edited
            entry.change = "unchanged" if same else "changed" if before else "new"
            # An index knows the page by the URL that it was given, however it is spelt today.
            entry.url = before.url if before else entry.url
            if entry.reason:
                entry.reason = entry.rule = entry.detail = None
            entry.state = "kept"
            _count(transaction, entry, 1)
            twins.stand_for_twins(transaction, key, entry)
            if not self._crawl.baseline:
                entry.awaits_twins = not is_due or twins.may_have_rivals(transaction, key, entry)
                transaction.hold(key, entry)

    def replace_by_twin(self, transaction: Transaction, key: str, entry: Entry, url: str) -> None:
        """Take back a kept page that has not been emitted, since the one at ``url`` stays."""
        _count(transaction, entry, -1)
        transaction.put(key, entry)
        transaction.batch.outbox[key] = entry.change = None
        twins.skip_as_twin(entry, url)

    def _fits(self, transaction: Transaction, entry: Entry) -> bool:
        plan = self._crawl.plan
        if plan.max_pages is not None and transaction.counter(ITEMS) >= plan.max_pages:
            entry.skip("page-limit")
        elif plan.max_bytes and transaction.counter(BYTES) + entry.size > plan.max_bytes:
            entry.skip("size-limit")
            if entry.size <= plan.max_bytes:
                transaction.count(BYTES_FULL)
        else:
            return True
        return False


def cap_reached(store: Store, crawl: Crawl) -> str | None:
    max_pages = crawl.plan.max_pages
    if max_pages is not None and store.counters.get(ITEMS, 0) >= max_pages:
        return "page-limit"
    return "size-limit" if BYTES_FULL in store.counters else None


def _count(transaction: Transaction, entry: Entry, sign: int) -> None:
    transaction.count(ITEMS, sign)
    transaction.count(BYTES, sign * entry.size)
    transaction.count(entry.change or "", sign)
    if entry.detail:
        transaction.count(SHORTFALL + entry.detail, sign)


def _is_kept_or_twin(entry: Entry) -> bool:
    """Whether its content is kept, at its own URL or at a twin's."""
    return entry.state == "kept" or twins.is_skipped_as_twin(entry)


def _undecided(entry: Entry | None) -> bool:
    if entry is None or entry.state in ("queued", "waiting"):
        return True
    return not entry.visited and entry.reason not in REFUSED_BY_URL
