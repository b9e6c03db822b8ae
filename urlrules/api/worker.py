"""The process in which a crawl runs for a Python caller."""

import logging
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings

from urlrules.api.channel import Channel, LogForwarder
from urlrules.api.delivery import Delivery
from urlrules.api.errors import CrawlError, NothingKept, ResyncHeld
from urlrules.api.messages import Kind
from urlrules.errors import InputError
from urlrules.outcome import REASONS, Row
from urlrules.output.reporter import crawl_explained
from urlrules.report.summary import Summary
from urlrules.rules import RuleError
from urlrules.site.standalone import Ending, base_settings, run_site, set_checked

logger = logging.getLogger(__name__)

_ROWS_PER_MESSAGE = 1000


def serve() -> None:
    channel = Channel()
    result: Exception | bool
    try:
        result = _Worker(channel).run()
    except InputError as error:
        result = (RuleError if isinstance(error, RuleError) else InputError)(str(error))
    except Exception as error:
        logger.exception("Error in the crawl")
        result = CrawlError(f"The crawl cannot run: {error!r}")
    channel.send(Kind.END, result)
    channel.flush()


class _Worker:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._arguments, chosen, level = channel.job()
        self._settings = _settings(chosen, level)
        own = logging.getLevelNamesMapping()[self._settings["LOG_LEVEL"]]
        # Scrapy's own notes are many, so they have to be asked for.
        is_asked = self._settings.getpriority("LOG_LEVEL") == SETTINGS_PRIORITIES["cmdline"]
        others = own if is_asked else max(own, logging.WARNING)
        self._log = LogForwarder(channel, own, others)
        logging.root.addHandler(self._log)
        self._delivery = Delivery(channel)
        self._summary: Summary | None = None

    def run(self) -> Exception | bool:
        """Return the exception for the caller, or else whether the crawl is complete."""
        arguments = {**self._arguments, "_interface": "python"}
        ending = run_site(self._settings, arguments, self._connect)
        cause = self._log.cause
        if self._delivery.failure:
            return CrawlError(self._delivery.failure)
        if ending is Ending.HELD:
            return ResyncHeld(cause)
        if ending is Ending.NOTHING_KEPT:
            return NothingKept(f"{cause or 'No page was kept.'}\n{self._summary}")
        if ending is Ending.STOPPED:
            reason = self._crawler.stats.get_value("finish_reason", "shutdown")
            return CrawlError(f"The crawl was stopped before its end: {reason}.")
        if ending is Ending.ERROR:
            return CrawlError(cause or "The crawl failed. The 'urlrules' logger has the errors.")
        if ending is Ending.MAY_MISS_PAGES:
            logger.warning(f"Pages may be missing, as some URLs failed.\n{self._summary}")
        return ending is Ending.COMPLETE

    def _connect(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._delivery.connect(crawler, has_folder=bool(self._arguments.get("folder")))
        crawler.signals.connect(self._explained, crawl_explained)

    def _explained(self, rows: Callable[[], Iterable[Row]], summary: Summary) -> None:
        skipped = (
            row._replace(detail=row.detail or REASONS[row.reason]) for row in rows() if row.reason
        )
        while batch := list(islice(skipped, _ROWS_PER_MESSAGE)):
            self._channel.send(Kind.ROWS, batch)
            self._channel.flush()
        self._summary = summary
        self._channel.send(Kind.SUMMARY, summary)


def _settings(chosen: Mapping[str, Any], level: int) -> Settings:
    named = ("DEBUG", "INFO", "WARNING", "ERROR")[min(max(level // 10 - 1, 0), 3)]
    settings = base_settings({"LOG_LEVEL": named})
    for name, value in chosen.items():
        if not isinstance(chosen, BaseSettings) or chosen.getpriority(name):
            set_checked(settings, name, value, f"settings[{name!r}]")
    # The log goes to the caller, and to LOG_FILE if there is one, but not to standard error.
    settings.setdict({"LOG_ENABLED": False, "SPIDER_MODULES": ["urlrules.spiders"]}, "cmdline")
    return settings
