"""Compression, bodies that break off, and TLS certificates."""

import asyncio
import gzip
import io
import os
import random
import zlib

import brotli
import pytest
from loopback import Reply, in_turn, page, plain
from scrapy import Request
from scrapy.exceptions import IgnoreRequest, ResponseDataLossError
from scrapy.http import Response
from scrapy.settings import Settings
from scrapy.utils.test import get_crawler

from urlrules.fetch.compression import CompressionMiddleware, zstd
from urlrules.fetch.retry import RetryPolicy

PACKERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda body: brotli.compress(body, quality=3),
    "zstd": zstd.compress,
}
WORDS = " ".join(f"word{number}" for number in range(3000))
BODY = page(text=WORDS).encode()


def packed(body, encoding, status=200, **headers):
    return Reply(body, status, {"Content-Encoding": encoding, **headers})


def half(body):
    return body[: len(body) // 2]


def test_half_a_stream_is_tried_again_and_then_fails(serve, crawl):
    broken, whole = {}, {}
    for name, pack in PACKERS.items():
        broken[f"/half/{name}"] = cut = packed(half(pack(BODY)), name)
        whole[f"/recovers/{name}"] = in_turn(cut, packed(pack(BODY), name))
    broken["/inner"] = packed(brotli.compress(half(gzip.compress(BODY))), "gzip, br")
    broken["/short"] = Reply(raw=b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n<html>Half")
    site = serve({"/": page(*broken, *whole), **broken, **whole})
    done = crawl(site, RETRY_TIMES=1)
    assert done.reasons == dict.fromkeys(broken, "failed")
    assert {done.pages[path]["text"] for path in whole} == {WORDS}
    assert {site.requests[path] for path in broken | whole} == {2}
    assert "br stream is cut short" in done.skipped["/half/br"]["detail"]


@pytest.mark.parametrize("stock", [False, True])
def test_what_a_browser_reads_is_read(serve, crawl, tmp_path, stock):
    named = io.BytesIO()
    with gzip.GzipFile("page.html", "wb", fileobj=named) as file:
        file.write(BODY)
    zipped = gzip.compress(BODY)
    pages = {
        "/twice": packed(brotli.compress(zipped), "gzip, br"),
        "/capitals": packed(zipped, "identity, X-GZIP"),
        "/unknown": packed(BODY, "utf-8"),
        "/raw": packed(zlib.compress(BODY, wbits=-15), "deflate"),
        "/named": packed(named.getvalue(), "gzip"),
        "/members": packed(gzip.compress(BODY[:99]) + gzip.compress(BODY[99:]), "gzip"),
        "/no-checksum": packed(zipped[:-8], "gzip"),
        "/more": packed(zipped + b"<!-- cached -->", "gzip"),
    }
    moved = b"HTTP/1.1 301 Moved\r\nLocation: /to/short\r\nContent-Length: 99\r\n\r\nMov"
    redirects = {
        "/junk": packed(b"Moved", "gzip", 301, Location="/to/junk"),
        "/short": Reply(raw=moved),
    }
    routes = {**pages, **redirects, "/missing": packed(b"Not here", "br", 404)}
    site = serve({"/": page(*routes), **routes, "/to/junk": page(), "/to/short": page()})
    done = crawl(site, env=project(tmp_path, stock))
    assert {done.pages[path]["text"] for path in pages} == {WORDS}
    assert done.reasons == {**dict.fromkeys(redirects, "redirect"), "/missing": "failed"}
    assert done.skipped["/missing"]["detail"] == "HTTP 404 Not Found"
    assert set(site.requests.values()) == {1}


@pytest.mark.parametrize("name", PACKERS)
def test_any_stream_gives_its_whole_content_or_an_error(name):
    middleware = CompressionMiddleware(get_crawler(settings_dict={"DOWNLOAD_MAXSIZE": 900_000}))

    def decode(body):
        response = Response("http://127.0.0.1/", headers={"Content-Encoding": name}, body=body)
        return asyncio.run(middleware.process_response(Request(response.url), response)).body

    chance = random.Random(name)
    for size in (0, 1, 300, 40_000, 2**18, 2**19, 900_000):
        content = chance.randbytes(size // 8) * 4 + bytes(size - size // 8 * 4)
        stream = PACKERS[name](content)
        assert decode(stream) == content
        for end in {1, len(stream) - 1 or 1, *(chance.randint(1, len(stream)) for _ in range(20))}:
            try:
                assert decode(stream[:end]) == content
            except ResponseDataLossError:
                assert end < len(stream)
    with pytest.raises(IgnoreRequest):
        decode(PACKERS[name](bytes(900_001)))


def test_pages_that_inflate_past_the_limit_leave_no_memory_behind(serve, launch):
    bombs = [packed(pack(bytes(9_000_000)), name) for name, pack in PACKERS.items()]
    routes = {f"/{number}": bombs[number % 4] for number in range(100)}
    started = launch(serve({"/": page(*routes), **routes}), DOWNLOAD_MAXSIZE=8_000_000)
    _, status, usage = os.wait4(started.process.pid, 0)
    started.process.returncode = os.waitstatus_to_exitcode(status)
    assert started.wait().reasons == dict.fromkeys(routes, "too-large")
    assert usage.ru_maxrss < 400_000  # kB; the pages come to twice that


@pytest.mark.parametrize("status", [202, 204, 205, 206])
def test_a_success_without_the_page_is_a_failure_that_may_pass(status):
    failure = RetryPolicy(Settings()).of_response(Response("http://127.0.0.1/", status))
    assert failure.cost and failure.detail.startswith(f"HTTP {status} ")
    assert ": the server" in failure.detail


def project(folder, stock):
    """With ``stock``, the environment of a project that has Scrapy's own handler."""
    if not stock:
        return {}
    (folder / "host_settings.py").write_text('SPIDER_MODULES = ["urlrules.spiders"]')
    return {"PYTHONPATH": str(folder), "SCRAPY_SETTINGS_MODULE": "host_settings"}


@pytest.mark.parametrize("stock", [False, True])
def test_certificates_are_verified(serve, crawl, certificate, tmp_path, stock):
    secure = serve({"/robots.txt": plain(""), "/": page()}, certificate=certificate)
    misnamed = serve({"/": page()}, host="127.0.0.2", certificate=certificate)
    urls = [serve({"/": page()}).url, secure.url, misnamed.url]
    env = project(tmp_path, stock)

    def refusals(**more):
        done = crawl(url=urls, discover="links", **more)
        assert done.stat("urlrules/retries") == 0
        for row in done.rows:
            assert "SSL_CERT_FILE" in row["detail"]
            assert "DOWNLOAD_VERIFY_CERTIFICATES=False" in row["detail"]
        assert done.stat("downloader/exception_count") == len(done.rows)
        return {row["url"]: (row["reason"], row["detail"]) for row in done.rows}

    untrusted = refusals(env=env)
    assert set(untrusted) == {secure.url, misnamed.url}
    assert "self-signed" in untrusted[secure.url][1]
    assert secure.hits == []
    trusted = refusals(env=env | {"SSL_CERT_FILE": str(certificate)}, ROBOTSTXT_OBEY=False)
    [(url, (reason, detail))] = trusted.items()
    assert (url, reason) == (misnamed.url, "failed")
    assert "not valid for" in detail
    assert refusals(env=env, DOWNLOAD_VERIFY_CERTIFICATES=False) == {}
