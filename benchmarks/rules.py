"""`Rules.allows` beside Scrapy's `LinkExtractor.matches`, from 10 to 100,000 rules.

Run it with ``python benchmarks/rules.py``. The URLs are the files of Debian's documentation
packages. Times are CPU time; the sides take turns, so that both meet the same machine.
"""

import random
import re
import sys
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from time import process_time
from typing import TYPE_CHECKING

from scrapy.linkextractors import LinkExtractor

from urlrules.rules import Rules

if TYPE_CHECKING:
    from benchmarks.harness.bench import Bench

SITES = {
    "docs.python.org": "python3.11/html",
    "www.postgresql.org": "postgresql-doc-15/html",
    "docs.djangoproject.com": "python-django-doc/html",
    "www.sqlite.org": "sqlite3",
    "git-scm.com": "git-doc",
    "httpd.apache.org": "apache2-doc",
}
SIZES = (10, 100, 1_000, 10_000, 100_000)
LARGEST_FOR_SCRAPY = 10_000
REPEATS = 7
SCRAPY_MATCHES_PER_REPEAT = 300_000

Page = tuple[str, str]
Job = tuple[Callable[[str], bool], list[str]]


def real_pages() -> list[Page]:
    """A host and a path for each file of the installed documentation, shuffled."""
    pages = [
        (host, file.relative_to(root).as_posix())
        for host, folder in SITES.items()
        for root in [Path("/usr/share/doc", folder)]
        for file in sorted(root.rglob("*.*"))
    ]
    random.Random(0).shuffle(pages)
    return pages


def spellings(host: str, path: str) -> list[tuple[str, str]]:
    """A rule of each kind that matches the page, with the regex that one would give Scrapy."""
    name = path.rpartition("/")[2]
    stem = name.rpartition(".")[0]
    site = rf"^https?://(?:www\.)?{re.escape(host.removeprefix('www.'))}/"
    whole, file, start = map(re.escape, (path, name, stem))
    return [
        (f"/{path}", f"/{whole}"),
        (f"https://{host}/{path}", rf"{site}{whole}(?:[/?]|$)"),
        (f"*/{name}", f"/{file}$"),
        (f"https://{host}/{path}*", rf"{site}{whole}[^/]*/?$"),
        (rf"/{start}\.[a-z]+$", rf"/{start}\.[a-z]+$"),
        (f"text:{name}", file),
        (f"file:^{name}$", f"(?i)/{file}$"),
        (f"?{stem}=", f"[?&]{start}="),
    ]


def other_pages(pages: list[Page], count: int) -> list[Page]:
    """Ten real pages, then invented ones in the real directories."""
    words = sorted({word for _, path in pages for word in re.findall("[a-z]{3,}", path)})
    pick = random.Random(1).choice
    invented = (
        (host, f"{path[: path.rfind('/') + 1]}{pick(words)}-{pick(words)}.html")
        for host, path in cycle(pages)
    )
    return [*pages[:10], *islice(invented, count - 10)]


def near_misses(pages: list[Page], count: int) -> list[Page]:
    """The hardest case for the processor's cache: each URL has rules that follow it to its end.

    Up to 1,000 pages are real. The others differ from a real one just before the extension.
    """
    return [
        (host, path if number < 1_000 else f"-{number}.".join(path.rsplit(".", 1)))
        for number, (host, path) in enumerate(islice(cycle(pages), count))
    ]


def mixed_rules(named: list[Page]) -> tuple[list[str], list[str]]:
    """A rule for each page, of eight kinds in turn, and the same rules as regexes."""
    pairs = [spellings(*page)[number % 8] for number, page in enumerate(named)]
    return [rule for rule, _ in pairs], [regex for _, regex in pairs]


def microseconds(decide: Callable[[str], bool], urls: list[str]) -> float:
    start = process_time()
    for url in urls:
        decide(url)
    return (process_time() - start) / len(urls) * 1e6


def spread(values: list[float]) -> str:
    return f"{median(values):,.2f} ({min(values):,.2f}-{max(values):,.2f})"


def ratios(above: list[float], below: list[float]) -> str:
    return spread([one / other for one, other in zip(above, below, strict=True)])


def compare(named: Callable[[int], list[Page]], urls: list[str], repeats: int) -> None:
    smallest = Rules(exclude=mixed_rules(named(SIZES[0]))[0])
    for count in SIZES:
        typed, regexes = mixed_rules(named(count))
        start = process_time()
        rules = Rules(exclude=typed)
        seconds = process_time() - start
        first_pass = microseconds(rules.allows, urls)
        hits = [url for url in urls if not rules.allows(url)]
        misses = [url for url in urls if rules.allows(url)]
        jobs: dict[str, Job] = {"all": (rules.allows, urls), "hits": (rules.allows, hits)}
        jobs |= {"misses": (rules.allows, misses), "smallest": (smallest.allows, urls)}
        if count <= LARGEST_FOR_SCRAPY:
            matches = LinkExtractor(deny=regexes).matches
            sample = urls[:: max(1, len(urls) * count // SCRAPY_MATCHES_PER_REPEAT)]
            if differing := [url for url in sample if matches(url) != rules.allows(url)]:
                sys.exit(f"With {count:,} rules the two sides disagree on {differing[0]}")
            jobs["scrapy"] = matches, sample
        passes = [{name: microseconds(*job) for name, job in jobs.items()} for _ in range(repeats)]
        times = {name: [one[name] for one in passes] for name in jobs}
        print(f"\n{count:,} rules, {len(hits):,} hits")
        print(f"  compile           {seconds:.3f} s, {seconds / count * 1e6:.0f} µs a rule")
        print(f"  first pass        {first_pass:.2f}, while RE2 builds its automaton")
        for name in ("all", "hits", "misses"):
            print(f"  {name:<18}{spread(times[name])}")
        print(f"  cost over {SIZES[0]} rules {ratios(times['all'], times['smallest'])} times")
        if "scrapy" in times:
            print(f"  LinkExtractor     {spread(times['scrapy'])}")
            print(f"  speed over it     {ratios(times['scrapy'], times['all'])} times")


def main(repeats: int = REPEATS) -> None:
    pages = [page for page in real_pages() if re.fullmatch(r"[\w/-]+\.[\w.-]+", page[1], re.ASCII)]
    if not pages:
        sys.exit("Install python3.11-doc, postgresql-doc-15, python-django-doc or sqlite3-doc.")
    urls = [f"https://{host}/{path}" for host, path in pages]
    print(f"{len(urls):,} distinct URLs; median (least-most) of {repeats} passes, in µs a URL")
    for workload in (other_pages, near_misses):
        print(f"\n== Rules that name {workload.__name__.replace('_', ' ')}")
        compare(partial(workload, pages), urls, repeats)


def run(bench: "Bench") -> None:
    main(bench.repeats)


if __name__ == "__main__":
    main()
