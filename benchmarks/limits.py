"""Cost below the limits, and how soon what is past them is refused, under caps on both."""

import gzip
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from statistics import median

from benchmarks.harness import programs
from benchmarks.harness.bench import Bench, Failed, net_cpu
from benchmarks.harness.figures import ratio, row, say, spread
from benchmarks.harness.generated import generated
from benchmarks.harness.generator import Shape
from benchmarks.harness.process import Command, Run
from urlrules.options.definition import Options
from urlrules.parse.limits import MAX_ELEMENTS
from urlrules.rules.rule import MAX_RULE_LENGTH
from urlrules.rules.ruleset import MAX_RULES
from urlrules.site.scrapy_settings import _DEFAULTS

MEMORY, SECONDS = 1_500_000_000, 60
MAX_SIZE = _DEFAULTS["DOWNLOAD_MAXSIZE"]
_HEAD = b"<!doctype html><title>A page</title><body>"
_PARAGRAPH = b"<p>" + b"A plain sentence with <b>one</b> bold word. " * 5 + b"</p>\n"


def of_size(size: int) -> bytes:
    return _HEAD + _PARAGRAPH * (size // len(_PARAGRAPH))


def with_links(count: int, copy: int = 0) -> bytes:
    links = (b'<a href="/no/%d-%d">A link</a> ' % (copy, number) for number in range(count))
    return _HEAD + b"".join(links)


def nested(depth: int) -> bytes:
    return _HEAD + b"<div>A word. " * depth + b"</div>" * depth


def table(size: int) -> bytes:
    cells = b"<tr><td>123456</td><td>A name</td><td>12.50</td><td>A short note</td></tr>\n"
    return _HEAD + b"<table>" + cells * (size // len(cells))


def with_attributes(count: int) -> bytes:
    return _HEAD + b"<p " + b" ".join(b"a%d=1" % number for number in range(count)) + b">A word."


def with_unclosed_tags(paragraphs: int) -> bytes:
    """The parser copies the unclosed tags into every paragraph."""
    return _HEAD + b"".join(b"<p><b id=%d>A word." % number for number in range(paragraphs))


#: What makes the page of a size and a number, and the usual size.
BELOW: dict[str, tuple[Callable[[int, int], bytes], int]] = {
    "bytes in a page": (lambda size, _: of_size(size), 200_000),
    "links on a page": (with_links, 1_000),
    "nested elements": (lambda depth, _: nested(depth), 1_000),
    "bytes in a table": (lambda size, _: table(size), 186_000),
    "attributes on a tag": (lambda count, _: with_attributes(count), 1_000),
    "unclosed tags": (lambda count, _: with_unclosed_tags(count), 500),
}
#: The file's suffix, and what makes it.
PAST: dict[str, tuple[str, Callable[[], bytes]]] = {
    f"{2 * MAX_SIZE:,} bytes": ("html", lambda: of_size(2 * MAX_SIZE)),
    f"{8 * MAX_SIZE:,} bytes, gzipped": ("packed", lambda: gzip.compress(of_size(8 * MAX_SIZE), 3)),
    f"{Options.max_links + 1:,} links": ("html", lambda: with_links(Options.max_links + 1)),
    f"{MAX_ELEMENTS + 1:,} elements": ("html", lambda: _HEAD + b"<p>" * MAX_ELEMENTS),
    f"{MAX_ELEMENTS // 4:,} unclosed tags": ("html", lambda: with_unclosed_tags(MAX_ELEMENTS // 4)),
}


def capped(bench: Bench, command: Command) -> list[Run]:
    return [
        bench.run(replace(command, memory=MEMORY, seconds=SECONDS)) for _ in range(bench.repeats)
    ]


def crawl(bench: Bench, pages: list[bytes], suffix: str = "html") -> list[Run]:
    """Crawl a start page that links to these pages. Their own links are excluded."""

    def files(_origin: str) -> Iterator[tuple[str, bytes]]:
        names = [f"copy-{number}.{suffix}" for number in range(len(pages))]
        yield "index.html", _HEAD + "".join(f'<a href="{it}">A page</a>' for it in names).encode()
        yield from zip(names, pages, strict=True)

    with generated(bench, Shape(), files) as site:
        return capped(bench, programs.site(f"{site.url}index.html", content="text", exclude="/no/"))


def below(bench: Bench, what: str, start_up: float) -> None:
    """The smaller the page, the more copies, so that each size is well clear of start-up."""
    make, usual = BELOW[what]
    say("")
    row(what, "CPU a page", "over the line above", "peak memory")
    before = None
    for size, copies in ((usual, 100), (10 * usual, 10), (100 * usual, 1)):
        runs = crawl(bench, [make(size, copy) for copy in range(copies)])
        cost = [1000 * seconds / copies for seconds in net_cpu(runs, start_up)]
        row(f"{size:,}", spread(cost, " ms"), ratio(cost, before) if before else "", memory(runs))
        bench.expect(f"pages kept with {size:,} {what}", len(runs[0].pages), copies + 1)
        before = cost


def past(bench: Bench, what: str, start_up: float) -> None:
    suffix, make = PAST[what]
    runs = crawl(bench, [make()], suffix)
    row(what, spread(net_cpu(runs, start_up), " s"), memory(runs))
    bench.expect(f"pages refused for {what}", runs[0].stat("urlrules/skipped/too-large"), 1)


def past_rules(bench: Bench, what: str, rules: list[str]) -> None:
    file = bench.new_folder("rules") / "rules.txt"
    file.write_text("\n".join(rules))
    check = ("check", "https://example.com/")
    start_up = bench.start_up(programs.urlrules(*check))
    runs = capped(bench, programs.urlrules(*check, "--exclude-file", file, statuses=(2,)))
    row(what, spread(net_cpu(runs, start_up), " s"), memory(runs))


def memory(runs: list[Run]) -> str:
    return spread((run.megabytes for run in runs), " MB", 0)


@contextmanager
def going_on(bench: Bench) -> Iterator[None]:
    """A run that breaks a cap is a finding, and the others are still worth making."""
    try:
        yield
    except Failed as error:
        bench.fault(str(error))


def run(bench: Bench) -> None:
    say(f"content=text; each run is capped at {MEMORY / 1e6:,.0f} MB of data and {SECONDS} s")
    start_up = median(run.cpu for run in crawl(replace(bench, repeats=3), []))
    for what in BELOW:
        with going_on(bench):
            below(bench, what, start_up)
    say("")
    row("refusing", "CPU", "peak memory")
    for what in PAST:
        with going_on(bench):
            past(bench, what, start_up)
    too_many = [f"/page-{number}/" for number in range(MAX_RULES + 1)]
    past_rules(bench, f"{len(too_many):,} rules", too_many)
    past_rules(
        bench, f"a rule of {MAX_RULE_LENGTH + 1:,} characters", ["/" + "a" * MAX_RULE_LENGTH]
    )
