"""Each format, compression and storage of ``-o`` and ``-O``, from ``crawl`` and from ``export``."""

import asyncio
import bz2
import csv
import gzip
import io
import json
import lzma
import random
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import aioftp
import pytest
from loopback import page
from markdown_it import MarkdownIt
from needs import require_path
from parsel import Selector
from running import read_rows, run

from urlrules.output.exporters import EXPORTERS


def command(*flags):
    done = run("urlrules", *flags)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr


def written(format, items):
    exporter = EXPORTERS[format](file := io.BytesIO(), encoding="utf-8")
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue().decode()


def test_llms_txt_has_the_same_sections_in_any_order_of_pages():
    titles = {
        "/docs/about/": "About",
        "/docs/api": "API",
        "/docs/api/b_(c)": "__init__ [x] <b> a_b",
        "/docs/Optional/a": "Two\nlines",
        "/docs/guide/deep/z": None,
    }
    items = [{"url": f"https://a.com{path}", "title": title} for path, title in titles.items()]
    items += [
        {"url": "https://a.com/", "title": "Acme", "description": "# 1", "source": "start"},
        {"url": "https://a.com/old", "change": "gone"},
        {"url": "https://a.com/staff", "audience": "internal"},
    ]
    for seed in range(5):
        random.Random(seed).shuffle(items)
        assert written("llms", items).split("\n\n") == [
            "# Acme",
            "> \\# 1",
            "## Pages",
            "- [Acme](https://a.com/): \\# 1\n- [About](https://a.com/docs/about/)",
            "## Optional/",
            "- [Two lines](https://a.com/docs/Optional/a)",
            "## api",
            "- [API](https://a.com/docs/api)\n"
            "- [\\_\\_init\\_\\_ (x) \\<b> a_b](https://a.com/docs/api/b_%28c%29)",
            "## guide",
            "- [https://a.com/docs/guide/deep/z](https://a.com/docs/guide/deep/z)\n",
        ]


def test_no_page_breaks_the_outline_of_llms_full_txt():
    items = [
        {"url": "https://a.com/", "title": "A", "markdown": "# Top\n\n## Sub\n\n```\n# code\n```"},
        {"url": "https://a.com/b", "title": "B", "markdown": "```sh\n# never closed"},
        {"url": "https://a.com/c", "title": "C", "text": "# comment\n```\nx\n===\n<!--"},
        {"url": "https://a.com/d", "title": "D", "markdown": None},
    ]
    html = Selector(MarkdownIt().render(written("llms-full", items)))
    outline = [f"{it.root.tag} {it.root.text}" for it in html.css("h1, h2, h3, h4")]
    assert outline == ["h1 A", "h2 Pages", "h3 Top", "h4 Sub", "h3 B", "h3 C", "h3 D"]
    assert html.css("code::text").getall() == ["# code\n", "# never closed\n"]


@pytest.fixture
def stored(serve, tmp_path):
    """A site, and the flags that crawl it into a state."""
    site = serve(
        {
            "/": page("/guide/a", title="Home"),
            "/guide/a": '<h1 id="top">=A, "b"</h1><p class="n">Ünï</p>',
        }
    )
    more = "--content", "markdown", "--chunk-size", 100, "--fields", "1st=.n"
    return site.url, *more, "--state", tmp_path / "state"


def test_chunks_and_fields_can_be_read_back_from_every_format(stored, tmp_path):
    command("crawl", *stored, "-O", tmp_path / "a.csv.gz")
    for name in "a.jsonl", "a.json.xz", "a.xml.bz2":
        command("export", *stored[-2:], "-O", tmp_path / name)
    items = read_rows(tmp_path / "a.jsonl")
    assert items[1]["fields"] == {"1st": "Ünï"}
    assert json.loads(lzma.decompress((tmp_path / "a.json.xz").read_bytes())) == items
    with gzip.open(tmp_path / "a.csv.gz", "rt", newline="") as file:
        rows = list(csv.DictReader(file))
    for name in "chunks", "fields":
        assert [json.loads(row[name]) for row in rows] == [item[name] for item in items]
    home, item = ElementTree.fromstring(bz2.decompress((tmp_path / "a.xml.bz2").read_bytes()))
    assert item.findtext("chunks/value/headings/value") == '=A, "b"'
    assert item.findtext("chunks/value/url") == items[1]["url"] + "#top"
    assert [it.findtext("fields/_1st") for it in (home, item)] == ["", "Ünï"]


@pytest.mark.parametrize("name", ["llms.txt", "llms-full.txt"])
def test_crawl_and_export_write_the_same_llms_file(stored, tmp_path, name):
    command("crawl", *stored, "-O", tmp_path / name)
    command("export", *stored[-2:], "-O", tmp_path / "export" / name)
    text = (tmp_path / name).read_text()
    assert text == (tmp_path / "export" / name).read_text()
    assert text.startswith("# Home\n\n## Pages\n\n")
    assert ("Ünï" in text) == ("full" in name)


def test_scrapy_crawl_writes_llms_full_txt_in_markdown(serve, crawl, tmp_path):
    crawl(serve({"/": page(text="<b>Bold</b>")}), "-O", f"{tmp_path}/all.txt:llms-full")
    assert "**Bold**" in (tmp_path / "all.txt").read_text()


def test_a_compressed_file_is_added_to(stored, tmp_path):
    path = tmp_path / "a.jsonl.gz"
    command("crawl", *stored, "-o", path)
    command("crawl", *stored, "-o", path)
    command("export", *stored[-2:], "-o", path)
    assert len([json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]) == 6


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-o llms.txt", "cannot be added to"),
        ("-O llms.txt --changes-only", "cannot go with changes_only"),
        ("-O llms.txt --state redis://127.0.0.1:1/0#a", "a worker emits only its share"),
        ("-O llms-full.txt --content html", "needs content=markdown or text"),
        ("-O pages.gz", "names no format"),
        ("-o old.json", "would not be valid"),
        ("-O nope://127.0.0.1/a.jsonl", "no storage for nope://"),
        ("--folder old.json", "is a file"),
        ("--folder out --content none", "folder needs content="),
    ],
)
def test_what_cannot_come_out_right_is_refused(serve, tmp_path, flags, cause):
    (tmp_path / "old.json").write_text("[]")
    done = run("urlrules", "crawl", (site := serve()).url, *flags.split(), cwd=tmp_path)
    assert (done.returncode, site.hits) == (2, [])
    assert cause in done.stderr
    assert [it.name for it in tmp_path.iterdir()] == ["old.json"]


@pytest.fixture
def ftp(tmp_path):
    """The address of an FTP server for the test's folder."""
    loop = asyncio.new_event_loop()
    server = aioftp.Server([aioftp.User("me", "hush", base_path=tmp_path)])
    loop.run_until_complete(server.start("127.0.0.1"))
    (thread := threading.Thread(target=loop.run_forever)).start()
    yield f"ftp://me:hush@127.0.0.1:{server.server_port}"
    asyncio.run_coroutine_threadsafe(server.close(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def test_a_remote_storage_gets_the_pages(stored, ftp, tmp_path):
    command("crawl", *stored, "-O", f"{ftp}/a.jsonl.gz")
    command("export", *stored[-2:], "-O", f"{ftp}/b.csv")
    assert len(gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).splitlines()) == 2
    assert len(list(csv.DictReader(io.StringIO((tmp_path / "b.csv").read_text())))) == 2
    for flags in ("export", *stored[-2:]), ("crawl", *stored):
        done = run("urlrules", *flags, "-O", ftp.replace("hush", "mistyped") + "/c.jl")
        assert done.returncode == 1
        assert "530 wrong password" in done.stderr
        assert "mistyped" not in done.stderr


def test_every_chunk_of_pythons_library_manual_links_to_an_anchor_of_its_page(tmp_path):
    root = require_path("/usr/share/doc/python3.11/html")
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        start = f"http://127.0.0.1:{server.server_port}/library/index.html"
        flags = "--include", "/library/", "--content", "markdown", "--chunk-size", 1500
        try:
            command("crawl", start, *flags, "-O", tmp_path / "pages.jsonl")
        finally:
            server.shutdown()
    items, ids = read_rows(tmp_path / "pages.jsonl"), []
    assert len(items) == len(list((root / "library").iterdir()))
    for item in items:
        html = Selector((root / urlsplit(item["url"]).path[1:]).read_text())
        anchors = set(html.xpath("//@id").getall())
        assert item["chunks"]
        for chunk in item["chunks"]:
            url, _, anchor = chunk["url"].partition("#")
            assert url == item["url"]
            assert unquote(anchor) in anchors, chunk
            assert len(chunk["text"]) <= 1500
            ids.append(chunk["id"])
    assert len(set(ids)) == len(ids)
