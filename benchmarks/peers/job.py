"""The job that every peer is given."""

import time
from hashlib import sha256
from typing import TYPE_CHECKING
from urllib.parse import urljoin

if TYPE_CHECKING:
    from parsel import Selector

CONCURRENCY = 16
#: For Crawlee and wget, which have no such list of their own.
SKIPPED_EXTENSIONS = ("png", "gif", "jpg", "jpeg", "svg", "pdf", "zip", "gz", "bz2", "css", "js")


def origin_of(url: str) -> str:
    """Every URL with the same scheme, host and port begins with this."""
    return urljoin(url, "/")


def record(
    url: str, status: int, body: bytes, page: "Selector", depth: int, referrer: str | None
) -> dict[str, object]:
    """The fields of a urlrules item. No XPath here searches the body, so they cost little."""
    return {
        "url": url,
        "status": status,
        "content_type": "text/html",
        "title": page.xpath("/html/head/title/text()").get(),
        "description": page.xpath("/html/head/meta[@name='description']/@content").get(),
        "language": page.root.get("lang"),
        "canonical": page.xpath("/html/head/link[@rel='canonical']/@href").get(),
        "depth": depth,
        "source": "link" if depth else "start",
        "referrer": referrer,
        "lastmod": None,
        "fetched_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "audience": "public",
        "rendered": False,
        "hash": sha256(body).hexdigest()[:32],
        "change": "new",
    }
