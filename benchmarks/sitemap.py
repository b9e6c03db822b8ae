"""Reading sitemaps into the queue, beside Scrapy's SitemapSpider."""

from benchmarks.harness import programs
from benchmarks.harness.bench import OURS, Bench, net_cpu
from benchmarks.harness.figures import row, say, spread
from benchmarks.harness.generated import URLS_A_SITEMAP, listed
from benchmarks.harness.one_job import print_costs
from benchmarks.harness.process import Command, Run

PEER = "SitemapSpider"
#: A request for each place that the first pages can take while the cap is being reached.
FEW_REQUESTS = 2 * programs.CONCURRENCY


def sides(bench: Bench, url: str, urls: int) -> dict[str, Command]:
    peer = {PEER: programs.stock_spider("sitemap", url, pages=urls)} if bench.peers else {}
    return {OURS: programs.site(url, max_pages=2)} | peer


def check(bench: Bench, side: str, run: Run, urls: int) -> None:
    """Ours also has the start page, and the peer's queue also held the sitemap."""
    queued = run.stat("scheduler/enqueued") if side == PEER else run.kept_or_queued
    bench.expect(f"URLs that {side} queued", queued - 1, urls)
    if (requests := run.stat("downloader/request_count")) > FEW_REQUESTS + urls // URLS_A_SITEMAP:
        bench.fault(f"{side} made {requests:,} requests")


def run(bench: Bench) -> None:
    with listed(bench, 1) as site:
        start_ups = bench.start_ups(sides(bench, site.url, 1))
    say(f"One sitemap of {URLS_A_SITEMAP:,} URLs")
    with listed(bench, URLS_A_SITEMAP) as site:
        runs = bench.in_turns(sides(bench, site.url, URLS_A_SITEMAP))
    print_costs(runs, start_ups)
    for side in runs:
        for each in runs[side]:
            check(bench, side, each, URLS_A_SITEMAP)
    say("urlrules with an index of such sitemaps, two at a time, once")
    for files in (2, 20):
        with listed(bench, files * URLS_A_SITEMAP) as site:
            done = bench.run(programs.site(site.url, max_pages=2, concurrency=2))
        cpu = spread(net_cpu([done], start_ups[OURS]), " s")
        row(f"{files} files", cpu, f"{done.megabytes:,.0f} MB")
        check(bench, OURS, done, files * URLS_A_SITEMAP)
