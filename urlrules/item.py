"""The item that the ``site`` spider emits."""

from dataclasses import dataclass, field, fields, make_dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from urlrules.extract.chunks import chunk_page
from urlrules.extract.sections import Section
from urlrules.rules import Rules
from urlrules.storage.model import Entry, Page, StoredOptions


@dataclass
class PageItem:
    """A kept page. A crawl's items add a field named after ``content``.

    ``links``, ``fields`` and ``chunks`` are there if the options ask for them.
    """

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
    published: str | None = field(default=None, kw_only=True)
    modified: str | None = field(default=None, kw_only=True)
    author: str | None = field(default=None, kw_only=True)
    if TYPE_CHECKING:  # The fields that options add.
        text: str | None = field(init=False)
        markdown: str | None = field(init=False)
        html: str | None = field(init=False)
        links: list[str] = field(init=False)
        fields: dict[str, str | None] = field(init=False)
        chunks: list[dict[str, Any]] = field(init=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """A crawl's own class is made on demand, so pickle cannot find it by name."""
        added = tuple(it.name for it in fields(self)[len(fields(PageItem)) :])
        return _blank_item, (added,), vars(self)


#: The fields that options add.
_ADDED: dict[str, Any] = {
    **dict.fromkeys(("text", "markdown", "html"), str | None),
    "links": list[str],
    "fields": dict[str, str | None],
    "chunks": list[dict[str, Any]],
}


@cache
def _item_class(added: tuple[str, ...]) -> Any:
    return make_dataclass("PageItem", [(name, _ADDED[name]) for name in added], bases=(PageItem,))


def _blank_item(added: tuple[str, ...]) -> object:
    return object.__new__(_item_class(added))


class Items:
    """Makes the items of one crawl from what its store holds."""

    def __init__(self, plan: StoredOptions) -> None:
        self._plan = plan
        asked = {"links": plan.links, "fields": plan.fields, "chunks": plan.chunk_size}
        names = [plan.content, *(name for name in asked if asked[name])]
        self._class = _item_class(tuple(name for name in names if name in _ADDED))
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
            extra.append([url for url in page.link_urls if url.startswith(("http://", "https://"))])
        if self._plan.fields:
            extra.append(page.fields or {})
        if size := self._plan.chunk_size:
            sections = [Section(*section) for section in page.sections]
            markdown = self._plan.content == "markdown"
            extra.append(
                chunk_page(entry.url, page.content or "", sections, size, markdown=markdown)
            )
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
            published=page.published,
            modified=page.modified,
            author=page.author,
        )
        return item
