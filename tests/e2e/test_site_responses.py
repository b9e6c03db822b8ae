"""Responses that bend HTTP, as real servers send them. A browser shows each of these pages."""

import ssl

import pytest
from loopback import Reply, page

BODY = page(text="The words of the page.").encode()
LENGTH = b"Content-Length: %d\r\n" % len(BODY)
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n%x%b\r\n%b\r\n0\r\n\r\n"
LONG_POLICY = "script-src" + " https://cdn.example" * 600


def with_headers(lines):
    return HEAD + LENGTH + lines + b"\r\n" + BODY


ODD = {
    "long-header": with_headers(b"Content-Security-Policy: %b\r\n" % LONG_POLICY.encode()),
    "many-headers": with_headers(b"Link: </style.css>; rel=preload\r\n" * 200),
    "length-twice": with_headers(LENGTH),
    "no-colon": with_headers(b"Warning from a script\r\n"),
    "folded": with_headers(b"X-Note: one\r\n two\r\n"),
    "latin-1": with_headers(b'Set-Cookie: a=caf\xe9\r\nETag: "\xe9"\r\n'),
    "bare-line-feeds": with_headers(b"").replace(b"\r\n", b"\n"),
    "length-and-chunks": HEAD + LENGTH + CHUNKED % (len(BODY), b"", BODY),
    "space-after-chunk-size": HEAD + CHUNKED % (len(BODY), b" ", BODY),
    "more-than-the-length": with_headers(b"") + b"<!-- cached -->",
    "early-hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + with_headers(b""),
    "any-type": with_headers(b"").replace(b"text/html", b"*/*"),
    "unknown-type": with_headers(b"").replace(b"text/html", b"unknown/unknown"),
}


def test_odd_responses_are_read(serve, crawl):
    site = serve({f"/{name}": Reply(raw=raw) for name, raw in ODD.items()})
    site.routes["/"] = page(*site.routes)
    done = crawl(site, concurrency=1)
    assert done.rows == []
    assert {done.pages[f"/{name}"]["text"] for name in ODD} == {"The words of the page."}


@pytest.mark.parametrize("tls", [False, True])
def test_a_site_with_a_long_header_throughout_is_asked_once_a_page(serve, crawl, certificate, tls):
    paths = [f"/{number}" for number in range(20)]
    headers = {"Content-Security-Policy": LONG_POLICY}
    routes = {
        None: Reply(page(*paths, "/film"), headers=headers),
        "/film": Reply(bytes(100_000), headers=headers, type="video/mp4"),
    }
    site = serve(routes, certificate=certificate if tls else None)
    done = crawl(site, RETRY_TIMES=0, env={"SSL_CERT_FILE": str(certificate)})
    assert (len(done.pages), done.reasons) == (21, {"/film": "content-type"})
    assert set(site.requests.values()) == {1}


def test_a_response_that_cannot_be_read_names_the_cause(serve, crawl):
    site = serve({"/": page("/odd"), "/odd": Reply(raw=with_headers(b"Cache Control: none\r\n"))})
    row = crawl(site, RETRY_TIMES=0).skipped["/odd"]
    assert row["reason"] == "failed"
    assert "not valid HTTP (Invalid header" in row["detail"]


def refusing_its_first_handshake(site):
    alerts = [ssl.ALERT_DESCRIPTION_HANDSHAKE_FAILURE]
    site.tls.sni_callback = lambda *_: alerts.pop() if alerts else None
    return site


def test_a_failed_handshake_is_tried_with_the_stock_handler(serve, crawl, certificate):
    site = refusing_its_first_handshake(serve({"/": page()}, certificate=certificate))
    assert set(crawl(site, RETRY_TIMES=0, env={"SSL_CERT_FILE": str(certificate)}).pages) == {"/"}


def test_the_stock_handler_gives_no_password_to_an_unverified_server(serve, crawl, certificate):
    site = refusing_its_first_handshake(serve({"/": page()}, certificate=certificate))
    crawl(site, url=site.url.replace("//", "//me:hush-hush@"), RETRY_TIMES=0, status=1)
    assert site.hits == []
