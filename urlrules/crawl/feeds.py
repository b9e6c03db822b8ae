"""What a crawl needs to know of its output: can it be written, does it start empty, was it."""

from collections import Counter
from pathlib import Path
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from w3lib.url import file_uri_to_path

from urlrules.errors import InputError
from urlrules.options.paths import check_writable


class Feeds:
    def __init__(self, crawler: Crawler, other_files: set[Path]) -> None:
        self._crawler = crawler
        self._feeds = {str(uri): it for uri, it in crawler.settings.getdict("FEEDS").items()}
        self._written: Counter[str] = Counter()
        self._emptied = False
        for uri, options in self._feeds.items():
            path = file_uri_to_path(uri) if uri.startswith("file:") else uri
            # A name with placeholders is checked as far as the folders that it begins with.
            if ":" not in path[2:] and check_writable("output", path) in other_files:
                raise InputError(f"output: {uri!r} is also the skipped file or the report.")
            mode = options.get("mode") or crawler.settings.get("FEED_MODE")
            self._emptied |= bool(options.get("overwrite")) or mode == "overwrite"
            self._emptied |= uri.startswith("stdout:")
        crawler.signals.connect(self._slot_closed, signals.feed_slot_closed)

    @property
    def start_empty(self) -> bool:
        return self._emptied

    def are_whole(self) -> bool:
        """Scrapy only logs a feed's errors, so the counts have to show that there was none."""
        stats = self._crawler.stats.get_stats()
        if any(name.startswith(("feedexport/failed", "feedexport/conflicts")) for name in stats):
            return False
        unfiltered = [
            options
            for options in self._feeds.values()
            if not {"item_classes", "item_filter", "item_processor"} & options.keys()
        ]
        scraped = stats.get("item_scraped_count", 0)
        return sum(count >= scraped for count in self._written.values()) >= len(unfiltered) * bool(
            scraped
        )

    def _slot_closed(self, slot: Any) -> None:
        self._written[slot.uri_template] += slot.itemcount
