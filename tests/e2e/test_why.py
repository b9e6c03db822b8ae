"""Broken links, hints, why and preview on real crawls."""

import json

from hosting import ADDON, add_settings, start_project
from loopback import page, redirect, sitemap
from running import run


def test_a_stored_crawl_explains_itself(serve, crawl, state, tmp_path):
    site = serve()
    site.routes |= {
        "/": page("/a", "/b/", "/old", "/no/", text="Home"),
        "/a": page("/dead#top", text="A"),
        "/b/": page("/dead?utm_source=b", "/c", "/listed", text="B"),
        "/c": page(text="C"),
        "/listed": page(text="Listed"),
        "/old": redirect("/dead"),
        "/sitemap.xml": sitemap(f"{site.url}dead", f"{site.url}listed"),
    }
    url = site.url.replace("//", "//me:hush1@")
    done = crawl(site, url=url, state=state, exclude="/no/", header="X-Key: hush2")
    linking = [site.url + it for it in ("", "a", "b/")]
    assert done.skipped["/dead"]["linked_from"] == 3
    assert done.skipped["/dead"]["referrer"] in linking
    assert not any(b"hush" in it.read_bytes() for it in tmp_path.glob("state/*"))

    told = run("urlrules", "why", "/dead", "/no/x", "/logout", "--state", state, "--json")
    dead, hidden, logout = map(json.loads, told.stdout.splitlines())
    assert (dead["linked_from"], dead["listed_in"]) == (linking, [f"{site.url}sitemap.xml"])
    assert logout["would_be"] == "unsafe"
    assert logout["fix"][0]["add"] == f"--include '/**,exact:{site.url}logout'"
    assert hidden["blocked_by"][0]["url"] == f"{site.url}no/"
    assert "Linked from 3 pages:" in run("urlrules", "why", "/dead", "--state", state).stdout

    shown = json.loads(
        run("urlrules", "preview", "--state", state, "--exclude=/b/", "--json").stdout
    )
    gone = {it["url"] for it in shown["dropped"] + shown["cut_off"]}
    narrow = crawl(site, exclude="/no/,/b/")
    assert {it["url"] for it in done.items} - gone == {it["url"] for it in narrow.items}
    assert narrow.skipped["/dead"]["linked_from"] == 2

    run("urlrules", "report", "--state", state, "--skipped", "again.jsonl", cwd=tmp_path)
    again = map(json.loads, (tmp_path / "again.jsonl").read_text().splitlines())
    assert {row["url"]: row for row in again} == {row["url"]: row for row in done.rows}


def test_hints_come_without_a_state(serve, crawl):
    paths = [f"/p{n}" for n in range(6)]
    routes = {
        path + query: f"<title>T</title><p>The whole text of the page {path}."
        for path in paths
        for query in ("", "?from=home")
    }
    routes["/"] = (
        page(*routes, *(f"/lost{n}" for n in range(6))) + "<button id=m>Load more</button>"
    )
    site = serve(routes | {None: "<title>Oops</title><p>Not found"})
    log = crawl(site, discover="links", render="never").log
    assert "-a strip_params='from,utm_*," in log
    assert "-a min_text=10 drops them, and no other page" in log
    assert "-a click='#m'" in log


def test_the_add_on_counts_the_pages_that_link_to_a_failed_url(serve, crawl, tmp_path):
    add_settings(project := start_project(tmp_path / "shop"), ADDON)
    routes = {"/": page("/old", "/a", "/b"), "/a": page("/dead#x"), "/b": page("/dead", "/a")}
    site = serve(routes | {"/old": redirect("/dead")})
    row = crawl(site, spider="plain", cwd=project, first=site.url).skipped["/dead"]
    assert row["linked_from"] == 3
    assert row["referrer"] in [site.origin + path for path in routes]
