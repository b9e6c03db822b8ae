"""Huge, endless and oddly encoded responses, and what must not leak."""

import asyncio
import base64
import csv
import gzip
import json
import time
import zlib
from ipaddress import ip_address
from itertools import repeat

import brotli
import pytest
from loopback import Reply, page, redirect, sitemap

from urlrules.fetch.private_addresses import AddressGuard


def test_bodies_that_are_not_wanted_or_do_not_end_are_cut_off(serve, crawl):
    def drip():
        for _ in range(200):
            time.sleep(0.1)
            yield b" "

    def stream(kind, **headers):
        return lambda hit: Reply(repeat(b"x" * 100_000, 2000), type=kind, headers=headers)

    routes = {
        "/binary": stream("application/octet-stream", **{"Content-Length": "200000000"}),
        "/endless": stream("text/html"),
        "/declared": stream("text/html", **{"Content-Length": "200000000"}),
        "/packed": Reply(b"junk" * 500_000, headers={"Content-Encoding": "br"}),
        "/packed-binary": Reply(b"junk", type="image/png", headers={"Content-Encoding": "zstd"}),
        "/drip": lambda hit: Reply(drip()),
        "/bomb": Reply(gzip.compress(b" " * 50_000_000), headers={"Content-Encoding": "gzip"}),
        "/zipped": Reply(gzip.compress(page().encode()), headers={"Content-Encoding": "gzip"}),
        "/untyped": Reply(page(), type=None),
        "/busy": Reply("{}", 410, type="application/json"),
    }
    site = serve({"/": page(*routes), **routes})
    done = crawl(site, DOWNLOAD_MAXSIZE=1_000_000, DOWNLOAD_TIMEOUT=2, RETRY_TIMES=0)
    assert set(done.pages) == {"/", "/zipped", "/untyped"}
    assert done.reasons == {
        **dict.fromkeys(["/binary", "/packed-binary"], "content-type"),
        **dict.fromkeys(["/endless", "/declared", "/bomb", "/packed"], "too-large"),
        **dict.fromkeys(["/drip", "/busy"], "failed"),
    }
    assert site.bytes_sent < 50_000_000


def test_deep_and_wide_pages(serve, crawl):
    site = serve(
        {
            "/": page("/deep", "/deeper", "/wide", "/wider"),
            "/deep": "<div>" * 20_000 + '<a href="/found">x</a>',
            "/deeper": "<div>" * 2_000_001,
            "/wide": page(*(f"/no/{n}" for n in range(100_000))),
            "/wider": "<a href=a></a>" * 100_001,
            "/found": page(),
        }
    )
    done = crawl(site, exclude="/no/", max_links=100_000)
    assert set(done.pages) == {"/", "/deep", "/wide", "/found"}
    assert done.reasons["/deeper"] == done.reasons["/wider"] == "too-large"
    assert done.stat("urlrules/skipped/excluded") == 100_000


def test_legacy_encodings(serve, crawl):
    texts = {"shift_jis": "日本語", "euc-kr": "한국어", "windows-1252": "déjà€"}
    site = serve({"/": page(*texts), None: page(), "/sitemap.xml": None})
    for name, text in texts.items():
        html = page(f"/{text}?q={text}", text=text, title=text, head=f'<meta charset="{name}">')
        site.routes[f"/{name}"] = Reply(html.encode(name), type="text/html")
    done = crawl(site)
    for name, text in texts.items():
        assert done.pages[f"/{name}"]["title"] == text
        assert text in done.pages[f"/{name}"]["text"]
    assert "/d%C3%A9j%C3%A0%E2%82%AC?q=d%E9j%E0%80" in site.requests
    assert "/%E6%97%A5%E6%9C%AC%E8%AA%9E?q=%93%FA%96{%8C%EA" in site.requests


def test_page_text_stays_text_in_every_output(serve, crawl, tmp_path):
    titles = ["=1+1", "+1", "-1", "@SUM(A1)", "&lt;script&gt;go()&lt;/script&gt;\u2028x"]
    site = serve({f"/{n}": page(title=title, text=title) for n, title in enumerate(titles)})
    site.routes["/"] = page(*site.routes, "http://[<script>go()</script>")
    out, report = tmp_path / "pages.csv", tmp_path / "report.html"
    crawl(site, "-O", out, "-O", tmp_path / "pages.jsonl", report=report)
    cells = {row["title"] for row in csv.DictReader(out.open(encoding="utf-8"))}
    assert {"'=1+1", "'+1", "'-1", "'@SUM(A1)"} < cells
    assert "<script>go()" not in report.read_text()
    assert len([json.loads(it) for it in (tmp_path / "pages.jsonl").read_text().splitlines()]) == 6


@pytest.mark.parametrize("way", ["url", "header"])
def test_credentials_stay_with_their_origin(serve, crawl, tmp_path, way):
    token = "Basic " + base64.b64encode(b"me:hush-hush").decode()
    other = serve({None: page()})
    site = serve({"/": page("/a", "/away", "/no", other.url), "/away": redirect(f"{other.url}b")})
    site.routes["/a"] = page(site.url.replace("//", "//them:theirs@") + "b")
    given = {"url": site.url.replace("//", "//me:hush-hush@")}
    if way == "header":
        given = {"DEFAULT_REQUEST_HEADERS": json.dumps({"Authorization": token})}
    report, state = tmp_path / "report.html", tmp_path / "state"
    done = crawl(site, **given, external_hops=1, report=report, state=state, LOG_LEVEL="DEBUG")
    assert {hit.headers["Authorization"] for hit in site.hits} == {token}
    assert {hit.headers["Authorization"] for hit in other.hits} == {None}
    assert {hit.headers["Referer"] for hit in other.hits} == {None}
    stored = b"".join(file.read_bytes() for file in state.iterdir()).decode("latin-1")
    for text in (done.log, str(done.items + done.rows), report.read_text(), stored):
        assert "hush-hush" not in text and token not in text and "theirs" not in text


def test_a_cookie_header_goes_to_the_start_origin_alone(serve, crawl):
    other = serve({"/": page()})
    site = serve({"/": page("/a", other.url), "/a": page()})
    crawl(site, external_hops=1, DEFAULT_REQUEST_HEADERS='{"cookie": "session=1"}')
    assert {hit.headers["Cookie"] for hit in site.hits} == {"session=1"}
    assert {hit.headers["Cookie"] for hit in other.hits} == {None}


def test_credentials_go_over_tls_only_to_a_verified_server(serve, crawl, certificate):
    site = serve({"/": page()}, certificate=certificate)
    url = site.url.replace("//", "//me:hush-hush@")
    crawl(site, url=url, RETRY_TIMES=0, status=1)
    assert site.hits == []
    assert set(crawl(site, url=url, env={"SSL_CERT_FILE": str(certificate)}).pages) == {"/"}


def test_tls_through_a_proxy_with_each_compression(serve, crawl, certificate):
    packers = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress}
    site, proxy = serve({"/": page(*packers)}, certificate=certificate), serve()
    for name, pack in packers.items():
        body = pack(page(text=name).encode())
        site.routes[f"/{name}"] = Reply(body, headers={"Content-Encoding": name})
    env = {"https_proxy": proxy.origin.replace("//", "//me:hush@")}
    done = crawl(site, env=env | {"SSL_CERT_FILE": str(certificate)})
    assert [done.pages[f"/{name}"]["text"] for name in packers] == list(packers)
    assert proxy.hits and all(hit.headers["Proxy-Authorization"] for hit in proxy.hits)
    assert not any(hit.headers["Proxy-Authorization"] for hit in site.hits)


NAMES = {
    "shop.example": ["93.184.216.34"],
    "cdn.example": ["2606:2800:220:1::1"],
    "wiki.corp": ["10.0.0.5"],
    "mixed.example": ["93.184.216.34", "192.168.1.1"],
    "mapped.example": ["::ffff:127.0.0.1"],
}


async def stand_in_resolver(name):
    if name not in NAMES:
        raise OSError("no such name")
    return NAMES[name]


@pytest.mark.parametrize(
    ("starts", "name", "allowed"),
    [
        *((["shop.example"], name, True) for name in ("shop.example", "cdn.example", "8.8.8.8")),
        *(
            (["shop.example"], name, False)
            for name in (
                *("wiki.corp", "mixed.example", "mapped.example", "localhost", "a.localhost"),
                *("127.0.0.1", "0.0.0.0", "169.254.0.1", "100.64.0.1", "[::1]", "[fe80::1]"),
            )
        ),
        (["only-a-proxy-knows.example"], "10.0.0.1", False),
        (["wiki.corp"], "10.0.0.6", True),
        (["shop.example", "wiki.corp"], "wiki.corp", True),
        (["shop.example", "wiki.corp"], "10.0.0.6", False),
    ],
)
def test_a_public_crawl_stays_off_private_addresses(starts, name, allowed):
    assert asyncio.run(AddressGuard(starts, stand_in_resolver).allows(name)) is allowed


def test_a_name_that_moves_to_a_private_address_is_caught_by_its_answer():
    guard = AddressGuard(["shop.example"], stand_in_resolver)
    assert not asyncio.run(guard.accepts("cdn.example", ip_address("10.0.0.1")))


def test_links_redirects_and_sitemaps_to_a_private_address_are_refused(serve, crawl):
    """The public site is a loopback proxy, and the private one a loopback server of our own."""
    private = serve({None: page()})
    proxy = serve(
        {
            "http://shop.example/robots.txt": f"Sitemap: /map\nSitemap: {private.url}map",
            "http://shop.example/": page(f"{private.url}link", "/away"),
            "http://shop.example/away": redirect(f"{private.url}redirect"),
            "http://shop.example/map": sitemap(f"{private.url}listed"),
        }
    )
    env = {"http_proxy": proxy.origin, "no_proxy": "127.0.0.1"}
    done = crawl(private, url="http://shop.example", scope="any", env=env)
    assert private.hits == []
    for path in ("/link", "/redirect", "/listed", "/map"):
        assert done.reasons[path] == "off-site"
