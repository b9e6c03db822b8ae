"""Starting a generated site, and the sitemaps and pages to put on it."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

from benchmarks.harness.bench import Bench
from benchmarks.harness.generator import Shape, Traffic, host_of, path_of
from benchmarks.harness.servers import free_ports, serving

HOST = host_of(0)
URLS_A_SITEMAP = 50_000
_NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'

#: Gives the name and the bytes of each file, for a site's origin.
Files = Callable[[str], Iterable[tuple[str, bytes]]]


class GeneratedSite(NamedTuple):
    port: int

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}/"

    def take_traffic(self) -> Traffic:
        """What was served since the last call."""
        with closing(HTTPConnection(HOST, self.port, timeout=10)) as connection:
            connection.request("GET", "/_traffic")
            return Traffic(**json.load(connection.getresponse()))


@contextmanager
def generated(bench: Bench, shape: Shape, files: Files | None = None) -> Iterator[GeneratedSite]:
    site = GeneratedSite(*free_ports(HOST, 1))
    folder = bench.new_folder("files")
    for name, content in files(site.url.rstrip("/")) if files else ():
        (folder / name).write_bytes(content)
    words = [sys.executable, "-m", "benchmarks.harness.generator"]
    words += [site.port, folder, json.dumps(shape)]
    with serving(words, bench.new_folder("generator"), HOST, site.port):
        yield site


def one_page(bench: Bench) -> AbstractContextManager[GeneratedSite]:
    """A site for measuring start-up."""
    return generated(bench, Shape())


def listed(bench: Bench, urls: int) -> AbstractContextManager[GeneratedSite]:
    """A site without links, whose ``/sitemap.xml`` lists this many pages beside the start page."""

    def files(origin: str) -> Iterator[tuple[str, bytes]]:
        firsts = range(1, urls + 1, URLS_A_SITEMAP)
        names = [f"sitemap-{it}.xml" for it in firsts] if len(firsts) > 1 else ["sitemap.xml"]
        for name, first in zip(names, firsts, strict=True):
            entries = (
                f"<url><loc>{origin}{path_of(page)}</loc><lastmod>2024-05-17</lastmod></url>"
                for page in range(first, min(first + URLS_A_SITEMAP, urls + 1))
            )
            yield name, _xml("urlset", entries)
        if len(names) > 1:
            entries = (f"<sitemap><loc>{origin}/{name}</loc></sitemap>" for name in names)
            yield "sitemap.xml", _xml("sitemapindex", entries)

    return generated(bench, Shape(urls + 1), files)


def _xml(root: str, entries: Iterable[str]) -> bytes:
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', f"<{root} {_NAMESPACE}>", *entries]
    return "\n".join([*lines, f"</{root}>"]).encode()
