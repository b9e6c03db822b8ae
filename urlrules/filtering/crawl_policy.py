"""What the ``site`` spider makes of each URL that it discovers, and of each page it fetches."""

from collections.abc import Container

from urlrules.filtering.low_value import low_value_kind
from urlrules.filtering.url_filter import Gate, Kind
from urlrules.frontier.frontier import MAX_REDIRECTS, Offer
from urlrules.frontier.views import SITEMAP_KEY
from urlrules.options.definition import Options
from urlrules.outcome import Ruling
from urlrules.parse.links import origin_of
from urlrules.parse.media_types import FILE_EXTENSIONS
from urlrules.rules import Rules
from urlrules.sitemaps.reader import Listing
from urlrules.storage.model import Entry, Page, Source
from urlrules.storage.transaction import host_of
from urlrules.traps.detector import repeats
from urlrules.urls.identity import ParamStripper, identity

MAX_SITEMAP_NESTING = 5


def kind_of(entry: Entry) -> Kind:
    return "sitemap" if entry.nesting else "start" if entry.source == "start" else "page"


class SiteJudge:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.gate = Gate(options, options.scope, FILE_EXTENSIONS)
        self.removed: Container[str] = ()
        self.stripper = ParamStripper(options.strip_params)
        self.internal = Rules(exclude=options.internal, ignore_case=options.ignore_case)

    def follow(self, link: str, parent: Entry, page: Page) -> Offer:
        url, _, text = link.partition("\t")
        entry = Entry(url, parent.depth + 1, "link", parent.url, link_text=text)
        entry.hops = parent.hops + 1
        if link in page.chained:
            entry.chain = parent.chain + 1
        key, _ = self.admit(entry)
        if entry.state == "queued" and page.nofollow:
            entry.skip("nofollow")
        elif entry.state == "queued" and link in page.trapped:
            entry.skip(*self._trap("variants", "variations of a page brought nothing new"))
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
            nesting=parent.nesting,
            guessed=parent.guessed,
            chain=parent.chain,
            redirects=parent.redirects + 1,
            orphan=parent.orphan,
        )
        key, _ = self.admit(entry)
        if entry.state == "queued" and entry.redirects > MAX_REDIRECTS:
            entry.skip("failed", None, f"It is at the end of over {MAX_REDIRECTS} redirects.")
        return key, entry

    def listed(self, listing: Listing, url: str, sitemap: Entry) -> Offer:
        if not listing.is_sitemap:
            return self.admit(
                Entry(url, 1, "sitemap", sitemap.url, lastmod=listing.lastmod, hops=1)
            )
        # An index speaks for its own host, wherever that is, and for no other outside the scope.
        beside = url.startswith(("http://", "https://")) and host_of(url) == host_of(sitemap.url)
        source: Source = "start" if beside and sitemap.source == "start" else "sitemap"
        entry = Entry(url, 0, source, sitemap.url, nesting=sitemap.nesting + 1)
        key, _ = self.admit(entry)
        if entry.state == "queued" and entry.nesting > MAX_SITEMAP_NESTING:
            entry.skip("too-large", None, f"Sitemap indexes go over {MAX_SITEMAP_NESTING} deep.")
        return key, entry

    def roams(self, entry: Entry) -> bool:
        """Whether it may be fetched from outside the scope."""
        if entry.guessed and entry.referrer:
            return entry.url.startswith(f"{origin_of(entry.referrer)}/")
        if entry.nesting:
            return entry.source == "start"
        if entry.source == "start":
            return not entry.redirects
        return entry.hops <= self.options.external_hops

    def admit(self, entry: Entry) -> Offer:
        found, kind, roams = entry.url, kind_of(entry), self.roams(entry)
        if found.startswith(("http://", "https://")) and not entry.nesting:
            entry.url = self.stripper.strip(found)
        decision = self.gate.decide(entry.url, entry.link_text, kind, roams=roams)
        if entry.url != found:
            unstripped = self.gate.decide(found, entry.link_text, kind, roams=roams)
            if unstripped.ruling and unstripped.ruling.reason == "excluded" and decision.fetch:
                entry.url, decision = found, unstripped
        key = identity(decision.form)
        if decision.inside:
            entry.hops = 0
        entry.wanted = decision.ruling is None
        ruling = self._bar(key, entry, kind) if decision.fetch else decision.ruling
        if ruling:
            entry.skip(*ruling)
        return SITEMAP_KEY + key if entry.nesting else key, entry

    def refusal(self, entry: Entry, page: Page) -> Ruling | None:
        kind = kind_of(entry)
        if not entry.wanted or self.gate.rules.reads_media_type:
            decision = self.gate.decide(
                entry.url, entry.link_text, kind, roams=True, media_type=page.content_type
            )
            if decision.ruling:
                return decision.ruling
        if page.noindex:
            return Ruling("noindex")
        if page.unrendered:
            return Ruling("needs-browser", None, page.unrendered)
        if page.length is not None and page.length < self.options.min_text:
            return Ruling("thin", None, f"It has {page.length:,} characters of text.")
        return None

    def is_internal(self, entry: Entry, page: Page) -> bool:
        rules = self.internal
        return bool(rules.rules and rules.matching(entry.url, entry.link_text, page.content_type))

    def _bar(self, key: str, entry: Entry, kind: Kind) -> Ruling | None:
        """The stages that follow the rules."""
        options = self.options
        if kind == "page" and options.skip_low_value and (what := low_value_kind(entry.url)):
            return Ruling("low-value", what)
        if key in self.removed:
            return Ruling("removed")
        if kind == "page" and (trap := self._trap_in(entry)):
            return trap
        if options.depth is not None and entry.depth > options.depth:
            return Ruling("depth")
        return None

    def _trap_in(self, entry: Entry) -> Ruling | None:
        options, url = self.options, entry.url
        if len(url) > options.trap_url_length > 0:
            return self._trap("url_length", "characters are the most for a URL")
        if url.count("&") >= options.trap_params > 0:
            return self._trap("params", "parameters are the most for a URL")
        if entry.chain > options.trap_chain > 0:
            return self._trap("chain", "pages in a row differed only in numbers")
        if entry.depth > options.trap_depth > 0:
            return self._trap("depth", "clicks are the most from a start URL")
        if url.count("/") > options.trap_repeats + 2 > 2 and (
            repeats(url.partition("?")[0].split("/", 2)[2]) > options.trap_repeats
        ):
            return self._trap("repeats", "times in a row are the most for a path's segments")
        return None

    def _trap(self, guard: str, what: str) -> Ruling:
        name = f"trap_{guard}"
        return Ruling("trap", name, f"{getattr(self.options, name):,} {what}; {name} sets that.")
