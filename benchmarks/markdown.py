"""A whole site as Markdown, beside crawlberg, Crawl4AI, and CrawlSpider with trafilatura."""

from functools import partial
from pathlib import Path

from benchmarks.harness import programs
from benchmarks.harness.bench import OURS, Bench
from benchmarks.harness.process import Command
from benchmarks.harness.whole_sites import compare_on_sites


def sides(peers: bool, url: str, _url_file: Path) -> dict[str, Command]:
    quick = {
        OURS: programs.site(url, content="markdown"),
        f"{OURS}, content=text": programs.site(url, content="text"),
        "crawlberg": programs.crawlberg(url),
    }
    if not peers:
        return quick
    return quick | {
        "CrawlSpider, trafilatura": programs.stock_spider("markdown", url),
        "Crawl4AI": programs.crawl4ai(url),
    }


def run(bench: Bench) -> None:
    compare_on_sites(bench, partial(sides, bench.peers))
