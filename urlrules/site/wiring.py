"""One run of ``site``: its parts, put together from the options before any request is made."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from scrapy import Spider
from scrapy.crawler import Crawler

from urlrules.errors import InputError
from urlrules.fetch.policy import Origins
from urlrules.fetch.private_addresses import AddressGuard
from urlrules.fetch.requests import Fetcher
from urlrules.fetch.retry import RetryPolicy
from urlrules.fetch.throttle import Backoff
from urlrules.filtering.crawl_policy import SiteJudge
from urlrules.frontier import rounds
from urlrules.frontier.frontier import Ledger
from urlrules.frontier.outbox import Outbox
from urlrules.item import Items
from urlrules.middleware.request_filter import CHECKPOINTS, Checkpoint
from urlrules.options.definition import Options
from urlrules.output.feeds import Feeds
from urlrules.output.reporter import Teller
from urlrules.parse.directives import product_token
from urlrules.parse.links import origin_of
from urlrules.parse.parser import Reader
from urlrules.site import scrapy_settings
from urlrules.site.seeds import Starts
from urlrules.site.stored_options import make_plan, reading_digest
from urlrules.storage.model import Entry
from urlrules.storage.store import EPOCH, StateError, open_store
from urlrules.storage.transaction import Transaction, keys, transact
from urlrules.urls.normal import hostname

logger = logging.getLogger(__name__)

_CHUNK = 1000


class Job:
    """Raises InputError for anything wrong with the options, having changed nothing."""

    def __init__(self, crawler: Crawler, spider: Spider, options: Options) -> None:
        settings = crawler.settings
        self.crawler, self.options = crawler, options
        self.pace = scrapy_settings.take_over_pace(settings, options)
        self.judge = SiteJudge(options)
        gate = self.judge.gate
        if others := {it.lower().rstrip(":/") for it in options.schemes} - {"http", "https"}:
            raise InputError(f"schemes: the site spider fetches http and https, not {min(others)}.")
        self.starts = Starts(options, gate.rules)
        start_origins = self._mark_out_scope()

        obeys = settings.getbool("ROBOTSTXT_OBEY")
        link_text = gate.rules.reads_link_text or self.judge.internal.reads_link_text
        agent = product_token(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "")
        self.reader = Reader(options, gate.rules, agent=agent, obeys=obeys, link_text=link_text)
        self.reading = reading_digest(options, agent=agent, obeys=obeys, link_text=link_text)
        self.teller = Teller(crawler, spider, options)
        self.feeds = Feeds(crawler, self.teller.paths, protect=True)
        plan = make_plan(options, self.starts, self.starts.sitemaps, obeys)
        self.items = Items(plan)

        private_headers = scrapy_settings.take_private_headers(settings)
        self.fetcher = Fetcher(crawler, self.starts.credentials, private_headers, start_origins)
        self.size_limit = settings.getint("DOWNLOAD_MAXSIZE")
        self.policy = RetryPolicy(settings)
        typed_hosts = (hostname(f"{url}/") for url in (*start_origins, *self.starts.sitemaps))
        guard = None if options.allow_private else AddressGuard(dict.fromkeys(typed_hosts))

        self.store = store = open_store(options.state, max_wait=options.max_wait)
        try:
            self.crawl = rounds.begin(store, plan)
        except InputError:
            store.close()
            raise
        store.on_skip = self.teller.log_skip
        self.ledger = Ledger(
            store, self.crawl, self.judge, sitemap_only=options.discover == "sitemap"
        )
        self.outbox = Outbox(store)
        self.origins = Origins(settings, gate, guard, self.fetcher, self.policy, self.ledger)
        self.backoff = Backoff(store, self.pace, self.policy, self.fetcher, options.max_wait)
        CHECKPOINTS[crawler] = self.checkpoint = Checkpoint(gate, self.reader.wants)
        self._synced: tuple[int | None, ...] | None = None
        self._epoch: int | None = None
        #: The origins whose sitemaps are queued.
        self.mapped: set[str] = set()
        #: Why the run cannot go on, or did not do its job.
        self.error: str | None = None
        if self.crawl.finished:
            logger.info(
                f"The crawl in {store.name} is finished. 'urlrules resync' starts the next."
            )
            settings.set("FEED_STORE_EMPTY", False, "cmdline")

    def _mark_out_scope(self) -> set[str]:
        scope, origins = self.judge.gate.scope, set()
        for url in self.starts:
            origins.add(origin_of(url))
            # Whether /docs is a page or a directory shows only when it answers.
            if self.options.scope != "directory" or url.partition("?")[0].endswith("/"):
                scope.parts.add(scope.part(self.judge.stripper.strip(url)))
        if not origins:
            raise InputError(
                "no start URL. Give url=https://example.com, a url_file that lists some, "
                "or an include such as https://example.com/docs/**."
            )
        return origins

    @property
    def reads_sitemaps(self) -> bool:
        options = self.options
        if options.depth == 0 or options.discover == "links":
            return False
        return bool(options.sitemap) or options.scope != "page"

    def open(self) -> None:
        self.outbox.beat()
        if self.feeds.start_empty and self.store.durable and not self.store.shared:
            self.outbox.rewind()
            if not self.crawl.baseline:
                self.outbox.fill(changes_only=False)
        self.sync()

    def sync(self) -> None:
        """Take in what other processes have added to the scope and to the removed pages.

        The start URLs are queued at first, and whenever entries may have been lost. Each worker
        and each resume does so again, to no effect.
        """
        if (now := self._progress()) != self._synced:
            self._synced = now
            self.judge.gate.scope.parts |= keys(self.store, "scope")
            self.judge.removed = keys(self.store, "removed")
        if (epoch := self.store.counters.get(EPOCH, 0)) != self._epoch:
            self._epoch = epoch
            self.mapped.clear()
            offers = (self.judge.admit(Entry(url, hops=1)) for url in self.starts)
            while chunk := list(islice(offers, _CHUNK)):
                self.ledger.add(chunk)

    def _progress(self) -> tuple[int | None, ...]:
        return tuple(map(self.store.counters.get, ("scope", "removals", EPOCH)))

    def widen(self, url: str) -> None:
        """Add a start URL's place to the scope."""
        scope = self.judge.gate.scope
        part = scope.part(url)
        if part in scope.parts:
            return

        def work(transaction: Transaction) -> None:
            transaction.write("scope", part, True)
            transaction.count("scope")

        transact(self.store, work)
        scope.parts.add(part)
        if not self.store.shared:
            self._synced = self._progress()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn an error into the end of the run. Scrapy would log it and go on, or hang."""
        try:
            yield
        except StateError as error:
            self.fail(str(error))
        except Exception as error:
            logger.exception("Error in the crawl")
            self.fail(f"The crawl cannot go on: {error!r}")

    def fail(self, message: str) -> None:
        if self.error is None:
            self.error = message
            logger.error(message)
