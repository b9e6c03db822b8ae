"""URL rules for Scrapy, and a site crawl that explains every page left out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from urlrules.errors import InputError
from urlrules.rules import RuleError, Rules, Verdict

if TYPE_CHECKING:
    from urlrules.addon import Addon
    from urlrules.api.crawls import AsyncCrawl, Crawl, acrawl, crawl
    from urlrules.api.errors import CrawlError, NothingKept, ResyncHeld
    from urlrules.middleware.pair import UrlRulesDownloaderMiddleware, UrlRulesSpiderMiddleware

__version__ = "0.2.0"
__all__ = [
    "Addon",
    "AsyncCrawl",
    "Crawl",
    "CrawlError",
    "InputError",
    "NothingKept",
    "ResyncHeld",
    "RuleError",
    "Rules",
    "UrlRulesDownloaderMiddleware",
    "UrlRulesSpiderMiddleware",
    "Verdict",
    "acrawl",
    "crawl",
]

_LOADED_ON_DEMAND = {
    "urlrules.addon": ("Addon",),
    "urlrules.api.crawls": ("AsyncCrawl", "Crawl", "acrawl", "crawl"),
    "urlrules.api.errors": ("CrawlError", "NothingKept", "ResyncHeld"),
    "urlrules.middleware.pair": ("UrlRulesDownloaderMiddleware", "UrlRulesSpiderMiddleware"),
}


def __getattr__(name: str) -> Any:
    """Scrapy is imported only for the names that need it."""
    for module, names in _LOADED_ON_DEMAND.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
