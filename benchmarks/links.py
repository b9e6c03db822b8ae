"""A start page with very many links and a small page cap, beside CrawlSpider."""

from benchmarks.harness import programs
from benchmarks.harness.bench import OURS, Bench
from benchmarks.harness.figures import say
from benchmarks.harness.generated import generated, one_page
from benchmarks.harness.generator import Shape
from benchmarks.harness.one_job import print_costs
from benchmarks.harness.process import Command

LINKS, PAGES = 100_000, 20
PEER = "CrawlSpider"


def sides(bench: Bench, url: str) -> dict[str, Command]:
    peer = {PEER: programs.stock_spider("crawl", url, CLOSESPIDER_ITEMCOUNT=PAGES)}
    return {OURS: programs.site(url, max_pages=PAGES)} | (peer if bench.peers else {})


def run(bench: Bench) -> None:
    with one_page(bench) as site:
        start_ups = bench.start_ups(sides(bench, site.url))
    with generated(bench, Shape(LINKS + 1, branches=LINKS)) as site:
        runs = bench.in_turns(sides(bench, site.url))
    print_costs(runs, start_ups)
    # Which pages come before the cap is up to each side, so only their number is compared.
    for each in runs[OURS]:
        bench.expect("pages kept", len(each.pages), PAGES)
        bench.expect("URLs kept or queued", each.kept_or_queued, LINKS + 1)
    for each in runs.get(PEER, ()):
        bench.expect(f"URLs that {PEER} queued", each.stat("scheduler/enqueued"), LINKS + 1)
    for side in runs:
        say(f"  {side} wrote {len(runs[side][0].pages)} pages")
