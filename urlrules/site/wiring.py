"""Putting the parts of one run together, before any request is made."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from scrapy import Spider
from scrapy.crawler import Crawler

from urlrules.browser.network import Network
from urlrules.browser.rendered import RenderOptions
from urlrules.browser.renderer import Renderer
from urlrules.documents.formats import missing_extra
from urlrules.errors import InputError
from urlrules.extract.content import checked_selector
from urlrules.fetch.policy import FetchPolicy
from urlrules.fetch.private_addresses import AddressGuard
from urlrules.fetch.requests import Requests
from urlrules.fetch.retry import RetryPolicy
from urlrules.fetch.robots import RobotsReader
from urlrules.fetch.throttle import Throttle
from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.frontier import rounds
from urlrules.frontier.closing import conclude
from urlrules.frontier.frontier import Frontier
from urlrules.frontier.outbox import Outbox
from urlrules.login.client import SessionClient
from urlrules.login.credentials import Credentials
from urlrules.login.form import LoginForm
from urlrules.login.renderer import WatchedRenderer
from urlrules.login.session import Session
from urlrules.login.signs import SignReader
from urlrules.login.witnesses import Probe
from urlrules.options.definition import Options
from urlrules.options.spelling import Interface
from urlrules.output.feeds import Feeds
from urlrules.output.reporter import Reporter
from urlrules.parse.directives import product_token
from urlrules.parse.parser import ParseConfig
from urlrules.site import scrapy_settings
from urlrules.site.alarm import Alarm
from urlrules.site.dispatcher import Dispatcher
from urlrules.site.emitter import Emitter
from urlrules.site.explanation import Explanation
from urlrules.site.idle_middlewares import drop_idle_middlewares
from urlrules.site.outcomes import Outcomes
from urlrules.site.pages import PageReader
from urlrules.site.responses import ResponseHandler
from urlrules.site.run_error import RunError
from urlrules.site.runner import Runner
from urlrules.site.scheduler import SiteScheduler
from urlrules.site.seeding import Seeder, mark_out_scope
from urlrules.site.seeds import Seeds
from urlrules.site.shutdown import Shutdown
from urlrules.site.stored_options import reading_digest, stored_options
from urlrules.site.task import TaskRequests
from urlrules.storage.model import StoredOptions
from urlrules.storage.opening import open_store
from urlrules.urls.parts import hostname

logger = logging.getLogger(__name__)


class Wired(NamedTuple):
    """The parts of a run that Scrapy's components reach through the spider."""

    runner: Runner
    scheduler: SiteScheduler
    fetch_policy: FetchPolicy


def wire(
    crawler: Crawler,
    spider: Spider,
    options: Options,
    callbacks: tuple[Callable[..., Any], Callable[..., Any]],
    *,
    lists_only: bool,
    interface: Interface,
) -> Wired:
    """Raises InputError for anything wrong with the options, having changed nothing."""
    settings = crawler.settings
    obeys = settings.getbool("ROBOTSTXT_OBEY")
    if others := {it.lower().rstrip(":/") for it in options.schemes} - {"http", "https"}:
        raise InputError(f"schemes: the site spider fetches http and https, not {min(others)}.")

    # What is to be crawled. All input is checked here, before the state is opened.
    policy = CrawlPolicy(options, follows_redirects=settings.getbool("REDIRECT_ENABLED"))
    rules = policy.url_filter.rules
    seeds = Seeds(options, rules)
    origins = mark_out_scope(seeds, policy)
    credentials = Credentials(options, scrapy_settings.take_private_headers(settings), origins)
    scrapy_settings.identify(settings, options, credentials.user_agent)
    signs, always_renders = None, options.render == "always"
    if credentials.may_log_in or seeds.credentials:
        policy.refuse_unsafe_links()
        signs = SignReader(options.logged_in, always_renders=always_renders)
    agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
    config = _parse_config(policy, agent, obeys)
    reading = reading_digest(options, config)
    reporter = Reporter(crawler, spider, options)
    feeds = Feeds(crawler, reporter.paths, protect=True, site=(options, lambda: frontier))
    requests = Requests(crawler, seeds.credentials, credentials.headers, origins)
    paces, retries = scrapy_settings.take_over_pace(settings, options), RetryPolicy(settings)

    plan = stored_options(options, seeds, seeds.sitemaps, obeys, has_login=signs is not None)
    frontier = _open_frontier(policy, plan)
    store, outbox = frontier.store, Outbox(frontier.store)
    store.on_skip = reporter.log_skip
    if frontier.crawl.finished:
        logger.info(f"The crawl in {store.name} is finished. 'urlrules resync' starts the next.")
        settings.set("FEED_STORE_EMPTY", False, "cmdline")

    # Whether and when a URL is fetched.
    typed = filter(None, (*origins, *seeds.sitemaps, seeds.login_url))
    typed_hosts = dict.fromkeys(hostname(f"{url}/") for url in typed)
    guard = None if options.allow_private else AddressGuard(typed_hosts)
    throttle = Throttle(store, paces, retries, requests, options.max_wait)
    robots = RobotsReader(requests, retries, store, frontier.crawl.round)
    fetch_policy = FetchPolicy(policy, guard, robots, throttle, agent=agent, obeys=obeys)

    # The browser, and the login.
    network = Network(crawler, fetch_policy, requests, retries, options.render_timeout)
    renderer_type = WatchedRenderer if signs else Renderer
    renderer = renderer_type(crawler, network, RenderOptions.of(options, settings))
    renderer.set_local_storage(credentials.saved.local_storage)
    session = None
    if signs:
        client, form = SessionClient(crawler, fetch_policy, requests, retries), None
        if url := seeds.login_url:
            parts = credentials, client, renderer, signs, retries, crawler
            form = LoginForm(url, *parts, always_renders=always_renders)
        session = Session(
            crawler, credentials, requests, signs, Probe(client, renderer, signs), form
        )

    # From the queue to requests.
    alarm, error = Alarm(), RunError()
    seeder = Seeder(seeds, policy, frontier, fetch_policy, requests)
    outcomes = Outcomes(frontier, throttle, seeder, crawler, outbox.run)
    tasks = TaskRequests(
        settings,
        requests,
        frontier,
        policy,
        callbacks,
        session,
        reading=reading,
        lists_only=lists_only,
    )
    capacity = settings.getint("CONCURRENT_REQUESTS") or 10_000
    dispatcher = Dispatcher(
        frontier, fetch_policy, throttle, tasks, outcomes, seeder, alarm, error, capacity=capacity
    )
    scheduler = SiteScheduler(crawler, dispatcher)

    # From responses to items.
    pages = PageReader(
        config,
        policy,
        renderer,
        frontier,
        reading=reading,
        follows_refresh=settings.getbool("METAREFRESH_ENABLED"),
    )
    explanation = Explanation(frontier, policy, reporter, crawler, interface)
    runner = Runner(
        crawler,
        frontier,
        outbox,
        seeder,
        scheduler,
        dispatcher,
        ResponseHandler(outcomes, pages, frontier, policy, throttle, retries, session),
        Emitter(frontier, outbox, error, changes_only=options.changes_only),
        Shutdown(crawler, frontier, outbox, feeds, pages, explanation, error),
        alarm,
        error,
        partial(conclude, frontier, max_gone=options.max_gone, drop_orphans=options.drop_orphans),
        session,
    )
    drop_idle_middlewares(settings)
    return Wired(runner, scheduler, fetch_policy)


def _parse_config(policy: CrawlPolicy, agent: str, obeys: bool) -> ParseConfig:
    options = policy.options
    if options.documents and (missing := missing_extra()):
        raise InputError(f"documents: {missing}")
    if options.chunk_size and options.content in ("html", "none"):
        raise InputError(f"chunk_size needs content=text or markdown, not {options.content}.")
    checked_selector("click", options.click)
    return ParseConfig(
        options.content,
        options.selector,
        options.drop_selector,
        extracts=options.content != "none" or options.min_text > 0,
        agent=product_token(agent),
        obeys=obeys and options.robots_meta,
        link_text=policy.reads_link_text,
        max_links=options.max_links,
        sections=bool(options.chunk_size),
        fields=options.fields,
    )


def _open_frontier(policy: CrawlPolicy, plan: StoredOptions) -> Frontier:
    options = policy.options
    store = open_store(options.state, max_wait=options.max_wait)
    try:
        crawl = rounds.begin(store, plan)
    except InputError:
        store.close()
        raise
    return Frontier(store, crawl, policy, sitemap_only=options.discover == "sitemap")
