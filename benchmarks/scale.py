"""Memory and CPU at a usual size and at ten times that, to show what grows faster than linearly."""

from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import programs
from benchmarks.harness.bench import Bench, net_cpu
from benchmarks.harness.figures import ratio, row, say, spread
from benchmarks.harness.generated import generated, listed
from benchmarks.harness.generator import Shape
from benchmarks.harness.process import OUTPUT, Run

LINKS_A_FRONTIER_PAGE = 1_000


class Jobs:
    """Each job takes a size, and size 1 is its start-up. `crawl` leaves the state for others."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._states: dict[int, Path] = {}

    def crawl(self, pages: int) -> Run:
        with generated(self._bench, Shape(pages, branches=20)) as site:
            done = self._crawl(site.url, "state", pages)
        self._states[pages] = done.folder / "state"
        return done

    def recrawl(self, pages: int) -> Run:
        with generated(self._bench, Shape(pages, branches=20)) as site:
            first = self._crawl(site.url, "state", pages)
            done = self._crawl(site.url, first.folder / "state", pages)
        self._bench.expect("unchanged pages", done.stat("urlrules/unchanged"), pages)
        return done

    def export(self, pages: int) -> Run:
        done = self._stored("export", pages, "-O", OUTPUT)
        self._bench.expect("pages exported", len(done.column("url")), pages)
        return done

    def report(self, pages: int) -> Run:
        return self._stored("report", pages, "-O", "report.html")

    def frontier(self, urls: int) -> Run:
        """The crawl stops at the page that brings the last links."""
        shape = Shape(10 * urls if urls > 1 else 1, branches=LINKS_A_FRONTIER_PAGE)
        cap = max(urls // LINKS_A_FRONTIER_PAGE, 1)
        with generated(self._bench, shape) as site:
            done = self._bench.run(programs.site(site.url, max_pages=cap))
        # The pages that are in flight at the cap bring their links too.
        if not 0 <= done.kept_or_queued - urls <= programs.CONCURRENCY * LINKS_A_FRONTIER_PAGE:
            self._bench.fault(f"the frontier has {done.kept_or_queued:,} URLs, not {urls:,}")
        return done

    def map(self, urls: int) -> Run:
        with listed(self._bench, urls) as site:
            done = self._bench.run(programs.urlrules("map", site.url))
        lines = (done.folder / "stdout").read_text().count(site.url)
        self._bench.expect("URLs on the map", lines, urls + 1)
        return done

    def _crawl(self, url: str, state: Path | str, pages: int) -> Run:
        done = self._bench.run(programs.site(url, content="text", state=state))
        self._bench.expect("pages kept", done.stat("urlrules/kept"), pages)
        return done

    def _stored(self, command: str, pages: int, *words: str) -> Run:
        return self._bench.run(programs.urlrules(command, "--state", self._states[pages], *words))


def print_growth(bench: Bench, title: str, job: Callable[[int], Run], usual: int) -> None:
    say(f"\n{title}")
    row("", "CPU", "CPU for each", "peak memory")
    start_up = job(1).cpu
    cpu, memory = [], []
    for size in (usual, 10 * usual):
        runs = [job(size) for _ in range(bench.repeats)]
        cpu.append(net_cpu(runs, start_up))
        memory.append([run.megabytes for run in runs])
        each = spread((seconds / size * 1e6 for seconds in cpu[-1]), " µs", 0)
        row(f"{size:,}", spread(cpu[-1], " s"), each, spread(memory[-1], " MB", 0))
    row("growth", ratio(cpu[1], cpu[0]), "", ratio(memory[1], memory[0]))


def run(bench: Bench) -> None:
    jobs = Jobs(bench)
    print_growth(bench, "Frontier: URLs queued from links", jobs.frontier, 100_000)
    print_growth(bench, "urlrules map: URLs in sitemaps", jobs.map, 10_000)
    print_growth(bench, "Recrawl: unchanged pages", jobs.recrawl, 1_000)
    print_growth(bench, "Crawl: pages, with content=text and state=DIR", jobs.crawl, 20_000)
    print_growth(bench, "urlrules export: pages", jobs.export, 20_000)
    print_growth(bench, "urlrules report: pages", jobs.report, 20_000)
