"""The storage of ``site``'s local feeds, in which a failed run does no harm to the file."""

from codecs import BOM_UTF8
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Self
from weakref import WeakKeyDictionary

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions import feedexport

from urlrules.output.appending import append_whole, open_to_append
from urlrules.output.exporters import JSON_LINES
from urlrules.report.files import Draft, is_stream

#: The drafts that wait for the end of each crawler's run, by the identity of their feed's options.
DRAFTS: WeakKeyDictionary[Crawler, dict[int, list[Draft]]] = WeakKeyDictionary()


class FileFeedStorage(feedexport.FileFeedStorage):
    """Writes to a draft where Scrapy's storage would empty a file, and appends whole records.

    It has the name of Scrapy's class because the ``feedexport/*`` stats are named after it.
    """

    def __init__(self, uri: str, options: dict[str, Any], drafts: list[Draft]) -> None:
        super().__init__(uri, feed_options=options)
        self._options, self._drafts = options, drafts
        self._is_spooled = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]) -> Self:
        return cls(uri, feed_options, DRAFTS[crawler].setdefault(id(feed_options), []))

    def open(self, spider: Spider) -> IO[bytes]:
        path = Path(self.path)
        if is_stream(path):
            return super().open(spider)
        # Once one batch of a feed is a draft, so are the rest: old and new batches must not mix.
        if self.write_mode == "wb" and (self._drafts or (path.exists() and path.stat().st_size)):
            self._drafts.append(Draft(path))
            return self._drafts[-1].file
        if self.write_mode == "ab" and self._is_plain_lines():
            return open_to_append(path, is_csv=self._options["format"] == "csv")
        if self.write_mode == "ab" and self._options.get("postprocessing"):
            # Nothing after a compressed stream that a kill has cut short could be read.
            self._is_spooled = True
            return TemporaryFile(dir=spider.settings["FEED_TEMPDIR"])
        return super().open(spider)

    def store(self, file: IO[bytes]) -> None:
        with file:
            if self._is_spooled:
                append_whole(file, Path(self.path))

    def _is_plain_lines(self) -> bool:
        """Whether records end in a newline byte, and can be read back as they stand."""
        options = self._options
        return (
            options["format"] in (*JSON_LINES, "csv")
            and not (options.get("postprocessing") or options["item_export_kwargs"])
            and "\n".encode(options["encoding"] or "utf-8").removeprefix(BOM_UTF8) == b"\n"
        )
