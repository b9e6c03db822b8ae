"""The rules in a spider that is not ours: where they come from, and the record of what they did."""

import logging
import time
from pathlib import Path

from itemadapter import ItemAdapter
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.offsite import OffsiteMiddleware
from scrapy.http import Response

from urlrules.crawl.checkpoint import ALLOW, Checkpoint, kind_of
from urlrules.crawl.filetypes import media_type_of
from urlrules.crawl.gate import Gate
from urlrules.crawl.telling import Teller
from urlrules.options.definition import OPTIONS, Options
from urlrules.options.sources import from_command_line, from_settings, load, nearest
from urlrules.outcome import Ruling
from urlrules.report.explain import Facts
from urlrules.rules import normalize
from urlrules.state.journal import Journal

logger = logging.getLogger(__name__)

_NAMES = [name for name, option in OPTIONS.items() if option.role in ("rules", "explain")]
_MEMO_SIZE = 100_000
_UNFETCHED = Ruling(
    "page-limit", None, "It passed the rules, but the crawl ended or another component dropped it."
)


def guest_options(crawler: Crawler, spider: Spider) -> Options | None:
    """The options that any spider takes, or None if none is given."""
    typed = from_command_line()
    for name in typed.keys() - OPTIONS.keys():
        if near := nearest(name, _NAMES, 0.85):
            logger.warning(f"-a {name}= is not a urlrules option. Did you mean {near!r}?")
    # A spider's own allowed_domains is Scrapy's to enforce.
    attributes = {
        name: [value]
        for name, value in vars(spider).items()
        if name in _NAMES and name != "allowed_domains" and value and _is_text(name, value)
    }
    arguments = attributes | {name: typed[name] for name in _NAMES if name in typed}
    if "allowed_domains" in typed and isinstance(getattr(spider, "allowed_domains", None), str):
        # Scrapy would take each letter of the argument for a domain.
        spider.allowed_domains = []
    settings = {k: v for k, v in from_settings(crawler.settings).items() if k in _NAMES}
    options = load(settings, arguments)
    return None if options == Options() else options


def _is_text(name: str, value: object) -> bool:
    if OPTIONS[name].is_list and isinstance(value, list | tuple):
        return all(isinstance(each, str) for each in value)
    return isinstance(value, str | Path) or name == "ignore_case"


class Guest(Checkpoint):
    def __init__(self, crawler: Crawler, spider: Spider, options: Options) -> None:
        super().__init__(Gate(options))
        self._crawler, self._spider, self._options = crawler, spider, options
        self._teller = Teller(crawler, spider, options)
        self._journal = Journal(self._teller.log_skip)
        self._began = time.monotonic()
        #: Most links of a page are on the pages before it too.
        self._fetchable: dict[object, bool] = {}
        crawler.signals.connect(self._close, signals.spider_closed)

    def admits(self, request: Request, response: Response | None) -> bool:
        """Decide on a request that the spider made, before it is queued."""
        meta = request.meta
        text = meta.get("link_text") if self.gate.rules.reads_link_text else None
        link = (request.url, request.callback, text, response is None)
        if ALLOW not in meta and (known := self._fetchable.get(link)) is not None:
            return known
        decision = self.decide(request)
        if decision is None:
            return True
        if len(self._fetchable) > _MEMO_SIZE:
            self._fetchable.clear()
        self._fetchable[link] = decision.fetch
        referrer = response.url if response else None
        if not decision.fetch:
            self._journal.link(request.url, decision.ruling, referrer, text or "")
        elif dropped := self._dropped_by_scrapy(request, response):
            self._journal.link(request.url, dropped, referrer, text or "")
        elif kind_of(request) != "sitemap":
            self._journal.link(request.url, _UNFETCHED, referrer, text or "", admitted=True)
        return decision.fetch

    def keeps(self, item: object, response: Response | None) -> bool:
        """Apply the index rules to an item: to its ``url`` if it has one, else to its page's."""
        named = ItemAdapter(item).get("url") if ItemAdapter.is_item(item) else None
        request = response and response.request
        if isinstance(named, str) and normalize(named) and not (response and named == response.url):
            url, ruling = named, self._unindexed(named, "", None)
        elif response and request:
            url, ruling = response.url, self._unindexed_page(request, response)
        else:
            return True
        if ruling:
            self._journal.outcome(url, ruling)
            self._crawler.stats.inc_value("urlrules/items_dropped")
        return ruling is None

    def requested(self, request: Request) -> None:
        if (came_from := request.meta.get("redirect_urls")) and kind_of(request) != "sitemap":
            detail = f"It redirects to {request.url}"
            self._journal.outcome(came_from[-1], Ruling("redirect", None, detail))
            self._journal.link(request.url, _UNFETCHED, came_from[-1], "", admitted=True)

    def refused(self, request: Request, ruling: Ruling) -> None:
        self._journal.outcome(request.url, ruling)

    def answered(self, request: Request, response: Response) -> None:
        if response.status >= 400:
            self.failed(request, Ruling("failed", None, f"HTTP {response.status}"))
        elif kind_of(request) in ("page", "start"):
            self._journal.outcome(request.url, self._unindexed_page(request, response))

    def failed(self, request: Request, ruling: Ruling) -> None:
        if not request.meta.get("dont_obey_robotstxt") or kind_of(request) != "sitemap":
            self._journal.outcome(request.url, ruling)

    def _unindexed_page(self, request: Request, response: Response) -> Ruling | None:
        if request.meta.get(ALLOW) == request.url:
            return None
        media_type = media_type_of(response.headers.get("Content-Type"))
        return self._unindexed(response.url, request.meta.get("link_text") or "", media_type)

    def _unindexed(self, url: str, text: str, media_type: str | None) -> Ruling | None:
        verdict = self.gate.rules.check(url, text, media_type=media_type, exempt=True)
        return Ruling(verdict.reason, verdict.rule) if verdict.reason == "not-indexed" else None

    def _dropped_by_scrapy(self, request: Request, response: Response | None) -> Ruling | None:
        """Scrapy's own filters leave no record, so it is made here. The dropping stays theirs."""
        settings = self._crawler.settings
        offsite = self._crawler.get_downloader_middleware(OffsiteMiddleware)
        exempt = request.dont_filter or request.meta.get("allow_offsite")
        if offsite and not exempt and not offsite.should_follow(request, self._spider):
            return Ruling("off-site", "allowed_domains")
        if len(request.url) > settings.getint("URLLENGTH_LIMIT") > 0:
            return Ruling("trap", "URLLENGTH_LIMIT", "It is longer than URLLENGTH_LIMIT.")
        if response and response.meta.get("depth", 0) >= settings.getint("DEPTH_LIMIT") > 0:
            return Ruling("depth", "DEPTH_LIMIT")
        return None

    def _close(self) -> None:
        facts = Facts(time.monotonic() - self._began, ignore_case=self._options.ignore_case)
        summary = self._teller.tell(self._journal.rows, self.gate.rules, facts)
        for reason, count in summary.by_reason.items():
            self._crawler.stats.set_value(f"urlrules/skipped/{reason}", count)
        self._journal.close()
