"""What rendering is asked to do, and what can come of it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from scrapy.settings import BaseSettings

from urlrules.fetch.retry import FetchFailure
from urlrules.options.definition import Options

#: The names and values in the browser's localStorage, by origin.
LocalStorage = Mapping[str, Mapping[str, str]]
_FEWEST_TABS, _MOST_TABS = 8, 16


class RenderOptions(NamedTuple):
    """How the pages of a crawl are rendered."""

    enabled: bool
    program: str | None
    timeout: float
    size_limit: int
    user_agent: str | None
    click: str | None
    #: How many pages are open at once.
    tabs: int

    @classmethod
    def of(cls, options: Options, settings: BaseSettings) -> "RenderOptions":
        size_limit, agent = settings.getint("DOWNLOAD_MAXSIZE"), settings["USER_AGENT"] or None
        enabled, timeout = options.render != "never", options.render_timeout
        tabs = min(max(options.concurrency or 0, _FEWEST_TABS), _MOST_TABS)
        return cls(enabled, options.browser, timeout, size_limit, agent, options.click, tabs)


class Rendered(NamedTuple):
    """What came of rendering one page."""

    url: str
    html: str | None = None
    #: Why there is no ``html``.
    problem: str | None = None
    #: Where the page's scripts sent the browser.
    redirect: str | None = None
    #: A failure that may pass, such as a 503 for the page's data. The page is to be tried again.
    failure: FetchFailure | None = None
    #: Why ``html`` is not all that the page has, in a few words for the summary.
    shortfall: str | None = None


class Submitted(NamedTuple):
    """What came of submitting a form. All but ``problem`` may hold secrets."""

    #: Where the browser ended up.
    url: str
    html: str | None = None
    #: That of the last document that was loaded.
    status: int | None = None
    #: As in a Playwright storage state.
    cookies: Sequence[Mapping[str, Any]] = ()
    local_storage: LocalStorage = {}
    #: Why there is no ``html``.
    problem: str | None = None


class Crashed(Exception):
    """The page or the whole browser went away in mid-render. Another try may succeed."""


class Unavailable(Exception):
    """No page can be rendered in this run."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.cause, self.remedy = cause, remedy
