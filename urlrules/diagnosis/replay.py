"""Crawling a stored crawl again under other options, with its pages in place of the network."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from msgspec.structs import replace

from urlrules.diagnosis.restoring import restored_policy, start_urls
from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.frontier import twins
from urlrules.frontier.counters import LINKS_INSTEAD
from urlrules.frontier.discovery import canonical_key, improved, offers_of
from urlrules.frontier.listings import Listed, listings
from urlrules.frontier.policy import Offer
from urlrules.frontier.views import SITEMAP_KEY, RoundPages
from urlrules.options.definition import Options
from urlrules.sitemaps.reader import Listing
from urlrules.storage.model import Entry, Page
from urlrules.storage.store import Store
from urlrules.storage.transaction import entries, stored_crawl
from urlrules.urls.identity import ParamStripper
from urlrules.urls.twins import folded, rank

_CHUNK = 200
_BEYOND_OPTIONS = ("failed", "robots", "too-large", "content-type", "ignored")
_SET_ASIDE = ("page-limit", "size-limit")


def _is_beyond_options(entry: Entry) -> bool:
    """Whether it was skipped for its answer, for robots.txt or for a setting."""
    return entry.reason in _BEYOND_OPTIONS or entry.rule == "REDIRECT_ENABLED"


class StoredSite:
    """What a state knows of the site: its current round, or the last good crawl if that counts."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.crawl = crawl = stored_crawl(store)
        self.plan = crawl.baseline.plan if crawl.baseline and not crawl.stands else crawl.plan
        self.starts = start_urls(store, self.plan)
        self.pages = RoundPages(store, last_good=not crawl.stands)
        self.entries: dict[str, Entry] = {
            key: entry.as_met
            for chunk in entries(store, "urls" if crawl.stands else "known")
            for key, entry in chunk
            if entry.met or entry.change != "gone"
        }
        self.listings: dict[str, list[Listed]] = defaultdict(list)
        for listed in listings(store) if crawl.stands else ():
            self.listings[listed.sitemap].append(listed)


class Replay:
    """``outcomes`` has an entry for each URL that a crawl with these options would discover.

    One that is still ``queued`` was never fetched, so its outcome and its links are unknown.
    """

    def __init__(self, site: StoredSite, options: Options) -> None:
        self._site = site
        self.policy: CrawlPolicy = restored_policy(site.store, site.plan, site.starts, options)
        self._follows_links = options.discover != "sitemap" or LINKS_INSTEAD in site.store.counters
        self.outcomes: dict[str, Entry] = {}
        self._by_depth: dict[int, list[str]] = defaultdict(list)
        self._offered: set[str] = set()
        #: For a key that only other ``strip_params`` make, the stored key that stands in for it.
        self.stand_ins = self._stand_ins(self.policy.stripper)
        self._offer(self._roots())
        while self._by_depth:
            queued = self._by_depth.pop(depth := min(self._by_depth))
            queued.sort()  # The store reads faster in the order of its keys.
            for start in range(0, len(queued), _CHUNK):
                self._visit(queued[start : start + _CHUNK], depth)
        self._skip_duplicates()

    def _stand_ins(self, stripper: ParamStripper) -> dict[str, str]:
        stored = self._site.entries
        if list(self.policy.options.strip_params) == self._site.plan.strip_params:
            return {}
        pairs = ((stripper.key(key), key) for key, entry in stored.items() if entry.visited)
        return {new: old for new, old in pairs if new not in stored}

    def _roots(self) -> Iterator[Offer]:
        site, policy = self._site, self.policy
        starts = site.starts
        if site.plan.starts_implied and policy.options.include:
            starts = policy.url_filter.rules.start_urls
            policy.url_filter.scope.add(map(policy.url_filter.scope.part, starts))
        offers = [policy.admit(Entry(url, hops=1)) for url in starts]
        yield from offers
        if all(entry.state == "skipped" for _, entry in offers):
            return
        for key, entry in site.entries.items():
            if entry.redirects:
                continue
            if entry.source == "start":
                is_root = entry.sitemap_level == 1 and key.startswith(SITEMAP_KEY)
            else:  # Without the sitemaps' lists, it is known only that some sitemap had it.
                is_root = entry.orphan or (entry.source == "sitemap" and not site.listings)
            if is_root:
                root = replace(entry, hops=1)
                root.requeue()
                yield policy.admit(root)

    def _offer(self, offers: Iterable[Offer]) -> None:
        for key, offer in offers:
            if better := improved(self.outcomes.get(key), offer):
                self.outcomes[key] = better
                if better.state == "queued":
                    self._by_depth[better.depth].append(key)

    def _visit(self, keys: list[str], depth: int) -> None:
        names = [self.stand_ins.get(key, key) for key in keys] if self.stand_ins else keys
        pages, stored = self._site.pages.read(names), self._site.entries
        for key, name in zip(keys, names, strict=True):
            entry = self.outcomes[key]
            if entry.visited or entry.depth != depth:
                continue
            entry.visited = True
            page, before = pages.get(name), stored.get(name)
            if before and before.reason and _is_beyond_options(before):
                if not self._may_answer_otherwise(before):
                    entry.skip(before.reason, before.rule, before.detail)
            elif page and page.redirect:
                entry.skip("redirect")
                self._offer([self.policy.redirect(entry, page.redirect)])
            elif before and before.sitemap_level:
                entry.state, entry.sitemap_level = "kept", before.sitemap_level
                self._offer(self._listed(entry))
            elif page and not (before and before.reason in _SET_ASIDE):
                self._read(key, entry, page)

    def _may_answer_otherwise(self, before: Entry) -> bool:
        """Whether a body that was refused for its media type may be wanted now."""
        if before.reason != "content-type":
            return False
        options, rules = self.policy.options, self.policy.url_filter.rules
        if before.rule:
            return before.rule not in options.exclude
        media_type = (before.detail or "").removeprefix("It is ").partition(",")[0]
        return self.policy.type_refusal(before, media_type) is None and bool(
            options.documents or rules.reads_media_type or rules.named_extensions
        )

    def _listed(self, sitemap: Entry) -> Iterator[Offer]:
        for listed in self._site.listings.get(sitemap.url, ()):
            for is_sitemap, urls in enumerate((listed.pages, listed.sitemaps)):
                listing = Listing("", None, bool(is_sitemap))
                yield from (self.policy.listed(listing, url, sitemap) for url in urls)
                if not is_sitemap and not sitemap.depth and not self.policy.options.external_hops:
                    self._skip_as_links(urls)

    def _skip_as_links(self, urls: list[str]) -> None:
        """No link can do better for a URL than a sitemap, unless the link's text counts."""
        if not self.policy.url_filter.rules.reads_link_text:
            self._offered.update(urls)

    def _read(self, key: str, entry: Entry, page: Page) -> None:
        policy = self.policy
        by_type = policy.url_filter.rules.reads_media_type and page.content_type
        if by_type and (refusal := policy.type_refusal(entry, by_type)):
            entry.skip(*refusal)
            return
        if refusal := policy.refusal(entry, page):
            entry.skip(*refusal)
        else:
            entry.state, entry.hash = "kept", page.hash
            entry.canonical = canonical_key(policy, key, entry, page)
        if entry.orphan or not self._follows_links:
            return
        links = list(filterfalse(self._offered.__contains__, page.links))
        offers, settled = offers_of(policy, entry, page, links)
        self._offered.update(settled)
        self._offer(offers)

    def _skip_duplicates(self) -> None:
        by_hash: dict[str, str] = {}
        repeated: dict[str, list[str]] = {}
        for key, entry in self.outcomes.items():
            if entry.hash and entry.state == "kept":
                first = by_hash.setdefault(entry.hash, key)
                if first != key:
                    repeated.setdefault(entry.hash, [first]).append(key)
        for keys in repeated.values():
            self._keep_one_of_each(keys)

    def _keep_one_of_each(self, keys: list[str]) -> None:
        """Of pages with the same content, skip those whose canonical page or twin stays."""
        outcomes, stored = self.outcomes, self._site.entries
        same = set(keys)

        def stays_by_itself(key: str) -> bool:
            passed, stays = {key}, True
            while (key := outcomes[key].canonical or "") in same and key not in passed:
                passed.add(key)
                stays = not stays
            return stays

        def was_kept(key: str) -> bool:
            return key in stored and stored[key].state == "kept"

        staying: dict[str, str] = {}
        kept_or_twinned: set[str] = set()
        for key in sorted(
            keys,
            key=lambda it: (
                not was_kept(it),
                not stays_by_itself(it),
                outcomes[it].depth,
                rank(it),
            ),
        ):
            entry = outcomes[key]
            if entry.canonical in kept_or_twinned:
                entry.skip("duplicate")
                continue
            kept_or_twinned.add(key)
            if (twin := staying.setdefault(folded(key), key)) != key:
                twins.skip_as_twin(entry, outcomes[twin].url)
