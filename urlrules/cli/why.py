"""``urlrules why``: a stored crawl's answer for each URL, as text or JSON Lines."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import click

from urlrules.diagnosis.why import Answer, Inquiry
from urlrules.options.spelling import spell
from urlrules.outcome import Row
from urlrules.report.advice import Advice
from urlrules.report.cells import printable
from urlrules.report.page_data import detail_of
from urlrules.report.summary import counted
from urlrules.storage.opening import open_store

_MOST_LISTED, _MOST_RULES = 50, 5


def run_why(state: str, urls: Iterable[str], *, as_json: bool) -> None:
    with closing(open_store(state, create=False, verify=False)) as store:
        inquiry = Inquiry(store)
        for number, url in enumerate(urls):
            answer = inquiry.answer(url)
            if as_json:
                click.echo(json.dumps(_record(answer)))
            else:
                click.echo("\n" * bool(number) + "\n".join(map(printable, _lines(answer))))


def _outcome(row: Row) -> str:
    return row.reason or "kept"


def _detail(row: Row) -> str | None:
    return detail_of(row, "command") or None


def _brief(row: Row) -> dict[str, object]:
    return {"url": row.url, "outcome": _outcome(row), "rule": row.rule, "detail": _detail(row)}


def _fix(remedy: list[Advice]) -> list[dict[str, object]]:
    return [{"text": step.text, "add": step.paste or None} for step in remedy]


def _record(answer: Answer) -> dict[str, object]:
    row = answer.row
    return {
        **_brief(row),
        "outcome": _outcome(row) if answer.discovered else "undiscovered",
        "would_be": None if answer.discovered else row.reason or "fetched",
        "status": row.status or None,
        "change": answer.change,
        "rules": [
            {name: getattr(rule, name) for name in ("text", "list", "kind", "guessed", "meaning")}
            for rule in answer.rules
        ],
        "chain": answer.chain,
        "linked_from": answer.linked_from,
        "listed_in": answer.listed_in,
        "redirected_from": answer.redirected_from,
        "redirects_to": list(map(_brief, answer.redirects_to)),
        "duplicate_of": answer.duplicate_of,
        "other_spellings": list(map(_brief, answer.other_spellings)),
        "blocked_by": [_brief(it.row) | {"fix": _fix(it.remedy)} for it in answer.blockers],
        "fix": _fix(answer.remedy),
        "notes": answer.notes,
    }


def _lines(answer: Answer) -> Iterator[str]:
    row = answer.row
    verdict = ": ".join(filter(None, [_outcome(row), _detail(row)]))
    yield row.url
    if answer.discovered:
        yield f"  {verdict}"
    else:
        yield "  never discovered: no page or sitemap that was read leads to it."
        allowed = "the rules and the scope would let it be fetched."
        yield f"  If it were found, {f'it would be {verdict}' if row.reason else allowed}"
    if answer.change:
        yield f"  Since the last crawl it is {answer.change}."
    for rule in answer.rules[:_MOST_RULES]:
        how = f"read as {rule.kind}" if rule.guessed else rule.kind
        yield f"  {spell('command', rule.list, rule.text)} ({how}): {rule.meaning}"
    if rest := answer.rules[_MOST_RULES:]:
        yield f"  and {counted(len(rest), 'more rule')}"
    yield from _section("Redirects to:", list(map(_with_outcome, answer.redirects_to)))
    yield from _section("The same content is kept as:", list(filter(None, [answer.duplicate_of])))
    yield from _section("Other spellings:", list(map(_with_outcome, answer.other_spellings)))
    if len(answer.chain) == 1:
        yield "  The crawl began with it."
    else:
        yield from _section("Reached by way of:", answer.chain[:-1])
    yield from _section("Redirected to from:", answer.redirected_from)
    yield from _section("Listed in:", answer.listed_in)
    links = answer.linked_from
    yield from _section(f"Linked from {counted(len(links), 'page')}:", links)
    blockers = [
        line
        for blocker in answer.blockers
        for line in (_with_outcome(blocker.row), *(f"  {_step(it)}" for it in blocker.remedy))
    ]
    yield from _section("Skipped URLs that may stand in the way, the nearest first:", blockers)
    yield from _section("To change that:", list(map(_step, answer.remedy)))
    yield from (f"  Note: {note}" for note in answer.notes)


def _with_outcome(row: Row) -> str:
    return f"{row.url}  {_outcome(row)} {row.rule or ''}".rstrip()


def _step(advice: Advice) -> str:
    return f"{advice.text} {advice.paste}".rstrip()


def _section(heading: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield f"  {heading}"
    yield from (f"    {line}" for line in lines[:_MOST_LISTED])
    if len(lines) > _MOST_LISTED:
        yield f"    and {len(lines) - _MOST_LISTED:,} more, which --json lists"
