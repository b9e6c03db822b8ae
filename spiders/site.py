"""The ``site`` spider: a site's sitemaps and links, by the rules."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from urlrules.options.sources import from_arguments, from_settings, load
from urlrules.options.spelling import Interface
from urlrules.output.input_errors import refusing_bad_input

if TYPE_CHECKING:
    from urlrules.fetch.policy import FetchPolicy
    from urlrules.site.runner import Runner
    from urlrules.site.scheduler import SiteScheduler


class SiteSpider(Spider):
    """Crawls a site's sitemaps and links. Its arguments are urlrules' options."""

    name = "site"
    runner: "Runner"
    scheduler: "SiteScheduler"
    fetch_policy: "FetchPolicy"
    #: Set by ``urlrules map``.
    _maps = False
    #: How the user gives options, and so how hints spell them.
    _interface: Interface = "scrapy"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # Scrapy loads this module for every command and every other spider of a project.
        from urlrules.output.site_outputs import implied_content
        from urlrules.site import scrapy_settings
        from urlrules.site.wiring import wire

        # Scrapyd's _job and _version become attributes, as a feed's name may use them.
        attributes = {name: value for name, value in kwargs.items() if name.startswith("_")}
        spider = super().from_crawler(crawler, *args, **attributes)
        settings = crawler.settings
        scrapy_settings.configure(settings)
        with refusing_bad_input():
            inherited = scrapy_settings.inherited(settings)
            given = from_settings(settings), from_arguments(kwargs)
            options = load(inherited, implied_content(settings, *given), *given)
            spider.runner, spider.scheduler, spider.fetch_policy = wire(
                crawler,
                spider,
                options,
                (spider.parse, spider.failed),
                lists_only=spider._maps and options.discover == "sitemap",
                interface=spider._interface,
            )
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Requests come from the scheduler, which takes them from the store."""
        self.runner.start()
        return
        yield

    def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Any]:
        assert response.request
        return self.runner.handle(response.request, response)

    def failed(self, failure: Failure) -> AsyncIterator[Any]:
        assert failure.value
        return self.runner.handle(failure.request, failure.value)  # type: ignore[attr-defined]
