"""Holding a spider to one host and port. Scrapy's own offsite check lets every port through."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest


class Fence:
    """Every download passes here, redirects included."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Fence":
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if not request.url.startswith(self._crawler.spider.origin):
            raise IgnoreRequest
