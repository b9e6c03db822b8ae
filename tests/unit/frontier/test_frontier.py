"""The frontier under the real crawl policy, with pages handed to it in place of a network."""

import random
from collections import deque
from contextlib import closing
from math import inf

import pytest

from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.frontier import rounds, views
from urlrules.frontier.closing import conclude
from urlrules.frontier.frontier import Frontier
from urlrules.frontier.outbox import Outbox
from urlrules.options.definition import Options
from urlrules.outcome import Refusal
from urlrules.site.stored_options import stored_options
from urlrules.storage.model import Entry, Page
from urlrules.storage.opening import open_store
from urlrules.storage.store import Pace

SITE = "http://site.example"


def page(*links, text=None, **more):
    return Page(200, [SITE + link for link in links], content=text, hash=text or "", **more)


@pytest.fixture
def crawl(tmp_path):
    """Run a round. Answers come in a random order, and a path that has no page is a 404."""

    def run(pages, seed=0, **given):
        options, rng = Options(**given), random.Random(seed)
        policy = CrawlPolicy(options)
        policy.url_filter.scope.add(["site.example"])
        with closing(open_store(str(tmp_path))) as store:
            plan = stored_options(options, [f"{SITE}/"], [], True)
            frontier = Frontier(store, rounds.begin(store, plan), policy, sitemap_only=False)
            frontier.add([policy.admit(Entry(f"{SITE}/"))])
            claims = []
            while True:
                claims += [] if frontier.cap else store.claim(8, Pace(8, 0))[0]
                if claims:
                    claim = claims.pop(rng.randrange(len(claims)))
                    if found := pages.get(claim.key.removeprefix(SITE)):
                        frontier.finish(claim, found, None)
                    else:
                        frontier.end(claim, Refusal("failed"), status=404)
                elif conclude(frontier, max_gone="20%", drop_orphans=options.drop_orphans):
                    break
            rounds.finish(store, frontier.crawl)
            run.review = frontier.crawl.review
            run.reasons = {it.url[len(SITE) :]: it.reason for it in views.rows(store) if it.reason}
            changes = views.pages(store, changes_only=frontier.crawl.round > 1)
            return {entry.url[len(SITE) :]: entry for entry, _ in changes}

    return run


@pytest.mark.parametrize("seed", range(10))
def test_depths_are_shortest_paths_in_any_order_of_answers(crawl, seed):
    rng, paths = random.Random(seed), ["/", *(f"/{n}" for n in range(60))]
    links = {path: rng.sample(paths, 3) for path in paths}
    depths, queue = {"/": 0}, deque("/")
    while queue:
        for link in links[path := queue.popleft()]:
            if link not in depths:
                depths[link] = depths[path] + 1
                queue.append(link)
    kept = crawl({path: page(*its) for path, its in links.items()}, seed, depth=3)
    assert {path: it.depth for path, it in kept.items()} == {
        path: depth for path, depth in depths.items() if depth <= 3
    }
    assert crawl.reasons == {path: "depth" for path, depth in depths.items() if depth == 4}


@pytest.mark.parametrize("seed", range(4))
def test_a_page_is_a_duplicate_only_of_a_kept_canonical_page_with_its_content(crawl, seed):
    pages = {
        "/": page("/copy", "/variant", "/of-nothing"),
        "/copy": page(text="One", canonical=f"{SITE}/a"),
        "/variant": page(text="Two", canonical=f"{SITE}/a"),
        "/of-nothing": page(text="Three", canonical=f"{SITE}/dead"),
        "/a": page(text="One"),
    }
    assert set(crawl(pages, seed)) == {"/", "/a", "/variant", "/of-nothing"}
    assert crawl.reasons == {"/copy": "duplicate", "/dead": "failed"}


@pytest.mark.parametrize("seed", range(12))
def test_of_twins_that_wait_for_one_canonical_page_one_is_kept(crawl, seed):
    twin = page(text="same", canonical=f"{SITE}/c")
    site = {"/": page("/a", "/a/"), "/a": twin, "/a/": twin, "/c": page(text="other")}
    assert crawl(site, seed).keys() == {"/", "/a", "/c"}
    assert crawl.reasons == {"/a/": "duplicate"}


@pytest.mark.parametrize("seed", range(40))
def test_of_twins_that_come_closer_at_once_one_is_kept(crawl, seed):
    site = {"/": page("/short", "/1"), "/1": page("/2"), "/2": page("/a/", "/a")}
    site |= {"/short": page("/a/", "/a"), "/a": page(text="same"), "/a/": page(text="same")}
    assert crawl(site, seed).keys() == site.keys() - {"/a/"}


@pytest.mark.parametrize("seed", range(12))
def test_a_copy_of_a_canonical_page_that_gives_way_to_its_twin_is_a_duplicate(crawl, seed):
    site = {"/": page("/a", "/a/", "/print"), "/a": page(text="same"), "/a/": page(text="same")}
    site["/print"] = page(text="same", canonical=f"{SITE}/a/")
    assert crawl(site, seed).keys() == {"/", "/a"}


def test_a_redirect_adds_no_depth_and_a_loop_fails(crawl):
    def to(path):
        return Page(302, redirect=SITE + path)

    kept = crawl({"/": page("/a", "/x"), "/a": to("/b"), "/b": page(), "/x": to("/x")})
    assert (kept["/b"].depth, crawl.reasons) == (1, {"/a": "redirect", "/x": "failed"})


def test_a_cap_is_exact(crawl):
    paths = [f"/{n}" for n in range(20)]
    assert len(crawl({"/": page(*paths), **{it: page() for it in paths}}, max_pages=5)) == 5
    assert list(crawl.reasons.values()) == ["page-limit"] * 16


def test_a_resync_tells_changes_and_asks_for_orphans(crawl):
    pages = {"/": page("/a", "/b", "/c"), **{f"/{it}": page(text=it) for it in "abc"}}
    crawl(pages)
    pages |= {"/": page("/a", "/d"), "/a": page(text="other"), "/c": None, "/d": page()}
    changes = {path: entry.change for path, entry in crawl(pages).items()}
    assert (changes, crawl.review.orphans) == ({"/a": "changed", "/c": "gone", "/d": "new"}, 1)
    assert crawl(pages, drop_orphans=True)["/b"].change == "gone"


def test_changes_that_went_to_a_worker_that_died_are_reported_again(crawl, tmp_path):
    pages = {"/": page("/a", "/b"), "/a": page(text="a"), "/b": page(text="b")}
    crawl(pages)
    pages |= {"/a": page(text="other"), "/b": None}
    changes = {path: entry.change for path, entry in crawl(pages).items()}
    with closing(open_store(str(tmp_path))) as store:
        doomed = Outbox(store)
        doomed.beat(leaving=True)
        doomed.fill(changes_only=True)
        assert len(doomed.take(inf)) == 2
    assert {path: entry.change for path, entry in crawl(pages).items()} == changes
    assert crawl(pages) == {}
