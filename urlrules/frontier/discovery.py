"""What a page's links offer the crawl, and what an offer changes about a URL that is known."""

from msgspec.structs import replace

from urlrules.frontier.policy import Offer, Policy
from urlrules.outcome import ELSEWHERE
from urlrules.storage.model import Entry, Link, Page

_SOURCE_RANK = {"start": 0, "sitemap": 1, "link": 2}
_UNWANTED = ("not-indexed", "not-included")
#: The reasons that a URL is skipped for wherever it is found.
REFUSED_BY_URL = ELSEWHERE | {"extension", "excluded", "not-included"}


def offers_of(
    policy: Policy, parent: Entry, page: Page, links: list[str]
) -> tuple[list[Offer], list[str]]:
    """The offers of these links of a page, its canonical URL and its feeds.

    With them come the links for which no page at this depth or deeper can make a better offer.
    """
    offers = [policy.follow(Link.unpack(link), parent, page) for link in links]
    settled = []
    if not parent.hops and not page.nofollow:
        settled = [link for link, (_, it) in zip(links, offers, strict=True) if it.reason != "trap"]
    # A canonical URL is followed as a link is, but nobody misses one that is not.
    canonical = _canonical_offer(policy, parent, page)
    if canonical and canonical[1].state == "queued":
        offers.append(canonical)
    offers += policy.feeds(parent, page) if page.feeds else ()
    return offers, settled


def _canonical_offer(policy: Policy, entry: Entry, page: Page) -> Offer | None:
    """The page's canonical URL, if that is another page which the crawl might keep."""
    if not page.canonical or page.canonical == entry.url:
        return None
    key, offer = policy.follow(Link(page.canonical), entry, page)
    return None if offer.reason in REFUSED_BY_URL else (key, offer)


def canonical_key(policy: Policy, key: str, entry: Entry, page: Page) -> str | None:
    offer = _canonical_offer(policy, entry, page)
    return offer[0] if offer and offer[0] != key else None


def improved(known: Entry | None, offer: Entry) -> Entry | None:
    """The entry that takes the place of the known one, unless the offer adds nothing to that."""
    if known is None:
        return offer
    if offer.state != "queued":
        return None
    if known.state == "skipped" and not known.visited:
        return replace(offer, waiters=known.waiters)
    if offer.orphan:
        return None
    better = replace(known, hops=min(known.hops, offer.hops), orphan=False)
    better.lastmod = known.lastmod or offer.lastmod
    better.guessed = known.guessed and offer.guessed
    closer = (offer.depth, _SOURCE_RANK[offer.source]) < (known.depth, _SOURCE_RANK[known.source])
    if closer or known.orphan:
        better.depth, better.source, better.referrer = offer.depth, offer.source, offer.referrer
    if offer.wanted and not known.wanted:
        better.wanted, better.link_text = True, offer.link_text
        if known.reason in _UNWANTED:
            better.requeue()
    return better if better != known else None
