"""The rules in a spider that is not ours, and the record of what they did there."""

import time

from itemadapter import ItemAdapter
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from urlrules import compat
from urlrules.fetch.request_kinds import START, is_allowed, is_robots, request_kind
from urlrules.fetch.requests import ALLOW
from urlrules.filtering.url_filter import FilteredUrl, Kind, UrlFilter
from urlrules.middleware.request_filter import filter_request
from urlrules.middleware.url_log import UrlLog
from urlrules.options.host_spider import HostSpiderOptions
from urlrules.options.sources import rule_lists
from urlrules.outcome import Refusal
from urlrules.output.feeds import Feeds
from urlrules.output.reporter import Reporter
from urlrules.parse.media_types import media_type_of
from urlrules.report.explain import Facts
from urlrules.rules import Rules, normalize

_Link = tuple[str, Kind, str]

_MEMO_SIZE = 100_000
#: How many of a request's redirects are in the URL log.
_NOTED = "urlrules_redirects"
_PAGES = ("page", "start")
_UNLISTED = ("sitemap", "resource")
_UNFETCHED = Refusal(
    "page-limit", None, "It passed the rules, but the crawl ended or another component dropped it."
)


class Recorder:
    """Decides on one crawl's requests and items, and explains the crawl at its end."""

    def __init__(self, crawler: Crawler, spider: Spider, given: HostSpiderOptions) -> None:
        options, self._has_rules = given
        self.url_filter = UrlFilter(options)
        self._crawler, self._spider, self._options = crawler, spider, options
        # An item may name a URL that is never fetched, so these are asked apart from the rest.
        self._index = Rules(
            include=[
                rule.text
                for rule in self.url_filter.rules.rules
                if (rule.list, rule.group) == ("include", "ext")
            ],
            **rule_lists(options, ("index_include", "index_exclude")),
            schemes=options.schemes,
            ignore_case=options.ignore_case,
        )
        self._reporter = Reporter(crawler, spider, options)
        if self._reporter.paths:
            Feeds(crawler, self._reporter.paths)  # Refuses a feed that one of these would replace.
        self._url_log = UrlLog(self._reporter.log_skip)
        self._began = time.monotonic()
        #: Most links of a page are on the pages before it too.
        self._fetchable: dict[_Link, bool] = {}
        # A redirect that is dropped as a duplicate never reaches the downloader.
        # This is called for every link, and a function that takes any keyword is quickest to call.
        self._on_scheduled = lambda request, **_: self.requested(request)
        crawler.signals.connect(self._on_scheduled, signals.request_scheduled)
        crawler.signals.connect(self._close, signals.spider_closed)

    def decide(self, request: Request, media_type: str | None = None) -> FilteredUrl | None:
        return filter_request(self.url_filter, request, media_type) if self._has_rules else None

    def type_refusal(self, request: Request, headers: Headers) -> Refusal | None:
        """Why a ``type:`` rule refuses a response."""
        if not self.url_filter.rules.reads_media_type:
            return None
        filtered = self.decide(request, media_type_of(headers.get(b"Content-Type")))
        return filtered.refusal if filtered and not filtered.fetch else None

    def admits(self, request: Request, response: Response | None) -> bool:
        """Decide on a request that the spider made, before it is queued."""
        link = self._link(request)
        if response:
            self._url_log.found_on(response.url, request.url)
        if ALLOW not in request.meta and (known := self._fetchable.get(link)) is not None:
            return known
        _, kind, text = link
        filtered = self.decide(request)
        fetch = filtered is None or filtered.fetch
        if len(self._fetchable) > _MEMO_SIZE:
            self._fetchable.clear()
        if ALLOW not in request.meta:
            self._fetchable[link] = fetch
        referrer = response.url if response else None
        if filtered and not fetch:
            self._url_log.link(request.url, filtered.refusal, referrer, text)
        elif dropped := self._dropped_by_scrapy(request, response):
            self._url_log.link(request.url, dropped, referrer, text)
        elif kind in _PAGES:
            self._url_log.link(request.url, _UNFETCHED, referrer, text, admitted=True)
        return fetch

    def has_admitted(self, request: Request) -> bool:
        """Whether the rules have let a request like this one through, in all that they look at."""
        return self._fetchable.get(self._link(request), False)

    def keeps(self, item: object, response: Response | None) -> bool:
        """Apply the index rules to an item: to its ``url`` if it has one, else to its page's."""
        if not self._index.rules or not ItemAdapter.is_item(item):
            return True
        named = ItemAdapter(item).get("url")
        form = normalize(named) if isinstance(named, str) else None
        if form and not (response and form == normalize(response.url)):
            if refusal := self._unindexed(form, "", None):
                self._url_log.link(form, refusal, response.url if response else None, "")
        elif response and response.request:
            refusal = self._unindexed_page(response.request, response)
        else:
            return True
        if refusal:
            self._crawler.stats.inc_value("urlrules/items_dropped")
        return refusal is None

    def requested(self, request: Request) -> None:
        """Hear of a request on its way to the queue or to the network."""
        meta = request.meta
        if START in meta:
            meta[START] = request.url
        came_from = meta.get("redirect_urls", ())
        if len(came_from) <= meta.get(_NOTED, 0) or (kind := request_kind(request)) in _UNLISTED:
            return
        meta[_NOTED] = len(came_from)
        self._url_log.redirect(came_from[-1], request.url)
        if dropped := self._dropped_by_scrapy(request, None):
            self._url_log.link(request.url, dropped, came_from[-1], "")
        elif kind in _PAGES:
            self._url_log.link(request.url, _UNFETCHED, came_from[-1], "", admitted=True)

    def refused(self, request: Request, refusal: Refusal) -> None:
        self._url_log.outcome(request.url, refusal)

    def answered(self, request: Request, response: Response) -> None:
        if response.status >= 400:
            self.failed(request, Refusal("failed", None, f"HTTP {response.status}"))
        elif request_kind(request) in _PAGES:
            self._url_log.outcome(request.url, self._unindexed_page(request, response))

    def failed(self, request: Request, refusal: Refusal) -> None:
        if not is_robots(request) or request_kind(request) in _PAGES:
            self._url_log.outcome(request.url, refusal)

    def _link(self, request: Request) -> _Link:
        text = request.meta.get("link_text") if self.url_filter.rules.reads_link_text else ""
        return request.url.partition("#")[0], request_kind(request), text or ""

    def _unindexed_page(self, request: Request, response: Response) -> Refusal | None:
        if not self._index.rules or is_allowed(request):
            return None
        media_type = media_type_of(response.headers.get("Content-Type"))
        return self._unindexed(response.url, request.meta.get("link_text") or "", media_type)

    def _unindexed(self, url: str, text: str, media_type: str | None) -> Refusal | None:
        verdict = self._index.check(url.partition("#")[0], text, media_type=media_type)
        return Refusal(verdict.reason, verdict.rule) if verdict.reason == "not-indexed" else None

    def _dropped_by_scrapy(self, request: Request, response: Response | None) -> Refusal | None:
        """Scrapy's own filters leave no record, so it is made here. The dropping stays theirs."""
        settings = self._crawler.settings
        if compat.is_off_site(self._crawler, self._spider, request):
            return Refusal("off-site", "allowed_domains")
        if response and len(request.url) > settings.getint("URLLENGTH_LIMIT") > 0:
            return Refusal("trap", "URLLENGTH_LIMIT", "It is longer than URLLENGTH_LIMIT.")
        if response and response.meta.get("depth", 0) >= settings.getint("DEPTH_LIMIT") > 0:
            return Refusal("depth", "DEPTH_LIMIT")
        return None

    def _close(self) -> None:
        stats = self._crawler.stats
        facts = Facts(
            time.monotonic() - self._began,
            ignore_case=self._options.ignore_case,
            interface="scrapy",
            skip_extensions=self.url_filter.skipped_extensions.names,
            strip_params=(),
        )
        summary = self._reporter.tell(self._url_log.rows, self.url_filter.rules, facts)
        self._url_log.close()
        stats.set_value("urlrules/kept", summary.kept)
        for reason, count in summary.by_reason.items():
            stats.set_value(f"urlrules/skipped/{reason}", count)
        if self._reporter.failed:
            compat.mark_failed(self._crawler)
