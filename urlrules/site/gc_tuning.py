"""Less time in Python's garbage collector."""

import gc
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler


class GcTuning:
    """An extension that has the garbage collector run less often, and skip what start-up made.

    That holds for the whole process, so only urlrules' own settings turn it on.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        extension = cls()
        crawler.signals.connect(extension.engine_started, signals.engine_started)
        return extension

    def engine_started(self) -> None:
        gc.freeze()
        gc.set_threshold(10_000, 10, 10)
