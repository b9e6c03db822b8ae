"""Four workers on one Redis against one, and what a page and a queued URL cost that Redis."""

from collections.abc import Sequence

from benchmarks.harness import programs
from benchmarks.harness.bench import Bench
from benchmarks.harness.figures import ratio, row, say, spread
from benchmarks.harness.generated import URLS_A_SITEMAP, GeneratedSite, generated, listed, one_page
from benchmarks.harness.generator import Shape
from benchmarks.harness.redis_server import Redis, Usage, private_redis

SHAPE = Shape(pages=2_400, branches=100, hosts=16, latency=0.2)
#: For each worker. The hosts would allow several times as many to all of them together.
REQUESTS = 16
TEAMS = {"1 worker": 1, "4 workers": 4}


def crawl(bench: Bench, site: GeneratedSite, redis: Redis, workers: int) -> tuple[float, Usage]:
    """Return the pages a second, as the server timed them, and what Redis spent."""
    redis.clear()
    # The generated pages link to the generator's own addresses and nowhere else.
    worker = programs.site(site.url, scope="any", state=redis.state, CONCURRENT_REQUESTS=REQUESTS)
    runs = bench.run_together([worker] * workers)
    traffic = site.take_traffic()
    bench.expect("pages kept", len(set().union(*(run.pages for run in runs))), SHAPE.pages)
    bench.expect("pages requested", traffic.pages, SHAPE.pages)
    if traffic.most_at_once > workers * REQUESTS:
        bench.fault(f"{workers} workers had {traffic.most_at_once} requests at once")
    return traffic.pages_a_second, redis.usage()


def print_usage(label: str, usages: Sequence[Usage], count: int) -> None:
    memory, commands, trips, cpu = (
        [it / count for it in kind] for kind in zip(*usages, strict=True)
    )
    microseconds = spread((1e6 * seconds for seconds in cpu), " µs", 0)
    row(label, spread(memory, " B", 0), spread(commands), spread(trips, "", 3), microseconds)


def run(bench: Bench) -> None:
    say(
        f"{SHAPE.pages:,} pages on {SHAPE.hosts} hosts, {SHAPE.latency * 1000:.0f} ms, "
        f"CONCURRENT_REQUESTS={REQUESTS} for each worker, content=none"
    )
    rates, usages = ({team: [] for team in TEAMS} for _ in range(2))
    with private_redis(bench) as redis:
        # Redis allocates some memory on the first use of each command, which is no page's cost.
        with one_page(bench) as site:
            bench.run(programs.site(site.url, state=redis.state))
        with generated(bench, SHAPE) as site:
            for _ in range(bench.repeats):
                for team, workers in TEAMS.items():
                    rate, usage = crawl(bench, site, redis, workers)
                    rates[team].append(rate)
                    usages[team].append(usage)
        row("", "pages a second", "over 1 worker")
        for team, workers in TEAMS.items():
            over = ratio(rates[team], rates["1 worker"]) if workers > 1 else ""
            row(team, spread(rates[team], "", 0), over)
        say("")
        row("Redis", "memory", "commands, in scripts too", "round trips", "CPU")
        for team in TEAMS:
            print_usage(f"a page, {team}", usages[team], SHAPE.pages)
        redis.clear()
        with listed(bench, URLS_A_SITEMAP) as site:
            done = bench.run(programs.site(site.url, max_pages=2, state=redis.state))
        bench.expect("URLs kept or queued", done.kept_or_queued, URLS_A_SITEMAP + 1)
        print_usage(f"a queued URL, of {URLS_A_SITEMAP:,}", [redis.usage()], URLS_A_SITEMAP)
