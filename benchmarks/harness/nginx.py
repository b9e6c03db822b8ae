"""The documentation sites, each at the root of its own port, served by a private nginx."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.bench import Bench
from benchmarks.harness.debian import SITES, find_program, require
from benchmarks.harness.servers import free_ports, serving

# Not 127.0.0.1, which tutorials link to: those links must be off-site by host as well as by port.
HOST = "127.0.0.2"
_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr crit;
events {{ worker_connections 1024; }}
http {{
    types {{
        text/html html htm; text/plain txt; text/css css; text/xml xml; image/svg+xml svg;
        image/png png; image/gif gif; image/jpeg jpg jpeg; application/pdf pdf;
    }}
    default_type application/octet-stream;
    log_format sizes '$bytes_sent';
    access_log access.log sizes;
    sendfile on;
    keepalive_requests 1000000;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    {servers}
}}
"""


class Nginx(NamedTuple):
    #: The start URL of each site.
    urls: dict[str, str]
    #: A site of one page, for measuring start-up.
    one_page: str
    access_log: Path

    def take_bytes_sent(self) -> int:
        """The headers and bodies that were served since the last call."""
        sizes = self.access_log.read_text().split()
        self.access_log.write_text("")
        return sum(map(int, sizes))


@contextmanager
def documentation(bench: Bench, sites: Sequence[str]) -> Iterator[Nginx]:
    require("nginx", sites=sites)
    folder = bench.new_folder("nginx")
    only = bench.new_folder("one-page") / "index.html"
    only.write_text("<!doctype html><title>One page</title><h1>One page</h1><p>It has no links.")
    starts = dict(
        zip(
            free_ports(HOST, len(sites) + 1), [only, *(SITES[it].page for it in sites)], strict=True
        )
    )
    servers = "\n".join(
        f'server {{ listen {HOST}:{port}; root "{page.parent}"; }}' for port, page in starts.items()
    )
    (folder / "nginx.conf").write_text(_CONFIG.format(servers=servers))
    one_page, *urls = (f"http://{HOST}:{port}/{page.name}" for port, page in starts.items())
    words = [find_program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with serving(words, folder, HOST, list(starts)[-1]):
        yield Nginx(dict(zip(sites, urls, strict=True)), one_page, folder / "access.log")
