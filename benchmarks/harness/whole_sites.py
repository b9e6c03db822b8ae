"""Crawling the documentation sites with several programs, and comparing pages and cost."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.harness import programs
from benchmarks.harness.bench import OURS, Bench, ms_per_page
from benchmarks.harness.debian import SITES, SIX
from benchmarks.harness.figures import divided, row, say, spread
from benchmarks.harness.nginx import documentation
from benchmarks.harness.process import Command, Run
from benchmarks.peers.job import origin_of

WGET = "floor: wget"
#: With these reasons urlrules has fetched a URL, and found that it is not a page to keep.
_FETCHED = {"redirect", "duplicate", "noindex", "content-type", "needs-browser"}

#: The commands for a start URL and a file of the site's URLs. One of them is named `OURS`.
Sides = Callable[[str, Path], Mapping[str, Command]]


class Survey:
    """An unmeasured crawl. It warms the file cache and tells what urlrules leaves out, and why."""

    def __init__(self, bench: Bench, url: str) -> None:
        run = bench.run(programs.site(url, skipped="skipped.jsonl"))
        self.origin = origin_of(url)
        self.pages = run.pages
        skipped = (run.column(name, "skipped.jsonl") for name in ("url", "reason"))
        self.reasons = dict(zip(*skipped, strict=True))
        self.url_file = run.folder / "urls.txt"
        self.url_file.write_text("".join(f"{page}\n" for page in sorted(self.pages)))

    def check(self, bench: Bench, name: str, runs: Sequence[Run]) -> None:
        """Print how a side's pages differ. It is a fault if urlrules never reached one of them."""
        for pages in {frozenset(map(self._same_form, run.pages)) for run in runs}:
            if fewer := self.pages - pages:
                say(f"  {name} lacks {self._some(fewer)}")
            if more := pages - self.pages:
                why = Counter(self.reasons.get(url, "not found") for url in more)
                reasons = ", ".join(f"{count} {reason}" for reason, count in why.items())
                say(f"  {name} also has {self._some(more)}; for urlrules: {reasons}")
            if missed := {url for url in more if self.reasons.get(url) not in _FETCHED}:
                bench.fault(f"urlrules lacks pages that {name} has: {self._some(missed)}")
            if len(fewer) > (0 if name.startswith(OURS) else len(self.pages) / 10):
                bench.fault(f"{name} did a smaller job: it lacks {self._some(fewer)}")

    def _same_form(self, url: str) -> str:
        """Scrapy reads a link to a lone backslash as ``//``, where browsers read ``/``."""
        return self.origin if url == f"{self.origin}/" else url

    def _some(self, urls: set[str]) -> str:
        shown = ", ".join(url.removeprefix(self.origin[:-1]) for url in sorted(urls)[:3])
        return f"{len(urls):,} ({shown}{', ...' if len(urls) > 3 else ''})"


def compare_on_sites(bench: Bench, sides: Sides) -> None:
    names = bench.sites or SIX
    costs = {}
    with documentation(bench, names) as nginx:
        start_ups = bench.start_ups(sides(nginx.one_page, Survey(bench, nginx.one_page).url_file))
        for name, url in nginx.urls.items():
            say(f"\n{SITES[name].package}{' (held out)' if SITES[name].held_out else ''}")
            costs[name] = _compare_on_site(bench, url, sides, start_ups)
    say(f"\nGeometric mean over {', '.join(names)}")
    row("", "CPU a page", "over urlrules", "its lowest ratio")
    for side in start_ups:
        done = {name: cost for name, cost in costs.items() if side in cost}
        if not done:
            continue
        mean, ours = (
            [geometric_mean(it) for it in zip(*(cost[who] for cost in done.values()), strict=True)]
            for who in (side, OURS)
        )
        lowest, name = min((median(divided(it[side], it[OURS])), n) for n, it in done.items())
        some = f", of {len(done)} sites" if len(done) < len(names) else ""
        against = [spread(divided(mean, ours), "×"), f"{lowest:.2f}× on {name}{some}"]
        row(side, spread(mean, " ms"), *([] if side == OURS else against))


def _compare_on_site(
    bench: Bench, url: str, sides: Sides, start_ups: Mapping[str, float]
) -> dict[str, list[float]]:
    survey = Survey(bench, url)
    runs = bench.in_turns(sides(url, survey.url_file))
    for run in runs.get(WGET, ()):
        run.pages = set(re.findall(r" URL: ?(\S+) \[", run.log))
    for side in [side for side in runs if side != OURS and len(runs[side][0].pages) <= 1]:
        say(f"  {side} found no links, and is left out")
        del runs[side]
    costs = {side: ms_per_page(runs[side], start_ups[side]) for side in runs}
    row("", "CPU a page", "over urlrules", "pages, peak memory")
    for side, cost in costs.items():
        over = "" if side == OURS else spread(divided(cost, costs[OURS]), "×")
        memory = median(run.megabytes for run in runs[side])
        row(side, spread(cost, " ms"), over, f"{len(runs[side][0].pages):,}, {memory:,.0f} MB")
    for side in runs:
        survey.check(bench, side, runs[side])
    return costs
