"""The log and the progress line of a ``site`` crawl."""

import sys
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.logformatter import LogFormatter

from urlrules.output.reporter import is_debugging


class LeanLogFormatter(LogFormatter):
    """Builds no DEBUG record for a page unless it will be shown."""

    _debugging = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        formatter = cls()
        formatter._debugging = is_debugging(crawler.settings)
        return formatter

    def crawled(self, *args: Any, **kwargs: Any) -> Any:
        return super().crawled(*args, **kwargs) if self._debugging else None

    def scraped(self, *args: Any, **kwargs: Any) -> Any:
        return super().scraped(*args, **kwargs) if self._debugging else None


def total(counters: dict[str, int], prefix: str) -> int:
    return sum(count for name, count in counters.items() if name.startswith(prefix))


def show_progress(counters: dict[str, int] | None) -> None:
    """Rewrite one line of a terminal, or with None clear it. A log line simply writes over it."""
    if not sys.stderr.isatty():
        return
    line = ""
    if counters is not None:
        failed = counters.get("skipped/failed", 0)
        line = (
            f"{counters.get('kept', 0):,} kept, {total(counters, 'skipped/') - failed:,} skipped, "
            f"{failed:,} failed, {total(counters, 'queued/'):,} to go"
        )
    sys.stderr.write(f"\x1b[K{line}\r")
    sys.stderr.flush()
