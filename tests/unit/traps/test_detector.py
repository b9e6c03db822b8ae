"""The trap detector, led through generated sites with no server and no Scrapy."""

import calendar
import random
import re
from collections import deque
from datetime import date, timedelta
from functools import partial
from html import unescape
from itertools import count
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import pytest
from loopback import Hit, page
from outages import prose
from trap_sites import (
    GERMAN,
    RANDOM,
    TRAPS,
    adding,
    base64,
    chain,
    filters,
    month_view,
    number,
    pager,
    time_stamp,
    uuid,
    with_self_references,
)

from urlrules.extract.visible import visible
from urlrules.filtering.crawl_policy import CrawlPolicy
from urlrules.options.definition import Options
from urlrules.storage.model import Entry, Link, Page
from urlrules.traps.detector import TrapDetector, repeats

SITE = "http://site.example"


class Walk(NamedTuple):
    paths: set
    guards: set


@pytest.fixture(autouse=True)
def seeded():
    RANDOM.seed(0)


def walk(answer, routes=None, most=6000, **options):
    """Go breadth first, and return the paths fetched and the guards that kept a URL out."""
    policy = CrawlPolicy(Options(scope="any", skip_low_value=False, **options))
    detector = TrapDetector(policy.options.trap_variants, list)
    queue, known, paths, stopped = deque([Entry(f"{SITE}/", 0, "start")]), {f"{SITE}/"}, set(), {}
    while queue and len(paths) < most:
        entry = queue.popleft()
        paths.add(path := entry.url.removeprefix(SITE))
        html = (routes or {}).get(path) or answer(Hit(path, {}, 0))
        hrefs = map(unescape, dict.fromkeys(re.findall('href="(.*?)"', html)))
        links = [SITE + it if it[0] == "/" else urljoin(entry.url, it) for it in hrefs]
        unseen = [link for link in links if link not in known]
        found = Page(200)
        shown = partial(visible, html.encode(), "utf-8")
        found.chained, found.trapped = detector.inspect(entry.url, links, unseen, shown)
        for link in unseen:
            if not link.startswith(SITE) or (link in found.trapped and link in stopped):
                continue
            _, offer = policy.follow(Link(link, ""), entry, found)
            if offer.reason:
                stopped[link] = offer.rule
            elif link not in known:
                known.add(link)
                queue.append(offer)
    return Walk(paths, {rule for link, rule in stopped.items() if link not in known})


def assert_ends(answer, guard, most):
    done = walk(answer, most=most + 1)
    assert len(done.paths) <= most
    assert f"trap_{guard}" in done.guards


def day(n):
    return date(2026, 1, 1) + timedelta(n)


def word(n):
    return prose(n, 1)


def figure(most=10_000):
    return RANDOM.randrange(most)


@pytest.mark.parametrize("name", TRAPS)
def test_traps_end(name):
    assert_ends(*TRAPS[name])


@pytest.mark.parametrize("name", ["counter", "calendar", "filters", "filters as sorted tags"])
def test_links_that_repeat_the_pages_address_keep_no_trap_going(name):
    answer, guard, most = TRAPS[name]
    assert_ends(with_self_references(answer), guard, 3 * most)


HITS = count(9_900)
NOISE = {
    "request id": lambda n: f"<p>Request ID: {uuid()}",
    "request id in an element": lambda n: f"<p>Request id: <code>{word(figure())}</code>",
    "short request id": lambda n: f"<p>req-{uuid().hex[:6]} ref {uuid().hex[:8]}",
    "numeric request id": lambda n: f"<h2>Request #{1000 + figure(10**6)}</h2>",
    "bare ids": lambda n: f"<p>{uuid().hex} <p>{uuid()} <p>{time_stamp()}",
    "base64 id": lambda n: f"<p>Trace: {base64()}",
    "timing": lambda n: f"<p>Generated in {RANDOM.random():.4f} s with {figure(99)} queries",
    "clock": lambda n: f"<p>{day(figure())}T{figure(24)}:{figure(60):02}:{figure(60):02}Z",
    "visitors": lambda n: f"<p>Visitors: {figure():,}. {figure()} users online",
    "hit counter": lambda n: f"<p>Besucher: {next(HITS):,}",
    "position": lambda n: f"<h1>Page {n}</h1>Showing {20 * n + 1}-{20 * n + 20} of 0",
    "page buttons": lambda n: "".join(f"<b>{it}</b>" for it in range(max(1, n - 9), n + 9)),
    "dates": lambda n: f"<h1>{day(9 * n):%A, %B %d, %Y}</h1>{day(9 * n):%d.%m.%Y}",
    "German dates": lambda n: f"<h1>{day(9 * n):%d}. {GERMAN.split()[n % 12]} {2000 + n // 9}",
    "csrf link": lambda n: f'<a href="https://id.example/a?csrf_token={base64()}">Go</a>',
    "token link": lambda n: f'<a href="https://id.example/a?x=1&_token={uuid()}">Go</a>',
    "padded token": lambda n: f'<a href="https://id.example/a?csrf={base64()[:19]}=">Go</a>',
    "login link": lambda n: f'<a href="https://id.example/?do=login&k={base64()}">Go</a>',
    "logout link": lambda n: f'<a href="https://id.example/logout/{uuid().hex}">Go</a>',
    "pixel": lambda n: f"<img src=/{uuid()}.gif width=1 height=1><img src=/a.png?rnd={figure()}>",
}


@pytest.mark.parametrize("name", NOISE)
def test_dates_counters_and_request_ids_keep_no_trap_going(name):
    assert_ends(adding(pager, NOISE[name]), "chain", 260)
    assert_ends(adding(month_view, NOISE[name]), "variants", 450)


@pytest.mark.parametrize("answer", [pager, month_view])
@pytest.mark.parametrize("token", [uuid, base64])
def test_a_token_in_the_link_to_the_next_page_keeps_no_trap_going(answer, token):
    def with_tokens(hit):
        html = answer(hit._replace(path=hit.path.partition("&csrf")[0]))
        return html.replace('">link', f'&csrf={token()}">link')

    # Tokens that are not known by their looks alone spend a second budget.
    assert_ends(with_tokens, "variants", 500)


def test_a_month_with_its_grid_of_days_and_weeks_is_empty():
    def answer(hit):
        year, month = map(int, re.findall(r"\d+", hit.path) or (2024, 5))
        weeks = calendar.Calendar().monthdatescalendar(year, month)
        cells = [it for week in weeks for it in (f"{week[0]:%V}", *(day.day for day in week))]
        return month_view(hit) + "".join(f"<b>{it}</b>" for it in cells)

    assert_ends(answer, "variants", 400)


def test_filters_with_their_own_headings_and_counts_end():
    def answer(hit):
        chosen = " ".join(re.findall(r"=(\w+)", hit.path))
        return filters(hit) + f"<h1>{chosen} shoes</h1>{figure()} found <img src=/{figure()}.jpg>"

    assert_ends(answer, "variants", 1200)


def test_a_counter_that_branches_ends():
    def answer(hit):
        n = number(hit) if hit.path != "/" else 1
        return page(f"/n/{2 * n}", f"/n/{2 * n + 1}", text=n)

    done = walk(answer, trap_variants=5)
    assert 500 < len(done.paths) < 600
    assert done.guards == {"trap_variants"}


def test_a_budget_of_zero_holds_nothing_back():
    done = walk(month_view, most=500, trap_variants=0)
    assert (len(done.paths), done.guards) == (500, set())


ADDRESSES = {
    "number": "/watch/{}".format,
    "page": "/list?sort=new&page={}".format,
    "name": lambda n: f"/api?name={word(n)}",
    "date": lambda n: f"/archive/{day(n)}",
    "cursor": lambda n: f"/feed?after={random.Random(n).getrandbits(90):x}",
}
CONTENT = {
    "text": lambda n: f"<p>{prose(n)}",
    "title": lambda n: f"<title>{word(n)} | Videos</title><p>Watch this.",
    "heading": lambda n: f"<h1>{word(n)}</h1><p>See the reference.",
    "video": lambda n: f"<video><source src=/v/{uuid().hex}.mp4></video>",
    "embedded player": lambda n: f"<iframe src=https://tube.example/embed?v={base64()}></iframe>",
    "lazy picture": lambda n: f"<img src=/wait.gif data-src=/photo?id={n}>",
    "background": lambda n: f"<div style='background:url(/{n}.jpg)'></div>",
    "catalogue": lambda n: f"<p>Bolt {n}: {figure(90)} mm, ${figure() / 100:.2f}",
    "recurring price": lambda n: f"<p>Item {n} costs {n * 37 % 53} euros",
    "rising price": lambda n: f"<p>Only ${100 + n}",
    "rising figures": lambda n: f"<p>Length {100 + n}, weight {500 + 2 * n}",
    "table": lambda n: "<table>" + "".join(f"<tr><td>{figure(40)}" for _ in range(5)),
    "log": lambda n: f"<pre>{day(n)} 12:00:00 load {figure() / 100} free {figure()}</pre>",
    "log of requests": lambda n: "".join(f"<p>request {uuid()} ok" for _ in range(10)),
    "article number": lambda n: f"<p>EAN: {time_stamp()}",
    "commit": lambda n: f"<h1>{uuid().hex}</h1>",
}


@pytest.mark.parametrize("content", CONTENT)
@pytest.mark.parametrize("address", ADDRESSES)
def test_a_real_chain_is_never_cut(address, content):
    # A tenth of the default guards is the harder test, and needs fewer pages.
    done = walk(chain(ADDRESSES[address], CONTENT[content], 60), trap_chain=20, trap_variants=20)
    assert (len(done.paths), done.guards) == (61, set())


@pytest.mark.parametrize(
    "name_of", ["func{}".format, lambda n: f"{word(n % 18)}_{word(n // 18)}"], ids=["digit", "pair"]
)
def test_a_heading_may_repeat_the_name_in_the_url(name_of):
    done = walk(chain(lambda n: f"/api?name={name_of(n)}", lambda n: f"<h1>{name_of(n)}</h1>"))
    assert (len(done.paths), done.guards) == (301, set())


def test_a_page_is_not_parsed_again_unless_its_links_give_cause():
    detector = TrapDetector(20, list)
    for n in range(50):
        links = [f"{SITE}/list?page={n + 1}", f"{SITE}/item?id={uuid()}"]
        for url in f"{SITE}/list?page={n}", f"{SITE}/{word(n)}":
            assert not any(detector.inspect(url, links, links, lambda: pytest.fail(url)))  # noqa: B023


def test_long_ids_and_recurring_directories_are_no_trap():
    def answer(hit):
        url = urlsplit(hit.path)
        if url.path == "/feed":
            n = int(url.query.removeprefix("after="), 16) - 2**70
            return page(*[f"/feed?after={2**70 + n + 1:x}", f"/item/{uuid()}"][2 * (n == 300) :])
        steps = url.path.strip("/").split("/")
        if steps[0] == "law":
            return page(*(f"{url.path}/{n}" for n in range(6) if len(steps) < 5))
        if steps[0] != "repo" or "test" in steps or "main" in steps:
            return page()
        if steps[-1] == "src":
            return page("main/", "test/")
        names = [f"{'xyz'[len(steps) - 1]}{it}/" for it in "abcdefghijkl" if len(steps) < 3]
        return page("src/", *names)

    start = page(f"/feed?after={2**70:x}", "/repo/", "/law")
    done = walk(answer, {"/": start})
    assert not done.guards
    assert len(done.paths) == 1 + 601 + 4 * (1 + 12 + 144) + (1 + 6 + 36 + 216 + 1296)


def test_copies_of_a_manual_are_no_trap():
    """As in Javadoc, each package has a directory of the same name, and packages nest."""
    packages = ["a", "a/b", "a/b/c", "a/d"]
    classes = [f"{it}/Class{it[-1]}{name}" for it in packages for name in "qrstuvwxyz"]
    routes = {"/": page(*(f"/v{version}/" for version in range(12)))}
    for version in range(12):
        routes[f"/v{version}/"] = page(*classes)
        for path in classes:
            package, _, name = path.rpartition("/")
            routes[f"/v{version}/{path}"] = page(f"uses/{name}", text=name)
            routes[f"/v{version}/{package}/uses/{name}"] = page()
    assert walk(lambda hit: routes[hit.path]) == (routes.keys(), set())


def test_listings_and_pairs_are_not_taken_for_filters():
    levels = [["stable", "next", "old", "sid"], ["main", "free", "contrib"], "abcdefgh", "uvwxyz"]
    units = [first + second for first in "abcde" for second in "abcde"]

    def answer(hit):
        kind, *chosen = hit.path.strip("/").split("/")
        if kind == "mirror":
            names = levels[len(chosen)] if len(chosen) < len(levels) else []
        else:
            names = [unit for unit in units if unit not in chosen and len(chosen) < 2]
        return page(*(f"{hit.path}{name}/" for name in names), text=f"Index of {hit.path}")

    done = walk(answer, {"/": page("/mirror/", "/convert/")})
    assert not done.guards
    assert len(done.paths) == 3 + (4 + 12 + 96 + 576) + 25 * 25


def test_long_but_real_sites_lose_nothing():
    words = random.Random(1)

    def answer(hit):
        kind, n = re.match(r"/[a-z]*", hit.path)[0], number(hit)
        story = " ".join(words.choices(["cat", "dog", "owl", "sun", "sea", "fog", "elm"], k=8))
        day = date(2020, 1, 1) + timedelta(n + 1)
        match kind:
            case "/links":
                return page(*[f"/links?sort=new&page={n + 1}", f"/item/2024/05/{n}"][n == 600 :])
            case "/text":
                return page(*[f"/text/{n + 1}"][n == 600 :], text=story)
            case "/diary":
                return page(*[f"/diary/{day}/{n + 1}"][n == 300 :], text=story)
            case "/photo":
                return page(*[f"/photo/{n + 1}"][n == 300 :], text=f"<img src=/{n}.jpg> No. {n}")
            case "/list":
                return page(*[f"/list?id={n + 1}", f"/item?id={n}"][2 * (n == 300) :])
            case "/tree":
                return page(*(f"/tree/{c}" for c in (2 * n, 2 * n + 1) if c < 1024), text=n)
            case "/index":
                return page(*(f"/index?id={i}" for i in (n - 1, n + 1) if 0 <= i < 1500), text=n)
        return page()

    listed = [f"/index?id={n}" for n in range(1500)]
    starts = ("/links?sort=new&page=1", "/text/1", "/diary/2020-01-01/1", "/tree/1", "/index")
    starts += ("/photo/1", "/list?id=1")
    done = walk(answer, {"/": page(*starts, "/1/1/1/1"), "/index": page(*listed)})
    assert not done.guards
    assert len(done.paths) == 3 + 1200 + 600 + 300 + 300 + 599 + 1023 + 1500


def test_what_a_page_shows():
    html = b"<title>T</title><h2>H <b>2</b></h2><video poster=a><source src=b></video>"
    html += b"<img src=c width=1 height=1><template><h1>No</h1><img src=d></template>"
    assert visible(html, "utf-8") == (["H", "2"], ["a", "b"], ["T", "H 2"])


def test_repeated_segments():
    assert [repeats(it) for it in ("/a/b/c", "/a/b/a/b/a/b", "/1/1/1/1")] == [1, 3, 2]
