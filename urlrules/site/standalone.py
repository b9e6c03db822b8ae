"""Running the ``site`` spider with no Scrapy project, as the command and the Python call do."""

import logging
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from urlrules import compat
from urlrules.errors import InputError
from urlrules.output.input_errors import is_refusal
from urlrules.output.reporter import crawl_explained
from urlrules.report.explain import Summary

_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")


class Ending(Enum):
    """How a run ended."""

    COMPLETE = auto()
    MAY_MISS_PAGES = auto()
    NOTHING_KEPT = auto()
    HELD = auto()
    STOPPED = auto()
    ERROR = auto()


def base_settings(defaults: Mapping[str, Any]) -> Settings:
    settings = Settings()
    settings.setmodule("urlrules.settings", "project")
    settings.setdict(dict(defaults))
    return settings


def set_checked(settings: Settings, name: str, value: Any, label: str) -> None:
    """Scrapy would meet a value of the wrong type only later, and with a traceback."""
    default = settings[name]
    if name == "LOG_LEVEL":
        value = logging.getLevelName(value) if isinstance(value, int) else str(value).upper()
        if value not in _LEVELS:
            raise InputError(f"{label}: expected one of {', '.join(_LEVELS)}, not {value!r}.")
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
        raise InputError(f"{label}: expected {wanted}.") from None


def run_site(
    settings: Settings, arguments: Mapping[str, Any], connect: Callable[[Crawler], object]
) -> Ending:
    """Crawl, once in the life of a process. ``connect`` is called before the spider is made.

    Bad input is raised as InputError, and left out of the log.
    """
    summaries: list[Summary] = []

    def explained(summary: Summary) -> None:
        summaries.append(summary)

    logging.getLogger("urlrules").addFilter(lambda record: not is_refusal(record))
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler("site")
    crawler.signals.connect(explained, crawl_explained)
    connect(crawler)
    crawl = process.crawl(crawler, **arguments)
    process.start()
    if crawl.done() and not crawl.cancelled() and (error := crawl.exception()):
        raise error
    return _judge(crawler, summaries[0] if summaries else None)


def _judge(crawler: Crawler, summary: Summary | None) -> Ending:
    stats = crawler.stats.get_stats()
    if stats.get("finish_reason") == "held":
        return Ending.HELD
    if stats.get("finish_reason") not in ("finished", "error"):
        return Ending.STOPPED
    if summary and not summary.kept and not stats.get("urlrules/gone"):
        return Ending.NOTHING_KEPT
    if compat.has_failed(crawler) or not summary:
        return Ending.ERROR
    may_miss_pages = stats.get("urlrules/incomplete") or stats.get("urlrules/unreachable")
    return Ending.MAY_MISS_PAGES if may_miss_pages else Ending.COMPLETE
