"""``urlrules export``: the pages of a stored crawl."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import click

from urlrules.cli.stored import UNFINISHED
from urlrules.errors import InputError
from urlrules.frontier import rounds, views
from urlrules.item import Items
from urlrules.options.paths import check_writable
from urlrules.output.appending import open_to_append
from urlrules.report.files import is_stream, replacing_bytes
from urlrules.storage.opening import open_store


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
        click.echo(UNFINISHED, err=True)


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
