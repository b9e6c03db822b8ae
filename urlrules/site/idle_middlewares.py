"""Leaving out the built-in downloader middlewares that have nothing to do for a crawl.

Each costs some microseconds a request just by being there. With any component of the user's, all of
them stay, since that may make requests of its own or rely on their order.
"""

from urllib.request import getproxies

from scrapy.downloadermiddlewares.defaultheaders import DefaultHeadersMiddleware
from scrapy.downloadermiddlewares.downloadtimeout import DownloadTimeoutMiddleware
from scrapy.downloadermiddlewares.httpauth import HttpAuthMiddleware
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.downloadermiddlewares.stats import DownloaderStats
from scrapy.downloadermiddlewares.useragent import UserAgentMiddleware
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from urlrules.fetch.defaults import RequestDefaultsMiddleware
from urlrules.fetch.other_requests import OtherRedirects, OtherRefreshes, OtherRetries
from urlrules.fetch.stats import LeanDownloaderStats

_MIDDLEWARES = "DOWNLOADER_MIDDLEWARES"
_COMPONENTS = ("ADDONS", _MIDDLEWARES, "EXTENSIONS", "ITEM_PIPELINES", "SPIDER_MIDDLEWARES")
#: Ours do the work of these in less time.
_REPLACED = {
    DownloadTimeoutMiddleware,
    DefaultHeadersMiddleware,
    UserAgentMiddleware,
    DownloaderStats,
}
#: Scrapy has it from 2.20 on.
_USER_INFO = "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware"


def drop_idle_middlewares(settings: BaseSettings) -> None:
    listed = [
        (load_object(it), at) for name in _COMPONENTS for it, at in settings.getdict(name).items()
    ]
    is_foreign = (at is not None and not it.__module__.startswith("urlrules.") for it, at in listed)
    if any(is_foreign) or any(it in _REPLACED for it, _ in listed):
        return
    idle = [*_REPLACED, OtherRetries, OtherRefreshes, OtherRedirects]
    if _USER_INFO in settings[f"{_MIDDLEWARES}_BASE"]:
        idle.append(load_object(_USER_INFO))
    if not settings["HTTPAUTH_USER"] and not settings["HTTPAUTH_PASS"]:
        idle.append(HttpAuthMiddleware)
    if not {"http", "https"} & getproxies().keys():
        idle.append(HttpProxyMiddleware)
    for middleware in idle:
        settings.set_in_component_priority_dict(_MIDDLEWARES, middleware, None)
    settings.set_in_component_priority_dict(_MIDDLEWARES, RequestDefaultsMiddleware, 400)
    settings.set_in_component_priority_dict(_MIDDLEWARES, LeanDownloaderStats, 850)
