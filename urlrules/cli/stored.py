"""The commands that work from a stored crawl alone."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import click

from urlrules.errors import InputError
from urlrules.frontier import rounds, views
from urlrules.frontier.frontier import cap_reached
from urlrules.item import Items
from urlrules.options.definition import RULE_LISTS
from urlrules.options.paths import check_writable
from urlrules.options.typed_urls import parse_typed
from urlrules.output.appending import open_to_append
from urlrules.report.explain import Facts, explain
from urlrules.report.files import is_stream, replacing_bytes
from urlrules.rules import Rules
from urlrules.storage.opening import open_store
from urlrules.urls.identity import ParamStripper

_UNFINISHED = "The crawl is not finished."


def run_export(state: str, append: str | None, overwrite: str | None, changes_only: bool) -> None:
    from scrapy.exporters import JsonItemExporter

    from urlrules.output.exporters import EXPORTERS, JSON_LINES

    formats: dict[str, Any] = EXPORTERS | {"json": JsonItemExporter}
    name = append or overwrite
    suffix = Path(name).suffix.lower()[1:] if name else "jsonl"
    if append and overwrite:
        raise InputError("give -o or -O, not both.")
    if suffix not in formats or (append and suffix not in JSON_LINES):
        raise InputError(f"output: {name!r} must end in .jsonl, or with -O in .json, .csv or .xml.")
    with ExitStack() as stack:
        store = stack.enter_context(closing(open_store(state, create=False)))
        crawl = rounds.stored_crawl(store)
        file = (
            stack.enter_context(_output(name, append=bool(append))) if name else sys.stdout.buffer
        )
        exporter, items = formats[suffix](file, encoding="utf-8"), Items(crawl.plan)
        exporter.start_exporting()
        for entry, page in views.pages(store, changes_only=changes_only):
            exporter.export_item(items.make(entry, page))
        exporter.finish_exporting()
    if not crawl.finished:
        click.echo(_UNFINISHED, err=True)


@contextmanager
def _output(name: str, *, append: bool) -> Iterator[BinaryIO]:
    path = check_writable("output", name)
    appends = append and not is_stream(path)
    try:
        with open_to_append(path, is_csv=False) if appends else replacing_bytes(path) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or error
        raise click.ClickException(f"output: {name!r} could not be written: {cause}.") from None


def run_report(state: str, report: str, skipped: str | None) -> None:
    report_path = check_writable("report", report)
    skipped_path = check_writable("skipped", skipped) if skipped else None
    with closing(open_store(state, create=False)) as store:
        crawl = rounds.stored_crawl(store)
        plan = crawl.plan
        rules = Rules(**{it: plan.rules[it] for it in RULE_LISTS}, ignore_case=plan.ignore_case)
        facts = Facts(ignore_case=plan.ignore_case, notes=[] if crawl.finished else [_UNFINISHED])
        rows = partial(views.rows, store, cap_reached(store, crawl))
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
