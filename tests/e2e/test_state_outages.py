"""An outage must never empty an index."""

import gzip
import json
from datetime import date, timedelta
from email.utils import parsedate

import pytest
from loopback import Held, Reply, in_turn, page, redirect, sitemap
from needs import ERROR_STATUS
from outages import MARK, OUTAGES, notice, prose
from running import ENV, exported, read_rows, run, wait_for

PATHS = [f"/p/{n}" for n in range(20)]


def healthy():
    return {"/": page(*PATHS), **{path: page(text=prose(path), title=path) for path in PATHS}}


class Nightly:
    """``urlrules crawl`` with one state and one -O file."""

    def __init__(self, site, state, folder):
        self.site, self.state, self.output = site, state, folder / "pages.jsonl"
        self._first = True

    def __call__(self, *flags, status=0):
        if self.state.startswith("redis") and not self._first:
            assert run("urlrules", "resync", "--state", self.state).returncode == 0
        self._first = False
        self.site.hits.clear()
        command = ["crawl", self.site.url, "--state", self.state, "-s", "RETRY_TIMES=0"]
        done = run("urlrules", *command, "-O", self.output, *flags)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        self.said, self.items = done.stderr, read_rows(self.output)
        return {
            item["url"].removeprefix(self.site.origin): item["change"]
            for item in self.items
            if item["change"] != "unchanged"
        }


@pytest.fixture
def site(serve):
    return serve(healthy())


@pytest.fixture
def nightly(site, tmp_path):
    return Nightly(site, str(tmp_path / "state"), tmp_path)


def test_every_outage_is_held_and_the_last_good_crawl_stays(site, state, tmp_path):
    nightly = Nightly(site, state, tmp_path)
    nightly()
    written, stored = nightly.output.read_bytes(), sorted(exported(state), key=str)
    for name, (routes, cause) in OUTAGES.items():
        site.routes = routes
        nightly(status=5)
        assert cause in nightly.said and "--max-gone 100%" in nightly.said, name
        assert "21 of 21 pages" in nightly.said or "20 of 21 pages" in nightly.said, nightly.said
        assert nightly.output.read_bytes() == written, name
    assert sorted(exported(state), key=str) == stored
    assert exported(state, "--changes-only") == []
    site.routes = healthy() | {"/p/3": page(text="New words")}
    assert nightly() == {"/p/3": "changed"}
    assert len(nightly.items) == 21


@pytest.mark.parametrize("outage", ["maintenance", "request id"])
def test_an_outage_is_held_where_no_content_is_kept(site, nightly, outage):
    nightly("--content", "none")
    site.routes = OUTAGES[outage][0]
    nightly("--content", "none", status=5)
    assert "21 of 21 pages show one text ('Sorry')" in nightly.said


def test_under_scrapy_a_held_round_says_so_and_a_new_output_gets_the_last_good_crawl(
    site, launch, crawl, state
):
    texts = {path: item["text"] for path, item in crawl(site, state=state).pages.items()}
    shared = state.startswith("redis")
    if shared:
        run("urlrules", "resync", "--state", state)
    site.routes = OUTAGES["login"][0]
    workers = [launch(site, state=state, skipped=None) for _ in range(3 if shared else 1)]
    items = [pair for it in workers for pair in it.wait(ERROR_STATUS).pages.items()]
    assert sorted((path, item["text"]) for path, item in items) == sorted(texts.items())
    assert {item["change"] for _, item in items} == {"unchanged"}
    for worker in workers:
        assert "'finish_reason': 'held'" in worker.log
        assert "21 of 21 pages redirect to /login" in worker.log


def test_max_gone_is_a_share_or_a_count_and_two_pages_may_always_go(site, nightly):
    def delete(*numbers):
        site.routes |= {f"/p/{n}": None for n in numbers}
        return {f"/p/{n}": "gone" for n in numbers}

    nightly()
    gone = delete(0, 1)
    assert nightly("--max-gone", "0") == gone
    gone = delete(2, 3, 4, 5)
    nightly(status=5)
    assert "4 of 19 pages answer HTTP 404" in nightly.said
    nightly("--max-gone", "3", status=5)
    assert nightly("--max-gone", "4") == gone
    site.routes = OUTAGES["disallow"][0]
    assert list(nightly("--max-gone", "100%", status=1).values()) == ["gone"] * 15
    assert "a share such as 20%" in run("urlrules", "crawl", site.url, "--max-gone", "0.2").stderr


def test_a_site_that_is_rewritten_is_no_outage(site, nightly):
    nightly()
    site.routes |= {path: page(text=prose(f"new {path}")) for path in PATHS}
    assert nightly() == dict.fromkeys(PATHS, "changed")


@pytest.mark.parametrize("status", [202, 204, 206])
def test_a_hub_that_answers_with_no_page_fails_and_nothing_changes(site, nightly, status):
    site.routes |= {"/": page("/hub"), "/hub": page(*PATHS)}
    nightly()
    site.routes["/hub"] = Reply("" if status == 204 else notice(""), status)
    assert nightly("--drop-orphans", status=3) == {}
    assert f"HTTP {status}" in nightly.said
    site.routes["/hub"] = in_turn(site.routes["/hub"], page(*PATHS))
    assert nightly("-s", "RETRY_TIMES=1") == {}


def test_a_home_page_that_is_cut_short_loses_nothing(site, nightly):
    nightly()
    site.routes["/"] = Reply(iter([page(*PATHS).encode()[:200]]))
    assert "gone" not in nightly().values()
    assert len(nightly.items) == 21


def test_a_sitemap_that_is_damaged_loses_nothing(site, nightly):
    whole = sitemap(*(site.origin + path for path in PATHS))
    site.routes |= {"/": page(), "/sitemap.xml": whole}
    nightly()
    packed = gzip.compress(whole.body.encode())
    for body in whole.body[:400], packed[: len(packed) * 2 // 3], "", None:
        site.routes["/sitemap.xml"] = None if body is None else Reply(body, type="application/xml")
        assert nightly("--drop-orphans", status=3) == {}
        assert "sitemap.xml was not read" in nightly.said
    assert nightly() == {}
    assert "20 pages no longer linked" in nightly.said


def test_the_usual_sitemap_that_answers_with_an_error_has_a_row_and_a_hint(site, nightly, tmp_path):
    rows = tmp_path / "rows.jsonl"
    for answer, status, reason in [(403, 0, "no-sitemap"), (500, 3, "failed")]:
        site.routes["/sitemap.xml"] = Reply(status=answer)
        nightly("--skipped", rows, status=status)
        assert [row["reason"] for row in read_rows(rows)] == [reason]
        assert f"sitemap.xml was not read (HTTP {answer}" in nightly.said
    site.routes["/sitemap.xml"] = sitemap(site.url)
    nightly()
    for answer in Reply(status=403), redirect("/p/1"):
        site.routes["/sitemap.xml"] = answer
        nightly(status=3)


def test_an_archive_that_a_trap_guard_cuts_keeps_its_pages_as_it_grows(site, nightly):
    def archive(last):
        def day(hit):
            if not hit.path.startswith("/day/"):
                return None
            earlier = date.fromisoformat(hit.path[5:]) - timedelta(1)
            return page(f"/day/{earlier}", text="Nothing today.")

        return {"/": page(f"/day/{last}"), None: day}

    site.routes = archive(date(2026, 1, 1))
    first = nightly("--trap-variants", "40")
    site.routes = archive(date(2026, 1, 31))
    assert "gone" not in nightly("--trap-variants", "40").values()
    assert set(first) <= {item["url"].removeprefix(site.origin) for item in nightly.items}


def test_a_changed_trap_guard_gives_what_a_fresh_crawl_gives(site, nightly):
    def day(hit):
        if hit.headers["If-None-Match"]:
            return Reply(status=304)
        earlier = date.fromisoformat(hit.path[5:]) - timedelta(1)
        return Reply(page(f"/day/{earlier}", text="Nothing today."), headers={"ETag": '"1"'})

    site.routes = {"/": page("/day/2026-01-01"), None: day}
    site.routes |= dict.fromkeys(["/robots.txt", "/sitemap.xml"])
    for allowance in "10", "60", "10":
        nightly("--trap-variants", allowance)
        fresh = run("urlrules", "crawl", site.url, "--trap-variants", allowance).stdout.splitlines()
        kept = {item["url"] for item in nightly.items if item["change"] != "gone"}
        assert kept == {json.loads(line)["url"] for line in fresh}


@pytest.mark.parametrize("first", [False, True])
def test_a_notice_with_a_later_date_does_not_stay_for_good(site, nightly, first):
    def dated(html, modified):
        def answer(hit):
            since = hit.headers["If-Modified-Since"]
            current = since and parsedate(since) >= parsedate(modified)
            return (
                Reply(status=304) if current else Reply(html, headers={"Last-Modified": modified})
            )

        return answer

    real = site.routes["/p/1"] = dated(page("/", text=prose(1)), "Mon, 01 Jan 2024 00:00:00 GMT")
    if not first:
        nightly()
    back = () if first else ("/",)
    site.routes["/p/1"] = dated(page(*back, text=MARK), "Wed, 01 Jan 2025 00:00:00 GMT")
    nightly()
    nightly()
    site.routes["/p/1"] = real
    assert nightly() == {"/p/1": "changed"}
    assert MARK not in nightly.output.read_text()


def test_x_robots_tag_counts_on_a_304(site, nightly):
    def tagged(**headers):
        def answer(hit):
            status = 304 if hit.headers["If-None-Match"] else 200
            return Reply(page() * (status == 200), status, {"ETag": '"1"', **headers})

        return answer

    site.routes["/p/1"] = tagged()
    nightly()
    site.routes["/p/1"] = tagged(**{"X-Robots-Tag": "noindex"})
    assert nightly() == {"/p/1": "gone"}
    assert nightly() == {}
    site.routes["/p/1"] = tagged()
    assert nightly() == {"/p/1": "new"}


def test_a_page_is_changed_whenever_its_item_is(site, nightly):
    def linking(target):
        return f'<p>{prose(1, 40)} <a href="{target}">here</a></p>'

    site.routes["/p/1"] = linking("/p/2")
    nightly("--content", "markdown")
    site.routes["/p/1"] = linking("/p/3")
    assert nightly("--content", "markdown") == {"/p/1": "changed"}
    assert nightly("--content", "markdown", "--internal", "/p/7") == {"/p/7": "changed"}
    assert len(nightly("--links")) == 21
    site.routes["/p/1"] = linking("/p/2")
    assert nightly("--links") == {"/p/1": "changed"}


def test_a_page_keeps_the_url_that_was_emitted(site, nightly):
    site.routes |= {"/": page("/b?x=1&y=2"), "/b?x=1&y=2": page(), "/b?y=2&x=1": page()}
    nightly()
    site.routes["/"] = page("/b?y=2&x=1")
    nightly()
    assert f"{site.url}b?x=1&y=2" in {item["url"] for item in nightly.items}
    site.routes = {"/": page("/b?y=2&x=1")}
    assert nightly() == {"/b?x=1&y=2": "gone"}


def test_a_rendered_page_is_changed_where_no_content_is_kept(site, nightly):
    script = "fetch('/data').then(it => it.text()).then(text => app.textContent = text)"
    site.routes = {"/": f"<div id=app></div><script>{script}</script>", "/data": prose(1)}
    nightly("--content", "none")
    assert nightly("--content", "none") == {}
    site.routes["/data"] = prose(2)
    assert nightly("--content", "none") == {"/": "changed"}


def test_notices_from_before_a_kill_do_not_get_in(site, launch, crawl, state):
    crawl(site, state=state)
    if state.startswith("redis"):
        run("urlrules", "resync", "--state", state)
    held, asked = Held(), site.requests.total()
    site.routes |= {"/p/0": notice(""), "/p/1": redirect("/login"), "/login": notice("Log in.")}
    site.routes |= {"/p/19": held, "/p/2": page(text=f"{prose('/p/2')} and more", title="/p/2")}
    doomed = launch(site, state=state, changes_only=True)
    wait_for(lambda: site.requests.total() - asked == 22)
    doomed.process.kill()
    assert doomed.wait(None).items == []
    site.routes |= {path: healthy()[path] for path in ("/p/0", "/p/1", "/p/19")}
    done = crawl(site, state=state, changes_only=True)
    assert {path: item["change"] for path, item in done.pages.items()} == {"/p/2": "changed"}
    held.release()


def test_dead_links_alone_wake_nobody(site, nightly):
    site.routes["/"] = page("/p/1", "/dead", "/gone")
    site.routes["/gone"] = Reply(status=410)
    nightly()
    assert "2 failed" in nightly.said
    nightly(f"{site.url}dead", status=3)
    site.routes["/gone"] = Reply(status=403)
    nightly(status=3)


def test_a_run_that_keeps_nothing_leaves_yesterday_s_file(site, tmp_path):
    command = "urlrules", "crawl", site.url, "-O", tmp_path / "pages.jsonl"
    run(*command)
    site.routes = OUTAGES["403"][0]
    assert run(*command).returncode == 4
    assert len(read_rows(tmp_path / "pages.jsonl")) == 21


def test_sqlite_older_than_3_33_is_asked_for_no_name_that_it_lacks(
    site, nightly, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text(
        "import functools, sqlite3\n"
        "class Old(sqlite3.Connection):\n"
        " def execute(self, query, *values):\n"
        "  assert 'sqlite_schema' not in query and 'RETURNING' not in query\n"
        "  return super().execute(query, *values)\n"
        "sqlite3.connect = functools.partial(sqlite3.connect, factory=Old)\n"
    )
    monkeypatch.setitem(ENV, "PYTHONPATH", str(tmp_path))
    assert (len(nightly()), nightly()) == (21, {})
