"""What ``state`` adds to a crawl, and what it saves on a recrawl of an unchanged site."""

from benchmarks.harness import programs
from benchmarks.harness.bench import Bench, ms_per_page
from benchmarks.harness.debian import SITES
from benchmarks.harness.figures import divided, ratio, row, say, spread
from benchmarks.harness.nginx import Nginx, documentation
from benchmarks.harness.process import Command

PLAIN, STATE, RECRAWL = "no state", "state=DIR", "recrawl"


def sides(url: str, content: str) -> dict[str, Command]:
    """Each run has a folder of its own, so each begins with no state."""
    return {
        PLAIN: programs.site(url, content=content),
        STATE: programs.site(url, content=content, state="state"),
    }


def compare(bench: Bench, nginx: Nginx, url: str, content: str) -> None:
    start_ups = bench.start_ups(sides(nginx.one_page, content))
    start_ups[RECRAWL] = start_ups[STATE]
    runs = {side: [] for side in start_ups}
    sent = {side: [] for side in start_ups}
    nginx.take_bytes_sent()

    def measure(side: str, command: Command) -> None:
        runs[side].append(bench.run(command))
        sent[side].append(nginx.take_bytes_sent())

    for _ in range(bench.repeats):
        for side, command in sides(url, content).items():
            measure(side, command)
        measure(
            RECRAWL, programs.site(url, content=content, state=runs[STATE][-1].folder / "state")
        )
    costs = {side: ms_per_page(runs[side], start_ups[side]) for side in runs}
    pages = runs[PLAIN][0].pages
    row("", "CPU a page", f"over {PLAIN}", "sent by nginx")
    for side, cost in costs.items():
        over = "" if side == PLAIN else ratio(cost, costs[PLAIN])
        row(side, spread(cost, " ms"), over, spread((it / 1e6 for it in sent[side]), " MB"))
        for each in runs[side]:
            bench.expect(f"pages that differ with {side}", sorted(each.pages ^ pages)[:5], [])
    shares = (100 * share for share in divided(sent[RECRAWL], sent[STATE]))
    say(f"  A recrawl of {len(pages):,} pages moves {spread(shares, '%')} of the bytes.")
    for each in runs[RECRAWL]:
        bench.expect("unchanged pages", each.stat("urlrules/unchanged"), len(pages))


def run(bench: Bench) -> None:
    with documentation(bench, bench.sites or ["postgresql"]) as nginx:
        for name, url in nginx.urls.items():
            for content in ("none", "text"):
                say(f"\n{SITES[name].package}, content={content}")
                compare(bench, nginx, url, content)
