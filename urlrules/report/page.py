"""The HTML report: one page that needs no other file and no network."""

import base64
import hashlib
import heapq
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from operator import attrgetter
from pathlib import Path
from string import Template

from urlrules.options.spelling import Interface, respell
from urlrules.outcome import REASONS, Row
from urlrules.report.cells import printable
from urlrules.report.facts import Facts
from urlrules.report.files import replacing
from urlrules.report.page_data import detail_of, page_data
from urlrules.report.summary import Summary, counted
from urlrules.report.tree import OTHER_LINKS, Node, build_tree
from urlrules.rules import Rules
from urlrules.urls.normal import readable, with_unicode_host

_LISTED = 200
#: The page's modules, each after those that it imports.
_SCRIPTS = (
    "data",
    "urls",
    "dom",
    "verdict",
    "search",
    "broken",
    "panel",
    "missing",
    "tree",
    "main",
)
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def write_page(
    path: Path, rows: Iterable[Row], summary: Summary, rules: Rules, facts: Facts
) -> None:
    """Write the report on ``rows``, of which ``summary`` is the summary."""
    nodes = build_tree(rows)
    # One file cannot import from itself, so the modules are joined into one.
    script = _MODULE_SYNTAX.sub("", "\n".join(_resource(f"page_{name}.js") for name in _SCRIPTS))
    data = json.dumps(page_data(nodes, rules, facts), separators=(",", ":"))
    has_site = nodes and nodes[0].name != OTHER_LINKS
    # A page that is gone is in the tree, and in none of the summary's counts.
    in_tree = (node.row.reason for node in nodes if node.row and node.row.reason)
    verdicts = dict.fromkeys(("kept", *summary.by_reason, *in_tree))
    page = Template(_resource("page.html")).substitute(
        site=_text(_shown(nodes[0].name).split("/")[2]) if has_site else "No site",
        totals=_totals(summary),
        hints=_hints(summary.hints),
        verdicts="".join(f"<option>{name}</option>" for name in verdicts),
        reasons=_reasons(nodes, summary, facts.interface),
        hits=_hits(summary),
        # With no '<' in it, nothing in the data can end its script element.
        data=data.replace("<", r"\u003c"),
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


def _shown(url: str) -> str:
    return readable(with_unicode_host(url) if "xn--" in url else url)


def _link(url: str | None) -> str:
    if url and url.startswith(("http://", "https://")):
        return f'<a href="{_text(url)}">{_code(_shown(url))}</a>'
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


def _reasons(nodes: Sequence[Node], summary: Summary, interface: Interface) -> str:
    if not summary.by_reason:
        return ""
    rows: dict[str | None, list[Row]] = defaultdict(list)
    for node in nodes:
        if node.row:
            rows[node.row.reason].append(node.row)
    blocks = "".join(
        _reason(name, count, rows[name], interface) for name, count in summary.by_reason.items()
    )
    return (
        '<section id="reasons"><h2>Why URLs were left out</h2>'
        f'<div class="card">{blocks}</div></section>'
    )


def _reason(reason: str, count: int, rows: list[Row], interface: Interface) -> str:
    cells = (
        (
            (_code if reason == "malformed" else _link)(row.url)
            + (_note(detail_of(row, interface)) if row.detail else ""),
            _code(row.rule),
            _link(row.referrer),
        )
        for row in heapq.nsmallest(_LISTED, rows, attrgetter("url"))
    )
    tone = "failed" if reason == "failed" else "skipped"
    meaning = _text(respell(interface, REASONS[reason]))
    more = f"The first {_LISTED} of {count:,}. The site tree has them all."
    return (
        f'<details><summary><b>{count:,}</b> <span class="reason"><span class="tag {tone}">{reason}'
        f"</span></span> {meaning}</summary>{_note(more) if count > _LISTED else ''}"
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
