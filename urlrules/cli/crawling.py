"""Running the ``site`` spider in this process, with no Scrapy project."""

import logging
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.conf import feed_process_params_from_cli

from urlrules.crawl.telling import crawl_explained
from urlrules.errors import InputError
from urlrules.options.definition import OPTIONS
from urlrules.options.sources import Source
from urlrules.outcome import Row
from urlrules.report.explain import Summary
from urlrules.report.tree import list_lines, tree_lines

COMPLETE, ERROR, SOME_FAILED, NOTHING_KEPT, STOPPED = 0, 1, 3, 4, 130

Rows = Callable[[], Iterable[Row]]


def run_crawl(
    options: Source,
    typed_settings: Sequence[str],
    append: str | None,
    overwrite: str | None,
    show: Callable[[Rows], None] | None = None,
) -> int:
    settings = _settings(typed_settings)
    if append or overwrite or not settings.getdict("FEEDS"):
        appended = [append] if append else [] if overwrite else ["-:jsonlines"]
        try:
            feeds = feed_process_params_from_cli(
                settings, appended, overwrite_output=[overwrite] if overwrite else None
            )
        except UsageError as error:
            raise InputError(str(error)) from None
        settings.set("FEEDS", feeds, "cmdline")
    return _run(options, settings, show)


def run_map(options: Source, typed_settings: Sequence[str], tree: bool, levels: int | None) -> int:
    def show(rows: Rows) -> None:
        lines = tree_lines(rows(), levels) if tree else list_lines(rows())
        try:
            sys.stdout.writelines(f"{line}\n" for line in lines)
            sys.stdout.flush()
        except BrokenPipeError:  # as after "| head"
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    chosen = {"discover": ["sitemap"], "content": ["none"], **options}
    return _run(chosen, _settings(typed_settings), show, _maps=True)


def _settings(typed: Sequence[str]) -> Settings:
    settings = Settings()
    settings.setmodule("urlrules.settings", "project")
    settings.setdict({"LOG_LEVEL": "WARNING", "LOG_FORMAT": "%(levelname)s: %(message)s"})
    for pair in typed:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"-s: expected NAME=VALUE, not {pair!r}.")
        settings.set(name, value, "cmdline")
    return settings


def _run(
    options: Source,
    settings: Settings,
    show: Callable[[Rows], None] | None,
    **internal: Any,
) -> int:
    summaries: list[Summary] = []

    def explained(rows: Rows, summary: Summary) -> None:
        summaries.append(summary)
        if show:
            show(rows)
        if logging.getLevelName(str(settings["LOG_LEVEL"])) not in (logging.DEBUG, logging.INFO):
            print(summary, file=sys.stderr)

    arguments = {
        name: [each for value in values for each in OPTIONS[name].read(value)]
        if OPTIONS[name].is_list
        else values[-1]
        for name, values in options.items()
    }
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler("site")
    crawler.signals.connect(explained, crawl_explained)
    crawl = process.crawl(crawler, **arguments, **internal)
    process.start()
    if crawl.done() and not crawl.cancelled() and (error := crawl.exception()):
        if isinstance(error, InputError):
            return 2  # It has been logged.
        raise error
    stats = crawler.stats.get_stats()
    if stats.get("finish_reason") not in ("finished", "error"):
        return STOPPED
    if summaries and not summaries[0].kept and not stats.get("urlrules/gone"):
        return NOTHING_KEPT
    if stats.get("finish_reason_error") or not summaries:
        return ERROR
    return SOME_FAILED if summaries[0].failed or stats.get("urlrules/unreachable") else COMPLETE
