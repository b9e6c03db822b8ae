"""What each feature adds to a crawl, and what the commands on a stored crawl cost."""

import json
import sys

from benchmarks.harness import programs
from benchmarks.harness.bench import Bench, ms_per_page, net_cpu
from benchmarks.harness.figures import ratio, row, say, spread
from benchmarks.harness.generated import generated
from benchmarks.harness.generator import Shape, path_of
from benchmarks.harness.nginx import documentation
from benchmarks.harness.process import OUTPUT, Command
from benchmarks.peers.job import CONCURRENCY

PLAIN = "Markdown alone"
_CALL = """
import sys, msgspec, urlrules
with open(sys.argv[2], "wb") as file:
    for page in urlrules.crawl(sys.argv[1], content="markdown", concurrency=int(sys.argv[3])):
        file.write(msgspec.json.encode(page) + b"\\n")
"""


def command(url: str, *words: object) -> Command:
    options = ("--content", "markdown", "--concurrency", CONCURRENCY, "-O", OUTPUT)
    return programs.urlrules("crawl", url, *options, *words)


def sides(url: str) -> dict[str, Command]:
    def feed(name: str, kind: str) -> Command:
        feeds = json.dumps(
            {OUTPUT: {"format": "jsonl"}, name: {"format": kind, "mode": "overwrite"}}
        )
        options = ("--content", "markdown", "--concurrency", CONCURRENCY, "-s", f"FEEDS={feeds}")
        return programs.urlrules("crawl", url, *options)

    return {
        PLAIN: command(url),
        "chunk_size=1000": command(url, "--chunk-size", 1000),
        "folder": command(url, "--folder", "pages"),
        "llms.txt": feed("llms.txt", "llms"),
        "llms-full.txt": feed("llms-full.txt", "llms-full"),
        "warc": command(url, "--warc", "pages.warc.gz"),
        "the Python call": Command((sys.executable, "-c", _CALL, url, OUTPUT, CONCURRENCY)),
    }


def compare_outputs(bench: Bench, title: str, url: str, start_ups: dict[str, float]) -> None:
    runs = bench.in_turns(sides(url))
    costs = {side: ms_per_page(runs[side], start_ups[side]) for side in runs}
    say(f"\n{title}: {len(runs[PLAIN][0].pages):,} pages")
    row("", "CPU a page", f"over {PLAIN}", "peak memory")
    for side, cost in costs.items():
        memory = spread([run.megabytes for run in runs[side]], " MB", 0)
        row(side, spread(cost, " ms"), ratio(cost, costs[PLAIN]), memory)
        bench.expect(f"pages with {side}", len(runs[side][0].pages), len(runs[PLAIN][0].pages))


def ask_stored_crawl(bench: Bench, pages: int) -> None:
    with generated(bench, Shape(pages, branches=20)) as site:
        crawl = bench.run(command(site.url, "--state", "state"))
    url, state = site.url[:-1] + path_of(pages - 1), ("--state", crawl.folder / "state")
    runs = bench.in_turns(
        {
            "check": programs.urlrules("check", url),
            "why": programs.urlrules("why", url, *state, statuses=(0, 1)),
            "preview": programs.urlrules("preview", *state, "--exclude", "/part-1/"),
        }
    )
    say(f"\nA stored crawl of {pages:,} pages, which took {crawl.cpu:.1f} s")
    for name, its in runs.items():
        row(name, spread(net_cpu(its, 0), " s"))


def run(bench: Bench) -> None:
    with documentation(bench, bench.sites or ["postgresql"]) as nginx:
        start_ups = bench.start_ups(sides(nginx.one_page))
        for name, url in nginx.urls.items():
            compare_outputs(bench, name, url, start_ups)
    with generated(bench, Shape(1)) as site:
        start_ups = bench.start_ups(sides(site.url))
    with generated(bench, Shape(10_000, branches=20)) as site:
        compare_outputs(bench, "A generated site", site.url, start_ups)
    for pages in 2_000, 20_000:
        ask_stored_crawl(bench, pages)
