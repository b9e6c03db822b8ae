"""The Scrapy settings of a ``site`` crawl. They touch no other spider of the project."""

from typing import Any

from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.misc import load_object

from urlrules import __version__
from urlrules.fetch.compression import CompressionMiddleware, DataLossMiddleware
from urlrules.fetch.cookies import LazyCookiesMiddleware
from urlrules.middleware.pair import add_middlewares
from urlrules.options.definition import Options
from urlrules.storage.store import Pace

#: These replace Scrapy's defaults, and give way to anything that the project or the user sets.
_DEFAULTS = {
    "USER_AGENT": f"urlrules/{__version__}",
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS": 256,
    "DOWNLOAD_MAXSIZE": 32 * 2**20,
    "DOWNLOAD_TIMEOUT": 30,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "COMPRESSION_MAX_ENCODINGS": 4,
    "RESPONSE_MAX_ACTIVE_SIZE": 64 * 2**20,
    "RETRY_TIMES": 4,
    "FEED_EXPORT_ENCODING": "utf-8",
    "LOG_LEVEL": "INFO",
    "LOG_FORMATTER": "urlrules.output.progress.LeanLogFormatter",
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}
#: ``site`` does the work of these itself, and records what they would drop without a word.
_REPLACED = (
    "offsite.OffsiteMiddleware",
    "robotstxt.RobotsTxtMiddleware",
    "retry.RetryMiddleware",
    "redirect.RedirectMiddleware",
    "redirect.MetaRefreshMiddleware",
    "uriuserinfo.UriUserInfoMiddleware",
)
_ALWAYS = SETTINGS_PRIORITIES["cmdline"]


def configure(settings: BaseSettings) -> None:
    settings.setdict(_DEFAULTS, "addon")
    settings.set("SCHEDULER", "urlrules.site.scheduler.SiteScheduler", _ALWAYS)
    settings.set(
        "TWISTED_REACTOR", "twisted.internet.asyncioreactor.AsyncioSelectorReactor", "spider"
    )
    for path in settings.getdict("DOWNLOADER_MIDDLEWARES_BASE"):
        if path.endswith(_REPLACED):
            settings.set_in_component_priority_dict(
                "DOWNLOADER_MIDDLEWARES", load_object(path), None
            )
    if CookiesMiddleware not in map(load_object, settings.getdict("DOWNLOADER_MIDDLEWARES")):
        for middleware, place in (CookiesMiddleware, None), (LazyCookiesMiddleware, 700):
            settings.set_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", middleware, place)
    _replace_compression(settings)
    # Scrapy's spider middlewares act on requests that callbacks yield, and ``site`` yields none.
    for path in settings.getdict("SPIDER_MIDDLEWARES_BASE"):
        settings.setdefault_in_component_priority_dict(
            "SPIDER_MIDDLEWARES", load_object(path), None
        )
    add_middlewares(settings)


def _replace_compression(settings: BaseSettings) -> None:
    """Take the place of Scrapy's middleware, wherever the project has put that or turned it off."""
    listed = settings.getdict("DOWNLOADER_MIDDLEWARES").items()
    place = next((at for it, at in listed if load_object(it) is HttpCompressionMiddleware), 590)
    name = "DOWNLOADER_MIDDLEWARES"
    settings.set_in_component_priority_dict(name, HttpCompressionMiddleware, None)
    settings.setdefault_in_component_priority_dict(name, CompressionMiddleware, place)
    settings.setdefault_in_component_priority_dict(name, DataLossMiddleware, 950)


def inherited(settings: BaseSettings) -> dict[str, list[Any]]:
    """The options that Scrapy has settings of its own for. JOBDIR is taken over."""
    found = {
        "concurrency": settings["CONCURRENT_REQUESTS_PER_DOMAIN"],
        "delay": settings["DOWNLOAD_DELAY"],
        "depth": settings.getint("DEPTH_LIMIT") or None,
        "state": settings["JOBDIR"] or None,
    }
    settings.set("JOBDIR", None, _ALWAYS)
    return {name: [value] for name, value in found.items()}


def take_over_pace(settings: BaseSettings, options: Options) -> Pace:
    """The store paces the hosts, across all workers, so Scrapy's downloader must not as well."""
    pace = Pace(options.concurrency or 8, options.delay or 0)
    settings.set("CONCURRENT_REQUESTS_PER_DOMAIN", pace.limit, _ALWAYS)
    # These two hold requests back in the downloader, which must not then let them go in a burst.
    queues = settings.getbool("AUTOTHROTTLE_ENABLED") or settings.getdict("DOWNLOAD_SLOTS")
    settings.set("DOWNLOAD_DELAY", pace.delay if queues else 0, _ALWAYS)
    if pace.delay:
        settings.set("DOWNLOAD_DELAY_JITTER", 0, _ALWAYS)
    if 0 < settings.getint("CONCURRENT_REQUESTS") < pace.limit:
        settings.set("CONCURRENT_REQUESTS", pace.limit, "spider")
    return pace


def take_private_headers(settings: BaseSettings) -> dict[str, Any]:
    """Remove credentials from the headers that Scrapy sends to every host, and return them."""
    headers = settings["DEFAULT_REQUEST_HEADERS"]
    names = [name for name in headers if name.lower() in ("authorization", "cookie")]
    return {name.title(): value for name in names if (value := headers.pop(name)) is not None}
