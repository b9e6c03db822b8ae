"""What becomes of the last good crawl's pages that this round has not kept.

An orphan is such a page that nothing led to. It is requested all the same, since the link to it
may only have been on a page that was cut short or replaced by a notice.
"""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple

from msgspec.structs import replace

from urlrules.frontier.counters import REMOVALS
from urlrules.frontier.frontier import NOT_FOUND, Frontier
from urlrules.frontier.twins import is_skipped_as_twin
from urlrules.storage.model import Entry, Link
from urlrules.storage.transaction import ENTRY, decode, entries, read_value

#: These say nothing of whether the page is still there.
_NO_EVIDENCE = ("failed", "ignored", "too-large", "needs-browser", "page-limit", "size-limit")
_UNREAD = ("failed", "too-large", "needs-browser")
#: These depend on the way to the URL, and not on the URL alone.
_BY_LINK = ("depth", "nofollow", "off-site", "trap")


class Missing(NamedTuple):
    """A page of the last good crawl that is gone, or that has yet to be asked for."""

    key: str
    before: Entry
    #: What this round has of it. For an orphan, the entry to queue.
    now: Entry | None
    #: "options": the user has put it out of reach, or a twin stands for it.
    #: "site": the site has taken it away.
    cause: Literal["options", "site", "orphan"]


class MissingPages:
    """Iterates over the `Missing` pages of a round whose queue is dry, or that is at a cap."""

    def __init__(self, frontier: Frontier, *, drop_orphans: bool) -> None:
        self._ledger, self._store, self._policy = frontier, frontier.store, frontier.policy
        self._drop_orphans = drop_orphans
        plan, baseline = frontier.crawl.plan, frontier.crawl.baseline
        old = baseline.plan if baseline else plan
        removals = not baseline or baseline.removals or REMOVALS in self._store.counters
        self._new_options = removals or old.digest != plan.digest
        self._new_area = old.area != plan.area and old.digest != plan.digest
        self._new_guard = old.trap_variants not in (None, plan.trap_variants)

    def __iter__(self) -> Iterator[Missing]:
        for chunk in entries(self._store, "known"):
            values = self._store.read("urls", [key for key, _ in chunk])
            for (key, before), value in zip(chunk, values, strict=True):
                now = decode(ENTRY, value) if value else None
                if not (now and now.change) and (missing := self._judged(key, before, now)):
                    yield missing

    def _judged(self, key: str, before: Entry, now: Entry | None) -> Missing | None:
        orphan = _as_orphan(before)
        if now and now.source == "start":
            orphan.source, orphan.redirects = "start", now.redirects
        is_same_url = self._policy.admit(orphan)[0] == key
        if orphan.reason == "off-site" and not self._new_area:
            # A start URL has stopped redirecting to where the page is.
            return Missing(key, before, now, "site") if self._is_complete else None
        if not is_same_url or (now and is_skipped_as_twin(now)) or self._is_refused(key, orphan):
            return Missing(key, before, now, "options")
        if now and (now.visited or now.reason not in _BY_LINK):
            evident = now.status in NOT_FOUND or now.reason not in _NO_EVIDENCE
            is_gone = now.state == "skipped" and evident and not now.outage
            return Missing(key, before, now, "site") if is_gone else None
        if self._ledger.cap or not self._ledger.crawl.baseline:
            return None
        if self._new_options and key not in self._within_reach:
            return Missing(key, before, now, "options")
        if self._drop_orphans and self._is_complete and not (now and now.reason == "trap"):
            return Missing(key, before, now, "site")
        return Missing(key, before, orphan, "orphan")

    def _is_refused(self, key: str, orphan: Entry) -> bool:
        """Whether today's options leave out the page as it was."""
        if orphan.state != "queued" or not orphan.wanted:
            return True
        page = self._ledger.last_good(key) if self._ledger.crawl.baseline else None
        return bool(self._new_options and page and self._policy.refusal(orphan, page))

    @cached_property
    def _is_complete(self) -> bool:
        """Whether all was read that could lead to other pages."""
        if self._ledger.cap or not self._ledger.crawl.baseline:
            return False
        for chunk in entries(self._store):
            for key, entry in chunk:
                if entry.outage:
                    return False
                if entry.reason in _UNREAD and entry.is_row:
                    used_to_answer = entry.status not in NOT_FOUND and self._ledger.last_good(key)
                    if entry.depth == 0 or used_to_answer:
                        return False
        return True

    @cached_property
    def _within_reach(self) -> dict[str, int]:
        """The unreached URLs to which the last good crawl's links lead under today's options.

        The way to any other is cut by the options, and not by a change on the site.
        """
        depths: dict[str, int] = {}
        offered: dict[str, int] = {}
        for root in self._roots(depths):
            pending = deque([root])
            while pending:
                key, parent = pending.popleft()
                if (page := self._ledger.last_good(key)) is None:
                    continue
                links = [it for it in page.links if offered.get(it, inf) > parent.depth]
                offers = [self._policy.follow(Link.unpack(link), parent, page) for link in links]
                if page.redirect:
                    offers = [self._policy.redirect(parent, page.redirect)]
                elif not page.nofollow and not page.trapped:
                    offered |= dict.fromkeys(links, parent.depth)
                for key, offer in offers:
                    closer = offer.state == "queued" and offer.depth < depths.get(key, inf)
                    if closer and self._is_open(key):
                        depths[key] = offer.depth
                        pending.append((key, offer))
        return depths

    def _roots(self, depths: dict[str, int]) -> Iterator[tuple[str, Entry]]:
        """The URLs that this round asked for, and those that no link led to last time either."""
        sitemap_failed = False
        for chunk in entries(self._store):
            for key, entry in chunk:
                sitemap_failed |= bool(
                    entry.sitemap_level and entry.is_row and entry.reason in _UNREAD
                )
                if entry.visited and entry.change != "gone" and entry.reason != "removed":
                    yield key, entry
        for chunk in entries(self._store, "known"):
            for key, before in chunk:
                listed = before.source == "sitemap" and (sitemap_failed or self._reads(before))
                if (listed or before.orphan) and self._is_open(key):
                    orphan = self._policy.admit(_as_orphan(before))[1]
                    if orphan.state == "queued":
                        depths[key] = orphan.depth
                        yield key, orphan

    def _reads(self, listed: Entry) -> bool:
        """Whether the options still ask for the sitemap that listed a page."""
        key, offer = self._policy.admit(Entry(listed.referrer or listed.url, sitemap_level=1))
        sitemap = read_value(self._store, "urls", key, ENTRY)
        return sitemap.visited if sitemap else not self._new_area and offer.state == "queued"

    def _is_open(self, key: str) -> bool:
        """Whether this round has neither asked for a URL nor stopped it by a changed trap guard."""
        now = read_value(self._store, "urls", key, ENTRY)
        return not now or not (now.visited or (now.reason == "trap" and self._new_guard))


def _as_orphan(before: Entry) -> Entry:
    return replace(
        Entry(before.url, before.depth, "link" if before.source == "start" else before.source),
        referrer=before.referrer,
        link_text=before.link_text,
        lastmod=before.lastmod,
        hops=before.hops or 1,
        chain=before.chain,
        orphan=True,
    )
