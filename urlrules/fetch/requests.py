"""The requests that ``site`` makes, and what they carry through Scrapy."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.settings import BaseSettings
from scrapy.utils.python import to_bytes

from urlrules import compat
from urlrules.fetch.cookies import USER_COOKIES
from urlrules.outcome import Refusal
from urlrules.parse.links import resolve
from urlrules.urls.parts import host_of, hostname, is_web_url, origin_of, site_of
from urlrules.urls.routes import route_of

#: The meta key of a `BodyLimit`. Every request that ``site`` itself makes has one.
BODY_LIMIT = "urlrules_limit"
#: The meta key that lets one request past the rules. It holds True, or the URL that it is for.
ALLOW = "urlrules_allow"
REDIRECTS = (301, 302, 303, 307, 308)


class Refused(IgnoreRequest):
    """What an errback gets for a request that urlrules stopped."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(
            f"urlrules: {refusal.reason}" + (f" ({refusal.rule})" if refusal.rule else "")
        )
        self.refusal = refusal


@dataclass(slots=True)
class BodyLimit:
    """How much of a body may arrive (0: any), and why it was cut off if it was."""

    limit: int
    #: Why a body of a media type is not wanted at all.
    type_refusal: Callable[[str], Refusal | None] | None = None
    #: The beginning of a body that is too large is still of use.
    keeps_start: bool = False
    #: None until the headers have arrived from the network.
    received: int | None = None
    cut: Refusal | None = None

    def admits_headers(self, media_type: str, length: object = None) -> bool:
        self.received = 0
        self.cut = self.type_refusal(media_type) if self.type_refusal else None
        if isinstance(length, int) and not self.keeps_start:
            self.cut = self.cut or self.too_large(length)
        return self.cut is None

    def admits_bytes(self, count: int) -> bool:
        self.received = (self.received or 0) + count
        self.cut = self.too_large(self.received)
        return self.cut is None

    def too_large(self, size: int) -> Refusal | None:
        if not size > self.limit > 0:
            return None
        return Refusal("too-large", None, f"It is over {self.limit:,} bytes (DOWNLOAD_MAXSIZE).")


def cut_off(request: Request) -> None:
    """End a download from within a signal. The response goes on with what it has."""
    request.meta["dont_cache"] = True
    raise StopDownload(fail=False)


def redirect_target(response: Response, url: str) -> str | None:
    location = response.headers.get("Location") if response.status in REDIRECTS else None
    if not location:
        return None
    # A browser keeps its route, unless the redirect has a fragment of its own.
    route = route_of(location.decode(errors="replace") if b"#" in location else url)
    return resolve(url, location) + route


class Requests:
    """Builds requests. Credentials are added here, for the origin that they belong to alone."""

    def __init__(
        self,
        crawler: Crawler,
        credentials: dict[str, bytes],
        private_headers: dict[str, Any],
        start_origins: Iterable[str],
    ) -> None:
        self._crawler = crawler
        #: The hosts that the project paces by name, whatever their port.
        self._slots = crawler.settings.getdict("DOWNLOAD_SLOTS").keys()
        self._referer = _referrer_policy(crawler.settings)
        self._credentials = credentials
        self._private_headers = private_headers
        self._start_origins = set(start_origins)

    def has_secrets(self, url: str) -> bool:
        return bool(self._secrets(url))

    def headers_follow(self, start: str, target: str) -> bool:
        """Whether a start URL's headers are to go where it redirects: to https, or ``www.``."""
        if not self._private_headers or origin_of(start) not in self._start_origins:
            return False
        if not is_web_url(target) or origin_of(target) in self._start_origins:
            return False
        if start.startswith("http:") and target.startswith("https:"):
            return hostname(start).removeprefix("www.") == hostname(target).removeprefix("www.")
        return start[:5] == target[:5] and site_of(start) == site_of(target)

    def send_headers_to(self, origins: Iterable[str]) -> None:
        self._start_origins.update(origins)

    def make(
        self,
        url: str,
        limit: BodyLimit,
        meta: dict[str, Any],
        callback: Callable[..., Any] = NO_CALLBACK,
        errback: Callable[..., Any] | None = None,
        *,
        headers: dict[Any, Any] | None = None,
        referrer: str | None = None,
        as_visitor: bool = False,
    ) -> Request:
        """A request for a URL that the fetch policy has let through."""
        url = url.partition("#")[0]  # A route is for the browser alone.
        meta |= {
            ALLOW: url,
            # Already as a browser would send it.
            "verbatim_url": True,
            "dont_redirect": True,
            "download_slot": name if (name := hostname(url)) in self._slots else host_of(url),
            # This replaces Scrapy's limit, which may strike before the headers are seen.
            BODY_LIMIT: limit,
            "download_maxsize": 0,
            # `DataLossMiddleware` decides, since a redirect with half a body is still a redirect.
            "download_fail_on_dataloss": False,
        }
        headers = ({} if as_visitor else self._secrets(url)) | (headers or {})
        if referrer and (referer := self._referer(referrer.partition("#")[0], url)):
            headers[b"Referer"] = referer
        if "Cookie" in headers and not meta.get("dont_merge_cookies"):
            # Scrapy's own middleware would drop the header. Ours adds the jar's cookies to it.
            meta["dont_merge_cookies"] = True
            meta[USER_COOKIES] = to_bytes(headers["Cookie"])
        return Request(url, callback, headers=headers, meta=meta, errback=errback, dont_filter=True)

    async def download(self, url: str, limit: int, meta: dict[str, Any]) -> Response:
        """Fetch something outside the queue. A body past the limit is cut off, and kept."""
        request = self.make(url, BodyLimit(limit, keeps_start=True), meta)
        return await self._crawler.engine.download_async(request)

    def _secrets(self, url: str) -> dict[Any, Any]:
        origin = origin_of(url)
        headers = dict(self._private_headers) if origin in self._start_origins else {}
        if origin in self._credentials:
            headers["Authorization"] = self._credentials[origin]
        return headers


def _referrer_policy(settings: BaseSettings) -> Callable[[str, str], str | None]:
    """Unless the project has set a policy, a page is named to its own origin only."""
    if not settings.getbool("REFERER_ENABLED"):
        return lambda page, url: None
    if settings.getpriority("REFERRER_POLICY"):
        return compat.referrer_policy(settings)
    return lambda page, url: page if page.startswith(f"{origin_of(url)}/") else None
