"""The outputs of a ``site`` crawl that are no feeds: the folder and the WARC file."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from urlrules.errors import InputError
from urlrules.frontier.frontier import Frontier
from urlrules.options.definition import Options
from urlrules.options.sources import Source
from urlrules.output.folder import Folder
from urlrules.output.mirroring import Mirror
from urlrules.output.warc_file import check_archive

if TYPE_CHECKING:
    from urlrules.output.warc import WarcRecorder


def implied_content(settings: BaseSettings, *sources: Source) -> dict[str, list[Any]]:
    """A folder and llms-full.txt are in Markdown, unless ``content`` is given."""
    formats = [feed.get("format") for feed in settings.getdict("FEEDS").values()]
    has_folder = any(any(source.get("folder", ())) for source in sources)
    return {"content": ["markdown"]} if has_folder or "llms-full" in formats else {}


class SiteOutputs:
    """Fills the folder from the items, and the WARC file from the downloader."""

    def __init__(
        self, crawler: Crawler, options: Options, taken: set[Path], frontier: Callable[[], Frontier]
    ) -> None:
        """``frontier`` is called only once the crawl has begun. ``taken`` are the other outputs."""
        self._frontier = frontier
        self._mirror: Mirror | None = None
        self._recorder: WarcRecorder | None = None
        # A pipeline may drop or redact a page, which must not then come in from the state.
        pipelines = crawler.settings.getwithbase("ITEM_PIPELINES").values()
        self._has_pipelines = any(place is not None for place in pipelines)
        if options.folder:
            if self._has_pipelines and options.changes_only:
                raise InputError(
                    "folder: with item pipelines it gets only what they pass on, so changes_only "
                    "would leave pages out. Drop changes_only, or use 'urlrules export --folder'."
                )
            self._mirror = Mirror(Folder(options.folder, options.content), options.state)
            crawler.signals.connect(self._scraped, signals.item_scraped)
        if options.warc:
            from urlrules.output import warc

            path = check_archive(options.warc)
            if path in taken:
                raise InputError(f"warc: {options.warc!r} is also another output of this crawl.")
            self._recorder = warc.WarcRecorder(crawler, warc.Archive(path, options.header))

    def are_whole(self) -> bool:
        mirror, recorder = self._mirror, self._recorder
        return not (mirror and mirror.failures) and not (recorder and recorder.has_failed)

    def close(self, *, stands: bool) -> None:
        """With ``stands``, the state says what the site now is. May raise OSError."""
        if self._recorder:
            self._recorder.close()
        if self._mirror and stands and (store := self._frontier().store).durable:
            try:
                self._mirror.catch_up(store, writes=not self._has_pipelines)
            except (InputError, sqlite3.Error) as error:
                raise OSError(str(error)) from error

    def _scraped(self, item: Any) -> None:
        # A held resync emits the last good crawl's pages, and must change nothing.
        if self._mirror and self._frontier().crawl.stands and ItemAdapter(item).get("url"):
            self._mirror.apply(item)
