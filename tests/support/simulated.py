"""Crawls through the real frontier and crawl policy, with given pages in place of a network."""

import random
from contextlib import closing

from msgspec.structs import replace

from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.frontier import rounds, views
from urlrules.frontier.backlinks import Backlinks
from urlrules.frontier.closing import conclude
from urlrules.frontier.frontier import Frontier
from urlrules.options.definition import Options
from urlrules.outcome import Refusal
from urlrules.site.stored_options import stored_options
from urlrules.sitemaps.reader import Listing
from urlrules.storage.model import Entry, Page
from urlrules.storage.opening import open_store
from urlrules.storage.store import Pace

SITE = "http://site.example"


def stored_page(*links, text="Words", **more):
    return Page(
        200,
        [SITE + link for link in links],
        content=text,
        length=len(text),
        hash=f"#{text}",
        **more,
    )


def moved(path):
    return Page(301, redirect=SITE + path)


def simulate(folder, pages, seed=0, **given):
    """Run a round, and return each row's reason by its path.

    ``pages`` maps a path to a `Page`, a status, or for ``/sitemap.xml`` a list of paths.
    """
    options, rng = Options(url=(f"{SITE}/",), **given), random.Random(seed)
    policy = CrawlPolicy(options)
    policy.url_filter.scope.add([policy.url_filter.scope.part(f"{SITE}/")])
    with closing(open_store(str(folder))) as store:
        plan = stored_options(options, options.url, [], True)
        frontier = Frontier(store, rounds.begin(store, plan), policy, sitemap_only=False)
        frontier.add([start := policy.admit(Entry(f"{SITE}/", hops=1))])
        if start[1].state == "queued" and options.depth != 0:
            frontier.add(
                [policy.admit(Entry(f"{SITE}/sitemap.xml", sitemap_level=1, guessed=True))]
            )
        claims = []
        while True:
            claims += [] if frontier.cap else store.claim(8, Pace(8, 0))[0]
            if claims:
                claim = claims.pop(rng.randrange(len(claims)))
                _answer(frontier, claim, pages.get(claim.key.partition(SITE)[2], 404))
            elif conclude(frontier, max_gone=options.max_gone, drop_orphans=options.drop_orphans):
                break
        Backlinks(store).save()
        rounds.finish(store, frontier.crawl)
        return {row.url.removeprefix(SITE): row.reason for row in views.rows(store, frontier.cap)}


def _answer(frontier, claim, found):
    if isinstance(found, Page):
        frontier.finish(claim, replace(found), None)
    elif isinstance(found, int):
        frontier.end(claim, Refusal("failed", None, f"HTTP {found}"), status=found)
    else:
        sitemap, listing = Entry(f"{SITE}/sitemap.xml", sitemap_level=1), Listing("", None, False)
        frontier.add([frontier.policy.listed(listing, SITE + path, sitemap) for path in found])
        frontier.end(claim, None, status=200)
