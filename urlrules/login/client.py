"""The requests that a session makes for itself, outside the queue."""

from typing import Any
from urllib.parse import urlencode

from scrapy.crawler import Crawler
from scrapy.http import Response

from urlrules import compat
from urlrules.errors import InputError
from urlrules.fetch.policy import FetchPolicy
from urlrules.fetch.requests import BodyLimit, Requests
from urlrules.fetch.retry import FetchFailure, RetryPolicy
from urlrules.output.secrets import SECRET
from urlrules.urls.parts import origin_of


class LoginError(InputError):
    """The crawl is not logged in, and cannot go on."""


class NoAnswer(Exception):
    """A request has failed in a way that says nothing about the login."""

    def __init__(self, failure: FetchFailure) -> None:
        super().__init__(failure.detail)
        self.failure = failure


class SessionClient:
    """Fetches at the host's pace. Rules and robots.txt are for pages, and have no say."""

    def __init__(
        self, crawler: Crawler, policy: FetchPolicy, requests: Requests, retries: RetryPolicy
    ) -> None:
        self._crawler, self._policy = crawler, policy
        self._requests, self._retries = requests, retries

    async def fetch(
        self,
        url: str,
        *,
        form: list[tuple[str, str]] | None = None,
        encoding: str = "utf-8",
        referrer: str | None = None,
        as_visitor: bool = False,
    ) -> Response:
        """Post a ``form``, or else get the URL: ``as_visitor``, with no credential at all."""
        if refusal := await self._policy.refusal(url, "resource", by_rules=False):
            raise NoAnswer(FetchFailure(refusal.detail or refusal.reason))
        await self._policy.await_turn(url)
        meta: dict[str, Any] = {SECRET: True, "dont_cache": True, "dont_merge_cookies": as_visitor}
        limit = BodyLimit(self._crawler.settings.getint("DOWNLOAD_MAXSIZE"), keeps_start=True)
        request = self._requests.make(url, limit, meta, referrer=referrer, as_visitor=as_visitor)
        if form is not None:
            body = urlencode(form, encoding=encoding, errors="xmlcharrefreplace")
            request = request.replace(method="POST", body=body)
            request.headers["Content-Type"] = "application/x-www-form-urlencoded"
            if referrer:
                # Checks against forged requests look for these, whatever the referrer policy.
                request.headers["Origin"] = origin_of(referrer)
                request.headers.setdefault("Referer", f"{origin_of(referrer)}/")
        try:
            response = await compat.download_unqueued(self._crawler, request)
        except Exception as error:  # Whatever a handler or a middleware raises, it has failed.
            raise NoAnswer(self._retries.of_error(error)) from None
        if response.status >= 500 or response.status in (408, 429):
            raise NoAnswer(self._retries.of_response(response))
        return response
