"""Content extraction beside trafilatura, on documentation sites read from Debian packages.

    python benchmarks/content.py [--pages N] [--no-peer] [SITE ...]

The reference for a page is the site's own content container. The selectors that name it are
model-labelled, and urlrules never sees them. Everything else in the body counts as navigation.
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import trafilatura
import turbohtml
from turbohtml import Text

from urlrules.extract.tree import outermost
from urlrules.parse.parser import ParseConfig, parse

if TYPE_CHECKING:
    from benchmarks.harness.bench import Bench


class Site(NamedTuple):
    package: str
    folder: str
    content: str
    """Selects the containers of the main content. A page without any is not measured."""
    navigation: str = ""
    """Selects what the site's template puts inside those containers."""
    tuned_on: bool = True


DOCBOOK = "body > div:not(.navheader):not(.navfooter)"
SITES = {
    "python": Site("python3.11-doc", "doc/python3.11/html", "div.body"),
    "postgresql": Site("postgresql-doc-15", "doc/postgresql-doc-15/html", DOCBOOK),
    "django": Site("python-django-doc", "doc/python-django-doc/html", "#yui-main"),
    "sqlite": Site("sqlite3-doc", "doc/sqlite3", "body", "body > div.nosearch:has(.mainmenu)"),
    "git": Site("git-doc", "doc/git-doc", "#header, #content"),
    "apache": Site(
        "apache2-doc", "doc/apache2-doc/manual/en", "#page-content", "#quickview, .toplang"
    ),
    "debian-reference": Site("debian-reference-en", "debian-reference", DOCBOOK),
    "node": Site("nodejs-doc", "doc/nodejs/api", "#apicontent"),
    "handbook": Site(
        "debian-handbook", "doc/debian-handbook/html/en-US", "body > div:not(#banner)"
    ),
    "eigen": Site("libeigen3-doc", "doc/libeigen3-dev/html", "div.headertitle, div.contents"),
    "maxima": Site("maxima-doc", "doc/maxima-doc/html", "body", "div.header, div.nav-panel"),
    "exim": Site(
        "exim4-doc-html",
        "doc/exim4-doc-html/spec_html",
        "#content",
        ".previous_page, .next_page, .toc_page",
    ),
    "erlang": Site("erlang-doc", "doc/erlang-doc", "#content", "div.footer"),
    "mkdocs": Site("mkdocs-doc", "doc/mkdocs/html", "div.col-md-9", tuned_on=False),
    "glib": Site("libglib2.0-doc", "gtk-doc/html/glib", "body > div:not(.footer)", tuned_on=False),
    "gnuplot": Site(
        "gnuplot-doc", "doc/gnuplot/htmldocs", "body", "div.navigation, address", tuned_on=False
    ),
    "cppreference": Site(
        "cppreference-doc-en-html",
        "cppreference/doc/html/en",
        "#firstHeading, #mw-content-text",
        ".t-navbar",
        tuned_on=False,
    ),
    "commons-lang": Site(
        "libcommons-lang3-java-doc", "doc/libcommons-lang3-java/api", "main", tuned_on=False
    ),
}

SAMPLE = 30
"""Pages of each site in ``python -m benchmarks``."""
URL = "https://docs.example/page.html"
HEADERS = {b"content-type": [b"text/html; charset=utf-8"]}
# Besides code: the line numbers of Doxygen and GTK-Doc, and Doxygen's hidden tooltips.
NOT_TEXT = "script, style, span.lineno, td.listing_lines, div.ttc"
WORD_BREAKS = (
    "address,article,aside,blockquote,br,caption,center,dd,details,div,dl,dt,figcaption,figure,"
    "footer,form,h1,h2,h3,h4,h5,h6,header,hr,li,nav,ol,option,p,pre,section,summary,table,td,text,"
    "th,tr,ul"
)
FENCED = re.compile(r"(`{3,}|~{3,})[^\n`]*\n(.*?)\n[ \t>]*\1", re.DOTALL)
HEADING = re.compile(r"^[ \t>*+\d.-]*#{1,6} (.*)", re.MULTILINE)
LINK_TARGET = re.compile(
    r"""\]\((?:<[^>]*>|(?:\\.|[^\s()]|\([^\s()]*\))*)(?: "(?:\\.|[^"])*")?\)"""
)


def count_words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text))


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


class Reference(NamedTuple):
    content: Counter[str]
    navigation: Counter[str]
    code: list[str]
    headings: list[str]


def read_reference(html: bytes, site: Site) -> Reference | None:
    body = turbohtml.parse(html.decode(errors="replace")).select_one("body")
    if body is None:
        return None
    body.remove(NOT_TEXT)
    for node in body.select(WORD_BREAKS):
        node.insert_before(Text(" "))
        node.insert_after(Text(" "))
    everything = count_words(body.text)
    if site.navigation:
        body.remove(site.navigation)
    containers = [body] if body.matches(site.content) else outermost(body, site.content)
    content = count_words(" ".join(node.text for node in containers))
    if not content:
        return None

    def texts(selector: str) -> list[str]:
        nodes = (node for container in containers for node in container.select(selector))
        return [text for node in nodes if (text := letters(node.text))]

    return Reference(content, everything - content, texts("pre"), texts("h1,h2,h3,h4,h5,h6"))


@dataclass
class Share:
    part: int = 0
    whole: int = 0

    def add(self, part: int, whole: int) -> None:
        self.part += part
        self.whole += whole

    def __str__(self) -> str:
        return f"{self.part / self.whole:.1%}" if self.whole else "-"


Convert = Callable[[bytes], str]


class Score:
    """One tool's results on one site."""

    def __init__(self, to_text: Convert, to_markdown: Convert) -> None:
        self.converters = (to_text, to_markdown)
        self.words, self.navigation, self.code, self.headings = Share(), Share(), Share(), Share()
        self.pages = self.halved = 0
        self.seconds = [0.0, 0.0]

    def measure(self, html: bytes, reference: Reference) -> None:
        text, markdown = (self._timed(form, html) for form in range(2))
        words = count_words(text)
        kept = (words & reference.content).total()
        self.pages += 1
        self.halved += kept * 2 <= reference.content.total()
        self.words.add(kept, reference.content.total())
        extra = (words - reference.content) & reference.navigation
        self.navigation.add(extra.total(), reference.navigation.total())
        fenced = Counter(letters(block) for _, block in FENCED.findall(markdown))
        self.code.add((fenced & Counter(reference.code)).total(), len(reference.code))
        lines = HEADING.findall(FENCED.sub("", markdown))
        headings = Counter(letters(LINK_TARGET.sub("", line)) for line in lines)
        self.headings.add((headings & Counter(reference.headings)).total(), len(reference.headings))

    def _timed(self, form: int, html: bytes) -> str:
        start = time.process_time()
        output = self.converters[form](html)
        self.seconds[form] += time.process_time() - start
        return output

    def cells(self, peer: "Score | None" = None) -> list[object]:
        times = [f"{seconds / self.pages * 1000:.2f}" for seconds in self.seconds]
        if peer:
            ratios = (
                theirs / ours for theirs, ours in zip(peer.seconds, self.seconds, strict=True)
            )
            times = [f"{ms} ({ratio:.1f}×)" for ms, ratio in zip(times, ratios, strict=True)]
        shares = [self.navigation, self.code, self.headings]
        return [self.pages, self.words, self.halved, *shares, *times]


def with_urlrules(form: Literal["text", "markdown"]) -> Convert:
    config = ParseConfig(form)
    return lambda html: parse(URL, HEADERS, html, config).content or ""


def with_trafilatura(form: Literal["txt", "markdown"]) -> Convert:
    links = form == "markdown"

    def convert(html: bytes) -> str:
        try:
            return trafilatura.extract(html, URL, output_format=form, include_links=links) or ""
        except ValueError:  # lxml refuses a page with control characters.
            return ""

    return convert


def pages_of(site: Site, most: int | None) -> list[Path]:
    paths = sorted(
        path for path in Path("/usr/share", site.folder).rglob("*.html") if path.exists()
    )
    if not paths:
        raise SystemExit(f"No pages in /usr/share/{site.folder}: apt-get install {site.package}")
    return random.Random(0).sample(paths, min(most or len(paths), len(paths)))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Measure content extraction beside trafilatura.")
    parser.add_argument("sites", nargs="*", metavar="SITE", help=", ".join(SITES))
    parser.add_argument("--pages", type=int, help="a seeded sample of each site (default: all)")
    parser.add_argument("--no-peer", action="store_true", help="leave trafilatura out")
    arguments = parser.parse_args(argv)
    if unknown := set(arguments.sites) - set(SITES):
        parser.error(f"unknown site {unknown.pop()!r}: choose from {', '.join(SITES)}")
    converters = [(with_urlrules("text"), with_urlrules("markdown"))]
    if not arguments.no_peer:
        converters.append((with_trafilatura("txt"), with_trafilatura("markdown")))
    for pair in converters:
        for convert in pair:
            convert(b"<html><body><p>Imports and caches are not part of the measurement.")
    columns = ["site", "tool", "pages", "words kept", "pages losing half", "navigation left"]
    columns += ["code blocks", "headings", "text, ms", "Markdown, ms"]
    print_row(*columns)
    print_row(*["---"] * len(columns))
    for name in arguments.sites or SITES:
        site = SITES[name]
        scores = [Score(*pair) for pair in converters]
        for path in pages_of(site, arguments.pages):
            html = path.read_bytes()
            if reference := read_reference(html, site):
                for score in scores:
                    score.measure(html, reference)
        ours, *peers = scores
        print_row(name if site.tuned_on else f"{name} (held out)", "urlrules", *ours.cells(*peers))
        for peer in peers:
            print_row("", "trafilatura", *peer.cells())


def run(bench: "Bench") -> None:
    main([*bench.sites, f"--pages={SAMPLE}", *([] if bench.peers else ["--no-peer"])])


if __name__ == "__main__":
    main()
