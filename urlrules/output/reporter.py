"""Telling the user about a crawl: the skipped file, the report, the summary and the DEBUG log."""

import logging
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from urlrules.errors import InputError
from urlrules.options.definition import Options
from urlrules.options.paths import check_writable
from urlrules.outcome import Row
from urlrules.report.explain import Facts, Summary, explain
from urlrules.rules import Rules
from urlrules.storage.model import Entry

logger = logging.getLogger("urlrules")

#: A signal, sent with ``rows`` and ``summary`` once a crawl is over.
crawl_explained = object()


def is_debugging(settings: BaseSettings) -> bool:
    # Scrapy filters in its handler, so the loggers themselves are enabled for every level.
    return settings["LOG_LEVEL"] in (logging.DEBUG, logging.NOTSET, "DEBUG", "NOTSET")


def _log_skip(entry: Entry) -> None:
    logger.debug("Skipped %s: %s%s", entry.url, entry.reason, f" ({entry.rule})" * bool(entry.rule))


class Reporter:
    """Raises InputError at once for a file that it could not write at the end."""

    def __init__(self, crawler: Crawler, spider: Spider, options: Options) -> None:
        self._crawler = crawler
        self.log_skip = _log_skip if is_debugging(crawler.settings) else None
        self._skipped = _path("skipped", options.skipped, spider)
        self._report = _path("report", options.report, spider)
        if self._skipped and self._skipped == self._report:
            raise InputError("skipped and report name the same file. Give each its own.")
        self.paths = {path for path in (self._skipped, self._report) if path}
        self.failed = False

    def tell(self, rows: Callable[[], Iterable[Row]], rules: Rules, facts: Facts) -> Summary:
        try:
            summary = explain(rows, rules, facts, skipped=self._skipped, report=self._report)
        except OSError as error:
            logger.error(f"The skipped file or the report could not be written: {error}")
            self.failed = True
            summary = explain(rows, rules, facts)
        logger.info("%s", summary)
        self._crawler.signals.send_catch_log(crawl_explained, rows=rows, summary=summary)
        return summary


def _path(option: str, typed: str | None, spider: Spider) -> Path | None:
    """As in a feed's name, ``%(time)s`` and ``%(attribute)s`` keep the files of jobs apart."""

    def fill(field: re.Match[str]) -> str:
        if field[1] == "time":
            return time.strftime("%Y-%m-%dT%H-%M-%S", time.gmtime())
        if not hasattr(spider, field[1]):
            raise InputError(f"{option}: the spider has no {field[1]!r} to put in {typed!r}.")
        return str(getattr(spider, field[1]))

    return check_writable(option, re.sub(r"%\((\w+)\)s", fill, typed)) if typed else None
