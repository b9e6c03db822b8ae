"""Taking up a resync that may have begun during an outage which is over by now."""

from urlrules.frontier.collapse import collapsed
from urlrules.frontier.outage import edits
from urlrules.storage.model import Crawl, Entry
from urlrules.storage.store import Store
from urlrules.storage.transaction import CRAWL, Transaction, decode, entries, keys, transact


def doubt_earlier_answers(store: Store, crawl: Crawl) -> None:
    """If the round has lost a page so far, walk it afresh and ask again for all that is in doubt.

    A few notices from before a kill would else be too few to hold the round, and go into the
    index. The pages that are not in doubt are read from the store.
    """
    if not crawl.baseline or crawl.review:
        return
    doubtful = {edit.key for edit in collapsed(lambda: edits(store))}
    has_losses = bool(doubtful)
    for chunk in entries(store):
        odd = [(key, entry) for key, entry in chunk if _is_odd(entry)]
        doubtful.update(key for key, _ in odd)
        was_kept = store.read("known", [key for key, _ in odd])
        has_losses |= any(was_kept) or any(_is_bad_seed(entry) for _, entry in odd)
    if not has_losses:
        return

    def work(transaction: Transaction) -> None:
        [stored] = transaction.read("notes", ["crawl"])
        if stored and not decode(CRAWL, stored).review:
            transaction.clear("urls", "scope")
            for key in doubtful:
                transaction.write("staged", key, None)
            for key in keys(store, "notes"):
                if key.startswith("robots "):
                    transaction.write("notes", key, None)

    transact(store, work)


def _is_odd(entry: Entry) -> bool:
    return entry.visited and (entry.state == "skipped" or entry.replaced)


def _is_bad_seed(entry: Entry) -> bool:
    return entry.depth == 0 and entry.is_row and entry.reason in ("failed", "robots")
