"""``urlrules check`` on one URL beside ``scrapy version``, and on a long standard input."""

from dataclasses import replace
from statistics import median

from benchmarks.harness import programs
from benchmarks.harness.bench import OURS, Bench, net_cpu
from benchmarks.harness.figures import ratio, row, say, spread
from benchmarks.harness.generator import path_of
from benchmarks.harness.process import Command

URLS = 1_000_000
CHECK = ("check", "--include", "/part-1", "--exclude", "?sort=", "--exclude", "*/page-*7.html")
PEER = "scrapy version"


def one_url(bench: Bench) -> float:
    sides = {
        OURS: programs.urlrules(*CHECK, f"https://example.com{path_of(1)}"),
        PEER: Command((programs.BIN / "scrapy", "version")),
    }
    runs = replace(bench, repeats=3 * bench.repeats).in_turns(sides)
    wall = {side: [1000 * run.wall for run in runs[side]] for side in runs}
    cpu = {side: [1000 * run.cpu for run in runs[side]] for side in runs}
    row("one URL", "time", "CPU")
    for side in runs:
        row(side, spread(wall[side], " ms", 0), spread(cpu[side], " ms", 0))
    row(f"urlrules over {PEER}", ratio(wall[OURS], wall[PEER]), ratio(cpu[OURS], cpu[PEER]))
    return median(run.cpu for run in runs[OURS])


def many_urls(bench: Bench, start_up: float) -> None:
    file = bench.new_folder("urls") / "urls.txt"
    with file.open("w") as lines:
        lines.writelines(f"https://example.com{path_of(page)}\n" for page in range(URLS))
    runs = bench.in_turns({OURS: programs.urlrules(*CHECK, stdin=file, statuses=(1,))})[OURS]
    cpu = net_cpu(runs, start_up)
    say(f"\n{URLS:,} URLs from standard input")
    row("", "CPU", "a URL", "peak memory")
    each = spread((seconds / URLS * 1e6 for seconds in cpu), " µs")
    row(OURS, spread(cpu, " s"), each, spread((run.megabytes for run in runs), " MB", 0))
    with (runs[0].folder / "stdout").open() as lines:
        bench.expect("verdicts", sum(not line.startswith(" ") for line in lines), URLS)


def run(bench: Bench) -> None:
    many_urls(bench, start_up=one_url(bench))
