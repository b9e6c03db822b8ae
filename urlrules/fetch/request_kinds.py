"""Telling what a request that urlrules did not make is for."""

from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from urlrules import compat
from urlrules.fetch.requests import ALLOW
from urlrules.filtering.url_filter import Kind
from urlrules.urls.parts import without_user_info

#: The meta key of the URL that a start request, or the redirect that it has become, is for.
START = "urlrules_start"


def request_kind(request: Request) -> Kind:
    if request.callback is NO_CALLBACK:
        if request.meta.get("dont_obey_robotstxt"):
            return "resource"
        if compat.is_media_request(request):
            return "media"
    elif compat.is_sitemap_request(request):
        return "sitemap"
    return "start" if request.meta.get(START) else "page"


def is_robots(request: Request) -> bool:
    """A site's own robots.txt, or one that a request for that was redirected to."""
    if "/robots.txt" not in request.url:
        return False
    url = urlsplit(request.url)
    moved = request_kind(request) in ("resource", "sitemap") and url.path.endswith("/robots.txt")
    return url.scheme in ("http", "https") and (moved or url.path == "/robots.txt")


def is_allowed(request: Request) -> bool:
    """The flag is tied to the URL when first seen, since a redirect inherits all of ``meta``."""
    if not (flag := request.meta.get(ALLOW)):
        return False
    if not isinstance(flag, str):
        request.meta[ALLOW] = flag = without_user_info(request.url)
    return flag == without_user_info(request.url)
