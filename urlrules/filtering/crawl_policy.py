"""What the ``site`` spider makes of each URL that it discovers, and of each page it fetches."""

from collections.abc import Container

from urlrules.documents import formats
from urlrules.filtering.low_value import low_value_kind
from urlrules.filtering.unsafe import UnsafeLinks
from urlrules.filtering.url_filter import Kind, UrlFilter
from urlrules.frontier.frontier import MAX_REDIRECTS
from urlrules.frontier.policy import Offer
from urlrules.frontier.views import SITEMAP_KEY
from urlrules.options.definition import Options
from urlrules.outcome import Refusal
from urlrules.parse.media_types import FILE_EXTENSIONS, HTML_TYPES, is_wanted
from urlrules.rules import Rules
from urlrules.sitemaps.reader import Listing
from urlrules.storage.model import Entry, Link, Page, Source
from urlrules.traps.detector import repeats
from urlrules.urls.identity import ParamStripper, identity
from urlrules.urls.parts import host_of, origin_of

MAX_SITEMAP_LEVEL = 5


def kind_of(entry: Entry) -> Kind:
    return "sitemap" if entry.sitemap_level else "start" if entry.source == "start" else "page"


def reads_sitemaps(options: Options) -> bool:
    if options.depth == 0 or options.discover == "links":
        return False
    return bool(options.sitemap) or options.scope != "page"


def may_be_sitemap(entry: Entry, media_type: str) -> bool:
    """Whether a start URL's answer is to be tried as a sitemap or a feed."""
    if entry.source != "start" or media_type in HTML_TYPES:
        return False
    is_named = "sitemap" in entry.url.rpartition("/")[2].lower()
    return is_named or media_type.endswith(("/xml", "/rss+xml", "/atom+xml", "/rdf+xml", "gzip"))


class CrawlPolicy:
    """Adds to the URL filter what depends on the way to a URL, or on the page that it gave."""

    def __init__(self, options: Options, *, follows_redirects: bool = True) -> None:
        self._follows_redirects = follows_redirects
        self.options = options
        skipped = FILE_EXTENSIONS - formats.EXTENSIONS if options.documents else FILE_EXTENSIONS
        self.url_filter = UrlFilter(options, options.scope, skipped)
        self._removed: Container[str] = ()
        self._unsafe: UnsafeLinks | None = None
        self.stripper = ParamStripper(options.strip_params)
        self.internal = Rules(exclude=options.internal, ignore_case=options.ignore_case)

    def refuse_unsafe_links(self) -> None:
        """For a crawl with a credential, whose requests act in the user's name."""
        self._unsafe = UnsafeLinks(self.url_filter.rules.rules)

    @property
    def reads_link_text(self) -> bool:
        by_rules = self.url_filter.rules.reads_link_text or self.internal.reads_link_text
        return by_rules or self._unsafe is not None

    def set_removed(self, keys: Container[str]) -> None:
        self._removed = keys

    def is_removed(self, key: str) -> bool:
        return key in self._removed

    def key(self, url: str) -> str:
        return self.stripper.key(url)

    def follow(self, link: Link, parent: Entry, page: Page) -> Offer:
        url, text = link
        entry = Entry(url, parent.depth + 1, "link", parent.url, link_text=text)
        entry.hops = parent.hops + 1
        if url in page.chained:
            entry.chain = parent.chain + 1
        key, _ = self.admit(entry)
        if entry.state == "queued" and page.nofollow:
            entry.skip("nofollow")
        elif entry.state == "queued" and url in page.trapped:
            entry.skip(*self._trap("variants", "variants of a page had no new content"))
        return key, entry

    def redirect(self, parent: Entry, target: str) -> Offer:
        entry = Entry(
            target,
            parent.depth,
            parent.source,
            parent.url,
            link_text=parent.link_text,
            lastmod=parent.lastmod,
            hops=max(parent.hops, 1),
            sitemap_level=parent.sitemap_level,
            guessed=parent.guessed,
            chain=parent.chain,
            redirects=parent.redirects + 1,
            orphan=parent.orphan,
        )
        key, _ = self.admit(entry)
        if entry.state == "queued" and not self._follows_redirects:
            entry.skip("excluded", "REDIRECT_ENABLED", "Only a redirect leads to it.")
        elif entry.state == "queued" and entry.redirects > MAX_REDIRECTS:
            entry.skip("failed", None, f"It is at the end of over {MAX_REDIRECTS} redirects.")
        return key, entry

    def feeds(self, parent: Entry, page: Page) -> list[Offer]:
        """The feeds that a page names, to be read as sitemaps whose absence is no failure."""
        if not reads_sitemaps(self.options) or parent.hops or page.nofollow:
            return []
        # The feed that lies under an article's own URL is that of its comments.
        comments = parent.url.removesuffix("/") + "/" if page.published and parent.depth else "\0"
        return [
            self.admit(Entry(url, parent.depth, "link", parent.url, sitemap_level=1, guessed=True))
            for url in page.feeds
            if not url.startswith(comments)
        ]

    def listed(self, listing: Listing, url: str, sitemap: Entry) -> Offer:
        if not listing.is_sitemap:
            return self.admit(
                Entry(
                    url, sitemap.depth + 1, "sitemap", sitemap.url, lastmod=listing.lastmod, hops=1
                )
            )
        # An index speaks for its own host, wherever that is, and for no other outside the scope.
        beside = url.startswith(("http://", "https://")) and host_of(url) == host_of(sitemap.url)
        source: Source = "start" if beside and sitemap.source == "start" else "sitemap"
        entry = Entry(
            url, sitemap.depth, source, sitemap.url, sitemap_level=sitemap.sitemap_level + 1
        )
        key, _ = self.admit(entry)
        if entry.state == "queued" and entry.sitemap_level > MAX_SITEMAP_LEVEL:
            entry.skip("too-large", None, f"Sitemap indexes go over {MAX_SITEMAP_LEVEL} deep.")
        return key, entry

    def may_leave_site(self, entry: Entry) -> bool:
        """Whether it may be fetched from outside the scope."""
        if entry.guessed and entry.referrer:
            return entry.url.startswith(f"{origin_of(entry.referrer)}/")
        if entry.sitemap_level:
            return entry.source == "start"
        if entry.source == "start":
            return not entry.redirects
        return entry.hops <= self.options.external_hops

    def admit(self, entry: Entry) -> Offer:
        found, kind, may_leave_site = entry.url, kind_of(entry), self.may_leave_site(entry)
        if found.startswith(("http://", "https://")) and not entry.sitemap_level:
            entry.url = self.stripper.strip(found)
        filtered = self.url_filter.decide(
            entry.url, entry.link_text, kind, may_leave_site=may_leave_site
        )
        if entry.url != found:
            unstripped = self.url_filter.decide(
                found, entry.link_text, kind, may_leave_site=may_leave_site
            )
            if unstripped.refusal and unstripped.refusal.reason == "excluded" and filtered.fetch:
                entry.url, filtered = found, unstripped
        key = identity(filtered.form)
        if filtered.inside:
            entry.hops = 0
        entry.wanted = filtered.refusal is None
        refusal = self._bar(key, entry, kind) if filtered.fetch else filtered.refusal
        if refusal:
            entry.skip(*refusal)
        return SITEMAP_KEY + key if entry.sitemap_level else key, entry

    def refusal(self, entry: Entry, page: Page) -> Refusal | None:
        kind = kind_of(entry)
        if not entry.wanted or self.url_filter.rules.reads_media_type:
            filtered = self.url_filter.decide(
                entry.url, entry.link_text, kind, may_leave_site=True, media_type=page.content_type
            )
            if filtered.refusal:
                return filtered.refusal
        if page.noindex:
            return Refusal("noindex")
        if page.unrendered:
            return Refusal("needs-browser", None, page.unrendered)
        if page.length is not None and page.length < self.options.min_text:
            return Refusal("thin", None, f"It has {page.length:,} characters of text.")
        return None

    def type_refusal(self, entry: Entry, media_type: str) -> Refusal | None:
        """Why the body of a page is not worth downloading, told by its headers."""
        rules = self.url_filter.rules
        if rules.reads_media_type:
            filtered = self.url_filter.decide(
                entry.url,
                entry.link_text,
                kind_of(entry),
                may_leave_site=True,
                media_type=media_type,
            )
            if not filtered.fetch:
                return filtered.refusal
        may_be_document = media_type in formats.MEDIA_TYPES or media_type in formats.VAGUE_TYPES
        if (self.options.documents and may_be_document) or may_be_sitemap(entry, media_type):
            return None
        return self.unwanted(entry.url, media_type)

    def unwanted(self, url: str, media_type: str) -> Refusal | None:
        """Why a body that is neither a document to convert nor a sitemap is no page either."""
        if is_wanted(self.url_filter.rules, url, media_type):
            return None
        return Refusal("content-type", None, f"It is {media_type}, which no include asks for.")

    def request_refusal(self, url: str, kind: Kind) -> Refusal | None:
        """Why a request that did not come through the frontier is not to be made."""
        for form in {url, self.stripper.strip(url)}:
            filtered = self.url_filter.decide(form, "", kind, may_leave_site=kind != "page")
            if not filtered.fetch:
                return filtered.refusal
        if self._unsafe and (refusal := self._unsafe.refusal(url, is_link=kind == "page")):
            return refusal
        is_removed = kind == "page" and self.key(url) in self._removed
        return Refusal("removed") if is_removed else None

    def method_refusal(self, method: str) -> Refusal | None:
        """Applications read by POST too, but these methods only ever change something."""
        if self._unsafe and method in ("DELETE", "PUT", "PATCH"):
            return Refusal("unsafe", method)
        return None

    def is_internal(self, entry: Entry, page: Page) -> bool:
        rules = self.internal
        return bool(rules.rules and rules.matching(entry.url, entry.link_text, page.content_type))

    def _bar(self, key: str, entry: Entry, kind: Kind) -> Refusal | None:
        """The stages that follow the rules."""
        options, unsafe = self.options, self._unsafe
        if unsafe and (
            refusal := unsafe.refusal(entry.url, entry.link_text, is_link=kind == "page")
        ):
            return refusal
        if kind == "page" and options.skip_low_value and (what := low_value_kind(entry.url)):
            return Refusal("low-value", what)
        if key in self._removed:
            return Refusal("removed")
        if kind == "page" and (trap := self._trap_in(entry)):
            return trap
        if options.depth is not None and entry.depth > options.depth:
            return Refusal("depth")
        return None

    def _trap_in(self, entry: Entry) -> Refusal | None:
        options, url = self.options, entry.url
        if len(url) > options.trap_url_length > 0:
            return self._trap("url_length", "characters are the most for a URL")
        if url.count("&") >= options.trap_params > 0:
            return self._trap("params", "parameters are the most for a URL")
        if entry.chain > options.trap_chain > 0:
            return self._trap("chain", "pages in a row had no new content")
        if entry.depth > options.trap_depth > 0:
            return self._trap("depth", "clicks are the most from a start URL")
        if url.count("/") > options.trap_repeats + 2 > 2 and (
            repeats(url.partition("?")[0].split("/", 2)[2]) > options.trap_repeats
        ):
            return self._trap("repeats", "times in a row are the most for a path's segments")
        return None

    def _trap(self, guard: str, what: str) -> Refusal:
        name = f"trap_{guard}"
        return Refusal("trap", name, f"{getattr(self.options, name):,} {what}; {name} sets that.")
