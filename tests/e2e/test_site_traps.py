"""Endless sites end, and long ones lose nothing."""

import calendar
import random
import re
import time
from datetime import date, timedelta
from urllib.parse import parse_qsl, quote, urlencode, urlsplit
from uuid import uuid4

import pytest
from loopback import page

GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"


def number(hit):
    return int(re.findall(r"-?\d+", hit.path)[-1])


def month_view(hit):
    year, month = map(int, re.findall(r"\d+", hit.path) or (2024, 5))
    steps = [divmod(year * 12 + month - 1 + step, 12) for step in (-12, -1, 1, 12)]
    links = [f"/cal?year={y}&month={m + 1}" for y, m in steps]
    return page(*links, text=f"{GERMAN.split()[month - 1]} {year}: keine Termine")


def month_and_days(hit):
    parts = [int(part) for part in re.findall(r"\d+", hit.path)] or [2024, 5]
    day = date(*(*parts, 1)[:3])
    if len(parts) == 3:
        links = [f"/day/{day + timedelta(step)}" for step in (-1, 1)] + [f"/month/{day:%Y/%m}"]
        return page(*links, text=f"{day:%A, %d %B %Y}: no events")
    days = [day.replace(day=n + 1) for n in range(calendar.monthrange(*parts)[1])]
    months = [f"/month/{day + timedelta(step):%Y/%m}" for step in (-1, 31)]
    return page(*months, *(f"/day/{it}" for it in days), text=f"{day:%B %Y}")


def filters(hit):
    chosen = dict(parse_qsl(hit.path.partition("?")[2]))
    facets = {name: ["red", "big", "old", "new"] for name in "abcdefgh"}
    links = [f"/shop?{urlencode(chosen | {k: v})}" for k in facets for v in facets[k]]
    return page(*links, text=f"Filters: {', '.join(chosen.values())}")


def filters_in_path(separator, arrange):
    def answer(hit):
        chosen = re.findall(r"[a-f]-[a-z]+", hit.path)
        links = [
            "/shop/" + separator.join(arrange([*(it for it in chosen if it[0] != name), choice]))
            for name in "abcdef"
            for choice in (f"{name}-{value}" for value in ("red", "big", "old"))
        ]
        return page(*links, "/about", text=f"Filters: {', '.join(chosen)}")

    return answer


def with_echoes(answer):
    """Add the links that carry the page's own address: log in, share, and a feed of this view."""

    def echoing(hit):
        if hit.path.startswith(("/login", "/feed")):
            return page()
        here, query = quote(hit.path, safe=""), hit.path.partition("?")[2]
        links = [f"/login?next={here}", f"https://social.invalid/share?u={here}&t={len(here)}"]
        return answer(hit) + page(*links, *[f"/feed?{query}"] * ("&" in query))

    return echoing


def sessions(shape, token):
    """Ten pages, whose links have a new token in every response."""

    def answer(hit):
        links = [shape.format(page=f"page-{name}", token=token()) for name in "abcdefghij"]
        return page(*links, text=f"About {re.findall('page-.', hit.path)}")

    return answer


TRAPS = {
    "one page for every path": (
        lambda hit: page("about/", "docs/intro", "docs/api/x", "../up/", "../../top", "faq.html"),
        "variants",
        600,
    ),
    "session parameter": (sessions("/{page}?sid={token}", lambda: uuid4().hex), "variants", 700),
    "session in the path": (sessions("/(S({token}))/{page}", uuid4), "variants", 700),
    "time stamps": (sessions("/view?id={page}&t={token}", time.time_ns), "variants", 700),
    "nesting": (lambda hit: page("a/"), "repeats", 6),
    "nesting of two": (lambda hit: page("a/b/"), "repeats", 6),
    "branching nesting": (lambda hit: page("a/", "b/", "c/", "d/", "e/"), "variants", 500),
    "growing query": (
        lambda hit: page(f"{hit.path}{'&' if '?' in hit.path else '?'}x=1"),
        "params",
        45,
    ),
    "growing name": (lambda hit: page(hit.path + "x" * 100), "url_length", 45),
    "counter": (
        lambda hit: page(f"/n/{number(hit) + 1 if hit.path != '/' else 0}", text=f"Hit {hit.path}"),
        "chain",
        250,
    ),
    "calendar": (month_view, "variants", 400),
    "calendar with an id": (
        lambda hit: month_view(hit._replace(path=hit.path.partition("?")[2])).replace(
            "/cal?", "/cal/0123456789abcdef?"
        ),
        "variants",
        400,
    ),
    "calendar with days": (month_and_days, "variants", 900),
    "filters": (filters, "variants", 600),
    "filters as segments": (filters_in_path("/", list), "variants", 800),
    "filters as sorted tags": (filters_in_path("+", sorted), "variants", 600),
}


@pytest.mark.parametrize("name", TRAPS)
def test_traps_end(serve, crawl, name):
    answer, guard, most = TRAPS[name]
    # How soon a guard acts depends on the order of the answers.
    site = serve({None: answer, "/robots.txt": None})
    done = crawl(site, discover="links", max_pages=3000, concurrency=1)
    assert len(done.items) <= most
    assert set(done.reasons.values()) == {"trap"}
    assert f"trap_{guard}" in {row["rule"] for row in done.rows}


@pytest.mark.parametrize("name", ["counter", "calendar", "filters", "filters as sorted tags"])
def test_links_that_repeat_the_pages_address_keep_no_trap_going(serve, crawl, name):
    answer, guard, most = TRAPS[name]
    site = serve({None: with_echoes(answer), "/robots.txt": None})
    done = crawl(site, discover="links", max_pages=3000, concurrency=1)
    assert len(done.items) <= 3 * most
    assert f"trap_{guard}" in {row["rule"] for row in done.rows}


def test_a_counter_that_branches_ends(serve, crawl):
    def answer(hit):
        n = number(hit) if hit.path != "/" else 1
        return page(f"/n/{2 * n}", f"/n/{2 * n + 1}", text=n)

    site = serve({None: answer, "/robots.txt": None})
    done = crawl(site, discover="links", max_pages=3000, trap_variants=5, concurrency=1)
    assert 500 < len(done.items) < 600
    assert {row["rule"] for row in done.rows} == {"trap_variants"}


def test_long_ids_and_recurring_directories_are_no_trap(serve, crawl):
    def answer(hit):
        url = urlsplit(hit.path)
        if url.path == "/feed":
            n = int(url.query.removeprefix("after="), 16) - 2**70
            return page(*[f"/feed?after={2**70 + n + 1:x}", f"/item/{uuid4()}"][2 * (n == 300) :])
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
    site = serve({None: answer, "/": start, "/robots.txt": None})
    done = crawl(site, discover="links")
    assert done.rows == []
    assert len(done.items) == 1 + 601 + 4 * (1 + 12 + 144) + (1 + 6 + 36 + 216 + 1296)


def test_copies_of_a_manual_are_no_trap(serve, crawl):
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
    assert crawl(serve(routes), discover="links").pages.keys() == routes.keys()


def test_listings_and_pairs_are_not_taken_for_filters(serve, crawl):
    levels = [["stable", "next", "old", "sid"], ["main", "free", "contrib"], "abcdefgh", "uvwxyz"]
    units = [first + second for first in "abcde" for second in "abcde"]

    def answer(hit):
        kind, *chosen = hit.path.strip("/").split("/")
        if kind == "mirror":
            names = levels[len(chosen)] if len(chosen) < len(levels) else []
        else:
            names = [unit for unit in units if unit not in chosen and len(chosen) < 2]
        return page(*(f"{hit.path}{name}/" for name in names), text=f"Index of {hit.path}")

    site = serve({None: answer, "/": page("/mirror/", "/convert/"), "/robots.txt": None})
    done = crawl(site, discover="links")
    assert done.rows == []
    assert len(done.items) == 3 + (4 + 12 + 96 + 576) + 25 * 25


def test_a_guard_has_a_setting(serve, crawl):
    site = serve({None: TRAPS["nesting"][0]})
    assert len(crawl(site, discover="links", URLRULES_TRAP_REPEATS=9).items) == 10


def test_long_but_real_sites_lose_nothing(serve, crawl):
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
    site = serve({None: answer, "/": page(*starts, "/1/1/1/1"), "/index": page(*listed)})
    site.routes["/robots.txt"] = None
    done = crawl(site, discover="links")
    assert done.rows == []
    assert len(done.items) == 3 + 1200 + 600 + 300 + 300 + 599 + 1023 + 1500
