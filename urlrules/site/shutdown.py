"""The end of a run: its stats, whether its output can be trusted, and its explanation."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from urlrules.frontier import rounds
from urlrules.frontier.outage import no_start
from urlrules.frontier.views import rows
from urlrules.outcome import REASONS
from urlrules.output.progress import total
from urlrules.report.explain import Facts
from urlrules.report.summary import counted
from urlrules.site.wiring import Job
from urlrules.storage.model import Entry
from urlrules.storage.store import Store
from urlrules.storage.transaction import entries

_CHANGES = ("new", "changed", "unchanged", "gone")
_SITEMAPS_NAMED = 3
_UNREAD = ("failed", "no-sitemap", "too-large")


def publish_stats(job: Job, *, final: bool = False) -> None:
    stats, counters = job.crawler.stats, job.store.counters
    values = {name: counters.get(name, 0) for name in ("kept", "bytes")}
    values |= {name: counters.get(name, 0) * job.crawl.stands for name in _CHANGES}
    values |= {f"skipped/{reason}": counters.get(f"skipped/{reason}", 0) for reason in REASONS}
    if final:
        set_aside = total(counters, "queued/") + counters.get("waiting", 0)
        values[f"skipped/{job.ledger.cap or 'page-limit'}"] += set_aside
    for name, value in values.items():
        if value or stats.get_value(f"urlrules/{name}"):
            stats.set_value(f"urlrules/{name}", value)


def end(job: Job, seconds: float, notes: list[str], *, complete: bool, all_sent: bool) -> None:
    """Called once the feeds are closed."""
    store, crawl, stats = job.store, job.crawl, job.crawler.stats
    state_is_sound = not job.error
    again = " Mend the cause and run the same command again." if store.durable else ""
    if not job.feeds.are_whole():
        job.fail(f"The output could not be written in full.{again}")
    has_pages = bool({"kept", "gone"} & store.counters.keys()) and not crawl.finished
    is_news = has_pages and crawl.stands and (complete or not crawl.baseline) and not job.error
    try:
        job.feeds.settle(replace=is_news)
    except OSError as error:
        job.fail(f"The output could not be put in place ({error}).{again}")
    delivered = all_sent and not job.error and not crawl.finished
    held = crawl.review and crawl.review.held
    with job.guarded():
        if state_is_sound:
            _explain(job, seconds, notes, complete)
        if held:
            job.fail(
                f"The resync is held, as it looks like an outage: {held.rstrip('.')}. Nothing is "
                "reported as new, changed or gone, and the last good crawl stays. If the site "
                "really has changed so, --max-gone 100% (-a max_gone=100%) accepts it."
            )
        elif state_is_sound and complete and not {"started", "kept"} & store.counters.keys():
            job.fail(no_start(store))
        # This comes last: a run that is killed any earlier emits its pages again.
        if delivered and (complete or is_news or not job.feeds.start_empty):
            job.outbox.confirm()
            if complete:
                rounds.finish(store, crawl)
        store.close()
    if job.error or job.teller.failed:
        # Scrapy's exit status follows this.
        stats.set_value("finish_reason_error", True)


def _explain(job: Job, seconds: float, notes: list[str], complete: bool) -> None:
    store, crawl = job.store, job.crawl
    if not complete:
        going_on = " The same command goes on with it." if store.durable else ""
        notes.append(f"The crawl was stopped, and is not finished.{going_on}")
    if crawl.round > 1 and crawl.stands:
        counts = ", ".join(f"{store.counters.get(it, 0):,} {it}" for it in _CHANGES)
        notes.append(f"Since the last crawl: {counts}.")
    if crawl.review and (orphans := crawl.review.orphans):
        job.crawler.stats.set_value("urlrules/orphans", orphans)
        notes.append(
            f"{counted(orphans, 'page')} no longer linked, and kept for still answering. "
            "With drop_orphans, a complete crawl reports such pages as gone."
        )
    unread = list(islice(_unread_sitemaps(store), _SITEMAPS_NAMED))
    notes += (
        f"The sitemap {it.url} was not read ({(it.detail or '').rstrip('.')}), so pages that only "
        "it lists may be missing."
        for it in unread
    )
    looked = job.reads_sitemaps and "started" in store.counters and complete and not unread
    found = "listed" in store.counters if looked and not job.ledger.cap else None
    facts = Facts(seconds, found, job.options.ignore_case, notes)
    summary = job.teller.tell(partial(rows, store, job.ledger.cap), job.judge.gate.rules, facts)
    seed_failed = "dead-seeds" in store.counters or any(it.reason != "no-sitemap" for it in unread)
    if summary.failed > summary.dead_links or seed_failed:
        job.crawler.stats.set_value("urlrules/incomplete", 1)


def _unread_sitemaps(store: Store) -> Iterator[Entry]:
    if any(f"skipped/{reason}" in store.counters for reason in _UNREAD):
        for chunk in entries(store):
            yield from (it for _, it in chunk if it.nesting and it.is_row and it.reason in _UNREAD)
