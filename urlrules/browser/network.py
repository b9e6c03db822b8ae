"""The browser's way to the network: the crawl's rules, then the crawl's own downloader."""

from typing import Any, NamedTuple

import can_ada
from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response

from urlrules.fetch.private_addresses import PRIVATE
from urlrules.fetch.requests import METER
from urlrules.fetch.retry import Trouble
from urlrules.filtering.url_filter import Kind
from urlrules.outcome import Ruling
from urlrules.parse.links import origin_of
from urlrules.site.wiring import Job
from urlrules.storage.transaction import host_of
from urlrules.urls.normal import hostname

_CACHE_BYTES = 64 * 2**20
#: These describe a connection or an encoding, and the browser and the server share neither.
_NOT_PASSED_ON = frozenset(
    {"accept-encoding", "connection", "content-encoding", "content-length", "host"}
    | {"content-disposition", "transfer-encoding"}
)


class Unanswered(Exception):
    """A request of the browser's was refused or has failed. The message says why."""

    def __init__(self, why: str, trouble: Trouble | None = None) -> None:
        super().__init__(why)
        #: Set if it failed on the network, and was not refused by the crawl.
        self.trouble = trouble

    @classmethod
    def because(cls, ruling: Ruling) -> "Unanswered":
        return cls(ruling.reason + (f": {ruling.rule}" if ruling.rule else ""))


class Ask(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]
    body: bytes = b""


class Answer(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes
    #: What a status other than 200 would mean for a page.
    trouble: Trouble | None = None

    @classmethod
    def of(cls, response: Response, trouble: Trouble | None = None) -> "Answer":
        headers = [
            (name, value.decode(errors="replace"))
            for raw, values in response.headers.items()
            if (name := raw.decode("latin-1").lower()) not in _NOT_PASSED_ON
            for value in values
        ]
        return cls(response.status, headers, response.body, trouble)


def as_sent(url: str) -> str:
    """A URL without the fragment and the user info, which a request line never has."""
    if not can_ada.can_parse(url):
        return url
    parsed = can_ada.parse(url)
    parsed.username = parsed.password = parsed.hash = ""
    return str(parsed)


class Network:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._cache: dict[tuple[str, str | None], Answer] = {}
        self._cached_bytes = 0

    async def check(self, url: str, *, is_frame: bool = False) -> None:
        """Raise Unanswered unless the browser may ask for this."""
        if ruling := await self._refusal(url, is_frame):
            self._job.crawler.stats.inc_value(f"urlrules/browser/refused/{ruling.reason}")
            raise Unanswered.because(ruling)

    async def fetch(self, ask: Ask, *, reusable: bool = False) -> Answer:
        """Redirects are not followed: the browser asks again, and is checked again.

        A ``reusable`` answer, such as an application's script, is kept for the pages to come.
        """
        key = ask.url, ask.headers.get("Origin")
        if reusable and key in self._cache:
            return self._cache[key]
        response = await self._download(self.request(ask))
        trouble = None if response.status == 200 else self._job.policy.of_response(response)
        answer = Answer.of(response, trouble)
        if reusable and _may_be_kept(response) and key not in self._cache:
            self._cache[key] = answer
            self._cached_bytes += len(answer.body)
            while self._cached_bytes > _CACHE_BYTES:
                self._cached_bytes -= len(self._cache.pop(next(iter(self._cache))).body)
        return answer

    def request(self, ask: Ask) -> Request:
        """The browser's request, with the credentials that belong to its origin."""
        job = self._job
        meta: dict[str, Any] = {
            # The browser has the cookies, and keeps what its page sets from the other pages.
            "dont_merge_cookies": True,
            # `check` has judged it. This has the middleware apply no more than the excludes again.
            "dont_obey_robotstxt": True,
            "download_timeout": job.options.render_timeout,
        }
        request = job.fetcher.request(ask.url, job.size_limit, meta)
        sent = Headers({k: v for k, v in ask.headers.items() if k.lower() not in _NOT_PASSED_ON})
        if cookies := request.headers.getlist("Cookie") + sent.getlist("Cookie"):
            sent["Cookie"] = b"; ".join(cookies)
        request.headers.update(sent)
        return request.replace(method=ask.method, body=ask.body)

    def cookies(self, url: str) -> list[Any]:
        """The crawl's cookies for a URL's host, in Playwright's form."""
        middleware = self._job.crawler.get_downloader_middleware(CookiesMiddleware)
        host, found = hostname(url), []
        for cookie in middleware.jars[None] if middleware else ():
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

    async def _refusal(self, url: str, is_frame: bool) -> Ruling | None:
        job = self._job
        if not url.startswith(("http://", "https://")):
            return Ruling("scheme")
        # Like a sitemap, a script or data is exempt from includes and from extensions.
        kind: Kind = "page" if is_frame else "sitemap"
        for form in {url, job.judge.stripper.strip(url)}:
            decision = job.judge.gate.decide(form, "", kind, roams=not is_frame)
            if not decision.fetch:
                return decision.ruling
        if not is_frame:
            return None if await job.origins.is_reachable(url) else PRIVATE
        if job.judge.stripper.key(url) in job.judge.removed:
            return Ruling("removed")
        name = origin_of(url)
        origin = job.origins.get(name) or await job.origins.load(name, for_sitemaps=False)
        if job.origins.obeys and origin.robots.delay:
            job.backoff.obey_crawl_delay(host_of(url), origin.robots.delay)
        return job.origins.refusal(origin, url)

    async def _download(self, request: Request) -> Response:
        """Through the middlewares and the handler, but past the downloader's queue.

        A download in that queue cannot be called off, so the long polls of pages that are already
        closed would use up their host's concurrency.
        """
        job, downloader = self._job, self._job.crawler.engine.downloader
        send = downloader.handlers.download_request_async
        try:
            while isinstance(
                result := await downloader.middleware.download_async(send, request), Request
            ):
                request = result
        except Exception as error:  # Whatever a handler or a middleware raises, it has failed.
            trouble = job.policy.of_error(error)
            refused = isinstance(error, IgnoreRequest)
            raise Unanswered(trouble.detail, None if refused else trouble) from error
        if cut := request.meta[METER].cut:
            raise Unanswered.because(cut)
        if not await job.origins.accepts(request, result):
            raise Unanswered.because(PRIVATE)
        return result


def _may_be_kept(response: Response) -> bool:
    control = b",".join(response.headers.getlist("Cache-Control")).lower()
    varies = b",".join(response.headers.getlist("Vary")).lower()
    personal = b"Set-Cookie" in response.headers or b"cookie" in varies or b"*" in varies
    return response.status == 200 and b"no-store" not in control and not personal
