"""Directories and parameters whose pages are duplicates, empty or dead, and rules for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from urlrules.storage.model import Entry
from urlrules.urls.identity import ParamStripper

_MOST_RULES = 12
_LEAST_FOR_A_RULE = 8
_MOST_DIRECTORIES, _MOST_PARAMS = 4, 8
_NAME = re.compile(r"[\w.-]+", re.ASCII)
_DIRECTORY = re.compile(r"[\w.%~@-]+", re.ASCII)
#: A value that names a view, such as ``print``, and is no id.
_VIEW = re.compile(r"[a-z_]{1,20}")
_DEAD = (400, 403, 404, 410)


class _Pattern(NamedTuple):
    """The URLs under a directory that have some parameters, each ``name=`` or ``name=value``."""

    directory: str
    params: tuple[str, ...]
    #: The parameters are separated by semicolons, which a rule's query part does not split at.
    semicolons: bool = False
    #: The directory's own URL is left alone.
    below: bool = False

    @property
    def rule(self) -> str:
        if not self.semicolons and not self.below:
            place = f"{self.directory}**" if self.directory else ""
            return place + ("?" + "&".join(self.params) if self.params else "")
        place = f"^{re.escape(self.directory)}{'[^?]' * self.below}.*" if self.directory else ""
        params = (
            f"[?;&]{re.escape(it)}{'' if it.endswith('=') else '([;&]|$)'}" for it in self.params
        )
        return f"re:{place}{'.*'.join(params)}".replace("([;&]|$).*[?;&]", "([;&].*)?[;&]")


class Waste:
    """Tells the pages of a sample that add nothing from those that do, the originals.

    Of the pages with one content, the original is the one with the plainest URL.
    """

    def __init__(
        self, sample: Iterable[tuple[str, Entry]], stripped: list[str], *, has_content: bool
    ) -> None:
        strip = ParamStripper(stripped).strip
        judged = [
            entry
            for key, entry in sample
            if entry.hash or entry.reason == "thin" or (entry.status in _DEAD and not entry.outage)
            if not stripped or strip(key) == key
        ]
        empty = sum(_is_empty(entry) for entry in judged) if has_content else len(judged)
        #: Where most pages are empty, the fault lies in how they are read.
        blames_empty = 2 * empty < len(judged)
        seen = set()
        self._urls: list[str] = []
        self._is_waste: list[bool] = []
        for entry in sorted(judged, key=_plainness):
            if entry.state != "kept":
                is_waste = True
            elif has_content and _is_empty(entry):
                is_waste = blames_empty
            else:
                is_waste = entry.hash in seen and entry.source != "start"
                seen.add(entry.hash)
            self._urls.append(entry.url)
            self._is_waste.append(is_waste)
        self.count = sum(self._is_waste)
        self._left = set(range(len(self._urls)))
        self._members: dict[_Pattern, set[int]] | None = None

    @property
    def share_left(self) -> float:
        """The share of waste among the pages that no rule has taken yet."""
        return sum(self._is_waste[at] for at in self._left) / (len(self._left) or 1)

    def rules(self, least_share: float) -> list[str]:
        """Take the patterns with at least this share of waste, the most useful first."""
        patterns, chosen = self._patterns(), list[str]()
        wasted = {at for at in self._left if self._is_waste[at]}
        #: What one original is worth in wasted pages, so that a pattern at the bound is worth 0.
        price = least_share / (1 - least_share)

        def worth(pattern: _Pattern) -> tuple[float, int, str]:
            waste = len(patterns[pattern] & wasted)
            originals = len(patterns[pattern] & self._left) - waste
            value = waste - price * originals if waste >= _LEAST_FOR_A_RULE else -1
            return value, -len(rule := pattern.rule), rule

        while patterns and len(chosen) < _MOST_RULES:
            best = max(patterns, key=worth)
            if worth(best)[0] < 0:
                break
            chosen.append(best.rule)
            self._left -= patterns[best]
            wasted -= patterns.pop(best)
        return chosen

    def _patterns(self) -> dict[_Pattern, set[int]]:
        if self._members is None:
            # URLs that differ only in their values or their file names fit the same patterns.
            shapes: dict[tuple[str, bool, tuple[str, ...], bool], list[int]] = defaultdict(list)
            for at, url in enumerate(self._urls):
                shapes[_shape(url)].append(at)
            waste: Counter[_Pattern] = Counter()
            for shape, places in shapes.items():
                if count := sum(self._is_waste[at] for at in places):
                    waste.update(dict.fromkeys(_patterns_of(*shape), count))
            self._members = {
                it: set() for it, n in waste.most_common(500) if n >= _LEAST_FOR_A_RULE
            }
            for shape, places in shapes.items() if self._members else ():
                for pattern in self._members.keys() & _patterns_of(*shape):
                    self._members[pattern].update(places)
        return self._members


def _is_empty(entry: Entry) -> bool:
    return entry.reason == "thin" or (entry.state == "kept" and not entry.size and not entry.detail)


def _plainness(entry: Entry) -> tuple[bool, int, int, int, str]:
    url = entry.url
    return entry.source != "start", url.count("="), url.count("/"), len(url), url


def _shape(url: str) -> tuple[str, bool, tuple[str, ...], bool]:
    """Its directory, whether it has a file name, its parameters, and whether ';' parts them."""
    place, _, query = url.partition("?")
    directory, _, name = place[place.index("/", len("https://")) :].rpartition("/")
    params = []
    for param in re.split("[&;]", query)[:_MOST_PARAMS] if query else ():
        key, _, value = param.partition("=")
        if _NAME.fullmatch(key):
            params.append(f"{key}={value if _VIEW.fullmatch(value) else ''}")
    return directory, bool(name), tuple(params), ";" in query


def _patterns_of(
    directory: str, has_name: bool, params: tuple[str, ...], semicolons: bool
) -> Iterator[_Pattern]:
    forms = [dict.fromkeys((it, it.partition("=")[0] + "=")) for it in params]
    choices: list[tuple[str, ...]] = [(form,) for own in forms for form in own]
    choices += [(a, b) for first, second in combinations(forms, 2) for a in first for b in second]
    if not semicolons:
        choices = [tuple(sorted(choice)) for choice in choices]
    yield from (_Pattern("", choice, semicolons) for choice in choices)
    segments, opening = directory.split("/")[1:], "/"
    for level, segment in enumerate(segments[:_MOST_DIRECTORIES], 1):
        if not _DIRECTORY.fullmatch(segment):
            break
        opening += f"{segment}/"
        yield _Pattern(opening, ())
        for choice in choices:
            yield _Pattern(opening, choice, semicolons)
            if len(choice) == 1 and (has_name or level < len(segments)):
                yield _Pattern(opening, choice, semicolons, below=True)
