"""A whole documentation site without content, beside CrawlSpider, Crawlee and two floors."""

from functools import partial
from pathlib import Path

from benchmarks.harness import programs
from benchmarks.harness.bench import OURS, Bench
from benchmarks.harness.debian import SIX, require
from benchmarks.harness.process import Command
from benchmarks.harness.whole_sites import WGET, compare_on_sites


def sides(peers: bool, url: str, url_file: Path) -> dict[str, Command]:
    ours = {OURS: programs.site(url), f"{OURS}, content=text": programs.site(url, content="text")}
    if not peers:
        return ours
    return ours | {
        "CrawlSpider": programs.stock_spider("crawl", url),
        "Crawlee": programs.crawlee(url),
        "floor: Scrapy, no parsing": programs.stock_spider("fetch", url, url_file=url_file),
        WGET: programs.wget(url),
    }


def run(bench: Bench) -> None:
    require("nginx", "wget", sites=bench.sites or SIX)
    compare_on_sites(bench, partial(sides, bench.peers))
