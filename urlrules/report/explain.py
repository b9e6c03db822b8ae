"""Explaining a finished crawl: its summary, and the files that the user asked for."""

from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from urlrules.outcome import Row
from urlrules.report.facts import Facts
from urlrules.report.hints import find_hints
from urlrules.report.skipped import recording_skipped
from urlrules.report.summary import Summary
from urlrules.report.tally import Tally
from urlrules.rules import Rules

__all__ = ["Facts", "Summary", "explain"]


def explain(
    rows: Callable[[], Iterable[Row]],
    rules: Rules,
    facts: Facts,
    *,
    skipped: Path | None = None,
    report: Path | None = None,
) -> Summary:
    """Sum up a crawl, and write its skipped rows and its HTML page where a path is given.

    ``rows`` streams every discovered URL, in any order. It is called once, again if there is a
    changed rule to try for a hint, and again for the page, which alone holds the rows in memory.
    """
    tally = Tally(recording_skipped(rows(), skipped) if skipped else rows(), rules)
    hints = find_hints(rows, rules, tally, facts)
    summary = Summary.of(
        tally, rules.rules, [*facts.notes, *hints, *facts.proposals], facts.seconds
    )
    if report:
        from urlrules.report.page import write_page

        write_page(report, chain(rows(), facts.gone()), summary, rules, facts)
    return summary
