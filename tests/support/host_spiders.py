"""The spiders and components of a project that knows nothing of urlrules. Each takes ``first``."""

import logging
from dataclasses import dataclass

import scrapy
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider


class Plain(scrapy.Spider):
    """A link's text says how to request it."""

    name = "plain"

    async def start(self):
        for url in self.first.split():
            yield scrapy.Request(url, errback=self.failed)

    def parse(self, response):
        if response.text == "again":
            yield get_retry_request(response.request, spider=self)
            return
        yield {"url": response.url}
        for link in response.css("a"):
            how = link.css("::text").get()
            meta = {"allow": {"urlrules_allow": True}, "inherit": response.meta}.get(how)
            yield response.follow(link, meta=meta, errback=self.failed)

    def failed(self, failure):
        self.logger.info("errback for %s: %s", failure.request.url, failure.value)


class Swallowing(Plain):
    name = "swallowing"

    def __init__(self, first, **ignored):
        super().__init__(first=first)


class Owning(Plain):
    """It has its own use for the names of two options."""

    name = "owning"

    def __init__(self, report="daily", **more):
        super().__init__(**more)
        self.report = report
        self.exclude = ["docs"]


class Crawling(CrawlSpider):
    name = "crawling"
    allowed_domains = ["127.0.0.1"]
    rules = [Rule(LinkExtractor(deny_extensions=[]), "page", follow=True)]

    async def start(self):
        yield scrapy.Request(self.first, dont_filter=True)

    def page(self, response):
        yield {"url": response.url}


class Listed(SitemapSpider):
    name = "listed"

    def __init__(self, first, **more):
        super().__init__(sitemap_urls=[first], **more)

    def parse(self, response):
        yield {"url": response.url}


class Record(scrapy.Item):
    url = scrapy.Field()
    kind = scrapy.Field()


@dataclass
class Entry:
    url: str
    kind: str = "dataclass"


@dataclass
class Note:
    page: str
    kind: str = "no url"


class Typed(Plain):
    """Items of every type for each page, and one for each image, which is not fetched."""

    name = "typed"

    def parse(self, response):
        yield {"url": response.url, "kind": "dict"}
        yield Record(url=response.url, kind="Item")
        yield Entry(response.url)
        yield Note(response.url)
        for image in response.css("img::attr(src)").getall():
            yield {"url": response.urljoin(image), "kind": "image"}
        yield from response.follow_all(css="a")


class Saving(Plain):
    name = "saving"
    custom_settings = {"ITEM_PIPELINES": {"scrapy.pipelines.files.FilesPipeline": 1}}

    def parse(self, response):
        urls = response.css("a::attr(href)").getall()
        yield {"url": response.url, "file_urls": list(map(response.urljoin, urls))}


class Signing:
    def process_request(self, request):
        request.headers["X-Shop"] = "signed"


class Counting:
    def process_spider_input(self, response):
        logging.getLogger("shop").info("shop saw %s", response.url)


class Shouting:
    def process_item(self, item):
        item.title = item.title.upper()
        return item
