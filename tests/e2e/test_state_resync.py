"""Crawling a site again: what changed, and what counts as gone."""

import csv
from zlib import crc32

import pytest
from loopback import Reply, page, plain, redirect, sitemap
from running import exported, read_rows, run


def tagged(html, validator="ETag"):
    tag = f'"{crc32(html.encode())}"' if validator == "ETag" else "Mon, 01 Jan 2024 00:00:00 GMT"
    condition = "If-None-Match" if validator == "ETag" else "If-Modified-Since"
    return lambda hit: (
        Reply(status=304)
        if hit.headers[condition] == tag
        else Reply(html, headers={validator: tag})
    )


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": tagged(page("/hub", "/a", "/b", "/c")),
            "/hub": tagged(page("/leaf"), "Last-Modified"),
            **{
                path: tagged(page(text=f"All about {path}")) for path in ("/a", "/b", "/c", "/leaf")
            },
        }
    )


@pytest.fixture
def again(site, crawl, state):
    """Crawl the site once now. The result crawls it again, and gives each page's change."""
    assert {item["change"] for item in crawl(site, state=state).items} == {"new"}

    def recrawl(**options):
        if state.startswith("redis"):
            assert run("urlrules", "resync", "--state", state).returncode == 0
        site.hits.clear()
        site.bytes_sent = 0
        recrawl.done = crawl(site, state=state, RETRY_TIMES=0, **options)
        return {path: item["change"] for path, item in recrawl.done.pages.items()}

    return recrawl


def test_stored_pages_stand_in_for_unchanged_ones(site, again):
    assert again() == dict.fromkeys(["/", "/hub", "/a", "/b", "/c", "/leaf"], "unchanged")
    assert again.done.pages["/leaf"]["text"] == "All about /leaf"
    assert again.done.pages["/leaf"]["status"] == 200
    assert site.bytes_sent == 2 * len("Not found")
    again(content="html")
    assert "<p>All about /leaf</p>" in again.done.pages["/leaf"]["html"]


def test_changes_only(site, again, state):
    site.routes |= {
        "/a": page("/new", text="Other words"),
        "/b": page(text="All about /b", title="Another title"),
        "/c": Reply(status=410),
        "/hub": page(),
        "/new": page(),
    }
    changes = {"/a": "changed", "/b": "changed", "/hub": "changed", "/new": "new"}
    gone = {"/c": "gone", "/leaf": "gone"}
    assert again(changes_only=True, drop_orphans=True) == changes | gone
    assert again.done.stat("urlrules/unchanged") == 1
    assert len(exported(state, "--changes-only")) == 6
    assert {item["url"] for item in exported(state)} == {site.origin + it for it in ["/", *changes]}
    assert again(changes_only=True) == {}
    assert again.done.reasons == {"/c": "failed"}


def test_an_outage_or_a_cap_marks_nothing_gone(site, again, state):
    sound = dict(site.routes)
    for fault, status in [
        ({"/hub": Reply(status=503), "/a": Reply(reset=True)}, 0),
        ({"/hub": Reply(status=403)}, 0),
        ({"/robots.txt": Reply(status=500)}, 1),
    ]:
        site.routes = sound | fault
        assert again(changes_only=True, status=status) == {}
    site.routes = sound
    assert again(changes_only=True, max_pages=2) == {}
    assert len(exported(state)) == 6


def test_pages_of_a_sitemap_that_cannot_be_read_are_not_gone(serve, crawl, tmp_path):
    site = serve({"/": page(), "/listed": page()})
    for answer, changes in [
        (sitemap(f"{site.url}listed"), ["new", "new"]),
        (page(text="Are you a robot?"), []),
        (None, []),
    ]:
        site.routes["/sitemap.xml"] = answer
        done = crawl(site, state=tmp_path / "state", changes_only=True)
        assert [item["change"] for item in done.items] == changes


def test_a_page_that_a_pipeline_failed_on_is_reported_again(site, crawl, tmp_path):
    (tmp_path / "broken.py").write_text(
        "class Pipeline:\n def process_item(self, item):\n"
        "  assert item.url[-2:] != '/a'\n  return item"
    )
    options = {"state": tmp_path / "state", "changes_only": True}
    broken = {"ITEM_PIPELINES": '{"broken.Pipeline": 1}', "env": {"PYTHONPATH": str(tmp_path)}}
    assert len(crawl(site, **options, **broken, status=None).items) == 5
    assert set(crawl(site, **options).pages) == {"/a"}


def test_what_the_rules_or_the_site_now_leave_out_is_gone(site, again):
    site.routes |= {
        "/robots.txt": plain("User-agent: *\nDisallow: /a"),
        "/b": redirect("/c"),
        "/hub": Reply(status=503),
    }
    gone = dict.fromkeys(["/a", "/b", "/leaf"], "gone")
    assert again(changes_only=True, exclude="leaf") == gone


def test_remove_and_undo(site, again, state):
    removed = run("urlrules", "remove", f"{site.url}a?utm_source=x#top", "--state", state)
    assert removed.stdout.endswith("is removed.\n")
    assert len(exported(state)) == 5
    assert again(changes_only=True) == {"/a": "gone"}
    assert again(changes_only=True) == {}
    assert again.done.reasons == {"/a": "removed"}
    assert "/a" not in site.requests
    run("urlrules", "remove", "--undo", f"{site.url}a", "--state", state)
    assert again(changes_only=True) == {"/a": "new"}


def test_export_and_report_need_the_state_alone(site, crawl, state, tmp_path):
    done = crawl(site, state=state, exclude="/b", links=True, internal="/hub")
    site.close()
    by_url = {item["url"]: item for item in exported(state)}
    assert by_url == {item["url"]: item for item in done.items}
    run("urlrules", "export", "--state", state, "-O", tmp_path / "pages.csv")
    assert {row["url"] for row in csv.DictReader((tmp_path / "pages.csv").open())} == set(by_url)
    told = run("urlrules", "report", "--state", state, "--skipped", "rows.jsonl", cwd=tmp_path)
    assert told.stdout.startswith("5 pages kept, 1 skipped, 0 failed")
    assert read_rows(tmp_path / "rows.jsonl") == done.rows
    assert f"{site.url}b" in (tmp_path / "report.html").read_text()


def test_a_page_that_is_no_longer_linked_goes_only_on_its_own_evidence(site, again):
    site.routes["/hub"] = page()
    assert again(changes_only=True) == {"/hub": "changed"}
    assert "1 page no longer linked" in again.done.log
    site.routes["/leaf"] = page("/unknown", text="All about /leaf, and more")
    assert again(changes_only=True, content="markdown", drop_selector="a")["/leaf"] == "changed"
    site.routes |= {"/leaf": redirect("/moved"), "/moved": page()}
    changes = again(changes_only=True, content="markdown", drop_selector="a")
    assert changes == {"/leaf": "gone", "/moved": "new"}


@pytest.mark.parametrize(
    ("options", "gone"),
    [
        ({"exclude": "/hub"}, {"/hub", "/leaf"}),
        ({"depth": 1}, {"/leaf"}),
        ({"url": "hub"}, {"/", "/a", "/b", "/c"}),
        ({"scope": "page"}, {"/hub", "/leaf", "/a", "/b", "/c"}),
        ({"index_include": "/leaf"}, {"/", "/hub", "/a", "/b", "/c"}),
        ({"min_text": 500}, {"/", "/hub", "/leaf", "/a", "/b", "/c"}),
    ],
    ids=lambda it: next(iter(it)) if isinstance(it, dict) else "",
)
@pytest.mark.parametrize("state", ["sqlite"], indirect=True)
def test_what_the_user_puts_out_of_reach_goes_at_once(site, again, options, gone):
    if "url" in options:
        options = {"url": site.url + options["url"]}
    assert again(changes_only=True, **options) == dict.fromkeys(gone, "gone")


def test_new_options_do_not_take_the_site_s_orphans_along(site, again, state):
    site.routes["/"] = page("/a", "/b", "/c")
    assert again(changes_only=True, exclude="/b") == {"/": "changed", "/b": "gone"}
    site.routes["/"] = page("/hub", "/a", "/c")
    again()
    run("urlrules", "remove", f"{site.url}hub", "--state", state)
    assert again(changes_only=True) == {"/hub": "gone", "/leaf": "gone"}


def test_a_resync_s_items_pass_through_the_project_s_spider_middlewares(site, crawl, tmp_path):
    (tmp_path / "censor.py").write_text(
        "class Censor:\n async def process_spider_output(self, response, result):\n"
        "  async for item in result:\n   if item.url[-2:] != '/a': yield item"
    )
    options = {"SPIDER_MIDDLEWARES": '{"censor.Censor": 1}', "env": {"PYTHONPATH": str(tmp_path)}}
    for _ in range(2):
        done = crawl(site, state=tmp_path / "state", **options)
        assert set(done.pages) == {"/", "/hub", "/b", "/c", "/leaf"}
