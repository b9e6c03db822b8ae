"""A crawl's output: can it be written, does it start empty, was it, and does it replace the old."""

import logging
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions import feedexport
from scrapy.utils.misc import load_object
from w3lib.url import file_uri_to_path

from urlrules import compat
from urlrules.errors import InputError
from urlrules.frontier.frontier import Frontier
from urlrules.options.definition import Options
from urlrules.options.paths import check_writable
from urlrules.output.exporters import EXPORTERS
from urlrules.output.feed_files import DRAFTS, FileFeedStorage
from urlrules.output.llms import LLMS_FORMATS, check_llms
from urlrules.output.site_outputs import SiteOutputs
from urlrules.report.files import Draft
from urlrules.urls.parts import without_user_info


class Feeds:
    """The feeds of one run. With ``protect``, an existing file stays as it is until ``settle``."""

    def __init__(
        self,
        crawler: Crawler,
        other_files: set[Path],
        protect: bool = False,
        site: tuple[Options, Callable[[], Frontier]] | None = None,
    ) -> None:
        """With ``site``, the folder and the WARC file that its options ask for count as feeds."""
        self._crawler = crawler
        self._feeds = {str(uri): it for uri, it in crawler.settings.getdict("FEEDS").items()}
        self._written: Counter[str] = Counter()
        self._emptied = False
        self._drafts: dict[int, list[Draft]] = {}
        taken = set(other_files)
        for uri, options in self._feeds.items():
            path = file_uri_to_path(uri) if uri.startswith("file:") else uri
            # A name with placeholders is checked as far as the folders that it begins with.
            if is_local := ":" not in path[2:]:
                taken.add(file := check_writable("output", path))
                if file in other_files:
                    raise InputError(f"output: {uri!r} is also the skipped file or the report.")
            mode = options.get("mode") or crawler.settings.get("FEED_MODE")
            emptied = options.get("overwrite") or mode == "overwrite" or uri.startswith("stdout:")
            self._emptied |= bool(emptied)
            if site and options.get("format") in LLMS_FORMATS:
                appends = not emptied and (mode == "append" or (is_local and not mode))
                _check_llms(options["format"], site[0], appends=appends)
                self._emptied = True
        self._others = SiteOutputs(crawler, site[0], taken, site[1]) if site else None
        crawler.signals.connect(self._slot_closed, signals.feed_slot_closed)
        if protect:
            self._protect()

    @property
    def start_empty(self) -> bool:
        return self._emptied

    def are_whole(self) -> bool:
        """Scrapy only logs a feed's errors, so the counts have to show that there was none."""
        if self._others and not self._others.are_whole():
            return False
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

    def settle(self, *, replace: bool) -> None:
        """Put this run's output in the place of the old files, or discard it. May raise OSError."""
        drafts = [draft for feed in self._drafts.values() for draft in feed]
        self._drafts.clear()
        with ExitStack() as stack:
            for draft in drafts:
                stack.callback(draft.discard)
            if self._others:
                self._others.close(stands=replace)
            for draft in drafts if replace else ():
                draft.publish()

    def _protect(self) -> None:
        settings = self._crawler.settings
        DRAFTS[self._crawler] = self._drafts
        logging.getLogger(feedexport.__name__).addFilter(_hide_password)
        storages = settings.getwithbase("FEED_STORAGES")
        ours = {
            scheme: FileFeedStorage
            for scheme in ("", "file")
            if storages[scheme] and load_object(storages[scheme]) is feedexport.FileFeedStorage
        }
        feeds = settings.getdict("FEEDS")
        for uri, options in feeds.items():
            scheme = urlparse(str(uri)).scheme
            scheme = scheme if scheme in storages else "file"  # A drive letter is no scheme.
            mode = options.get("mode") or settings.get("FEED_MODE")
            # Remote storages overwrite unless told otherwise, and some whatever they are told.
            may_overwrite = options.get("overwrite", mode != "append") or scheme == "s3"
            if may_overwrite and scheme not in (*ours, "stdout"):
                # Such a storage has no drafts, but it need not hear of a run without items.
                feeds[uri] = {"store_empty": False} | dict(options)
        for name, value in {
            "FEEDS": feeds,
            "FEED_STORAGES": settings.getdict("FEED_STORAGES") | ours,
            "FEED_EXPORTERS": EXPORTERS | settings.getdict("FEED_EXPORTERS"),
        }.items():
            settings.set(name, value, settings.maxpriority())

    def _slot_closed(self, slot: Any) -> None:
        feed, count = compat.feed_slot_count(slot)
        self._written[feed] += count


def _hide_password(record: logging.LogRecord) -> bool:
    """Scrapy logs a feed's URI in full."""
    words = record.getMessage().split(" ")
    record.msg, record.args = " ".join(map(without_user_info, words)), ()
    return True


def _check_llms(format: str, options: Options, *, appends: bool) -> None:
    check_llms(format, options.content, appends=appends, changes_only=options.changes_only)
    if "://" in (options.state or ""):
        raise InputError(
            f"output: {format}.txt lists the whole site, and a worker emits only its share. "
            f"Write it with 'urlrules export -O {format}.txt' after the crawl."
        )
