"""Keeping one of the pages that have twin URLs and the same content.

The one that stays is the one that was emitted before, else the shallowest, else the plainest. So
the choice does not depend on the order of the answers.
"""

import msgspec

from urlrules.storage.model import Entry
from urlrules.storage.transaction import Transaction
from urlrules.urls.twins import folded, plainer, rank

#: The ``rule`` of a `duplicate` row that repeats its twin.
_TWIN = "twin"


def kept_twin(transaction: Transaction, key: str, hash: str) -> tuple[str, Entry] | None:
    """The kept page that has this content under a twin of the URL."""
    [value] = transaction.read("twins", [_group(key, hash)], rare=True) if hash else [None]
    other = msgspec.json.decode(value, type=str) if value else key
    twin = transaction.entry(other) if other != key else None
    return (other, twin) if twin and twin.state == "kept" and twin.change != "gone" else None


def stays(
    transaction: Transaction, twin: tuple[str, Entry], key: str, entry: Entry, *, is_known: bool
) -> bool:
    """Whether a kept twin has the better claim than a page that has just answered."""
    twin_key, kept = twin
    if kept.emitted or transaction.read("sent", [twin_key])[0]:
        return True
    own = not is_known, entry.depth, rank(key)
    return (kept.change == "new", kept.depth, rank(twin_key)) < own


def stand_for_twins(transaction: Transaction, key: str, entry: Entry) -> None:
    if entry.hash:
        transaction.write("twins", _group(key, entry.hash), key)


def may_have_rivals(transaction: Transaction, key: str, entry: Entry) -> bool:
    """Whether a plainer twin may yet answer, given that all URLs of its depth are discovered."""
    if transaction.store.counters.get(f"queued/{entry.depth}", 0) <= 1:
        return False
    if (rivals := plainer(key)) is None:
        return True
    transaction.load(rivals)
    return any(it and it.state in ("queued", "waiting") for it in map(transaction.entry, rivals))


def skip_as_twin(entry: Entry, twin_url: str) -> None:
    entry.skip("duplicate", _TWIN, f"It has the content of {twin_url}")


def is_skipped_as_twin(entry: Entry) -> bool:
    return (entry.reason, entry.rule) == ("duplicate", _TWIN)


def _group(key: str, hash: str) -> str:
    return f"{folded(key)} {hash[:16]}"
