"""A claimed URL, and the request for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.settings import BaseSettings

from urlrules.fetch.requests import BodyLimit, Requests
from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.frontier.frontier import Frontier
from urlrules.login.session import Session
from urlrules.outcome import Refusal
from urlrules.storage.model import Entry, Page
from urlrules.storage.store import Claim

#: A sitemap may be this many times the size of a page, and take this many times as long.
_SITEMAP_SIZE, _SITEMAP_TIME = 2, 4
#: The meta key of a `CrawlTask`.
TASK = "urlrules_task"


@dataclass(slots=True)
class CrawlTask:
    """A claimed URL. It stays with its request when a middleware replaces that."""

    claim: Claim
    entry: Entry
    #: What the URL answered last time, when the request asks whether that still holds.
    stored: Page | None = None


class TaskRequests:
    """Makes each task's request, which is conditional if the store has the page."""

    def __init__(
        self,
        settings: BaseSettings,
        requests: Requests,
        frontier: Frontier,
        policy: CrawlPolicy,
        callbacks: tuple[Callable[..., Any], Callable[..., Any]],
        session: Session | None,
        *,
        reading: str,
        lists_only: bool,
    ) -> None:
        """With ``lists_only``, the sitemaps' word is taken for their pages."""
        self._requests, self._frontier, self._policy = requests, frontier, policy
        self._callbacks, self._reading, self._lists_only = callbacks, reading, lists_only
        self._session = session
        self._size_limit = settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")

    @property
    def must_wait(self) -> bool:
        """Whether a login is under way."""
        return self._session is not None and not self._session.is_ready

    def refusal(self, task: CrawlTask) -> Refusal | None:
        return self._session.refusal(task.entry) if self._session else None

    def stand_in(self, task: CrawlTask) -> Page | None:
        """A page that can take the place of a response: at once if it is of this round."""
        entry, frontier = task.entry, self._frontier
        if self._lists_only and entry.source == "sitemap" and not entry.sitemap_level:
            return Page(0, round=frontier.crawl.round)
        page = frontier.latest(task.claim.key) if frontier.store.durable else None
        if page and page.reading == self._reading and not page.unrendered and not entry.loops:
            return page
        return None

    def make(self, task: CrawlTask, stored: Page | None) -> Request:
        entry, headers, meta = task.entry, {}, dict[str, Any]({TASK: task})
        if self._session:
            meta |= self._session.meta(entry)
        if stored and not entry.attempts and _may_be_revalidated(stored):
            validators = {b"If-None-Match": stored.etag, b"If-Modified-Since": stored.last_modified}
            headers = {name: it.encode("latin-1") for name, it in validators.items() if it}
            task.stored = stored
        if entry.sitemap_level:
            limit = BodyLimit(_SITEMAP_SIZE * self._size_limit)
            meta["download_timeout"] = _SITEMAP_TIME * self._timeout
        else:
            limit = BodyLimit(self._size_limit, partial(self._policy.type_refusal, entry))
        return self._requests.make(
            entry.url, limit, meta, *self._callbacks, headers=headers, referrer=entry.referrer
        )


def _may_be_revalidated(page: Page) -> bool:
    """Whether a 304 would show that the page is as it was.

    A rendered page can change while its shell does not, and a 304 need not say that an
    X-Robots-Tag has been lifted.
    """
    return not (page.rendered or page.redirect or page.noindex or page.nofollow)
