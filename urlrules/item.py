"""The item that the ``site`` spider emits."""

import re
from dataclasses import dataclass, make_dataclass
from functools import cache
from typing import Any

from urlrules.rules import Rules
from urlrules.storage.model import Entry, Page, Plan


@dataclass
class PageItem:
    """A kept page. A crawl's items add a field named after ``content``, and ``links`` if asked."""

    url: str
    status: int | None
    content_type: str | None
    title: str | None
    description: str | None
    language: str | None
    canonical: str | None
    depth: int
    source: str
    referrer: str | None
    lastmod: str | None
    fetched_at: str | None
    audience: str
    rendered: bool
    hash: str
    change: str | None


@cache
def _item_class(content: str, links: bool) -> Any:
    fields: list[tuple[str, Any]] = [] if content == "none" else [(content, str | None)]
    return make_dataclass("PageItem", fields + [("links", list[str])] * links, bases=(PageItem,))


class Items:
    """Makes the items of one crawl from what its store holds."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._class = _item_class(plan.content, plan.links)
        internal = plan.rules.get("internal")
        self._internal = internal and Rules(exclude=internal, ignore_case=plan.ignore_case)

    def make(self, entry: Entry, page: Page | None) -> PageItem:
        if page is None or entry.change == "gone":
            page = Page(entry.status)
        internal = self._internal and self._internal.matching(
            entry.url, entry.link_text, page.content_type
        )
        extra: list[object] = [] if self._plan.content == "none" else [page.content]
        if self._plan.links:
            urls = dict.fromkeys(link.partition("\t")[0] for link in page.links)
            extra.append([url for url in urls if re.match("https?://", url)])
        item: PageItem = self._class(
            entry.url,
            page.status or None,
            page.content_type,
            page.title,
            page.description,
            page.language,
            page.canonical,
            entry.depth,
            entry.source,
            entry.referrer,
            entry.lastmod,
            page.fetched_at,
            "internal" if internal else "public",
            page.rendered,
            entry.hash,
            entry.change,
            *extra,
        )
        return item
