"""The values that a crawl stores. Fields are saved by position: add new ones at the end."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

FORMAT_VERSION = 2

State = Literal["queued", "waiting", "kept", "skipped"]
Source = Literal["start", "sitemap", "link"]
Change = Literal["new", "changed", "unchanged", "gone"]


class Link(NamedTuple):
    """An absolute URL on a page, with its text where rules read that."""

    url: str
    text: str = ""

    @classmethod
    def unpack(cls, stored: str) -> "Link":
        url, _, text = stored.partition("\t")
        return cls(url, text)

    def pack(self) -> str:
        """The stored form, which for a link without text is its URL."""
        return f"{self.url}\t{self.text}" if self.text else self.url


class Entry(Struct, array_like=True, gc=False):
    """One discovered URL, and what has become of it in this round.

    A ``waiting`` page has been fetched, and is a duplicate or not depending on its canonical URL.
    """

    url: str
    depth: int = 0
    source: Source = "start"
    referrer: str | None = None
    state: State = "queued"
    reason: str | None = None
    rule: str | None = None
    detail: str | None = None
    link_text: str = ""
    lastmod: str | None = None
    #: False when the rules let it be read for its links but not kept.
    wanted: bool = True
    #: Links followed since the crawl's scope was left.
    hops: int = 0
    #: 0 for a page, 1 for a sitemap or a feed, one more for each index above it.
    sitemap_level: int = 0
    #: A sitemap that nobody named, whose absence is no failure.
    guessed: bool = False
    #: How many pages that differ only in numbers led here, one from the other.
    chain: int = 0
    redirects: int = 0
    target: str | None = None
    #: Its turn in the queue has come and gone, so no later link can change the outcome.
    visited: bool = False
    attempts: int = 0
    loops: int = 0
    status: int = 0
    #: Skipped for a cause that may pass, which is no evidence that the page is gone.
    outage: bool = False
    hash: str = ""
    #: A digest of all that the item says of the page, which tells changed from unchanged.
    stamp: str = ""
    size: int = 0
    change: Change | None = None
    canonical: str | None = None
    waiters: tuple[str, ...] = ()
    #: Nothing led to it in this round. It is requested because the last good crawl had it.
    orphan: bool = False
    #: Its content or links differ from the last good crawl's, whatever the ``stamp`` says.
    edited: bool = False
    #: Most of what it said in the last good crawl is gone.
    replaced: bool = False
    #: A better spelling of its URL may yet answer, so it waits for the others of its depth.
    awaits_twins: bool = False
    #: For a page that is ``gone``: what this round made of its URL, if it met it at all.
    met: "Entry | None" = None
    #: As in its `Page`, so that hints need not read every page.
    load_more: str | None = None
    #: A temporary store's page went straight to the output, which saves a row in "sent".
    emitted: bool = False

    def skip(self, reason: str, rule: str | None = None, detail: str | None = None) -> None:
        self.state, self.reason, self.rule, self.detail = "skipped", reason, rule, detail

    def requeue(self) -> None:
        self.state, self.reason, self.rule, self.detail = "queued", None, None, None
        self.visited = self.outage = False
        self.target = None

    @property
    def as_met(self) -> "Entry":
        """The entry with the outcome of this round, which that of a ``gone`` page hides."""
        return self.met or self

    @property
    def is_row(self) -> bool:
        """Whether users hear of it: a sitemap is mentioned only when it was named and not read."""
        if not self.sitemap_level:
            return True
        return self.state != "kept" and not self.guessed and self.reason != "redirect"

    @property
    def tally(self) -> str:
        """The counter that this entry adds one to."""
        if self.state == "queued":
            return "queued-guess" if self.guessed else f"queued/{self.depth}"
        if not self.is_row:
            return "sitemaps"
        if self.state == "skipped":
            return f"skipped/{self.reason}"
        return "gone" if self.change == "gone" else self.state


class Page(Struct, array_like=True, gc=False):
    """What a response said. It outlives the round, and stands in when the server answers 304.

    ``links`` holds packed `Link` values.
    """

    status: int
    links: list[str] = []
    redirect: str | None = None
    content_type: str | None = None
    title: str | None = None
    description: str | None = None
    language: str | None = None
    canonical: str | None = None
    content: str | None = None
    #: Characters of main text; None for a document that is not read as text.
    length: int | None = None
    hash: str = ""
    fetched_at: str | None = None
    rendered: bool = False
    noindex: bool = False
    nofollow: bool = False
    #: Why a page that needs JavaScript was not rendered.
    unrendered: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    #: The URLs of pagination links on a page with no new content, and those that are refused.
    chained: frozenset[str] = frozenset()
    trapped: frozenset[str] = frozenset()
    round: int = 0
    #: A digest of the options under which it was read.
    reading: str = ""
    published: str | None = None
    modified: str | None = None
    author: str | None = None
    fields: dict[str, str | None] | None = None
    #: Each heading's offset in ``content``, level, title and anchor, if chunks are made.
    sections: list[tuple[int, int, str, str | None]] = []
    feeds: list[str] = []
    #: Why some or all of its content is missing, in a few words.
    shortfall: str | None = None
    asks_for_password: bool = False
    says_not_found: bool = False
    #: CSS for its "load more" control; empty if it has one that no simple CSS singles out.
    load_more: str | None = None

    @property
    def link_urls(self) -> list[str]:
        return list(dict.fromkeys(Link.unpack(link).url for link in self.links))


class StoredOptions(Struct):
    """The options that a stored crawl remembers."""

    sites: list[str]
    #: A digest of every option that decides which pages are kept, the caps aside.
    digest: str
    rules: dict[str, list[str]]
    strip_params: list[str]
    ignore_case: bool = False
    content: str = "text"
    links: bool = False
    max_pages: int | None = None
    max_bytes: int | None = None
    #: A digest of the options that say where the crawl goes: start URLs, scope and sitemaps.
    area: str = ""
    trap_variants: int | None = None
    fields: bool = False
    chunk_size: int | None = None
    #: The other options that decide on URLs and are not at their defaults. None in format 1.
    others: dict[str, Any] | None = None
    #: The start URLs, or None where there are too many to list here.
    starts: list[str] | None = None
    #: No start URL was given, so they follow from the includes.
    starts_implied: bool = False
    #: The crawl had a login of some kind, so it refused unsafe links.
    has_login: bool = False

    @property
    def item_shape(self) -> tuple[object, ...]:
        """The options that change every item without changing the stored page."""
        return self.links, self.chunk_size

    def matches(self, other: "StoredOptions") -> bool:
        """Whether workers with the two plans can share a round."""
        caps = self.max_pages, self.max_bytes
        return self.digest == other.digest and caps == (other.max_pages, other.max_bytes)


class Baseline(Struct):
    """The last good crawl, against which a resync is judged."""

    round: int
    #: The options under which it was last found out which of its pages are within reach.
    plan: StoredOptions
    #: Pages have been removed since then.
    removals: bool = False
    #: A start URL answered.
    started: bool = True


class Review(Struct):
    """The judgement on a resync. Until there is one, none of its items is emitted."""

    #: Why it looks like an outage; None if it is accepted.
    held: str | None = None
    #: Pages that are kept although nothing led to them.
    orphans: int = 0


class Crawl(Struct):
    """Where a stored crawl stands. A round is one crawl of the site; a resync starts the next."""

    plan: StoredOptions
    round: int = 1
    finished: bool = False
    #: A round that no worker has begun, and whose plan the first one sets.
    open: bool = False
    #: Removals have changed since the round began.
    stale: bool = False
    #: None where there is no earlier crawl to protect.
    baseline: Baseline | None = None
    review: Review | None = None

    @property
    def is_held(self) -> bool:
        return bool(self.review and self.review.held)

    @property
    def stands(self) -> bool:
        """Whether this round, and not the one before, says what the site is."""
        return self.baseline is None or (self.review is not None and self.review.held is None)
