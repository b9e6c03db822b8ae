"""A crawl's URLs as a sorted list and as a directory tree."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter

from urlrules.outcome import Row
from urlrules.report.cells import printable

OTHER_LINKS = "other links"
"""The name of the root that holds URLs with no host and path, such as ``mailto:`` links."""

MAX_LEVELS = 40
"""Below this many directories, the rest of a path is one name."""

_PARTS = re.compile(r"([a-z][a-z0-9+.-]*://[^/?#]+/)([^?#]*)")


@dataclass(slots=True)
class Node:
    """A host, directory or file. Its URL is its name after those of the nodes above it.

    ``row`` is the outcome of that very URL, which a directory need not have. The counts cover the
    node and all under it.
    """

    level: int
    name: str
    is_directory: bool
    row: Row | None = None
    kept: int = 0
    skipped: int = 0
    failed: int = 0

    def count(self, row: Row) -> None:
        if row.reason is None:
            self.kept += 1
        elif row.reason == "failed":
            self.failed += 1
        else:
            self.skipped += 1


def build_tree(rows: Iterable[Row]) -> list[Node]:
    """Return the tree flat, each node followed by all under it, the most kept hosts first."""
    hosts: list[list[Node]] = []
    others = [Node(0, OTHER_LINKS, True)]
    trail: list[Node] = []
    # Sorted URLs that share a directory are neighbours, so only the current trail is ever open.
    for row in sorted(rows, key=_directories_first):
        parts = _PARTS.match(row.url) if row.reason != "malformed" else None
        if parts is None:
            others[0].count(row)
            others.append(Node(1, row.url, False, row))
            continue
        *segments, file = parts[2].split("/", MAX_LEVELS)
        names = [parts[1], *[f"{segment}/" for segment in segments]]
        for level, name in enumerate(names):
            if level >= len(trail) or trail[level].name != name:
                trail[level:] = [Node(level, name, True)]
                if level == 0:
                    hosts.append([])
                hosts[-1].append(trail[level])
            trail[level].count(row)
        if file := file + row.url[parts.end() :]:
            hosts[-1].append(Node(len(names), file, False, row))
        else:
            trail[len(names) - 1].row = row
    hosts.sort(key=lambda nodes: (-nodes[0].kept, -len(nodes)))
    if len(others) > 1:
        hosts.append(others)
    return [node for nodes in hosts for node in nodes]


def _directories_first(row: Row) -> str:
    cut = row.url.partition("?")[0].rfind("/") + 1
    return f"{row.url[:cut]}\xff{row.url[cut:]}"  # URLs are ASCII, and this sorts after it.


def list_lines(rows: Iterable[Row]) -> Iterator[str]:
    """Yield a line for each URL, sorted: the verdict, the URL, and the deciding rule if any."""
    for row in sorted(rows, key=attrgetter("url")):
        yield printable(f"{row.reason or 'kept':<13}  {row.url}  {row.rule or ''}".rstrip(" "))


def tree_lines(rows: Iterable[Row], levels: int | None = None) -> Iterator[str]:
    """Yield the indented tree down to ``levels`` below the hosts. Counts cover what is cut off."""
    for node in build_tree(rows):
        if levels is not None and node.level > levels:
            continue
        line = "  " * node.level + node.name
        if row := node.row:
            line += f"  [{row.reason or 'kept'}{f': {row.rule}' if row.rule else ''}]"
        if node.kept + node.skipped + node.failed > bool(row):
            counts = {"kept": node.kept, "skipped": node.skipped, "failed": node.failed}
            line += f"  ({', '.join(f'{n:,} {word}' for word, n in counts.items() if n)})"
        yield printable(line)
