"""One line in ``ADDONS`` that filters every spider of a project, and adds ``site`` to them."""

from scrapy.settings import BaseSettings, Settings

from urlrules.middleware.pair import add_middlewares

_SPIDERS = "urlrules.spiders"


class Addon:
    """Scrapy's add-on: installs both middlewares and makes the ``site`` spider known."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        modules = settings.getlist("SPIDER_MODULES")
        if _SPIDERS not in modules:
            # The last module wins a name, so a project keeps a spider of its own named "site".
            priority = settings.getpriority("SPIDER_MODULES") or 0
            settings.set("SPIDER_MODULES", [_SPIDERS, *modules], priority)

    def update_settings(self, settings: Settings) -> None:
        add_middlewares(settings)
