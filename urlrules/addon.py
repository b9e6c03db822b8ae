"""One line in ``ADDONS`` that filters every spider of a project, and adds ``site`` to them."""

from scrapy.settings import BaseSettings, Settings

from urlrules.crawl.middlewares import add_middlewares


class Addon:
    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.add_to_list("SPIDER_MODULES", "urlrules.spiders")

    def update_settings(self, settings: Settings) -> None:
        add_middlewares(settings)
