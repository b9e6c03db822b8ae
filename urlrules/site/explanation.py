"""What the user is told at the end of a run, beyond its rows."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from scrapy.crawler import Crawler

from urlrules.diagnosis.proposals import propose
from urlrules.documents import formats
from urlrules.filtering.crawl_policy import CrawlPolicy, reads_sitemaps
from urlrules.frontier.backlinks import Backlinks
from urlrules.frontier.broken_links import LinkedRows
from urlrules.frontier.counters import DEAD_SEEDS, SHORTFALL, SITEMAP_PAGES, STARTS_ANSWERED
from urlrules.frontier.frontier import Frontier
from urlrules.options.spelling import Interface, spell
from urlrules.output.reporter import Reporter
from urlrules.output.stats import CHANGES
from urlrules.report.explain import Facts
from urlrules.report.summary import counted
from urlrules.storage.model import Entry
from urlrules.storage.transaction import entries

_SITEMAPS_NAMED = 3
_UNREAD = ("failed", "no-sitemap", "too-large")


class Explanation:
    """Gathers the facts of a run for the reporter, and says whether pages may be missing."""

    def __init__(
        self,
        frontier: Frontier,
        policy: CrawlPolicy,
        reporter: Reporter,
        crawler: Crawler,
        interface: Interface,
    ) -> None:
        self._frontier, self._store, self._policy = frontier, frontier.store, policy
        self._reporter, self._crawler = reporter, crawler
        self._interface = interface
        self._began = time.monotonic()

    @property
    def failed(self) -> bool:
        """Whether a file that was asked for could not be written."""
        return self._reporter.failed

    def give(self, notes: list[str], *, complete: bool) -> None:
        counters, cap, options = self._store.counters, self._frontier.cap, self._policy.options
        unread = list(islice(self._unread_sitemaps(), _SITEMAPS_NAMED))
        notes = [*notes, *self._round_notes(complete), *map(_sitemap_note, unread)]
        notes += self._content_notes()
        looked = reads_sitemaps(options) and STARTS_ANSWERED in counters and complete
        found = SITEMAP_PAGES in counters if looked and not unread and not cap else None
        if complete and self._store.durable:
            Backlinks(self._store).save()
        rows = LinkedRows(self._store, cap)
        facts = Facts(
            time.monotonic() - self._began,
            found,
            options.ignore_case,
            notes,
            self._interface,
            self._store.name if self._store.shared else options.state,
            self._policy.url_filter.skipped_extensions.names,
            options.strip_params,
            rows.gone,
            propose(self._store, options, self._interface),
        )
        rules = self._policy.url_filter.rules
        with closing(rows):
            summary = self._reporter.tell(rows, rules, facts)
        seed_failed = DEAD_SEEDS in counters or any(it.reason != "no-sitemap" for it in unread)
        if summary.failed > summary.dead_links or seed_failed:
            self._crawler.stats.set_value("urlrules/incomplete", 1)

    def held(self, cause: str) -> str:
        accept = "--max-gone 100%"
        if self._interface != "command":
            accept = f"{spell(self._interface, 'max_gone', '100%')} ({accept} on the command line)"
        return (
            f"The resync is held, as it looks like an outage: {cause.rstrip('.')}. Nothing is "
            "reported as new, changed or gone, and the last good crawl stays. If the site "
            f"really has changed so, {accept} accepts it."
        )

    def _round_notes(self, complete: bool) -> Iterator[str]:
        store, crawl = self._store, self._frontier.crawl
        if not complete:
            going_on = " The same command goes on with it." if store.durable else ""
            yield f"The crawl is not finished: it was stopped.{going_on}"
        if crawl.round > 1 and crawl.stands:
            counts = ", ".join(f"{store.counters.get(it, 0):,} {it}" for it in CHANGES)
            yield f"Since the last crawl: {counts}."
        if crawl.review and (orphans := crawl.review.orphans):
            self._crawler.stats.set_value("urlrules/orphans", orphans)
            yield (
                f"{counted(orphans, 'page')} no longer linked, and kept for still answering. "
                f"With {spell(self._interface, 'drop_orphans', True)}, a complete crawl reports "
                "such pages as gone."
            )

    def _content_notes(self) -> Iterator[str]:
        counters, options = self._store.counters, self._policy.options
        causes = {name[len(SHORTFALL) :]: n for name, n in counters.items() if SHORTFALL in name}
        if causes:
            listed = ", ".join(f"{count:,} {cause}" for cause, count in sorted(causes.items()))
            pages = counted(sum(causes.values()), "page")
            yield f"{pages} kept with content missing: {listed}."
        if options.documents or not {"skipped/extension", "skipped/content-type"} & set(counters):
            return
        left_out = sum(_is_document(it) for chunk in entries(self._store) for _, it in chunk)
        if left_out and options.skip_extensions is None:
            yield (
                f"{counted(left_out, 'document')} (PDF, office or e-book) left out. "
                f"{spell(self._interface, 'documents', True)} crawls such files as pages."
            )

    def _unread_sitemaps(self) -> Iterator[Entry]:
        if any(f"skipped/{reason}" in self._store.counters for reason in _UNREAD):
            for chunk in entries(self._store):
                for _, entry in chunk:
                    if entry.sitemap_level and entry.is_row and entry.reason in _UNREAD:
                        yield entry


def _sitemap_note(sitemap: Entry) -> str:
    return (
        f"The sitemap {sitemap.url} was not read ({(sitemap.detail or '').rstrip('.')}), so pages "
        "that only it lists may be missing."
    )


def _is_document(entry: Entry) -> bool:
    if entry.reason == "content-type" and not entry.rule:
        return any(f" {name}," in (entry.detail or "") for name in formats.MEDIA_TYPES)
    return entry.reason == "extension" and entry.rule in formats.EXTENSIONS
