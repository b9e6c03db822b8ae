"""Comparing a page with what the last good crawl had of it."""

from hashlib import blake2b

from urlrules.storage.model import Crawl, Entry, Page
from urlrules.storage.transaction import encode
from urlrules.urls.parts import host_of

#: A page with more text than this is no maintenance notice.
_NOTICE_LENGTH = 2000


def stamp(page: Page, *, is_internal: bool) -> str:
    """A digest of what the item says of the page. What format 1 lacked counts only if it is set."""
    said: list[object] = [page.hash, page.title, page.description, page.language, page.canonical]
    if is_internal:
        said.append("internal")
    if any(metadata := (page.published, page.modified, page.author, page.fields)):
        said.append(metadata)
    return blake2b(encode(said), digest_size=8).hexdigest()


def differ(crawl: Crawl, before: Page, page: Page) -> bool:
    """Whether the item differs in what its `stamp` does not cover."""
    if crawl.baseline and crawl.baseline.plan.item_shape != crawl.plan.item_shape:
        return True
    if crawl.plan.links and before.links != page.links:
        return True
    old = before.content, before.content_type, before.sections
    return old != (page.content, page.content_type, page.sections)


def may_be_a_notice(entry: Entry, page: Page, before: Page | None) -> bool:
    """Whether a maintenance page may stand in the page's place."""
    if entry.replaced or (before and before.hash == page.hash and not before.last_modified):
        return True
    if page.content_type != "text/html" or (page.length or 0) > _NOTICE_LENGTH:
        return False
    site = f"://{host_of(entry.url)}/"
    return not any(site in link for link in page.links)
