"""Set up the servers on loopback, run benchmarks, and print ratios from that one run."""

import argparse
import os
import platform
import shutil
import signal
import sys
import tempfile
import time
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness.bench import Bench, Failed
from benchmarks.harness.debian import SITES, Missing
from benchmarks.harness.figures import say


class Benchmark(NamedTuple):
    about: str
    repeats: int = 3


BENCHMARKS = {
    "sites": Benchmark("whole documentation sites beside CrawlSpider, Crawlee and two floors", 2),
    "markdown": Benchmark("the same as Markdown, beside crawlberg, Crawl4AI and trafilatura", 1),
    "rules": Benchmark("Rules.allows beside LinkExtractor.matches, 10 to 100,000 rules"),
    "content": Benchmark("content extraction beside trafilatura, on a sample of pages", 1),
    "addon": Benchmark("1,000 rules in a stock CrawlSpider, beside deny= and no rules", 2),
    "sitemap": Benchmark("reading sitemaps into the queue, beside SitemapSpider", 2),
    "links": Benchmark("100,000 links on one page with max_pages=20, beside CrawlSpider", 1),
    "check": Benchmark("urlrules check beside scrapy version, and on a million URLs"),
    "latency": Benchmark("pages a second from a slow site, against concurrency over latency", 2),
    "state": Benchmark("the cost of state=DIR, and of a recrawl"),
    "workers": Benchmark("four workers against one, and the cost to Redis", 1),
    "features": Benchmark("chunks, each output, the Python call, why and preview", 1),
    "rendering": Benchmark("rendered pages a second, beside Crawl4AI's browser mode", 1),
    "documents": Benchmark("the words and the CPU of PDF files, beside pdftotext", 1),
    "scale": Benchmark("large crawls, frontiers, export, report, recrawl and map", 1),
    "limits": Benchmark("large, wide and deep pages, below the limits and past them", 1),
}
LIBRARIES = ("urlrules", "scrapy", "crawlberg", "crawl4ai", "crawlee", "trafilatura")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="benchmarks (default repeats):\n"
        + "\n".join(f"  {name:<10}{it.about} ({it.repeats})" for name, it in BENCHMARKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--repeats", type=int, metavar="N", help="in place of the defaults")
    parser.add_argument(
        "--site",
        action="append",
        choices=SITES,
        help="only this documentation site; may be repeated",
    )
    parser.add_argument(
        "--no-peers", action="store_true", help="leave out the slow peers, while tuning"
    )
    parser.add_argument("--keep", action="store_true", help="keep the logs and the output files")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.names if name not in BENCHMARKS]:
        parser.error(f"unknown benchmark {unknown[0]!r}: choose from {', '.join(BENCHMARKS)}")
    if arguments.repeats is not None and arguments.repeats < 1:
        parser.error("--repeats must be 1 or more")
    return arguments


def describe_machine() -> None:
    try:
        libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    except PackageNotFoundError as error:
        sys.exit(f"{error.name} is missing: pip install -e '.[bench,redis]'")
    say(f"Python {platform.python_version()}, {libraries}")
    say(f"{os.cpu_count()} {platform.machine()} cores, load average {os.getloadavg()[0]:.2f}")
    say("Figures are median (least-most) of the repeats, in which the sides take turns.")


def run_one(name: str, folder: Path, arguments: argparse.Namespace) -> list[str]:
    """Run a benchmark, and return what went wrong."""
    repeats = arguments.repeats or BENCHMARKS[name].repeats
    say(f"\n== {name}: {BENCHMARKS[name].about}")
    folder.mkdir()
    bench = Bench(folder, repeats, arguments.site or [], peers=not arguments.no_peers)
    start = time.monotonic()
    try:
        import_module(f"benchmarks.{name}").run(bench)
    except (Failed, Missing) as error:
        bench.fault(str(error))
    except SystemExit as error:
        bench.fault(str(error.code))
    say(f"\n{name} took {time.monotonic() - start:.0f} s")
    return [f"{name}: {fault.splitlines()[0]}" for fault in bench.faults]


def main() -> None:
    arguments = parse_arguments()
    describe_machine()
    sys.stdout.reconfigure(line_buffering=True)
    # Leaving by an exception stops the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    root = Path(tempfile.mkdtemp(prefix="urlrules-benchmarks-"))
    faults = []
    try:
        for name in dict.fromkeys(arguments.names or BENCHMARKS):
            faults += run_one(name, root / name, arguments)
    except KeyboardInterrupt:
        sys.exit("Stopped.")
    finally:
        if arguments.keep:
            say(f"The logs and the output files are in {root}")
        else:
            shutil.rmtree(root)
    if faults:
        sys.exit("\n".join(["\nThese checks failed:", *faults]))


if __name__ == "__main__":
    main()
