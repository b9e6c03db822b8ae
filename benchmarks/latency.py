"""Pages a second from a slow, wide site, against the limit that concurrency and latency set."""

from benchmarks.harness import programs
from benchmarks.harness.bench import OURS, Bench
from benchmarks.harness.figures import row, say, spread
from benchmarks.harness.generated import generated
from benchmarks.harness.generator import Shape

CONCURRENCY = 64
SHAPE = Shape(pages=3_200, branches=100, latency=0.2)


def run(bench: Bench) -> None:
    limit = CONCURRENCY / SHAPE.latency
    say(f"{SHAPE.pages:,} pages, {SHAPE.latency * 1000:.0f} ms, concurrency {CONCURRENCY}")
    say("The server times from the first page's request to the last page's answer.")
    rates = []
    with generated(bench, SHAPE) as site:
        for _ in range(bench.repeats):
            done = bench.run(programs.site(site.url, content="text", concurrency=CONCURRENCY))
            traffic = site.take_traffic()
            rates.append(traffic.pages_a_second)
            bench.expect("pages kept", len(done.pages), SHAPE.pages)
            bench.expect("pages requested", traffic.pages, SHAPE.pages)
            bench.expect("most requests at once", traffic.most_at_once, CONCURRENCY)
    row("", "pages a second", f"of the limit, {limit:.0f}")
    row(OURS, spread(rates, "", 0), spread((100 * rate / limit for rate in rates), "%", 1))
