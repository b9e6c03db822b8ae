"""When a page was published and modified, and by whom, as its own markup says."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node

from urlrules.extract.dates import iso_date
from urlrules.parse.json_ld import LinkedData, is_page_type

METADATA_SELECTOR = 'meta[content], script[type^="application/ld+json" i]'
"""The elements that `metadata_of` reads."""

# The names of meta tags, the most trusted first.
_META_NAMES = {
    "published": "article:published_time og:article:published_time og:published_time"
    " citation_publication_date citation_date dcterms.issued dc.date.issued datepublished"
    " parsely-pub-date sailthru.date pubdate publishdate publish_date publish-date published-date"
    " publication_date published_time published_at published og:publish_date dcterms.created"
    " cxenseparse:publishtime dc.date.created dcterms.date dc.date date",
    "modified": "article:modified_time og:article:modified_time og:updated_time dcterms.modified"
    " dc.date.modified datemodified last-modified lastmod last_modified updated_at updated revised",
    "author": "citation_author author article:author og:article:author dcterms.creator dc.creator"
    " parsely-author sailthru.author cxenseparse:author og:author",
}
_RANKS = {
    name: (field, rank)
    for field, names in _META_NAMES.items()
    for rank, name in enumerate(names.split())
}
# A Twitter card may name the author in a pair of tags, a label and then its value.
_CARD_LABELS = {"twitter:label1": "twitter:data1", "twitter:label2": "twitter:data2"}
_NOT_A_NAME = re.compile(r"https?:|www\.|[/#@]|\{\{|[\W\d]*$|(?:null|undefined|none)$", re.I)
_BY = re.compile(r"^by:? ", re.I)


class Metadata(NamedTuple):
    """A page's dates in ISO 8601 and its authors with commas between. None if it does not say."""

    published: str | None = None
    modified: str | None = None
    author: str | None = None


def read_metadata(tree: Node) -> Metadata:
    """The metadata of a parsed page that still has its scripts."""
    return metadata_of(tree.select(METADATA_SELECTOR))


def metadata_of(elements: Iterable[Element]) -> Metadata:
    """The metadata in a page's `meta` and JSON-LD `script` elements. Others are ignored."""
    scripts = []
    byline = None
    tags: dict[tuple[str, int], list[str]] = {}
    for element in elements:
        if element.tag == "meta":
            name = element.attr("name")
            if key := _meta_key(element):
                tags.setdefault(key, []).append(element.attr("content") or "")
            elif name in _CARD_LABELS and element.attr("content") == "Written by":
                byline = _CARD_LABELS[name]
            elif name and name == byline:
                tags["author", len(_RANKS)] = [element.attr("content") or ""]
        elif (element.attr("type") or "").lower().startswith("application/ld+json"):
            scripts.append(element.text)
    if not scripts and not tags:
        return Metadata()
    data = LinkedData(scripts)

    def candidates(field: str, *properties: str) -> Iterator[list[str]]:
        yield from data.values(*properties)
        yield from (tags[key] for key in sorted(tags) if key[0] == field)

    return Metadata(
        _first_date(candidates("published", "datePublished", "uploadDate", "dateCreated")),
        _first_date(candidates("modified", "dateModified")),
        next(filter(None, map(_authors, candidates("author", "author"))), None),
    )


def _meta_key(meta: Element) -> tuple[str, int] | None:
    for attribute in ("property", "name", "http-equiv"):
        if (name := meta.attr(attribute)) and (key := _RANKS.get(name.strip().lower())):
            return key
    key = _RANKS.get((meta.attr("itemprop") or "").lower())
    if key and (item := meta.closest("[itemscope]")):
        # A review, a comment or one teaser of many has a date and an author of its own.
        nested = item.attr("itemprop") not in (None, "mainEntity", "blogPost")
        kind = (item.attr("itemtype") or "").rpartition("/")[2]
        if nested or not is_page_type(kind) or _has_a_twin(item):
            return None
    return key


def _has_a_twin(item: Element) -> bool:
    kind = item.attr("itemtype")
    neighbours = (*islice(item.previous_siblings, 2), *islice(item.next_siblings, 2))
    return any(isinstance(n, Element) and n.attr("itemtype") == kind for n in neighbours)


def _first_date(candidates: Iterable[list[str]]) -> str | None:
    return next(filter(None, (iso_date(text) for texts in candidates for text in texts)), None)


def _authors(written: list[str]) -> str:
    names = (_BY.sub("", " ".join(unescape(name).split()).strip(", ")) for name in written)
    return ", ".join(dict.fromkeys(name for name in names if not _NOT_A_NAME.match(name)))
