"""``urlrules preview``: what other options would change in a stored crawl, as text or JSON."""

import gc
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import click

from urlrules.diagnosis.preview import Preview, preview
from urlrules.diagnosis.replay import StoredSite
from urlrules.diagnosis.restoring import restored_options
from urlrules.options.definition import OPTIONS, Options
from urlrules.options.sources import Source, load
from urlrules.options.spelling import spell
from urlrules.report.cells import printable
from urlrules.report.summary import counted
from urlrules.rules import Rule
from urlrules.storage.opening import open_store

_MOST_LINES, _EXAMPLES = 10, 2


def run_preview(state: str, given: Source, without: Iterable[str], *, as_json: bool) -> None:
    gc.disable()  # Millions of objects are made, and all are in use until the end.
    with closing(open_store(state, create=False, verify=False)) as store:
        site = StoredSite(store)
        stored = restored_options(site.plan)
        options = _changed(stored, given, [name.replace("-", "_") for name in without])
        result = preview(site, options)
    if as_json:
        click.echo(json.dumps(_record(result)))
    else:
        click.echo("\n".join(map(printable, [*_differences(stored, options), *_lines(result)])))


def _changed(stored: Options, given: Source, without: list[str]) -> Options:
    """The given options lie over the stored ones as a command's lie over a project's settings."""
    base = replace(stored, **{name: getattr(Options, name) for name in without})
    own = {
        name: [list(value) if isinstance(value, tuple) else value]
        for name in OPTIONS
        if (value := getattr(base, name)) != getattr(Options, name)
    }
    return load(own, given)


def _differences(stored: Options, options: Options) -> Iterator[str]:
    for name, option in OPTIONS.items():
        before, after = getattr(stored, name), getattr(options, name)
        if before != after and not name.endswith("_file"):
            shown = [_option(name, value, option.is_list) for value in (after, before)]
            yield f"{shown[0]}, where the stored crawl has {shown[1]}"


def _option(name: str, value: object, is_list: bool) -> str:
    if isinstance(value, tuple) and len(value) > _MOST_LINES and is_list:
        return f"{spell('command', name)} with {len(value):,} entries"
    if value in (None, ()) or value is False:
        return f"no {spell('command', name)}"
    return spell("command", name, value)  # type: ignore[arg-type]


def _named(rule: Rule) -> dict[str, str]:
    return {"list": rule.list, "rule": rule.text}


def _record(result: Preview) -> dict[str, object]:
    return {
        "kept_before": result.kept_before,
        "kept_after": result.kept_after,
        "dropped": [page._asdict() for page in result.dropped],
        "cut_off": [page._asdict() for page in result.cut_off],
        "added": result.added,
        "unknown": result.unknown,
        "unmatched": list(map(_named, result.unmatched)),
        "shadowed": [_named(it.rule) | {"by": list(map(_named, it.by))} for it in result.shadowed],
        "notes": result.notes,
    }


def _lines(result: Preview) -> Iterator[str]:
    dropped, cut_off, unknown = result.dropped, result.cut_off, result.unknown
    yield (
        f"{counted(result.kept_before, 'page')} kept now, {'at least ' * bool(unknown)}"
        f"{result.kept_after:,} with these options: {len(dropped):,} dropped, "
        f"{len(cut_off):,} cut off, {len(result.added):,} added"
    )
    if dropped:
        yield "Dropped, by cause:"
        causes = Counter(f"{page.reason or 'unknown':<13} {page.rule or ''}" for page in dropped)
        yield from _counts(causes, {})
    yield from _by_directory("Dropped, by directory:", [page.url for page in dropped])
    behind: dict[str, list[str]] = defaultdict(list)
    for page in cut_off:
        behind[f"behind {page.behind or 'the start'}"].append(page.url)
    yield from _grouped("Cut off, as the only way to them is no longer followed:", behind)
    yield from _by_directory("Added:", result.added)
    yield from _by_directory(
        f"Unknown: {counted(len(unknown), 'URL')} that the stored crawl never fetched would be "
        "requested. What they hold, and which pages lie behind them, only a crawl can tell:",
        unknown,
    )
    yield from _capped("Rules that match no known URL:", list(map(_spelt, result.unmatched)))
    shadowed = [
        f"{_spelt(it.rule)} is shadowed by {', '.join(map(_spelt, it.by[:3]))}"
        for it in result.shadowed
    ]
    yield from _capped("Rules that decide nothing:", shadowed)
    yield from (f"Note: {note}" for note in result.notes)


def _spelt(rule: Rule) -> str:
    return spell("command", rule.list, rule.text)


def _by_directory(heading: str, urls: Sequence[str]) -> Iterator[str]:
    """By the deepest level of directories that still fits on a few lines."""
    directories: dict[str, list[str]] = defaultdict(list)
    for url in urls:
        directories[url.partition("?")[0].rpartition("/")[0]].append(url)
    level = 4
    deepest = max((name.count("/") + 1 for name in directories), default=0)

    def cut(name: str, level: int) -> str:
        return "/".join(name.split("/")[:level]) + "/"

    while level < deepest and len({cut(name, level + 1) for name in directories}) <= _MOST_LINES:
        level += 1
    groups: dict[str, list[str]] = defaultdict(list)
    for name, own in directories.items():
        groups[cut(name, level)] += own
    return _grouped(heading, groups)


def _grouped(heading: str, groups: dict[str, list[str]]) -> Iterator[str]:
    if groups:
        yield heading
        yield from _counts(Counter({name: len(urls) for name, urls in groups.items()}), groups)


def _counts(counts: Counter[str], examples: dict[str, list[str]]) -> Iterator[str]:
    shown = counts.most_common(_MOST_LINES)
    for name, count in shown:
        yield f"{count:>7,}  {name}".rstrip()
        yield from (f"{'':>11}{url}" for url in examples.get(name, [])[:_EXAMPLES])
    if rest := counts.total() - sum(count for _, count in shown):
        yield f"{rest:>7,}  more, which --json lists"


def _capped(heading: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield heading
    yield from (f"  {line}" for line in lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        yield f"  and {len(lines) - _MOST_LINES:,} more, which --json lists"
