"""Telling an outage from a site that has changed, before a resync's changes are let out."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from textwrap import shorten

from urlrules.frontier.collapse import Edit, collapsed
from urlrules.frontier.counters import STARTS_ANSWERED
from urlrules.frontier.frontier import NOT_FOUND, Frontier
from urlrules.frontier.orphans import MissingPages
from urlrules.outcome import REASONS
from urlrules.storage.model import Entry, Page, Review
from urlrules.storage.store import Store
from urlrules.storage.transaction import PAGE, entries, read_value

_MAY_ALWAYS_GO = 2
_MAX_CAUSES = 1000
_MOVED = "redirect to other URLs"
_CAUSES = {
    "robots": "are forbidden by robots.txt",
    "noindex": "say noindex",
    "content-type": "no longer answer with a page",
    "duplicate": "repeat another page",
    "thin": "have less text than min_text",
}


def allowance(max_gone: str, pages: int) -> float:
    """How many of the pages may be lost."""
    limit = float(max_gone[:-1]) * pages / 100 if max_gone.endswith("%") else int(max_gone)
    return max(limit, _MAY_ALWAYS_GO)


def has_lost_its_start(frontier: Frontier, max_gone: str) -> bool:
    """Whether no start URL answers as it used to, and the user has not accepted every loss."""
    baseline = frontier.crawl.baseline
    if (
        not baseline
        or not baseline.started
        or STARTS_ANSWERED in frontier.store.counters
        or frontier.cap
    ):
        return False
    pages = _count_known(frontier.store)
    return max_gone != "100%" and (max_gone.endswith("%") or int(max_gone) < pages)


def review(frontier: Frontier, missing: MissingPages, max_gone: str) -> Review:
    """Decide whether a resync whose queue is dry is held."""
    store = frontier.store
    pages = _count_known(store)
    if has_lost_its_start(frontier, max_gone):
        return Review(f"{pages:,} of {pages:,} pages are out of reach. {no_start(store)}")
    causes: Counter[str] = Counter()
    for page in missing:
        if page.cause == "options":
            pages -= 1
        elif page.cause == "site":
            cause = _cause(page.now)
            causes[cause if cause in causes or len(causes) < _MAX_CAUSES else _MOVED] += 1
    notice = None
    for edit in collapsed(lambda: edits(store)):
        notice = notice or _notice(edit.new)
        causes[notice] += 1
    if causes.total() > allowance(max_gone, pages):
        return Review(_losses(causes, pages))
    orphans = sum(it.orphan and it.state == "kept" for chunk in entries(store) for _, it in chunk)
    return Review(orphans=orphans)


def edits(store: Store) -> Iterator[Edit]:
    """The pages that this resync found with other content."""
    for chunk in entries(store) if "changed" in store.counters else ():
        for key, entry in chunk:
            if entry.change == "changed":
                old, new = (read_value(store, table, key, PAGE) for table in ("pages", "staged"))
                if old and new and old.hash != new.hash:
                    yield Edit(key, old, new)


def no_start(store: Store) -> str:
    causes = (
        f"{entry.url}: {entry.reason}"
        + (f" by {entry.rule!r}" if entry.rule else "")
        + (f" ({entry.detail})" if entry.detail else "")
        for chunk in entries(store)
        for _, entry in chunk
        if entry.source == "start" and not entry.sitemap_level and entry.reason
    )
    return "No start URL could be crawled. " + "; ".join(islice(causes, 4))


def _count_known(store: Store) -> int:
    return sum(map(len, store.scan("known")))


def _cause(entry: Entry | None) -> str:
    if entry is None or not entry.visited:
        return "are no longer linked or listed"
    if entry.status in NOT_FOUND:
        return f"answer HTTP {entry.status}"
    if entry.reason == "redirect" and entry.target:
        # A login page's query names the page that led to it.
        target, origin = entry.target.partition("?")[0], "/".join(entry.url.split("/")[:3])
        return f"redirect to {target[len(origin) :] if target.startswith(origin + '/') else target}"
    return _CAUSES.get(entry.reason or "") or f"are left out ({REASONS[entry.reason or 'failed']})"


def _notice(page: Page) -> str:
    text = shorten((page.content or "")[:500], 70, placeholder="…")
    if not text and page.length is not None:
        return "have no content"
    return f"show one text ({(text or page.title or '')!r})"


def _losses(causes: Counter[str], pages: int) -> str:
    lost, (cause, count) = causes.total(), causes.most_common(1)[0]
    moved = sum(n for name, n in causes.items() if name.startswith("redirect"))
    if moved > 2 * count:
        cause, count = _MOVED, moved
    if count == lost:
        return f"{lost:,} of {pages:,} pages {cause}"
    return f"{lost:,} of {pages:,} pages are lost, and {count:,} of those {cause}"
