"""How a discovered URL ends: kept, or skipped for one of these reasons."""

from typing import NamedTuple

REASONS = {
    "malformed": "The link is not a valid absolute URL.",
    "scheme": "The URL's scheme is not one of those crawled.",
    "off-site": "The URL lies outside the crawl's scope.",
    "extension": "The path ends in a skipped extension.",
    "excluded": "An exclude rule matches.",
    "not-included": "The include rules are not satisfied.",
    "low-value": "It is a tag, category, search, login or date-archive page.",
    "removed": "It was taken out with 'urlrules remove'.",
    "unsafe": "Requesting it while logged in might log out or change something.",
    "trap": "It belongs to an endless series of URLs.",
    "depth": "It is more clicks from a start URL than 'depth' allows.",
    "robots": "robots.txt forbids it, or could not be read.",
    "ignored": "A component of the project refused the request when it was scheduled.",
    "redirect": "It redirects to another URL.",
    "content-type": "The response is not a page, or a 'type:' rule refuses it.",
    "too-large": "The response is past a size limit.",
    "not-indexed": "It was read for links, but the index rules do not keep it.",
    "noindex": "The page asks not to be indexed.",
    "nofollow": "Only pages that ask for their links not to be followed lead to it.",
    "duplicate": "Its canonical URL, or another spelling of it, is kept with the same content.",
    "thin": "It has less text than 'min_text'.",
    "needs-browser": "Its content is made by JavaScript, and no browser rendered it.",
    "page-limit": "It was set aside: the crawl reached 'max_pages' or was stopped.",
    "size-limit": "It was set aside: the crawl reached 'max_bytes'.",
    "no-sitemap": "The usual place for a sitemap refused the request.",
    "failed": "It could not be fetched.",
}

#: The reasons of URLs that are not the site's.
ELSEWHERE = frozenset({"malformed", "scheme", "off-site"})


class Refusal(NamedTuple):
    """Why a URL is left out. Without a ``detail``, the reason's own words say enough."""

    reason: str
    rule: str | None = None
    detail: str | None = None


class Row(NamedTuple):
    """One discovered URL. ``reason`` is a key of `REASONS`, or ``None`` for a kept page."""

    url: str
    reason: str | None = None
    rule: str | None = None
    referrer: str | None = None
    detail: str | None = None
    link_text: str = ""
    #: The HTTP status, or 0 where nothing answered.
    status: int = 0
    #: For a URL that failed, every page that links to it.
    linked_from: tuple[str, ...] = ()
