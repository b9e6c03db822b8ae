"""The commands that work from a stored crawl alone."""

from collections.abc import Iterable
from contextlib import closing

import click

from urlrules.diagnosis.proposals import propose
from urlrules.diagnosis.restoring import restored_options
from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.frontier import rounds
from urlrules.frontier.broken_links import LinkedRows
from urlrules.frontier.keeping import cap_reached
from urlrules.options.paths import check_writable
from urlrules.options.typed_urls import parse_typed
from urlrules.report.explain import Facts, explain
from urlrules.storage.opening import open_store
from urlrules.urls.identity import ParamStripper

UNFINISHED = "The crawl is not finished."


def run_report(state: str, report: str, skipped: str | None) -> None:
    report_path = check_writable("report", report)
    skipped_path = check_writable("skipped", skipped) if skipped else None
    with closing(open_store(state, create=False)) as store:
        crawl = rounds.stored_crawl(store)
        plan = crawl.plan
        options = restored_options(plan)
        url_filter = CrawlPolicy(options).url_filter
        with closing(LinkedRows(store, cap_reached(store, crawl))) as rows:
            facts = Facts(
                ignore_case=plan.ignore_case,
                notes=[] if crawl.finished else [UNFINISHED],
                state=store.name if store.shared else state,
                skip_extensions=url_filter.skipped_extensions.names,
                strip_params=plan.strip_params,
                gone=rows.gone,
                proposals=propose(store, options, "command"),
            )
            rules = url_filter.rules
            click.echo(explain(rows, rules, facts, skipped=skipped_path, report=report_path))
    click.echo(f"The report is {report}.", err=True)


def run_remove(state: str, typed: Iterable[str], undo: bool) -> None:
    urls = [parse_typed(url, "remove")[0] for url in typed]
    with closing(open_store(state, create=False)) as store:
        stripper = ParamStripper(rounds.stored_crawl(store).plan.strip_params)
        by_key = {stripper.key(url): url for url in urls}
        unchanged = rounds.remove(store, by_key, undo=undo)
        for key, url in by_key.items():
            if url in unchanged:
                said = "was not removed" if undo else "was removed already"
            elif undo:
                said = "is back in from the next crawl"
            elif store.read("urls", [key])[0] or store.read("known", [key])[0]:
                said = "is removed"
            else:
                said = "is not in this crawl (check its spelling), and will be kept out"
            click.echo(f"{url} {said}.")


def run_resync(state: str) -> None:
    with closing(open_store(state, create=False)) as store:
        crawl = rounds.resync(store)
    click.echo(f"Round {crawl.round} of {store.name} is open. Start the workers.")
