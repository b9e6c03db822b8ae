"""Scrapy's own spiders, written as its manual shows."""

import asyncio
import re
from pathlib import Path

from scrapy import Request, Spider, signals
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider

from benchmarks.peers.job import origin_of, record


def lines_of(file: str | None) -> list[str]:
    return Path(file).read_text().splitlines() if file else []


def page_record(response: HtmlResponse) -> dict[str, object]:
    referrer = response.request.headers.get("Referer")
    return record(
        response.url,
        response.status,
        response.body,
        response.selector,
        response.meta.get("depth", 0),
        referrer and referrer.decode(),
    )


class Crawl(CrawlSpider):
    name = "crawl"

    def __init__(self, url: str, deny_file: str | None = None, **arguments):
        self.url, self.origin = url, origin_of(url)
        links = LinkExtractor(allow=f"^{re.escape(self.origin)}", deny=lines_of(deny_file))
        self.rules = [Rule(links, callback="parse_page", follow=True)]
        super().__init__(**arguments)

    async def start(self):
        # Unlike one from start_urls, this request is remembered, so the page is fetched once.
        yield Request(self.url)

    def parse_start_url(self, response):
        return self.parse_page(response)

    def parse_page(self, response):
        if isinstance(response, HtmlResponse):
            yield page_record(response)


class Markdown(Crawl):
    name = "markdown"

    def parse_page(self, response):
        # Imported here, so that the other spiders do not carry its memory.
        from trafilatura import extract

        for item in super().parse_page(response):
            text = extract(
                response.text, response.url, output_format="markdown", include_links=True
            )
            yield item | {"markdown": text}


class Fetch(Spider):
    """Downloads a list of URLs, and parses nothing."""

    name = "fetch"

    def __init__(self, url: str, url_file: str, **arguments):
        super().__init__(origin=origin_of(url), start_urls=lines_of(url_file), **arguments)

    def parse(self, response):
        yield {"url": response.url}


class Sitemap(SitemapSpider):
    """Puts the pages of one sitemap in the queue, and stops when it holds that many."""

    name = "sitemap"

    def __init__(self, url: str, pages: str, **arguments):
        super().__init__(origin=origin_of(url), sitemap_urls=[f"{url}sitemap.xml"], **arguments)
        self._pages_left = int(pages)

    async def start(self):
        self.crawler.signals.connect(self._count, signals.request_scheduled)
        async for request in super().start():
            yield request

    def _count(self, request):
        if request.url.endswith(".html"):
            self.crawler.engine.pause()
            self._pages_left -= 1
            if not self._pages_left:
                self._closing = asyncio.create_task(self.crawler.engine.close_spider_async())

    def parse(self, response):
        yield page_record(response)
