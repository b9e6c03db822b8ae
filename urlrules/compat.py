"""Every use of a part of Scrapy that is private or that its manual does not describe.

``tests/e2e/test_compat.py`` fails, by name, for each one that a release of Scrapy changes.
"""

from collections.abc import Callable, Iterable, Mapping
from http.cookiejar import Cookie, DefaultCookiePolicy
from traceback import walk_tb
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies as scrapy_cookies
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.downloadermiddlewares.offsite import OffsiteMiddleware
from scrapy.http import Headers, Response
from scrapy.http.cookies import CookieJar
from scrapy.http.request import NO_CALLBACK
from scrapy.resolver import CachingThreadedResolver, dnscache
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.referer import RefererMiddleware
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.misc import load_object
from tldextract import TLDExtract

_ERROR_STAT = "finish_reason_error"


def mark_failed(crawler: Crawler) -> None:
    """Have ``scrapy crawl`` exit with 1, which it does from Scrapy 2.20 on."""
    crawler.stats.set_value(_ERROR_STAT, True)


def has_failed(crawler: Crawler) -> bool:
    return bool(crawler.stats.get_value(_ERROR_STAT))


async def send_item(crawler: Crawler, item: object, url: str, meta: dict[str, Any]) -> None:
    """Emit an item outside a callback. Spider middlewares get an empty response with it."""
    scraper = crawler.engine.scraper
    if any(scraper.spidermw.methods["process_spider_output"]):
        request = Request(url, lambda *_: [item], meta=meta)
        response = Response(url, request=request)
        await maybe_deferred_to_future(scraper.enqueue_scrape(response, request))
    else:
        await scraper.start_itemproc_async(item, response=None)


async def download_unqueued(crawler: Crawler, request: Request) -> Response:
    """Fetch through the middlewares and the handler, but past the downloader's queue.

    A download in that queue cannot be called off, and counts against its host until it ends.
    """
    downloader = crawler.engine.downloader
    send = downloader.handlers.download_request_async
    while isinstance(result := await downloader.middleware.download_async(send, request), Request):
        request = result
    return result


def is_sitemap_request(request: Request) -> bool:
    """Whether a ``SitemapSpider`` made it."""
    return getattr(request.callback, "__name__", None) == "_parse_sitemap"


def is_media_request(request: Request) -> bool:
    """Media pipelines set one of these keys; a request that a spider awaits has neither."""
    handles = "handle_httpstatus_all" in request.meta or "handle_httpstatus_list" in request.meta
    return handles and request.callback is NO_CALLBACK


def is_off_site(crawler: Crawler, spider: Spider, request: Request) -> bool:
    """Whether Scrapy's own filter on ``allowed_domains`` drops a request."""
    offsite = crawler.get_downloader_middleware(OffsiteMiddleware)
    exempt = request.dont_filter or request.meta.get("allow_offsite")
    return bool(offsite and not exempt and not offsite.should_follow(request, spider))


def was_raised_by(error: BaseException, component: type) -> bool:
    """Scrapy's middlewares all raise a plain IgnoreRequest, so only the traceback tells whose."""
    frames = walk_tb(error.__traceback__)
    return any(isinstance(frame.f_locals.get("self"), component) for frame, _ in frames)


def cookies(crawler: Crawler) -> Iterable[Cookie]:
    """The cookies in the default jar."""
    middleware = crawler.get_downloader_middleware(CookiesMiddleware)
    return middleware.jars[None] if middleware else ()


def reset_cookies(crawler: Crawler, cookies: Iterable[Cookie]) -> bool:
    """Have the default jar hold these cookies alone. Return False if there is no jar."""
    if not (middleware := crawler.get_downloader_middleware(CookiesMiddleware)):
        return False
    # By default, Python sends a cookie that is for one host to its subdomains too.
    policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
    middleware.jars[None] = jar = CookieJar(policy)
    for cookie in cookies:
        jar.set_cookie(cookie)
    return True


def use_bundled_suffix_list() -> None:
    """Scrapy would download the public suffix list for the first cookie, and block meanwhile."""
    bundled = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
    scrapy_cookies._split_domain = bundled


def has_cookie_jars(middleware: CookiesMiddleware) -> bool:
    return bool(middleware.jars)


def referrer_policy(settings: BaseSettings) -> Callable[[str, str], str | None]:
    """REFERRER_POLICY, as a function of the linking page and the URL."""
    return RefererMiddleware(settings).default_policy().referrer


def pin_address(settings: BaseSettings, name: str, address: str) -> None:
    """Have Scrapy's default handler connect to this IPv4 address, without asking for the name."""
    if load_object(settings["TWISTED_DNS_RESOLVER"]) is CachingThreadedResolver:
        dnscache[name] = address


def response_class(headers: Headers, url: str, body: bytes) -> type[Response]:
    """The class that Scrapy's own handlers would choose."""
    return responsetypes.from_args(headers=headers, url=url, body=body)


def header_lists(headers: Headers) -> Mapping[bytes, list[bytes]]:
    """Each header's values under its name in lower case, without the cost of Scrapy's look-ups."""
    return {name.lower(): values for name, values in dict.items(headers) if values}


def add_missing_headers(headers: Headers, defaults: Headers) -> None:
    present = set(map(bytes.lower, headers))
    missing = {name: it[:] for name, it in dict.items(defaults) if name.lower() not in present}
    dict.update(headers, missing)


def headers_of(lists: dict[bytes, list[bytes]]) -> Headers:
    """``Headers(lists)`` at a tenth of the cost. No two names may differ only in letter case."""
    headers = Headers()
    dict.update(headers, lists)
    return headers


def header_pairs(headers: Headers) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, values in dict.items(headers) for value in values]


def feed_slot_count(slot: Any) -> tuple[str, int]:
    """The feed that the ``feed_slot_closed`` signal is about, and the items written to it."""
    return slot.uri_template, slot.itemcount
