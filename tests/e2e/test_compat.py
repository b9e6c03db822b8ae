"""The parts of Scrapy that `urlrules.compat` relies on. A failure names the one that changed."""

import ast
import inspect
from types import SimpleNamespace

import pytest
from running import ROOT
from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers import DownloadHandlers
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.core.scraper import Scraper
from scrapy.core.spidermw import SpiderMiddlewareManager
from scrapy.downloadermiddlewares import cookies
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.downloadermiddlewares.offsite import OffsiteMiddleware
from scrapy.extensions.feedexport import FeedSlot
from scrapy.http import Headers, HtmlResponse
from scrapy.pipelines.media import MediaPipeline
from scrapy.resolver import CachingThreadedResolver, dnscache
from scrapy.settings import Settings
from scrapy.spiders import SitemapSpider

from urlrules import compat
from urlrules.login.cookie_file import from_playwright


@pytest.mark.parametrize(
    ("owner", "method", "parameters"),
    [
        (Scraper, "enqueue_scrape", ["result", "request"]),
        (Scraper, "start_itemproc_async", ["item", "response"]),
        (DownloaderMiddlewareManager, "download_async", ["download_func", "request"]),
        (DownloadHandlers, "download_request_async", ["request"]),
        (OffsiteMiddleware, "should_follow", ["request", "spider"]),
    ],
)
def test_scrapy_still_has_the_method(owner, method, parameters):
    found = list(inspect.signature(getattr(owner, method)).parameters)
    assert found[1 : len(parameters) + 1] == parameters


@pytest.mark.parametrize(
    ("owner", "text"),
    [
        (Scraper, "self.spidermw"),
        (SpiderMiddlewareManager, 'methods["process_spider_output"]'),
        (Downloader, "self.handlers"),
        (Downloader, "self.middleware"),
        (FeedSlot, "self.uri_template"),
        (FeedSlot, "self.itemcount"),
        (MediaPipeline, '"handle_httpstatus_all"'),
        (MediaPipeline, '"handle_httpstatus_list"'),
    ],
)
def test_scrapy_still_has_the_attribute(owner, text):
    assert text in inspect.getsource(owner)


def test_a_sitemap_spider_s_requests_are_told_by_their_callback():
    callback = SitemapSpider("maps")._parse_sitemap
    assert compat.is_sitemap_request(Request("http://127.0.0.1/", callback))
    assert not compat.is_sitemap_request(Request("http://127.0.0.1/", Spider("other").parse))


def test_the_cookie_jars():
    assert CookiesMiddleware().jars == {} and not compat.has_cookie_jars(CookiesMiddleware())


def test_a_reset_jar_keeps_a_host_s_cookie_from_its_subdomains():
    middleware = CookiesMiddleware()
    crawler = SimpleNamespace(get_downloader_middleware=lambda kind: middleware)
    cookie = from_playwright({"name": "a", "value": "1", "domain": "site.example"})
    assert compat.reset_cookies(crawler, [cookie])
    for host, sent in ("site.example", b"a=1"), ("sub.site.example", None):
        middleware.process_request(request := Request(f"http://{host}/"))
        assert request.headers.get("Cookie") == sent


def test_cookies_are_judged_by_the_bundled_suffix_list():
    assert "_split_domain" in cookies._is_public_domain.__code__.co_names
    compat.use_bundled_suffix_list()
    assert cookies._split_domain.suffix_list_urls == ()
    assert cookies._is_public_domain("co.uk")


def test_the_referrer_policy():
    policy = compat.referrer_policy(Settings({"REFERRER_POLICY": "origin"}))
    assert policy("http://a.example/page", "http://b.example/") == "http://a.example/"


def test_the_resolver_takes_a_pinned_address():
    resolver = CachingThreadedResolver(None, 10, 1)
    compat.pin_address(Settings(), "pinned.example", "127.0.0.1")
    assert resolver.getHostByName("pinned.example").result == "127.0.0.1"
    del dnscache["pinned.example"]


def test_headers_and_response_classes():
    headers = Headers({"Content-Type": "text/html"})
    assert compat.header_lists(headers) == {b"content-type": [b"text/html"]}
    compat.add_missing_headers(headers, Headers({"content-type": "x", "Accept": "*/*"}))
    assert compat.header_pairs(headers) == [(b"Content-Type", b"text/html"), (b"Accept", b"*/*")]
    assert compat.headers_of({b"link": [b"1", b"2"]}).getlist("Link") == [b"1", b"2"]
    assert compat.response_class(headers, "http://127.0.0.1/", b"") is HtmlResponse


def test_no_other_module_imports_a_private_part_of_scrapy():
    for path in [*ROOT.glob("urlrules/**/*.py"), *ROOT.glob("spiders/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())) if path.name != "compat.py" else ():
            if isinstance(node, ast.ImportFrom) and node.module.startswith("scrapy"):
                names = [*node.module.split("."), *(alias.name for alias in node.names)]
                assert not any(name.startswith("_") for name in names), path
