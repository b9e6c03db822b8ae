"""A small site on loopback, and the real spider run on it."""

import shlex
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from urlrules.cli.crawling import Rows, run_crawl
from urlrules.report.tree import list_lines

_MENU = '<nav><a href="/">Home</a> <a href="/docs/">Docs</a> <a href="/blog/">Blog</a></nav>'
_PAGES = {
    "/": ("Kettle", "Kettle boils water from the command line."),
    "/blog/": ("Blog", "News about Kettle."),
    "/docs/": (
        "Documentation",
        'Start with <a href="install">installing</a> or the <a href="/docs/intro">introduction</a>,'
        ' look up an <a href="api/?utm_source=docs">API call</a>, or take the'
        ' <a href="manual.pdf">manual</a> with you. We are <a href="drafts/v2">drafting</a> more.',
    ),
    "/docs/install": ("Installing", 'Fill it up first. See <a href="private/keys">our keys</a>.'),
    "/docs/start": ("Introduction", 'Water is on <a href="https://example.org/">the web</a>.'),
    "/docs/api/": (
        "API",
        '<code>boil(litres)</code> returns when done. <a href="?sort=az">Sort</a>',
    ),
    "/docs/changelog": ("Changelog", "Only the sitemap leads to this page."),
}
_FILES = {
    "/robots.txt": "User-agent: *\nDisallow: /docs/private/\nSitemap: /sitemap.xml\n",
    "/sitemap.xml": "<urlset><url><loc>{origin}/docs/changelog</loc></url></urlset>",
}
_MOVED = {"/docs/intro": "/docs/start"}


class _Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        body = _FILES.get(self.path, "").format(origin=f"http://{self.headers['Host']}")
        if self.path in _PAGES:
            title, text = _PAGES[self.path]
            body = f"<title>{title}</title>{_MENU}<main><h1>{title}</h1><p>{text}</p></main>"
        self.send_response(301 if self.path in _MOVED else 200 if body else 404)
        self.send_header("Content-Type", "text/html" if self.path in _PAGES else "text/plain")
        if self.path in _MOVED:
            self.send_header("Location", _MOVED[self.path])
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def run_demo(folder: str | None) -> int:
    out = Path(folder or tempfile.mkdtemp(prefix="urlrules-demo-"))
    with ThreadingHTTPServer(("127.0.0.1", 0), _Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        rules = {"include": ["/docs/"], "exclude": ["drafts", "?sort="]}
        typed = [part for name in rules for rule in rules[name] for part in (f"--{name}", rule)]
        print("$", shlex.join(["urlrules", "crawl", url, *typed]), end="\n\n", flush=True)

        def show(rows: Rows) -> None:
            print(*list_lines(rows()), sep="\n", end="\n\n", flush=True)

        files = {"skipped": [str(out / "skipped.jsonl")], "report": [str(out / "report.html")]}
        options = {"url": [url], **rules, **files}
        status = run_crawl(options, ["HTTPPROXY_ENABLED=0"], None, str(out / "pages.jsonl"), show)
        server.shutdown()
    print(f"\npages.jsonl, skipped.jsonl and report.html are in {out}")
    return status
