"""The end of a run: its stats, whether its output can be trusted, and its explanation."""

from functools import partial
from itertools import islice

from urlrules.crawl.job import Job
from urlrules.crawl.logs import total
from urlrules.outcome import REASONS
from urlrules.report.explain import Facts
from urlrules.state import rounds
from urlrules.state.transaction import entries
from urlrules.state.views import rows

_COUNTED = ("kept", "new", "changed", "unchanged", "gone", "bytes")


def publish_stats(job: Job, *, final: bool = False) -> None:
    stats, counters = job.crawler.stats, job.store.counters
    values = {name: counters.get(name, 0) for name in _COUNTED}
    values |= {f"skipped/{reason}": counters.get(f"skipped/{reason}", 0) for reason in REASONS}
    if final:
        set_aside = total(counters, "queued/") + counters.get("waiting", 0)
        values[f"skipped/{job.ledger.cap or 'page-limit'}"] += set_aside
    for name, value in values.items():
        if value or stats.get_value(f"urlrules/{name}"):
            stats.set_value(f"urlrules/{name}", value)


def end(job: Job, seconds: float, notes: list[str], *, complete: bool, all_sent: bool) -> None:
    """Called once the feeds are closed."""
    store = job.store
    state_is_sound = not job.error
    if not job.feeds.are_whole():
        again = " Mend the cause and run the same command again." if store.durable else ""
        job.fail(f"The output could not be written in full.{again}")
    with job.guarded():
        if not job.error and all_sent and not job.crawl.finished:
            job.outbox.confirm()
            if complete:
                rounds.finish(store, job.crawl)
        if not complete and store.durable:
            notes.append("The crawl is not finished. The same command goes on with it.")
        if state_is_sound:
            if job.crawl.round > 1:
                changes = ("new", "changed", "unchanged", "gone")
                counts = ", ".join(f"{store.counters.get(it, 0):,} {it}" for it in changes)
                notes.append(f"Since the last crawl: {counts}.")
            looked = job.reads_sitemaps and "started" in store.counters and complete
            found = "listed" in store.counters if looked and not job.ledger.cap else None
            facts = Facts(seconds, found, job.options.ignore_case, notes)
            job.teller.tell(partial(rows, store, job.ledger.cap), job.judge.gate.rules, facts)
            if complete and not {"started", "kept"} & store.counters.keys():
                job.fail(_no_start(job))
        store.close()
    if job.error or job.teller.failed:
        # Scrapy's exit status follows this.
        job.crawler.stats.set_value("finish_reason_error", True)


def _no_start(job: Job) -> str:
    causes = (
        f"{entry.url}: {entry.reason}"
        + (f" by {entry.rule!r}" if entry.rule else "")
        + (f" ({entry.detail})" if entry.detail else "")
        for chunk in entries(job.store)
        for _, entry in chunk
        if entry.source == "start" and not entry.nesting and entry.reason
    )
    return "No start URL could be crawled. " + "; ".join(islice(causes, 4))
