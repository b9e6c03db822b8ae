"""A whole documentation site as Markdown, beside CrawlSpider with trafilatura."""

from functools import partial
from pathlib import Path

from benchmarks.harness import programs
from benchmarks.harness.bench import OURS, Bench
from benchmarks.harness.process import Command
from benchmarks.harness.whole_sites import compare_on_sites


def sides(peers: bool, url: str, _url_file: Path) -> dict[str, Command]:
    ours = {OURS: programs.site(url, content="markdown")}
    peer = {"CrawlSpider, trafilatura": programs.stock_spider("markdown", url)}
    return ours | peer if peers else ours


def run(bench: Bench) -> None:
    compare_on_sites(bench, partial(sides, bench.peers))
