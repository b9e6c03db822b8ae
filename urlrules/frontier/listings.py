"""What each sitemap lists. An entry names only one of the ways to its URL."""

from collections.abc import Iterator
from hashlib import sha256

import msgspec
from msgspec import Struct

from urlrules.frontier.policy import Offer
from urlrules.storage.store import Store
from urlrules.storage.transaction import Transaction, decode, encode


class Listed(Struct, array_like=True):
    """Some of the URLs in one sitemap or feed."""

    sitemap: str
    pages: list[str]
    sitemaps: list[str]


_LISTED = msgspec.json.Decoder(Listed)


def record_listing(transaction: Transaction, offers: list[Offer]) -> None:
    """Store the offers that were read in a sitemap, which all come from the same one."""
    found = [entry for _, entry in offers if entry.source == "sitemap" or entry.sitemap_level > 1]
    if found and (sitemap := found[0].referrer) and not found[0].orphan:
        pages = [entry.url for entry in found if not entry.sitemap_level]
        listed = Listed(sitemap, pages, [entry.url for entry in found if entry.sitemap_level])
        transaction.write("listings", sha256(encode(listed)).hexdigest()[:16], listed)


def listings(store: Store) -> Iterator[Listed]:
    return (decode(_LISTED, value) for chunk in store.scan("listings") for _, value in chunk)
