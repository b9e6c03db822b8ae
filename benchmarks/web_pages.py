"""Main text of blogs, shops, forums and company sites, beside trafilatura and resiliparse.

    python -m benchmarks.web_pages pages.jsonl.xz [--pages N] [--tools NAME ...]

The pages and their labels are WCXB's: see `labelled_pages.py`. No URL is requested.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from resiliparse.extract.html2text import extract_plain_text

from benchmarks.content import URL, Convert, print_row, with_trafilatura, with_urlrules
from benchmarks.labelled_pages import LabelledPage, Overlap, read_pages
from urlrules.extract.content import Extractor
from urlrules.extract.steps import finish
from urlrules.parse.html import Document, parse_html

TYPES = ("article", "documentation", "service", "forum", "listing", "collection", "product")
GROUPS: dict[str, Callable[[LabelledPage], bool]] = {
    "all": lambda page: True,
    "tuned on": lambda page: not page.is_held_out,
    "held out": lambda page: page.is_held_out,
}


def text_alone(html: bytes) -> str:
    """The work that the peers do: from bytes to main text, with no links and no metadata."""
    document = Document(parse_html(html, "utf-8"))
    document.show_noscript()
    return finish(Extractor("text").extract(document.body, document.title, URL)).text


TOOLS: dict[str, Convert] = {
    "urlrules": with_urlrules("text"),
    "urlrules, text alone": text_alone,
    "resiliparse": lambda html: extract_plain_text(html.decode(), main_content=True),
    "trafilatura": with_trafilatura("txt"),
}


def print_scores(tool: str, group: str, scores: list[tuple[LabelledPage, Overlap]]) -> None:
    overlaps = [overlap for _, overlap in scores]
    means = (f"{fmean(column):.3f}" for column in zip(*overlaps, strict=True))
    lost = sum(overlap.is_lost for overlap in overlaps)
    of_types = ([overlap.f1 for page, overlap in scores if page.type == it] for it in TYPES)
    by_type = (f"{fmean(each):.3f}" if each else "-" for each in of_types)
    print_row(group, tool, len(scores), *means, f"{lost} ({lost / len(scores):.1%})", *by_type)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score main text on labelled web pages.")
    parser.add_argument("data", type=Path, help="the labelled pages, as JSON Lines")
    parser.add_argument("--pages", type=int, help="a seeded sample (default: all)")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    arguments = parser.parse_args()
    pages = list(read_pages(arguments.data))
    pages = random.Random(0).sample(pages, min(arguments.pages or len(pages), len(pages)))
    for tool in arguments.tools:  # Imports are not part of the measurement.
        TOOLS[tool](b"<div class=newsletter><p>A first page.")
    scores, seconds = defaultdict(list), Counter()
    for page in pages:
        html = page.html.encode()
        # The tools take turns on each page, so that they meet the same load on the machine.
        for tool in arguments.tools:
            start = time.process_time()
            text = TOOLS[tool](html)
            seconds[tool] += time.process_time() - start
            if TOOLS[tool] is not text_alone:  # Its text is that of the whole reading.
                scores[tool].append((page, Overlap.of(text, page.main_content)))

    columns = ["hosts", "tool", "pages", "precision", "recall", "F1", "lost", *TYPES]
    print_row(*columns)
    print_row(*["---"] * len(columns))
    for group, belongs in GROUPS.items():
        for tool in arguments.tools:
            if chosen := [score for score in scores[tool] if belongs(score[0])]:
                print_scores(tool, group, chosen)
    print()
    for tool, spent in seconds.items():
        print(f"{tool}: {spent / len(pages) * 1000:.2f} ms of CPU a page")


if __name__ == "__main__":
    main()
