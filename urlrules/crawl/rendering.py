"""Rendering a page in a browser."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from urlrules.crawl.job import Job


class Rendered(NamedTuple):
    url: str
    html: str | None = None
    #: Why there is no ``html``.
    problem: str | None = None
    #: Where the page's scripts sent the browser.
    redirect: str | None = None


class Renderer:
    def __init__(self, job: "Job") -> None:
        self._job = job
        #: A sentence for the summary, once a page could not be rendered.
        self.advice: str | None = None

    async def render(self, url: str) -> Rendered:
        self.advice = "Some pages need JavaScript: pip install 'urlrules[browser]', and Chromium."
        return Rendered(url, problem="Its content is made by JavaScript.")

    async def close(self) -> None:
        pass
