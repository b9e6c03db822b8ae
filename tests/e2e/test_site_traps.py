"""Endless sites end, and long ones lose nothing. tests/unit/traps has the many kinds of each."""

from itertools import pairwise

import pytest
from loopback import page, sitemap
from outages import prose
from trap_sites import TRAPS, adding, chain, month_view, pager, uuid

CASES = {
    **{name: TRAPS[name] for name in ("one page for every path", "session parameter", "filters")},
    "pager with a request id": (adding(pager, lambda _: f"Request {uuid()}"), "chain", 250),
    "calendar with a CSRF token": (
        adding(
            lambda hit: page() if "csrf" in hit.path else month_view(hit),
            lambda _: f'<a href="/settings?csrf={uuid().hex}">Settings</a>',
        ),
        "variants",
        900,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_traps_end(serve, crawl, name):
    answer, guard, most = CASES[name]
    # How soon a guard acts depends on the order of the answers.
    site = serve({None: answer, "/robots.txt": None})
    done = crawl(site, discover="links", max_pages=3000, concurrency=1)
    assert len(done.items) <= most
    assert f"trap_{guard}" in {row["rule"] for row in done.rows}


def test_a_guard_has_a_setting(serve, crawl):
    site = serve({None: TRAPS["nesting"][0]})
    assert len(crawl(site, discover="links", URLRULES_TRAP_REPEATS=9).items) == 10


def test_real_chains_lose_nothing(serve, crawl):
    chains = {
        "/video": ("/video/{}".format, lambda n: f"<title>{prose(n, 2)}</title><p>Watch this."),
        "/api": (lambda n: f"/api?name={prose(n, 1)}", lambda n: f"<h1>{prose(n, 1)}</h1>"),
        "/part": ("/part/{}".format, lambda n: f"<p>Bolt: {n * 37 % 90} mm, ${n * 7 / 100}"),
    }
    answers = {path: chain(*it) for path, it in chains.items()}

    def answer(hit):
        return next((it(hit) for path, it in answers.items() if hit.path.startswith(path)), None)

    start = page(*(url_of(0) for url_of, _ in chains.values()))
    done = crawl(serve({None: answer, "/": start}), discover="links")
    assert done.rows == []
    assert len(done.items) == 1 + 3 * 300


def test_links_that_the_crawl_knows_already_count_for_no_trap(serve, crawl):
    """Each of these pages is the first to link to its neighbour, which the sitemap has listed."""
    paths = [f"/item/{number}" for number in range(80)]
    routes = {path: page(after) for path, after in pairwise([*paths, "/item/999"])}
    site = serve({"/": page(), **routes, "/item/999": page()})
    site.routes["/sitemap.xml"] = sitemap(*(site.origin + path for path in paths))
    site.routes[paths[-1]] = page("/item/999", "/item/998", "/item/997")
    done = crawl(site, concurrency=1, trap_variants=1)
    assert "trap" not in done.reasons.values()
