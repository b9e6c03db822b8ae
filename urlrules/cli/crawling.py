"""Running the ``site`` spider in this process, with no Scrapy project."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import StdoutFeedStorage
from scrapy.settings import Settings

from urlrules.cli.common import STOPPED
from urlrules.cli.feeds import set_feeds
from urlrules.cli.piping import Pipe, leave
from urlrules.errors import InputError
from urlrules.options.definition import OPTIONS
from urlrules.options.sources import Source
from urlrules.outcome import Row
from urlrules.output.reporter import crawl_explained
from urlrules.report.explain import Summary
from urlrules.report.tree import list_lines, tree_lines
from urlrules.site.standalone import Ending, base_settings, run_site, set_checked
from urlrules.urls.parts import without_user_info

Rows = Callable[[], Iterable[Row]]

_EXIT_STATUS = {
    Ending.COMPLETE: 0,
    Ending.ERROR: 1,
    Ending.MAY_MISS_PAGES: 3,
    Ending.NOTHING_KEPT: 4,
    Ending.HELD: 5,
    Ending.STOPPED: STOPPED,
}


class _PipeStorage(StdoutFeedStorage):
    def open(self, spider: Spider) -> IO[bytes]:
        return Pipe()


def run_crawl(
    options: Source,
    typed_settings: Sequence[str],
    append: str | None,
    overwrite: str | None,
    show: Callable[[Rows], None] | None = None,
) -> int:
    settings = _settings(typed_settings)
    set_feeds(settings, append, overwrite, options)
    return _run(options, settings, show)


def run_map(options: Source, typed_settings: Sequence[str], tree: bool, levels: int | None) -> int:
    def show(rows: Rows) -> None:
        lines = tree_lines(rows(), levels) if tree else list_lines(rows())
        try:
            sys.stdout.writelines(f"{line}\n" for line in lines)
            sys.stdout.flush()
        except BrokenPipeError:
            leave()

    chosen = {"discover": ["sitemap"], "content": ["none"], **options}
    return _run(chosen, _settings(typed_settings), show, _maps=True)


def _settings(typed: Sequence[str]) -> Settings:
    settings = base_settings(
        {
            "LOG_LEVEL": "WARNING",
            "LOG_FORMAT": "%(levelname)s: %(message)s",
            "FEED_STORAGES": {"stdout": _PipeStorage},
        }
    )
    for pair in typed:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"-s: expected NAME=VALUE, not {without_user_info(pair)!r}.")
        set_checked(settings, name, value, f"-s {name}")
    return settings


def _run(
    options: Source,
    settings: Settings,
    show: Callable[[Rows], None] | None,
    **internal: Any,
) -> int:
    def explained(rows: Rows, summary: Summary) -> None:
        if show:
            show(rows)
        if settings["LOG_FILE"] or settings["LOG_LEVEL"] not in ("DEBUG", "INFO"):
            print(summary, file=sys.stderr)

    def connect(crawler: Crawler) -> None:
        crawler.signals.connect(explained, crawl_explained)

    arguments = {
        name: [each for value in values for each in OPTIONS[name].read(value)]
        if OPTIONS[name].is_list
        else values[-1]
        for name, values in options.items()
    }
    arguments |= {**internal, "_interface": "command"}
    return _EXIT_STATUS[run_site(settings, arguments, connect)]
