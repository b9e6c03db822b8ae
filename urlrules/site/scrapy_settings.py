"""The Scrapy settings of a ``site`` crawl. They touch no other spider of the project."""

import logging
from typing import Any

from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.downloadermiddlewares.offsite import OffsiteMiddleware
from scrapy.downloadermiddlewares.redirect import MetaRefreshMiddleware, RedirectMiddleware
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.misc import load_object

from urlrules import __version__
from urlrules.fetch.compression import CompressionMiddleware, DataLossMiddleware
from urlrules.fetch.cookies import LazyCookiesMiddleware
from urlrules.fetch.middleware import FetchPolicyMiddleware
from urlrules.fetch.other_requests import OtherRedirects, OtherRefreshes, OtherRetries
from urlrules.fetch.throttle import Paces
from urlrules.middleware.pair import UrlRulesDownloaderMiddleware, UrlRulesSpiderMiddleware
from urlrules.options.definition import Options
from urlrules.storage.store import Pace

logger = logging.getLogger(__name__)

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
#: Each of Scrapy's downloader middlewares, what takes its place, and where it stands by default.
_REPLACED: list[tuple[type, type, int]] = [
    (RetryMiddleware, OtherRetries, 550),
    (MetaRefreshMiddleware, OtherRefreshes, 580),
    (RedirectMiddleware, OtherRedirects, 600),
    (HttpCompressionMiddleware, CompressionMiddleware, 590),
    (CookiesMiddleware, LazyCookiesMiddleware, 700),
]
#: The fetch policy does the work of these, and records what they would drop without a word.
_TURNED_OFF = (OffsiteMiddleware, RobotsTxtMiddleware, UrlRulesDownloaderMiddleware)
#: Settings that have no effect on ``site``'s pages, and what holds instead.
_WITHOUT_EFFECT = {
    "HTTPERROR_ALLOW_ALL": "a response with an error status is a 'failed' row",
    "HTTPERROR_ALLOWED_CODES": "a response with an error status is a 'failed' row",
    "ROBOTSTXT_PARSER": "robots.txt is read by RFC 9309",
    "REDIRECT_MAX_TIMES": "up to 20 redirects are followed",
    "METAREFRESH_MAXDELAY": "a refresh within 100 s is a redirect",
    "METAREFRESH_IGNORE_TAGS": "a refresh is read as a browser reads it",
    "DEPTH_PRIORITY": "the shallowest pages are fetched first",
    "DUPEFILTER_CLASS": "each URL is fetched once",
    "SCHEDULER": "it has a scheduler of its own",
}
_MIDDLEWARES = "DOWNLOADER_MIDDLEWARES"
_ALWAYS = SETTINGS_PRIORITIES["cmdline"]


def configure(settings: BaseSettings) -> None:
    for name, instead in _WITHOUT_EFFECT.items():
        if settings.getpriority(name) and settings[name]:
            logger.warning(f"{name} has no effect on the site spider: {instead}.")
    settings.setdict(_DEFAULTS, "addon")
    settings.set("SCHEDULER", "urlrules.site.scheduler.SiteScheduler", _ALWAYS)
    settings.set(
        "TWISTED_REACTOR", "twisted.internet.asyncioreactor.AsyncioSelectorReactor", "spider"
    )
    # Wherever the project has put one of Scrapy's, or turned it off, the same goes for ours.
    places = {load_object(it): place for it, place in settings.getdict(_MIDDLEWARES).items()}
    for theirs, ours, default in _REPLACED:
        settings.set_in_component_priority_dict(_MIDDLEWARES, theirs, None)
        settings.set_in_component_priority_dict(_MIDDLEWARES, ours, places.get(theirs, default))
    for middleware in _TURNED_OFF:
        settings.set_in_component_priority_dict(_MIDDLEWARES, middleware, None)
    settings.set_in_component_priority_dict(_MIDDLEWARES, FetchPolicyMiddleware, 40)
    settings.setdefault_in_component_priority_dict(_MIDDLEWARES, DataLossMiddleware, 950)
    # Scrapy's spider middlewares act on requests that callbacks yield, and ``site`` yields none.
    for path in settings.getdict("SPIDER_MIDDLEWARES_BASE"):
        settings.setdefault_in_component_priority_dict(
            "SPIDER_MIDDLEWARES", load_object(path), None
        )
    settings.set_in_component_priority_dict("SPIDER_MIDDLEWARES", UrlRulesSpiderMiddleware, None)


def inherited(settings: BaseSettings) -> dict[str, list[Any]]:
    """The options that Scrapy has settings of its own for. JOBDIR is taken over."""
    found = {
        "concurrency": settings["CONCURRENT_REQUESTS_PER_DOMAIN"],
        "delay": settings["DOWNLOAD_DELAY"],
        "depth": settings.getint("DEPTH_LIMIT") or None,
        "state": settings["JOBDIR"] or None,
    }
    if settings.getpriority("URLLENGTH_LIMIT"):
        found["trap_url_length"] = settings["URLLENGTH_LIMIT"]
    settings.set("JOBDIR", None, _ALWAYS)
    return {name: [value] for name, value in found.items()}


def take_over_pace(settings: BaseSettings, options: Options) -> Paces:
    """The store paces the hosts, across all workers, so Scrapy's downloader must not as well."""
    pace = Pace(options.concurrency or 8, options.delay or 0)
    settings.set("CONCURRENT_REQUESTS_PER_DOMAIN", pace.limit, _ALWAYS)
    # These two hold requests back in the downloader, which must not then let them go in a burst.
    queues = settings.getbool("AUTOTHROTTLE_ENABLED") or settings.getdict("DOWNLOAD_SLOTS")
    settings.set("DOWNLOAD_DELAY", pace.delay if queues else 0, _ALWAYS)
    if pace.delay:
        settings.set("DOWNLOAD_DELAY_JITTER", 0, _ALWAYS)
    slots = {
        name: Pace(int(slot.get("concurrency", pace.limit)), float(slot.get("delay", pace.delay)))
        for name, slot in settings.getdict("DOWNLOAD_SLOTS").items()
    }
    most = max(it.limit for it in (pace, *slots.values()))
    if 0 < settings.getint("CONCURRENT_REQUESTS") < most:
        settings.set("CONCURRENT_REQUESTS", most, "spider")
    return Paces(pace, slots)


def identify(settings: BaseSettings, options: Options, header_agent: str | None) -> None:
    """The options that say who is crawling outrank the project's settings."""
    if agent := options.user_agent or header_agent:
        settings.set("USER_AGENT", agent, settings.maxpriority())
    if options.cookie_file or options.login_url:
        settings.set("COOKIES_ENABLED", True, settings.maxpriority())
        settings.set("COOKIES_DEBUG", False, settings.maxpriority())


def take_private_headers(settings: BaseSettings) -> dict[str, Any]:
    """Remove credentials from the headers that Scrapy sends to every host, and return them."""
    headers = settings["DEFAULT_REQUEST_HEADERS"]
    names = [name for name in headers if name.lower() in ("authorization", "cookie")]
    return {name.title(): value for name in names if (value := headers.pop(name)) is not None}
