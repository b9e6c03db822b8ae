"""Putting another spider's request to the URL filter."""

from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from urlrules.fetch.request_kinds import is_allowed, is_robots, request_kind
from urlrules.filtering.url_filter import FilteredUrl, UrlFilter


def filter_request(
    url_filter: UrlFilter, request: Request, media_type: str | None = None
) -> FilteredUrl | None:
    """Return None for a request that the rules have no say in."""
    if is_allowed(request) or is_robots(request):
        return None
    kind = request_kind(request)
    return url_filter.decide(
        request.url,
        request.meta.get("link_text") or "",
        kind,
        may_leave_site=request.callback is NO_CALLBACK and kind != "page",
        media_type=None if kind in ("sitemap", "resource") else media_type,
    )
