"""One try at rendering a page that the crawl has fetched."""

import logging
from functools import partial

from scrapy.http import Response

from urlrules.browser.failed_requests import FailedRequests
from urlrules.browser.growth import grown
from urlrules.browser.network import Answer, Ask, Network, Unanswered, as_sent
from urlrules.browser.rendered import Rendered, RenderOptions
from urlrules.browser.settling import is_empty
from urlrules.browser.tab import first_line
from urlrules.browser.visit import Visit
from urlrules.fetch.retry import FetchFailure
from urlrules.parse.media_types import HTML_TYPES, media_type_of
from urlrules.rules import normalize
from urlrules.urls.routes import normal_route, route_of

logger = logging.getLogger(__name__)

_VITAL = frozenset({"Script", "XHR", "Fetch"})
_MAX_LOADS = 3


class PageVisit(Visit[Rendered]):
    """Shows a response in the browser, and reads what its scripts make of it."""

    def __init__(
        self, options: RenderOptions, network: Network, url: str, response: Response, encoding: str
    ) -> None:
        super().__init__(options, network, url)
        self._document: Answer | None = _as_document(response, encoding)
        #: The first script or data that the page asked for in vain.
        self._missed: str | None = None
        self._failed = FailedRequests(url)

    async def _use(self) -> Rendered:
        read = partial(grown, self._tab, self._activity, self._deadline, self._options)
        page = await self._despite_loads(read)
        html, url = page.html, self._tab.page.url
        if not url.startswith(("http://", "https://")):
            return self._problem(f"Its scripts left it for {url[:100]}.")
        self.leaves_tab_usable = True
        if _is_other_route(page.chosen_url, self.url):
            return Rendered(self.url, redirect=as_sent(page.chosen_url) + route_of(page.chosen_url))
        if failure := self._failed.failure(html):
            return Rendered(self.url, problem=failure.detail, failure=failure)
        if self._missed and is_empty(html):
            return self._problem(f"It stayed empty without {self._missed}.")
        starved = page.acted_at is not None and self._failed.own_is_down(since=page.acted_at)
        shortfall = page.shortfall or ("a request for more failed" if starved else None)
        return Rendered(as_sent(url) + route_of(self.url), html, shortfall=shortfall)

    async def _navigate(self, ask: Ask, route: str) -> Answer | None:
        """The main frame may load its own URL, and reload it. Any other is the crawl's to judge."""
        if ask.method != "GET":
            return None
        if normalize(ask.url) != normalize(self.url):
            self._end(Rendered(self.url, redirect=ask.url + route))
            return None
        if document := self._document:
            self._document = None
            return document
        if self._loads > _MAX_LOADS:
            return None
        try:
            answer = await self._network.fetch(ask)
            why, failure = f"HTTP {answer.status}", answer.failure
            if answer.status < 400 and not (failure and failure.may_pass):
                return answer
        except Unanswered as error:
            why, failure = str(error), error.failure
        problem = f"The browser could not load it ({why})."
        failure = failure if failure and failure.may_pass else None
        self._end(Rendered(self.url, problem=problem, failure=failure))
        return None

    async def _resource(self, ask: Ask, kind: str) -> Answer | None:
        try:
            await self._network.check(ask.url, is_frame=kind == "Document")
            if kind in _VITAL:
                self._failed.begin(ask.url, ask.body)
            answer = await self._fetch(ask, kind)
        except Unanswered as error:
            self._miss(ask, kind, str(error), error.failure)
            return None
        if answer.status >= 400:
            self._miss(ask, kind, f"HTTP {answer.status}", answer.failure)
        else:
            self._failed.end(ask.url, ask.body, None)
        return answer

    def _miss(self, ask: Ask, kind: str, why: str, failure: FetchFailure | None) -> None:
        logger.debug(f"Rendering {self.url} without {ask.url} ({why})")
        if kind in _VITAL:
            self._missed = self._missed or f"{ask.url} ({why})"
            self._failed.end(ask.url, ask.body, failure)

    def _problem(self, problem: str) -> Rendered:
        return Rendered(self.url, problem=problem)

    def _timed_out(self, limit: str) -> Rendered:
        return self._problem(f"It was not rendered within {limit}.")

    def _broke(self, error: Exception) -> Rendered:
        return self._problem(f"The browser could not read it ({first_line(error)}).")


def _is_other_route(shown: str, asked: str) -> bool:
    """Routers add a closing slash, a ``!`` or default parameters without leaving the page."""
    paths = {normal_route(url).partition("?")[0].strip("#!/") for url in (shown, asked)}
    return bool(route_of(shown)) and len(paths) > 1


def _as_document(response: Response, encoding: str) -> Answer:
    """As HTML, in the encoding that the crawl read it in. The browser has its cookies already."""
    answer = Answer.of(response)
    headers = [pair for pair in answer.headers if pair[0] not in ("content-type", "set-cookie")]
    declared = media_type_of(response.headers.get(b"Content-Type"))
    media_type = declared if declared in HTML_TYPES else "text/html"
    headers.append(("content-type", f"{media_type}; charset={encoding}"))
    return answer._replace(headers=headers)
