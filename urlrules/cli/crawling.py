"""Running the ``site`` spider in this process, with no Scrapy project."""

import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.extensions.feedexport import StdoutFeedStorage
from scrapy.settings import Settings

from urlrules import compat
from urlrules.cli.common import STOPPED
from urlrules.cli.feeds import set_feeds
from urlrules.cli.piping import Pipe, leave
from urlrules.errors import InputError
from urlrules.options.definition import OPTIONS
from urlrules.options.sources import Source
from urlrules.outcome import Row
from urlrules.output.input_errors import is_refusal
from urlrules.output.reporter import crawl_explained
from urlrules.report.explain import Summary
from urlrules.report.tree import list_lines, tree_lines
from urlrules.urls.parts import without_user_info

COMPLETE, ERROR, SOME_FAILED, NOTHING_KEPT, HELD = 0, 1, 3, 4, 5

Rows = Callable[[], Iterable[Row]]

_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")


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
    settings = Settings()
    settings.setmodule("urlrules.settings", "project")
    settings.setdict(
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
        _set(settings, name, value)
    return settings


def _set(settings: Settings, name: str, value: str) -> None:
    """Scrapy would meet a value of the wrong type only later, and with a traceback."""
    default = settings[name]
    if name == "LOG_LEVEL" and (value := value.upper()) not in _LEVELS:
        raise InputError(f"-s {name}: expected one of {', '.join(_LEVELS)}, not {value!r}.")
    wanted = "a JSON object"
    try:
        settings.set(name, value, "cmdline")
        if isinstance(default, bool):
            wanted = "true or false"
            settings.getbool(name)
        elif isinstance(default, int | float) and not name.endswith("_ENABLED"):
            wanted = "a number"
            settings.getfloat(name)
    except (ValueError, TypeError):
        raise InputError(f"-s {name}: expected {wanted}.") from None


def _quieten() -> None:
    """Bad input is shown as a usage error."""
    logging.getLogger("urlrules").addFilter(lambda record: not is_refusal(record))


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
        if settings["LOG_FILE"] or settings["LOG_LEVEL"] not in ("DEBUG", "INFO"):
            print(summary, file=sys.stderr)

    arguments = {
        name: [each for value in values for each in OPTIONS[name].read(value)]
        if OPTIONS[name].is_list
        else values[-1]
        for name, values in options.items()
    }
    _quieten()
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler("site")
    crawler.signals.connect(explained, crawl_explained)
    crawl = process.crawl(crawler, **arguments, **internal, _interface="command")
    process.start()
    if crawl.done() and not crawl.cancelled() and (error := crawl.exception()):
        raise error
    stats = crawler.stats.get_stats()
    if stats.get("finish_reason") == "held":
        return HELD
    if stats.get("finish_reason") not in ("finished", "error"):
        return STOPPED
    if summaries and not summaries[0].kept and not stats.get("urlrules/gone"):
        return NOTHING_KEPT
    if compat.has_failed(crawler) or not summaries:
        return ERROR
    may_miss_pages = stats.get("urlrules/incomplete") or stats.get("urlrules/unreachable")
    return SOME_FAILED if may_miss_pages else COMPLETE
