"""The ``folder`` option, from ``crawl`` and from ``export``."""

import json
import random
import re
import shutil
import unicodedata
from pathlib import PurePosixPath

import pytest
from loopback import Held, Reply, page
from running import run, wait_for

from urlrules.output.file_names import stem_of
from urlrules.output.folder import Folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def pages_in(folder):
    """Each page's file, by its URL's path."""
    files = [it for it in folder.rglob("*") if it.is_file() and ".urlrules" not in it.parts]
    urls = [re.search(r'^url: "http://[^/]+(.*)"$', it.read_text(), re.M) for it in files]
    return {url[1]: file for url, file in zip(urls, files, strict=True) if url}


def snapshot(folder):
    return {it: (it.stat().st_ino, it.stat().st_mtime_ns) for it in folder.rglob("*")}


def small_site(serve):
    paths = ["/a", "/b/c", *(f"/{n}" for n in range(6))]
    return serve({"/": page(*paths)} | {it: page(text=f"All about {it}") for it in paths})


def command(*flags, status=0):
    done = run("urlrules", *flags)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr


@pytest.mark.parametrize(
    ("url", "stem"),
    [
        ("https://a.com/", "a.com/index"),
        ("http://a.com/", "a.com+80/index"),
        ("http://a.com:8000/b", "a.com+8000/b"),
        ("https://a.com/b/", "a.com/b/index"),
        ("https://a.com/3.11/json.html", "a.com/3.11/json.html"),
        ("https://a.com/API", "a.com/API~"),
        ("https://a.com/con.html", "a.com/_con.html~"),
        ("https://a.com/list?page=2", "a.com/list_page=2~"),
        ("https://a.com/#/guide", "a.com/index_guide~"),
        ("https://a.com/%E6%9D%B1%E4%BA%AC", "a.com/東京~"),
    ],
)
def test_names_are_readable(url, stem):
    assert re.sub("~[0-9a-f]{12}", "~", stem_of(url)) == stem


def test_names_are_safe_and_distinct_on_every_system():
    rng = random.Random(1)
    parts = [
        *["/"] * 8,
        *"a A index .md .txt . .. %2e%2e %2F %5C \\ CON nul com1 ? #/ ~ : * %20 %00 _ +80".split(),  # noqa: SIM905
        *("%C3%A9", "e%CC%81", "%FF", "x" * 70, "%E6%9D%B1" * 90),
    ]
    origins = (
        "http://a.com",
        "https://a.com",
        "https://a.com:80",
        "https://a.com+80",
        "http://[::1]",
    )
    urls = {
        f"{rng.choice(origins)}/" + "".join(rng.choices(parts, k=rng.randrange(7)))
        for _ in range(20_000)
    }
    files, folders = set(), set()
    for url in urls:
        name = stem_of(url) + ".md"
        assert len(name.encode()) < 200
        for part in name.split("/"):
            assert re.fullmatch(r'[^.\x00-\x20<>:"\\|?*][^\x00-\x20<>:"\\|?*]*(?<!\.)', part), url
            assert part.partition(".")[0].upper() not in ("CON", "NUL", "COM1")
        folded = PurePosixPath(unicodedata.normalize("NFD", name).casefold())
        files.add(folded)
        folders.update(folded.parents)
    assert len(files) == len(urls)
    assert not files & folders


def test_front_matter_keeps_a_title_as_text(out):
    title = 'a: "b"\n---\x85\u2028\x7f'
    item = {"url": "https://a.com/", "title": title, "audience": "internal", "markdown": "# Hi"}
    Folder(str(out), "markdown").write(item | {"published": "2020-01-02"})
    lines = (out / "a.com/index.md").read_text().splitlines()
    assert json.loads(lines.pop(3).removeprefix("title: ")) == title
    assert lines == [
        *("---", "generator: urlrules", 'url: "https://a.com/"', 'published: "2020-01-02"'),
        *("audience: internal", "---", "", "# Hi"),
    ]


def test_every_page_gets_its_file_and_none_goes_to_standard_output(serve, out):
    paths = ["/a", "/a/", "/A", "/a.md/b", "/a/index", "/CON", "/a?x=../..", "/" + "long" * 200]
    site = serve({"/": page(*paths)} | {it: page(text=f"Page {n}") for n, it in enumerate(paths)})
    command("crawl", site.url, "--folder", out)
    files = pages_in(out)
    assert set(files) == {"/", *paths}
    assert all(files[it].read_text().endswith(f"\n\nPage {n}\n") for n, it in enumerate(paths))
    assert files["/a/"] == out / f"127.0.0.1+{site.port}/a/index.md"


@pytest.mark.parametrize("flags", [(), ("--changes-only",)])
def test_a_resync_touches_only_what_changed(serve, out, tmp_path, flags):
    site = small_site(serve)
    crawl = "crawl", site.url, "--state", tmp_path / "state", "--folder", out, *flags
    command(*crawl)
    files = pages_in(out)
    (mine := files["/a"].with_name("notes.md")).write_bytes(files["/b/c"].read_bytes()[:20])

    good, site.routes, before = site.routes, {None: page(text="Back soon")}, snapshot(out)
    command(*crawl, status=5)
    assert snapshot(out) == before

    site.routes = good | {"/a": page("/new", text="Edited"), "/new": page(), "/b/c": Reply("", 404)}
    site.routes["/0"] = Reply("", 403)
    command(*crawl, status=3)
    now, after = pages_in(out), snapshot(out)
    assert set(now) == set(files) - {"/b/c"} | {"/new"}
    assert {url for url, it in now.items() if after[it] != before.get(it)} == {"/a", "/new"}
    assert "Edited" in now["/a"].read_text()
    assert not files["/b/c"].parent.exists()
    assert after[mine] == before[mine]

    shutil.rmtree(out)
    command(*crawl, status=3)
    assert pages_in(out) == now


def test_export_catches_up_on_resyncs_that_the_folder_missed(serve, out, tmp_path):
    site, other, state = small_site(serve), serve({"/": page("/z"), "/z": "Z"}), tmp_path / "state"
    command("crawl", other.url, "--state", tmp_path / "other", "--folder", out)
    crawl = "crawl", site.url, "--state", state, "-O", tmp_path / "pages.jsonl"
    command(*crawl)
    command("export", "--state", state, "--folder", out)
    assert pages_in(out)["/a"].name == "a.txt"
    del site.routes["/a"]
    command(*crawl)
    command(*crawl, "--content", "markdown")
    assert run("urlrules", "remove", f"{site.url}0", "--state", state).returncode == 0
    command("export", "--state", state, "--folder", out)
    assert set(pages_in(out)) == set(site.routes) - {"/0"} | {"/z"}
    assert not list(pages_in(out)["/1"].parent.rglob("*.txt"))


def test_a_users_file_or_link_in_the_way_fails_the_run_and_stays(serve, out, tmp_path):
    site, elsewhere = small_site(serve), tmp_path / "elsewhere"
    (host := out / f"127.0.0.1+{site.port}").mkdir(parents=True)
    elsewhere.mkdir()
    (host / "a.md").write_text("Mine")
    (host / "b").symlink_to(elsewhere)
    (host / "0.md").symlink_to(elsewhere / "0.md")
    crawl = "crawl", site.url, "--state", tmp_path / "s", "--folder", out, "--content", "markdown"
    done = run("urlrules", *crawl)
    assert (done.returncode, done.stderr.count("is in the way")) == (1, 3)
    assert run("urlrules", "export", *crawl[2:6]).returncode == 1
    assert ((host / "a.md").read_text(), list(elsewhere.iterdir())) == ("Mine", [])
    for name in "a.md", "b", "0.md":
        (host / name).unlink()
    command(*crawl)
    assert set(pages_in(out)) == set(site.routes)
    assert set(site.requests.values()) == {1}


def test_a_killed_crawl_is_completed(serve, launch, crawl, out, tmp_path):
    site, held = small_site(serve), Held()
    site.routes["/5"] = held
    killed = launch(site, "-a", f"folder={out}", state=tmp_path / "state")
    wait_for(lambda: len(pages_in(out)) >= 5)
    killed.process.kill()
    killed.process.wait()
    held.release()
    crawl(site, "-a", f"folder={out}", state=tmp_path / "state")
    assert set(pages_in(out)) == set(site.routes)


def test_workers_share_a_folder(serve, launch, out, redis_server):
    site, held = small_site(serve), Held()
    site.routes["/5"] = held
    workers = [launch(site, "-a", f"folder={out}", state=f"{redis_server.url}#a") for _ in range(2)]
    wait_for(lambda: all("Spider opened" in it.log for it in workers))
    held.release()
    assert sum(len(it.wait().items) for it in workers) == len(site.routes)
    assert set(pages_in(out)) == set(site.routes)


def test_what_a_pipeline_drops_stays_out(serve, crawl, out, tmp_path):
    (tmp_path / "dropping.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "class Drop:\n"
        "    def process_item(self, item):\n"
        "        if item.url.endswith('/a'):\n"
        "            raise DropItem('private')\n"
        "        return item\n"
    )
    site, env = small_site(serve), {"PYTHONPATH": str(tmp_path)}
    options = {
        "URLRULES_FOLDER": out,
        "state": tmp_path / "s",
        "ITEM_PIPELINES": '{"dropping.Drop": 1}',
    }
    crawl(site, env=env, **options)
    assert set(pages_in(out)) == set(site.routes) - {"/a"}
    refused = crawl(site, env=env, changes_only=1, status=None, **options)
    assert "changes_only would leave pages out" in refused.log
