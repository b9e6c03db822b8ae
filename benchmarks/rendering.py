"""Rendered pages a second, beside Crawl4AI's browser mode."""

import json
from collections.abc import Iterator

from benchmarks.harness import programs
from benchmarks.harness.bench import OURS, Bench
from benchmarks.harness.debian import require
from benchmarks.harness.figures import ratio, row, say, spread
from benchmarks.harness.generated import generated
from benchmarks.harness.generator import Shape

_TEXT = "A script has fetched these words and drawn them. " * 20
_SHELL = b'<!doctype html><title>App</title><div id="app"></div><script src="/app.js"></script>'
_SCRIPT = b"""fetch(location.pathname.replace(".html", ".json")).then(it => it.json())
  .then(page => { app.innerHTML = page.html });"""


def application(pages: int) -> Iterator[tuple[str, bytes]]:
    """Each page is an empty shell, whose script fetches its text and its links."""
    yield "app.js", _SCRIPT
    for page in range(pages):
        children = range(page * 10 + 1, min(page * 10 + 11, pages))
        links = "".join(f'<li><a href="/{child}.html">Page {child}</a>' for child in children)
        html = f"<main><h1>Page {page}</h1><p>{_TEXT}</p><ul>{links}</ul></main>"
        yield f"{page}.html", _SHELL
        yield f"{page}.json", json.dumps({"html": html}).encode()


def run(bench: Bench) -> None:
    require("chromium")
    for pages in 20, 200:
        with generated(bench, Shape(), lambda _, pages=pages: application(pages)) as site:
            url = f"{site.url}0.html"
            sides = {OURS: programs.site(url, content="markdown")}
            if bench.peers:
                sides["Crawl4AI"] = programs.crawl4ai(url, "browser")
            runs = bench.in_turns(sides)
        rates = {side: [len(it.pages) / it.wall for it in runs[side]] for side in runs}
        say(f"\n{pages} pages, start-up included")
        row("", "pages a second", "urlrules over it")
        for side, rate in rates.items():
            row(side, spread(rate, ""), ratio(rates[OURS], rate))
            drawn = sum("drawn them" in text for text in runs[side][0].column("markdown"))
            bench.expect(f"pages that {side} rendered", drawn, pages)
