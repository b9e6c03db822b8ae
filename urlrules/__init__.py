"""URL rules for Scrapy, and a site crawl that explains every page left out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from urlrules.rules import RuleError, Rules, Verdict

if TYPE_CHECKING:
    from urlrules.addon import Addon
    from urlrules.middleware.pair import UrlRulesDownloaderMiddleware, UrlRulesSpiderMiddleware

__version__ = "0.2.0"
__all__ = [
    "Addon",
    "RuleError",
    "Rules",
    "UrlRulesDownloaderMiddleware",
    "UrlRulesSpiderMiddleware",
    "Verdict",
]


def __getattr__(name: str) -> Any:
    """Scrapy is imported only for the names that need it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "urlrules.addon" if name == "Addon" else "urlrules.middleware.pair"
    return getattr(import_module(module), name)
