"""The ``warc`` option."""

import gzip
import os
import resource

import pytest
from loopback import Held, Reply, page, plain, redirect, sitemap
from running import run, wait_for
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from warcio.archiveiterator import ArchiveIterator

from urlrules.output.warc import Archive, WarcRecorder


@pytest.fixture
def path(tmp_path):
    return tmp_path / "site.warc.gz"


def responses(path, origin=""):
    """The path, record and raw body of each response, from a file that passes warcio's check."""
    checked = run("warcio", "check", path)
    assert (checked.returncode, checked.stdout) == (0, "")
    with path.open("rb") as file:
        return [
            (it.rec_headers["WARC-Target-URI"].removeprefix(origin), it, it.raw_stream.read())
            for it in ArchiveIterator(file)
            if it.rec_type == "response"
        ]


def test_every_exchange_is_there_as_it_came_and_no_secret(serve, path):
    packed = gzip.compress(page(text="Packed words").encode())
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
    site = serve()
    site.routes |= {
        "/robots.txt": plain(f"Sitemap: {site.url}map.xml"),
        "/map.xml": sitemap(f"{site.url}packed"),
        "/": Reply(page("/old", "/big", "/cut", "/chunks"), headers={"Set-Cookie": "id=hush1"}),
        "/old": redirect("/caf\xc3\xa9"),
        "/packed": Reply(packed, headers={"Content-Encoding": "gzip"}),
        "/big": Reply(iter([b"x" * 300_000])),
        "/cut": Reply(raw=head + b"Content-Length: 99\r\n\r\nhalf"),
        "/chunks": Reply(raw=head + b"Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"),
    }
    done = run(
        *("urlrules", "crawl", site.url.replace("//", "//me:hush2@"), "--warc", path),
        *("--header", "X-Tenant: hush3", "-s", "DOWNLOAD_MAXSIZE=50000", "-s", "RETRY_TIMES=0"),
        *("-s", 'DEFAULT_REQUEST_HEADERS={"X-Api-Key": "hush4", "X-Tenant": "hush3"}'),
    )
    assert (done.returncode, done.stdout) == (3, ""), done.stderr
    records = responses(path, site.origin)
    assert sorted(url for url, _, _ in records) == sorted({hit.path for hit in site.hits})
    bodies = {url: body for url, _, body in records}
    assert (bodies["/packed"], bodies["/chunks"], bodies["/cut"]) == (packed, b"hi", b"half")
    cut = {url: why for url, it, _ in records if (why := it.rec_headers["WARC-Truncated"])}
    assert cut == {"/big": "length", "/cut": "disconnect"}
    text = gzip.decompress(path.read_bytes())
    assert text.startswith(b"WARC/1.1\r\nWARC-Type: warcinfo")
    assert text.count(b"WARC-Type: request") == len(records)
    assert b"Location: /caf\xc3\xa9\r\n" in text
    assert {"Authorization", "Cookie", "X-Tenant"} <= set(site.hits[-1].headers)
    assert not [it for it in (b"hush", b"Authorization", b"Transfer-Encoding") if it in text]


def test_a_browsers_requests_are_there(serve, crawl, path):
    site = serve(
        {
            "/": '<html><body><div id="app"></div><script src="/app.js"></script></body></html>',
            "/app.js": Reply(
                "fetch('/data', {method: 'POST', body: 'q=1'}).then(r => r.text())"
                ".then(t => app.textContent = t)",
                type="text/javascript",
            ),
        }
    )
    crawl(site, warc=path, render="always", status=None)
    assert {"/", "/app.js", "/data"} <= {url for url, _, _ in responses(path, site.origin)}
    assert b"\r\n\r\nq=1\r\n\r\n" in gzip.decompress(path.read_bytes())


def test_a_secret_request_is_left_out(path):
    recorder = WarcRecorder(Crawler(Spider), Archive(path, ()))
    for name, meta in {"login": {"urlrules_secret": True}, "page": {}}.items():
        url = f"http://127.0.0.1/{name}"
        recorder.process_response(Request(url, meta=meta), Response(url))
    recorder.close()
    assert [url for url, _, _ in responses(path)] == ["http://127.0.0.1/page"]


def test_it_survives_a_kill_grows_on_a_resume_and_gets_no_304(serve, launch, crawl, path, tmp_path):
    def tagged(hit):
        status = 304 if hit.headers["If-None-Match"] else 200
        return Reply(page("/held") if status == 200 else "", status, {"ETag": '"1"'})

    def pages():
        found = responses(path, site.origin)
        return [(url, it.http_headers.get_statuscode()) for url, it, _ in found if "." not in url]

    site, options = serve({"/": tagged, "/held": Held()}), {"warc": path, "state": tmp_path / "s"}
    killed = launch(site, **options)
    wait_for(lambda: site.requests["/held"])
    killed.process.kill()
    killed.process.wait()
    assert pages() == [("/", "200")]
    site.routes["/held"].release()
    crawl(site, **options)
    resync = crawl(site, **options)
    assert {it["change"] for it in resync.items} == {"unchanged"}
    assert pages() == [("/", "200"), ("/held", "200")] * 2


def record(path, name, body):
    archive = Archive(path, ())
    archive.record(Request(url := f"http://127.0.0.1/{name}"), Response(url, body=body))
    archive.close()


def test_a_file_cut_anywhere_goes_on_after_its_last_whole_record(path):
    record(path, "first", b"1")
    first = path.stat().st_size
    # An archive within a record must not be taken for the end of the file.
    record(path, "nested", os.urandom(300) + path.read_bytes() + os.urandom(300))
    whole = path.read_bytes()
    for size in range(1, len(whole), 13):
        path.write_bytes(whole[:size] + bytes(size % 2 * 500))
        record(path, "last", b"2")
        text = gzip.decompress(path.read_bytes())
        assert b"/last" in text
        assert size < first or path.read_bytes().startswith(whole[:first])


def test_a_full_disk_stops_the_crawl_and_a_resume_fills_the_gap(serve, path, tmp_path):
    paths = [f"/{n}" for n in range(8)]
    noise = {it: f"<p>Page {it}</p><!-- {os.urandom(500_000).hex()} -->" for it in paths}
    site = serve({"/": page(*paths)} | noise)
    command = "urlrules", "crawl", site.url, "--warc", path, "--state", tmp_path / "state"
    done = run(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**21,) * 2))
    assert done.returncode == 1
    assert "could not be written: File too large" in done.stderr
    assert "Traceback" not in done.stderr
    assert run(*command).returncode == 0
    assert {url for url, _, _ in responses(path, site.origin)} >= set(site.routes)


@pytest.mark.parametrize(
    ("name", "cause"), [("a.zip", "must end in .warc.gz"), ("a.warc.gz", "is no compressed WARC")]
)
def test_another_kind_of_file_is_refused(serve, tmp_path, name, cause):
    (path := tmp_path / name).write_bytes(b"Mine")
    done = run("urlrules", "crawl", serve().url, "--warc", path)
    assert (done.returncode, path.read_bytes()) == (2, b"Mine")
    assert cause in done.stderr
