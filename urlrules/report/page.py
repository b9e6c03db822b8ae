"""The HTML report: one page that needs no other file and no network."""

import base64
import hashlib
import heapq
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from operator import attrgetter
from pathlib import Path
from string import Template

from urlrules.outcome import REASONS, Row
from urlrules.report.cells import printable
from urlrules.report.files import replacing
from urlrules.report.suggest import rule_for
from urlrules.report.summary import Summary, counted
from urlrules.report.tree import OTHER_LINKS, Node, build_tree

_LISTED = 200


def write_page(path: Path, rows: Iterable[Row], summary: Summary) -> None:
    """Write the report on ``rows``, of which ``summary`` is the summary."""
    nodes = build_tree(rows)
    script = _resource("page.js")
    has_site = nodes and nodes[0].name != OTHER_LINKS
    page = Template(_resource("page.html")).substitute(
        site=_text(nodes[0].name.partition("://")[2].rstrip("/")) if has_site else "No site",
        totals=_totals(summary),
        hints=_hints(summary.hints),
        verdicts="".join(f"<option>{name}</option>" for name in ("kept", *summary.by_reason)),
        reasons=_reasons(nodes, summary),
        hits=_hits(summary),
        # With no '<' in it, nothing in the data can end its script element.
        data=json.dumps(_tree_data(nodes, summary), separators=(",", ":")).replace("<", r"\u003c"),
        style=_resource("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with replacing(path) as file:
        file.write(page)


def _resource(name: str) -> str:
    return files("urlrules.report").joinpath(name).read_text(encoding="utf-8")


def _text(text: str) -> str:
    return escape(printable(text))


def _code(text: str | None) -> str:
    return f"<code>{_text(text)}</code>" if text else ""


def _link(url: str | None) -> str:
    if url and url.startswith(("http://", "https://")):
        return f'<a href="{_text(url)}">{_code(url)}</a>'
    return _code(url)


def _note(text: str) -> str:
    return f'<p class="muted">{_text(text)}</p>'


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = "\n".join(f"<tr><td>{'</td><td>'.join(cells)}</td></tr>" for cells in rows)
    return f"<table><thead><tr><th>{'</th><th>'.join(heads)}</th></tr></thead>{body}</table>"


def _totals(summary: Summary) -> str:
    counts = {"kept": summary.kept, "skipped": summary.skipped, "failed": summary.failed}
    tiles = [(name, f"{count:,}", name if count else "") for name, count in counts.items()]
    if summary.seconds is not None:
        tiles.append(("time", f"{summary.seconds:,.1f} s", ""))
    return "".join(
        f'<div class="card {tone}"><dt>{name}</dt><dd>{value}</dd></div>'
        for name, value, tone in tiles
    )


def _hints(hints: Sequence[str]) -> str:
    if not hints:
        return ""
    items = "".join(f"<li>{_text(hint)}</li>" for hint in hints)
    return f'<section id="hints"><h2>Hints</h2><ul class="card">{items}</ul></section>'


def _reasons(nodes: Sequence[Node], summary: Summary) -> str:
    if not summary.by_reason:
        return ""
    rows: dict[str | None, list[Row]] = defaultdict(list)
    for node in nodes:
        if node.row:
            rows[node.row.reason].append(node.row)
    blocks = "".join(_reason(name, count, rows[name]) for name, count in summary.by_reason.items())
    return (
        '<section id="reasons"><h2>Why URLs were left out</h2>'
        f'<div class="card">{blocks}</div></section>'
    )


def _reason(reason: str, count: int, rows: list[Row]) -> str:
    cells = (
        (
            (_code if reason == "malformed" else _link)(row.url)
            + (_note(row.detail) if row.detail else ""),
            _code(row.rule),
            _link(row.referrer),
        )
        for row in heapq.nsmallest(_LISTED, rows, attrgetter("url"))
    )
    tone = "failed" if reason == "failed" else "skipped"
    more = f"The first {_LISTED} of {count:,}. The site tree has them all."
    return (
        f'<details><summary><b>{count:,}</b> <span class="reason"><span class="tag {tone}">{reason}'
        f"</span></span> {_text(REASONS[reason])}</summary>{_note(more) if count > _LISTED else ''}"
        f"{_table(('URL', 'Rule', 'Found on'), cells)}</details>"
    )


def _hits(summary: Summary) -> str:
    if not summary.hits:
        return ""
    matched = [hit for hit in summary.hits if hit[1]]
    idle = summary.hits[len(matched) :]
    shown = matched[:_LISTED] + idle[:_LISTED]
    cells = ((f"{n:,}", rule.list, _code(rule.text), _text(rule.meaning)) for rule, n in shown)
    rest = len(summary.hits) - len(shown)
    more = f"And {counted(rest, 'more rule')}, {len(idle[_LISTED:]):,} with no match."
    return (
        '<section id="hits"><h2>URLs matched by each rule</h2><div class="card">'
        f"{_table(('URLs', 'List', 'Rule', 'Meaning'), cells)}</div>"
        f"{_note(more) if rest else ''}</section>"
    )


def _tree_data(nodes: Sequence[Node], summary: Summary) -> dict[str, object]:
    """Pack the tree for page.js. Values that repeat are indexes into ``shared``."""
    shared: dict[object, int] = {None: 0}

    def share(value: object) -> int:
        return shared.setdefault(value, len(shared))

    packed: list[list[object]] = []
    urls: list[str] = []
    for node in nodes:
        urls[node.level :] = [urls[node.level - 1] + node.name if node.level else node.name]
        url, row = urls[-1], node.row
        rule = None if urls[0] == OTHER_LINKS else rule_for(url, node.is_directory)
        entry: list[object] = [
            node.level,
            printable(node.name),
            share(rule and (rule.removesuffix(url), rule.endswith(url))),
            share(row and _outcome(row)),
            share(row and row.referrer),
        ]
        if node.is_directory:
            entry.append((node.kept, node.skipped, node.failed))
        packed.append(entry)
    groups = {rule.group for rule, _ in summary.hits if rule.list == "include"}
    return {
        "nodes": packed,
        "shared": list(shared),
        "hasIncludes": "url" in groups,
        "hasIncludeGroups": bool(groups - {"url", "ext"}),
    }


def _outcome(row: Row) -> tuple[str, str | None, str]:
    if row.reason is None:
        return "kept", row.rule, row.detail or ""
    return row.reason, row.rule, row.detail or REASONS[row.reason]
