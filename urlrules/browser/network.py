"""The browser's way to the network: the crawl's rules, then the crawl's own downloader."""

from typing import Any, NamedTuple

import can_ada
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response

from urlrules import compat
from urlrules.fetch.policy import FetchPolicy
from urlrules.fetch.requests import BODY_LIMIT, BodyLimit, Requests
from urlrules.fetch.retry import FetchFailure, RetryPolicy
from urlrules.outcome import Refusal
from urlrules.output.secrets import SECRET
from urlrules.urls.parts import hostname

_CACHE_BYTES = 64 * 2**20
#: These describe a connection or an encoding, and the browser and the server share neither.
_NOT_PASSED_ON = frozenset(
    {"accept-encoding", "connection", "content-encoding", "content-length", "host"}
    | {"content-disposition", "transfer-encoding"}
)


class Unanswered(Exception):
    """A request of the browser's was refused or has failed. The message says why."""

    def __init__(self, why: str, failure: FetchFailure | None = None) -> None:
        super().__init__(why)
        #: Set if it failed on the network, and was not refused by the crawl.
        self.failure = failure

    @classmethod
    def because(cls, refusal: Refusal) -> "Unanswered":
        return cls(refusal.reason + (f": {refusal.rule}" if refusal.rule else ""))


class Ask(NamedTuple):
    """A request that a page in the browser has made."""

    url: str
    method: str
    headers: dict[str, str]
    body: bytes = b""


class Answer(NamedTuple):
    """The response that is handed back to the browser."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes
    #: What a status other than 200 would mean for a page.
    failure: FetchFailure | None = None

    @classmethod
    def of(cls, response: Response, failure: FetchFailure | None = None) -> "Answer":
        headers = [
            (name, value.decode(errors="replace"))
            for raw, values in response.headers.items()
            if (name := raw.decode("latin-1").lower()) not in _NOT_PASSED_ON
            for value in values
        ]
        return cls(response.status, headers, response.body, failure)


def as_sent(url: str) -> str:
    """A URL without the fragment and the user info, which a request line never has."""
    if not can_ada.can_parse(url):
        return url
    parsed = can_ada.parse(url)
    parsed.username = parsed.password = parsed.hash = ""
    return str(parsed)


class Network:
    """Sends the browser's requests through the fetch policy and Scrapy's downloader."""

    def __init__(
        self,
        crawler: Crawler,
        policy: FetchPolicy,
        requests: Requests,
        retries: RetryPolicy,
        timeout: float,
    ) -> None:
        self.crawler, self.policy = crawler, policy
        self._requests, self._retries, self._timeout = requests, retries, timeout
        self._cache: dict[tuple[str, str | None], Answer] = {}
        self._cached_bytes = 0

    async def check(self, url: str, *, is_frame: bool = False) -> None:
        """Raise Unanswered unless the browser may ask for this."""
        if refusal := await self.policy.refusal(url, "page" if is_frame else "resource"):
            self.crawler.stats.inc_value(f"urlrules/browser/refused/{refusal.reason}")
            raise Unanswered.because(refusal)

    async def fetch(self, ask: Ask, *, reusable: bool = False, is_secret: bool = False) -> Answer:
        """Redirects are not followed: the browser asks again, and is checked again.

        A ``reusable`` answer, such as an application's script, is kept for the pages to come.
        A secret request stays out of the WARC and Scrapy's HTTP cache, which write to disk.
        """
        key = ask.url, ask.headers.get("Origin")
        if reusable and key in self._cache:
            return self._cache[key]
        request = self.request(ask)
        if is_secret:
            request.meta.update({SECRET: True, "dont_cache": True})
        response = await self._download(request)
        failure = None if response.status == 200 else self._retries.of_response(response)
        answer = Answer.of(response, failure)
        if reusable and _may_be_kept(response) and key not in self._cache:
            self._cache[key] = answer
            self._cached_bytes += len(answer.body)
            while self._cached_bytes > _CACHE_BYTES:
                self._cached_bytes -= len(self._cache.pop(next(iter(self._cache))).body)
        return answer

    def request(self, ask: Ask) -> Request:
        """The browser's request, with the credentials that belong to its origin."""
        meta: dict[str, Any] = {
            # The browser has the cookies, and keeps what its page sets from the other pages.
            "dont_merge_cookies": True,
            "download_timeout": self._timeout,
        }
        limit = BodyLimit(self.crawler.settings.getint("DOWNLOAD_MAXSIZE"))
        request = self._requests.make(ask.url, limit, meta)
        sent = Headers({k: v for k, v in ask.headers.items() if k.lower() not in _NOT_PASSED_ON})
        if cookies := request.headers.getlist("Cookie") + sent.getlist("Cookie"):
            sent["Cookie"] = b"; ".join(cookies)
        request.headers.update(sent)
        return request.replace(method=ask.method, body=ask.body)

    def cookies(self, url: str) -> list[Any]:
        """The crawl's cookies for a URL's host, in Playwright's form."""
        host, found = hostname(url), []
        for cookie in compat.cookies(self.crawler):
            # Python's jar files a host without a dot under "<host>.local".
            domain = host if cookie.domain == f"{host}.local" else cookie.domain
            if f".{host}".endswith(f".{domain.lstrip('.')}") and not cookie.is_expired():
                found.append(
                    {
                        "name": cookie.name,
                        "value": cookie.value or "",
                        "domain": domain,
                        "path": cookie.path,
                        "secure": cookie.secure,
                        "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly"))),
                    }
                )
        return found

    async def _download(self, request: Request) -> Response:
        """Past the downloader's queue, which the long polls of closed pages would fill."""
        try:
            response = await compat.download_unqueued(self.crawler, request)
        except Exception as error:  # Whatever a handler or a middleware raises, it has failed.
            failure = self._retries.of_error(error)
            refused = isinstance(error, IgnoreRequest)
            raise Unanswered(failure.detail, None if refused else failure) from error
        if cut := request.meta[BODY_LIMIT].cut:
            raise Unanswered.because(cut)
        return response


def _may_be_kept(response: Response) -> bool:
    control = b",".join(response.headers.getlist("Cache-Control")).lower()
    varies = b",".join(response.headers.getlist("Vary")).lower()
    personal = b"Set-Cookie" in response.headers or b"cookie" in varies or b"*" in varies
    return response.status == 200 and b"no-store" not in control and not personal
