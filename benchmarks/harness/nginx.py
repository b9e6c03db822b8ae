"""The documentation sites, each at the root of its own port, served by a private nginx."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.bench import Bench
from benchmarks.harness.debian import SITES, find_program, require
from benchmarks.harness.process import ENV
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
    secure = [False, *(SITES[it].secure for it in sites)]
    servers, addresses = [], []
    for (port, page), is_secure in zip(starts.items(), secure, strict=True):
        more = f"ssl; {_secure(folder)}" if is_secure else ""
        servers.append(f'server {{ listen {HOST}:{port} {more}; root "{page.parent}"; }}')
        addresses.append(f"http{'s' * is_secure}://{HOST}:{port}/{page.name}")
    (folder / "nginx.conf").write_text(_CONFIG.format(servers="\n".join(servers)))
    one_page, *urls = addresses
    words = [find_program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with serving(words, folder, HOST, list(starts)[-1]):
        bench.access_log = folder / "access.log"
        try:
            yield Nginx(dict(zip(sites, urls, strict=True)), one_page, bench.access_log)
        finally:
            bench.access_log = None


def _secure(folder: Path) -> str:
    """Make a certificate that every later program trusts, and return nginx's lines for it."""
    certificate, key = folder / "site.pem", folder / "key.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN={HOST}".split()
    for extension in f"subjectAltName=IP:{HOST}", "basicConstraints=CA:FALSE":
        request += ["-addext", extension]
    command = ["openssl", *request, "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    ENV["SSL_CERT_FILE"] = str(certificate)
    return f"ssl_certificate {certificate}; ssl_certificate_key {key}; gzip on"
