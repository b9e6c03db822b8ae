"""A web site on loopback that keeps a log of what it was asked."""

import contextlib
import socket
import ssl
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from select import select
from typing import NamedTuple


@dataclass
class Reply:
    """``body`` is text, bytes, or an iterator of bytes to stream."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"
    delay: float = 0
    #: Close the connection without an answer.
    reset: bool = False
    #: The whole answer, status line and all, after which the connection is closed.
    raw: bytes | None = None


class Hit(NamedTuple):
    path: str
    headers: object
    time: float
    method: str = "GET"
    body: bytes = b""


def page(*links, text="Some words to read.", title="A page", head=""):
    """A link is an href, or an href and its text."""
    pairs = [(link, "link") if isinstance(link, str) else link for link in links]
    anchors = " ".join(f'<a href="{escape(href)}">{label}</a>' for href, label in pairs)
    return f"<html><head><title>{title}</title>{head}</head><body><p>{text}</p>{anchors}</body>"


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def plain(text):
    return Reply(text, type="text/plain")


def sitemap(*urls, index=False):
    root, tag = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{tag}><loc>{escape(url)}</loc></{tag}>" for url in urls)
    return Reply(f'<?xml version="1.0"?><{root}>{entries}</{root}>', type="application/xml")


def in_turn(*replies):
    """Answer with each of these once, then with the last for ever."""
    left = list(replies)
    return lambda hit: left.pop(0) if len(left) > 1 else left[0]


class Held:
    """A route that answers only once it is released, to keep a crawl from ending."""

    def __init__(self):
        self._released = threading.Event()
        self.release = self._released.set

    def __call__(self, hit):
        self._released.wait(25)
        return page()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hit = Hit(self.path, self.headers, time.monotonic(), self.command, body)
        with site.lock:
            site.hits.append(hit)
            site.active += 1
            site.most_active = max(site.most_active, site.active)
        try:
            reply = site.reply(hit)
            time.sleep(reply.delay)
        finally:
            with site.lock:
                site.active -= 1
        self.close_connection |= reply.reset or bool(reply.raw)
        if reply.raw:
            self.wfile.write(reply.raw)
        elif not reply.reset:
            self._send(reply)

    def do_POST(self):
        self.do_GET()

    def do_DELETE(self):
        self.do_GET()

    def do_CONNECT(self):
        """Be a proxy's tunnel, to a port on loopback."""
        self.server.site.hits.append(Hit(self.path, self.headers, time.monotonic()))
        self.close_connection = True
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while (ready := select(other, [], [], 30)[0]) and (data := ready[0].recv(65536)):
                other[ready[0]].sendall(data)

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": reply.type, **reply.headers}
        if isinstance(body, bytes):
            headers.setdefault("Content-Length", len(body))
            body = [body]
        else:
            headers["Connection"] = "close"
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)
            self.server.site.bytes_sent += len(chunk)

    def handle(self):
        with contextlib.suppress(OSError):  # the crawler hung up
            super().handle()

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class Site:
    """``routes`` maps a path with its query to HTML, a `Reply`, or a function of the `Hit`.

    The key ``None`` answers for every other path; without it they are 404.
    """

    def __init__(self, routes=None, host="127.0.0.1", certificate=None):
        self.routes = routes if routes is not None else {}
        self.hits = []
        self.lock = threading.Lock()
        self.active = self.most_active = self.bytes_sent = 0
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if certificate:
            self.tls = context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.origin = f"{'https' if certificate else 'http'}://{host}:{self.port}"
        self.url = f"{self.origin}/"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def reply(self, hit):
        found = self.routes.get(hit.path, self.routes.get(None))
        found = found(hit) if callable(found) else found
        if found is None:
            return Reply("Not found", 404)
        return Reply(found) if isinstance(found, str) else found

    @property
    def requests(self):
        """How often each path was asked for, robots.txt and the usual sitemap aside."""
        return Counter(
            hit.path for hit in self.hits if hit.path not in ("/robots.txt", "/sitemap.xml")
        )

    def times(self, path):
        return [hit.time for hit in self.hits if hit.path == path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
