"""Telling whether a rendered page shows an error for want of its data."""

import re
import time

import can_ada

from urlrules.fetch.retry import NO_ANSWER, FetchFailure
from urlrules.parse.parser import ParseConfig, parse
from urlrules.urls.parts import registered_domain

#: Characters of main text from which a page counts as having content of its own.
_REAL_CONTENT = 300
_HTML = {b"content-type": [b"text/html"]}
_LONGEST_NOTICE = 160
_ERROR_NOTICE = re.compile(
    r"went wrong|try again|\boops\b|timed out|(?:service|temporarily|currently) unavailable"
    r"|\b(?:an|unexpected|server|network|application) error\b|^error(?:\W*$|:| \d| \w+ing\b)"
    r"|(?:failed to|unable to|could not|couldn.t|cannot|can.t) (?:load|fetch|connect|reach)",
    re.IGNORECASE,
)


class FailedRequests:
    """The scripts and data that one page did not get, for a cause that may pass."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._failures: dict[tuple[str, bytes], FetchFailure] = {}
        self._began: dict[tuple[str, bytes], float] = {}

    def begin(self, url: str, body: bytes) -> None:
        self._failures.setdefault((url, body), NO_ANSWER)
        self._began.setdefault((url, body), time.monotonic())

    def end(self, url: str, body: bytes, failure: FetchFailure | None) -> None:
        """The latest answer to a request counts, since pages ask again."""
        if failure and failure.may_pass:
            self._failures[url, body] = failure
        else:
            self._failures.pop((url, body), None)

    def own_is_down(self, since: float) -> bool:
        """Whether a request to the page's own site, first made after this time, has failed."""
        return any(
            failure is not NO_ANSWER
            and self._began.get((url, body), 0) >= since
            and _site(url) == _site(self._url)
            for (url, body), failure in self._failures.items()
        )

    def failure(self, html: str) -> FetchFailure | None:
        """The failed request that the page seems to show the want of, in place of its content.

        Working pages have dead trackers on other sites, and long polls that stay open. Those count
        only against a page that is empty, or that says little besides an error.
        """
        if not self._failures:
            return None
        page = parse(self._url, _HTML, html.encode(errors="replace"), ParseConfig(), rendered=True)
        empty, text = page.needs_browser, page.content or ""
        short = len(text) < _REAL_CONTENT
        lines = (line for line in text.splitlines() if len(line) <= _LONGEST_NOTICE)
        notice = any(map(_ERROR_NOTICE.search, lines))
        suspects = []
        for (url, _), failure in self._failures.items():
            own, failed = _site(url) == _site(self._url), failure is not NO_ANSWER
            if (short and notice) or (failed and (empty or (own and (short or notice)))):
                detail = f"Its request for {url.partition('?')[0]} failed ({failure.detail})"
                # Another site has no say in the pace of this one.
                failure = FetchFailure(detail, 0, failure.cost, failure.pause if own else None)
                suspects.append((failed, own, failure))
        return max(suspects, key=lambda suspect: suspect[:2])[2] if suspects else None


def _site(url: str) -> tuple[str, str]:
    parsed = can_ada.parse(url)
    return registered_domain(parsed.hostname), parsed.port
