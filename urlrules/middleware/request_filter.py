"""Putting a Scrapy request to the gate: what kind it is, and whether it is let through."""

from collections.abc import Callable
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from urlrules.fetch.requests import TICKET
from urlrules.filtering.url_filter import Decision, Gate, Kind
from urlrules.options.sources import without_user_info
from urlrules.outcome import Ruling

#: The meta key that lets one request through.
ALLOW = "urlrules_allow"
#: The URL that a start request, or the redirect that it has become, is for.
START = "urlrules_start"

CHECKPOINTS: "WeakKeyDictionary[Crawler, Checkpoint | None]" = WeakKeyDictionary()


def kind_of(request: Request) -> Kind:
    meta = request.meta
    if request.callback is NO_CALLBACK:
        if meta.get("dont_obey_robotstxt"):
            return "sitemap"
        # Media pipelines set one of these; a request that a spider awaits has neither by default.
        if "handle_httpstatus_all" in meta or "handle_httpstatus_list" in meta:
            return "media"
    if getattr(request.callback, "__name__", None) == "_parse_sitemap":
        return "sitemap"
    return "start" if meta.get(START) else "page"


def is_robots(request: Request) -> bool:
    """A site's own robots.txt, or one that a request for that was redirected to."""
    if "/robots.txt" not in request.url:
        return False
    url = urlsplit(request.url)
    moved = kind_of(request) == "sitemap" and url.path.endswith("/robots.txt")
    return url.scheme in ("http", "https") and (moved or url.path == "/robots.txt")


def is_allowed(request: Request) -> bool:
    """The flag is tied to the URL when first seen, since a redirect inherits all of ``meta``."""
    if not (flag := request.meta.get(ALLOW)):
        return False
    if not isinstance(flag, str):
        request.meta[ALLOW] = flag = without_user_info(request.url)
    return flag == without_user_info(request.url)


class Checkpoint:
    def __init__(self, gate: Gate, wants: Callable[[str, str], bool] | None = None) -> None:
        self.gate = gate
        #: For ``site``: whether a body of a media type is worth downloading.
        self._wants = wants

    @property
    def reads_headers(self) -> bool:
        return bool(self._wants) or self.gate.rules.reads_media_type

    def decide(self, request: Request, media_type: str | None = None) -> Decision | None:
        """Return None for a request that the rules have no say in."""
        if ticket := request.meta.get(TICKET):
            text, kind, roams = ticket.entry.link_text, ticket.kind, ticket.roams
        elif is_allowed(request) or is_robots(request):
            return None
        else:
            text, kind = request.meta.get("link_text") or "", kind_of(request)
            roams = request.callback is NO_CALLBACK and kind != "page"
        if kind == "sitemap":
            media_type = None
        return self.gate.decide(request.url, text, kind, roams=roams, media_type=media_type)

    def refusal_of_type(self, request: Request, media_type: str) -> Ruling | None:
        if self.gate.rules.reads_media_type:
            decision = self.decide(request, media_type)
            if decision and not decision.fetch:
                return decision.ruling
        ticket = request.meta.get(TICKET)
        is_page = ticket and ticket.kind != "sitemap"
        if is_page and self._wants and not self._wants(request.url, media_type):
            return Ruling("content-type", None, f"It is {media_type}, which no include asks for.")
        return None

    def refused(self, request: Request, ruling: Ruling) -> None:
        """Hear of a request that was stopped. ``site`` hears of it through its errback."""
