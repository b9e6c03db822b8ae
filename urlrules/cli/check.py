"""``urlrules check``: the verdict on each URL, and how the deciding rule was read."""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from json.encoder import encode_basestring_ascii
from typing import TextIO

from urlrules.outcome import REASONS
from urlrules.rules import Rule, Rules, Verdict

# The lists in which the rule that decided is found, for each reason.
_LISTS = {
    "excluded": ("exclude",),
    "not-included": ("include",),
    "not-indexed": ("index_exclude", "index_include", "include"),
}
_MOST_SHOWN = 5

_Format = Callable[[Verdict, tuple[Rule, ...]], tuple[str, str]]


def run_check(
    rules: Rules, urls: Iterable[str], *, as_json: bool, link_text: str, out: TextIO
) -> bool:
    """Write one explanation for each URL, as text or JSON Lines. True if all are allowed."""
    by_text = {(rule.list, rule.text): rule for rule in rules.rules}
    includes = [rule for rule in rules.rules if rule.list == "include"]
    layout: _Format = _json if as_json else _text
    show = encode_basestring_ascii if as_json else _printable

    @lru_cache(maxsize=4096)
    def around_url(verdict: Verdict, admitted_by: Rule | None) -> tuple[str, str]:
        if admitted_by:
            return layout(verdict, (admitted_by,))
        for name in _LISTS.get(verdict.reason or "", ()):
            if rule := by_text.get((name, verdict.rule or "")):
                return layout(verdict, (rule,))
        unmet = verdict.reason == "not-included" and not as_json
        return layout(verdict, tuple(includes) if unmet else ())

    all_allowed = True
    for line in urls:
        if not (url := line.strip()):
            continue
        verdict = rules.check(url, link_text)
        all_allowed &= verdict.allowed
        admitted_by = None
        if includes and verdict.indexed:
            matching = rules.matching(url, link_text)
            admitted_by = matching[0] if matching else None
        before, after = around_url(verdict, admitted_by)
        out.write(f"{before}{show(url)}{after}")
    return all_allowed


def _json(verdict: Verdict, shown: tuple[Rule, ...]) -> tuple[str, str]:
    rule = shown[0] if shown else None
    fields = {
        **verdict._asdict(),
        "rule": rule.text if rule else verdict.rule,
        **{name: getattr(rule, name, None) for name in ("list", "kind", "guessed", "meaning")},
    }
    return '{"url": ', f", {json.dumps(fields)[1:]}\n"


def _text(verdict: Verdict, shown: tuple[Rule, ...]) -> tuple[str, str]:
    lines = []
    if verdict.reason:
        entry = f" ('{verdict.rule}')" if verdict.rule and not shown else ""
        lines.append(f"{verdict.reason}{entry}: {REASONS[verdict.reason]}")
    for rule in shown[:_MOST_SHOWN]:
        how = f"read as {rule.kind}" if rule.guessed else rule.kind
        lines.append(f"{rule.list} '{rule.text}' ({how}): {rule.meaning}")
    if len(shown) > _MOST_SHOWN:
        lines.append(f"and {len(shown) - _MOST_SHOWN:,} more")
    word = "allowed" if verdict.indexed else "followed" if verdict.allowed else "skipped"
    return f"{word:<9}", "".join(f"\n{'':<9}{line}" for line in lines) + "\n"


def _printable(url: str) -> str:
    return url if url.isprintable() else repr(url)[1:-1]
