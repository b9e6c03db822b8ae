"""The requests that ``site`` makes, and what they carry through Scrapy."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from urlrules.filtering.url_filter import Kind
from urlrules.outcome import Ruling
from urlrules.parse.links import origin_of, resolve
from urlrules.storage.model import Entry, Page
from urlrules.storage.store import Claim
from urlrules.storage.transaction import host_of
from urlrules.urls.normal import hostname

TICKET = "urlrules_ticket"
REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(slots=True)
class Ticket:
    """What one request is for. It stays with the request when a middleware replaces that."""

    claim: Claim
    entry: Entry
    kind: Kind
    roams: bool
    #: What the URL answered last time, when the request asks whether that still holds.
    stored: Page | None = None


@dataclass(slots=True)
class Meter:
    """How much of a body may arrive (0: any), and why it was cut off if it was."""

    limit: int
    received: int = 0
    cut: Ruling | None = None
    #: The beginning of a body that is too large is still of use.
    keeps_start: bool = False

    def too_large(self, size: int) -> Ruling | None:
        if not size > self.limit > 0:
            return None
        return Ruling("too-large", None, f"It is over {self.limit:,} bytes (DOWNLOAD_MAXSIZE).")


METER = "urlrules_meter"


def redirect_target(response: Response, url: str) -> str | None:
    location = response.headers.get("Location") if response.status in REDIRECTS else None
    return resolve(url, location) if location else None


class Fetcher:
    """Builds requests. Credentials are added here, for the origin that they belong to alone."""

    def __init__(
        self,
        crawler: Crawler,
        credentials: dict[str, bytes],
        private_headers: dict[str, Any],
        start_origins: Container[str],
    ) -> None:
        self._crawler = crawler
        #: The hosts that the project paces by name, whatever their port.
        self._slots = crawler.settings.getdict("DOWNLOAD_SLOTS").keys()
        self._credentials = credentials
        self._private_headers = private_headers
        self._start_origins = start_origins

    def headers(self, url: str) -> dict[str, Any]:
        origin = origin_of(url)
        headers = dict(self._private_headers) if origin in self._start_origins else {}
        if origin in self._credentials:
            headers["Authorization"] = self._credentials[origin]
        return headers

    def request(
        self,
        url: str,
        limit: int,
        meta: dict[str, Any],
        callback: Callable[..., Any] = NO_CALLBACK,
        errback: Callable[..., Any] | None = None,
        headers: dict[Any, Any] | None = None,
    ) -> Request:
        meta |= {
            # Already as a browser would send it.
            "verbatim_url": True,
            "dont_redirect": True,
            "download_slot": name if (name := hostname(url)) in self._slots else host_of(url),
            # The meter replaces Scrapy's limit, which may strike before the headers are seen.
            "download_maxsize": 0,
            METER: Meter(limit),
        }
        headers = self.headers(url) | (headers or {})
        if "Cookie" in headers:
            # Scrapy's cookie jar would drop the header that the user gave.
            meta["dont_merge_cookies"] = True
        return Request(
            url,
            callback,
            headers=headers,
            meta=meta,
            errback=errback,
            dont_filter=True,
        )

    async def download(self, url: str, limit: int, meta: dict[str, Any]) -> Response:
        """Fetch something outside the queue. A body past the limit is cut off, and kept."""
        request = self.request(url, limit, meta)
        request.meta[METER].keeps_start = True
        return await self._crawler.engine.download_async(request)
