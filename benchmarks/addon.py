"""The add-on with many rules in a stock CrawlSpider, beside ``deny=`` and beside no rules."""

from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.harness import programs
from benchmarks.harness.bench import Bench, ms_per_page
from benchmarks.harness.debian import SITES
from benchmarks.harness.figures import ratio, row, say, spread
from benchmarks.harness.nginx import documentation
from benchmarks.harness.process import Command
from benchmarks.rules import mixed_rules

RULES = 1_000
ADDON, DENY, PLAIN = "the add-on", "deny=", "no rules"


def write_rules(bench: Bench, name: str, url: str) -> Path:
    """Each rule names a draft of a real page. There are no drafts, so the job stays the same."""
    root = SITES[name].page.parent
    paths = sorted(page.relative_to(root).with_suffix("") for page in root.rglob("*.html"))
    drafts = [
        (urlsplit(url).netloc, f"{path}-draft{number}.html")
        for number, path in enumerate(islice(cycle(paths), RULES))
    ]
    folder = bench.new_folder("rules")
    for file, lines in zip(("rules", "regexes"), mixed_rules(drafts), strict=True):
        (folder / file).write_text("\n".join(lines))
    return folder


def sides(url: str, rules: Path) -> dict[str, Command]:
    addon = {"ADDONS": '{"urlrules.Addon": 100}', "URLRULES_EXCLUDE_FILE": rules / "rules"}
    return {
        ADDON: programs.stock_spider("crawl", url, **addon),
        DENY: programs.stock_spider("crawl", url, deny_file=rules / "regexes"),
        PLAIN: programs.stock_spider("crawl", url),
    }


def run(bench: Bench) -> None:
    with documentation(bench, bench.sites or ["postgresql"]) as nginx:
        for name, url in nginx.urls.items():
            say(f"{SITES[name].package}, {RULES:,} rules that exclude nothing")
            rules = write_rules(bench, name, url)
            start_ups = bench.start_ups(sides(nginx.one_page, rules))
            runs = bench.in_turns(sides(url, rules))
            costs = {side: ms_per_page(runs[side], start_ups[side]) for side in runs}
            row("", "CPU a page", "the add-on over it", "pages")
            for side, cost in costs.items():
                over = "" if side == ADDON else ratio(costs[ADDON], cost)
                row(side, spread(cost, " ms"), over, f"{len(runs[side][0].pages):,}")
                for each in runs[side]:
                    differing = sorted(each.pages ^ runs[PLAIN][0].pages)
                    bench.expect(f"pages that differ with {side}", differing[:5], [])
            if not runs[ADDON][0].stat("urlrules/kept"):
                bench.fault("the add-on was not at work")
