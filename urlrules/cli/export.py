"""``urlrules export``: the pages of a stored crawl."""

import asyncio
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import click
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.settings import Settings
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.misc import build_from_crawler, load_object

from urlrules.cli.feeds import local_path, named_feed
from urlrules.cli.stored import UNFINISHED
from urlrules.frontier import rounds, views
from urlrules.item import Items, PageItem
from urlrules.options.paths import check_writable
from urlrules.output.appending import append_whole, open_to_append
from urlrules.output.exporters import EXPORTERS, JSON_LINES
from urlrules.output.folder import Folder
from urlrules.output.llms import LLMS_FORMATS, check_llms
from urlrules.output.mirroring import Mirror
from urlrules.report.files import is_stream, replacing_bytes
from urlrules.storage.opening import open_store
from urlrules.urls.parts import without_user_info


def run_export(
    state: str, append: str | None, overwrite: str | None, changes_only: bool, folder: str | None
) -> None:
    settings = Settings({"FEED_EXPORTERS": EXPORTERS})
    uri, feed = named_feed(settings, append, overwrite)
    # Scrapy 2.19's storages read this, and later ones do where there is no mode.
    feed["overwrite"] = not append
    with closing(open_store(state, create=False)) as store:
        crawl = rounds.stored_crawl(store)
        if (format := feed["format"]) in LLMS_FORMATS:
            appends = bool(append) and uri != "stdout:"
            check_llms(format, crawl.plan.content, appends=appends, changes_only=changes_only)
        if folder:
            with _reporting(f"folder: {folder!r}"):
                Mirror(Folder(folder, crawl.plan.content), state).catch_up(store)
        if append or overwrite or not folder:
            make = Items(crawl.plan).make
            items = (make(*each) for each in views.pages(store, changes_only=changes_only))
            with _reporting(f"output: {without_user_info(uri)!r}"):
                _export(items, uri, feed, settings)
    if not crawl.finished:
        click.echo(UNFINISHED, err=True)


def _export(items: Iterable[PageItem], uri: str, feed: dict[str, Any], settings: Settings) -> None:
    if uri == "stdout:":
        _write(items, sys.stdout.buffer, feed, settings)
    elif path := local_path(uri):
        with _local_file(check_writable("output", str(path)), feed) as file:
            _write(items, file, feed, settings)
    else:
        asyncio.run(_upload(items, uri, feed, settings))


def _write(items: Iterable[PageItem], file: Any, feed: dict[str, Any], settings: Settings) -> None:
    if plugins := feed.get("postprocessing"):
        file = PostProcessingManager(plugins, file, feed)
    kind = load_object(settings.getwithbase("FEED_EXPORTERS")[feed["format"]])
    exporter = kind(file, encoding="utf-8")
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    if plugins:
        file.close()  # This ends the compressed stream, and leaves the file below it open.


@contextmanager
def _local_file(path: Path, feed: dict[str, Any]) -> Iterator[IO[bytes]]:
    file: IO[bytes]
    if feed["overwrite"] or is_stream(path):
        with replacing_bytes(path) as file:
            yield file
    elif feed["format"] in (*JSON_LINES, "csv") and "postprocessing" not in feed:
        with open_to_append(path, is_csv=feed["format"] == "csv") as file:
            yield file
    else:
        with TemporaryFile() as file:
            yield file
            append_whole(file, path)


async def _upload(
    items: Iterable[PageItem], uri: str, feed: dict[str, Any], settings: Settings
) -> None:
    """Through one of Scrapy's feed storages, which expect a crawler and a spider."""
    crawler = Crawler(Spider, settings)
    kind = load_object(settings.getwithbase("FEED_STORAGES")[uri.partition(":")[0]])
    storage = build_from_crawler(kind, crawler, uri, feed_options=feed)
    file = await ensure_awaitable(storage.open(Spider.from_crawler(crawler, "export")))
    _write(items, file, feed, settings)
    try:
        await ensure_awaitable(storage.store(file))
    except Exception as error:  # Each storage's library has errors of its own.
        raise OSError(str(error)) from error


@contextmanager
def _reporting(output: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise click.ClickException(f"{output} could not be written: {cause}.") from None
