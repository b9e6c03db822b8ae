"""Output files through failed runs, kills and full disks."""

import csv
import gzip
import io
import json
import os
import random
import resource
import stat
from xml.etree import ElementTree

import pytest
from loopback import Held, Reply, page
from running import read_rows, run, wait_for
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FileFeedStorage

from urlrules.output.appending import open_to_append
from urlrules.output.exporters import EXPORTERS
from urlrules.output.feeds import Feeds
from urlrules.report.files import Draft, replacing_bytes

OLD = b'{"url": "yesterday"}\n'


@pytest.fixture
def out(tmp_path):
    (folder := tmp_path / "out").mkdir()
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def disk_of(size):
    """Make a child process's writes fail once a file has this size."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_old_files_stay_until_a_run_has_kept_something(serve, launch, crawl, out):
    held = Held()
    site = serve({None: Reply("No", 403)})
    feeds = {
        f"{out}/link.jsonl": {"format": "jsonl"},
        f"file://{out}/a.json": {"format": "json"},
        f"{out}/%(name)s.xml": {"format": "xml"},
        f"{out}/b%(batch_id)d.csv": {"format": "csv", "batch_item_count": 1},
        f"{out}/c.gz": {
            "format": "jsonl",
            "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"],
        },
    }
    feeds = json.dumps({uri: it | {"overwrite": True} for uri, it in feeds.items()})
    for name in "real", "a.json", "site.xml", "b1.csv", "c.gz":
        (out / name).write_bytes(OLD)
    (out / "real").chmod(0o640)
    (out / "link.jsonl").symlink_to("real")
    before = contents(out)

    assert "No start URL could be crawled" in crawl(site, FEEDS=feeds, status=None).log
    assert contents(out) == before

    site.routes = {"/": page("/a", "/held"), "/a": page(text="Other words"), "/held": held}
    killed = launch(site, FEEDS=feeds)
    wait_for(lambda: len(contents(out)) >= len(before) + 6)
    killed.process.kill()
    killed.process.wait()
    assert {name: it for name, it in contents(out).items() if name[0] != "."} == before

    held.release()
    done = crawl(site, FEEDS=feeds)
    assert set(contents(out)) == {*before, "b2.csv", "b3.csv"}
    assert (out / "link.jsonl").is_symlink()
    assert stat.S_IMODE((out / "real").stat().st_mode) == 0o640
    assert read_rows(out / "real") == json.loads((out / "a.json").read_text()) == done.items
    assert gzip.decompress((out / "c.gz").read_bytes()) == (out / "real").read_bytes()
    assert len(ElementTree.parse(out / "site.xml").getroot()) == 3


def test_a_first_crawl_streams(serve, launch):
    held = Held()
    site = serve({"/": page("/held", text="word " * 5000), "/held": held})
    running = launch(site)
    wait_for(lambda: running.output.exists() and running.output.stat().st_size)
    held.release()
    assert len(running.wait().items) == 2


class OwnStorage(FileFeedStorage):
    pass


def test_other_storages_stay_in_place_and_get_no_empty_file(out):
    feeds = {"ftp://127.0.0.1/a": {}, f"{out}/b": {"overwrite": True}, "stdout:": {}}
    feeds["ftp://127.0.0.1/c"] = {"overwrite": False}
    crawler = Crawler(Spider, {"FEEDS": feeds, "FEED_STORAGES": {"": OwnStorage}})
    Feeds(crawler, set(), protect=True)
    assert crawler.settings["FEED_STORAGES"][""] is OwnStorage
    asked = [it.get("store_empty") for it in crawler.settings.getdict("FEEDS").values()]
    assert asked == [False, False, None, None]


def test_pipes_and_descriptors_are_written_as_they_are(out):
    os.mkfifo(out / "fifo")
    reader = os.open(out / "fifo", os.O_RDONLY | os.O_NONBLOCK)
    with replacing_bytes(out / "fifo") as file:
        file.write(b"new")
    assert os.read(reader, 10) == b"new"
    os.close(reader)
    (out / "log").write_bytes(OLD)
    with (out / "log").open("rb") as log:
        with replacing_bytes(out / f"/dev/fd/{log.fileno()}") as file:
            file.write(b"new")
        assert log.read() == OLD + b"new"


def test_of_two_runs_on_one_file_neither_publishes_the_others_half(out):
    (path := out / "a").write_bytes(OLD)
    first, second = Draft(path), Draft(path)
    second.file.write(b"second")
    with pytest.raises(OSError, match="another process"):
        first.publish()
    first.discard()
    assert path.read_bytes() == OLD
    second.publish()
    assert contents(out) == {"a": b"second"}


@pytest.mark.parametrize("name", ["pages.jsonl", "pages.csv"])
def test_a_full_disk_and_a_second_run_leave_every_page_and_no_torn_line(serve, out, name):
    paths = [f"/{n}" for n in range(8)]
    site = serve({"/": page(*paths)} | {it: page(text=f'{it}, "a"<p>' * 300) for it in paths})
    path, full = out / name, 4_000_000
    command = "urlrules", "crawl", site.url, "--state", out / "state", "-o", path
    assert run(*command[:3], "--depth", "0", "-o", path).returncode == 0
    # Blank lines bring the output, and not the state, to the limit on a file's size.
    with path.open("ab") as file:
        file.write(b"\n" * (full - 12_000))

    def urls():
        with path.open(newline="") as file:
            lines = (json.loads(line) for line in file if line != "\n")
            rows = list(csv.DictReader(file, strict=True) if name.endswith("csv") else lines)
        assert all(None not in row and row["hash"] and row["audience"] == "public" for row in rows)
        return {row["url"].removeprefix(site.origin) for row in rows}

    assert run(*command, preexec_fn=disk_of(full)).returncode == 1
    assert len(urls()) < 9
    with path.open("a") as file:  # As a kill in the middle of a write leaves it.
        file.write('http://a.com/,200,"a\n' if name.endswith("csv") else '{"url": "ht')
    assert run(*command).returncode == 0
    assert urls() == {"/", *paths}


def test_export_does_no_harm_when_it_fails(serve, crawl, out, tmp_path):
    crawl(serve({"/": page(text="word " * 40_000)}), state=tmp_path / "state")
    (path := out / "a.jsonl").write_bytes(OLD)
    command = "urlrules", "export", "--state", tmp_path / "state"
    for flag in "-O", "-o":
        done = run(*command, flag, path, preexec_fn=disk_of(100_000))
        assert (done.returncode, contents(out)) == (1, {"a.jsonl": OLD})
        assert "could not be written: File too large" in done.stderr
    path.write_bytes(OLD + OLD[:9])
    assert run(*command, "-o", path).returncode == 0
    assert len(read_rows(path)) == 2
    assert run(*command, "-O", path).returncode == 0
    assert len(read_rows(path)) == 1


def appended(path, old, new):
    path.write_bytes(old)
    with open_to_append(path, is_csv=path.suffix == ".csv") as file:
        file.write(new)
    return path.read_bytes()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["jsonl", "csv"])
def test_a_file_cut_anywhere_is_continued_after_its_last_whole_record(out, kind, seed):
    rng = random.Random(seed)
    exporter = EXPORTERS[kind](file := io.BytesIO(), encoding="utf-8")
    ends = []
    for number in range(4):
        text = "".join(rng.choices('é",\r\n{} ', k=12))
        exporter.export_item({"url": f"http://a.com/{number}", "text": text, "n": ""})
        ends.append(file.tell())
    whole, line_end = file.getvalue(), 2 if kind == "csv" else 1
    for size in range(ends[0], len(whole)):
        kept = max(end for end in ends if end - line_end <= size)
        assert appended(out / f"a.{kind}", whole[:size], b"new\n") == whole[:kept] + b"new\n"


@pytest.mark.parametrize(
    ("name", "old"),
    [
        ("a.jsonl", b'{"mine": 1}'),
        ("a.jsonl", OLD + b"my note"),
        ("a.csv", b"name,size"),
        ("a.csv", b'url,title\r\nhttp://a.com/,5" disk'),
        ("a.csv", b"url,title\r\nmy note"),
    ],
)
def test_a_users_last_line_is_kept(out, name, old):
    assert appended(out / name, old, b"new").splitlines() == [*old.splitlines(), b"new"]


def test_a_line_that_another_worker_is_writing_is_left_alone(out):
    with open_to_append(out / "a", is_csv=False) as first:
        first.write(OLD[:9])
        first.flush()
        open_to_append(out / "a", is_csv=False).close()
        first.write(OLD[9:])
    assert contents(out) == {"a": OLD}


def test_control_characters_leave_xml_well_formed(serve, crawl, out):
    site = serve({"/": page(text="a\x08b\ufffec", title="d\x1be")})
    crawl(site, "-O", out / "pages.xml", content="html")
    assert ElementTree.parse(out / "pages.xml").findtext("item/title") == "d e"
    exporter = EXPORTERS["xml"](file := io.BytesIO())
    exporter.export_item({"a": [{"b": "x\0\ud800y"}]})
    assert ElementTree.fromstring(file.getvalue()).findtext("a/value/b") == "x  y"
