"""Parsing a robots.txt and matching URLs against it, by RFC 9309."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite
from typing import NamedTuple

from urlrules.parse.directives import product_token

#: The RFC asks for a lenient parser, so common misspellings and a missing colon are taken.
_RECORD = re.compile(
    r"\s*+(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>dis{1,2}al{1,2}[oa]w|diasllow)"
    r"|(?P<delay>crawl[- ]?delay)|(?P<sitemap>site-?maps?))(?:\s*+:|\s)",
    re.IGNORECASE,
)
_LINE_END = re.compile(r"[\r\n]")
_SPELT = re.compile(r"%[0-9A-Fa-f]{2}|[%$]")
#: These mean something in a URL or in a rule, so their escapes are not the same as they are.
_KEPT_ESCAPED = frozenset("/?#&=+;%*$")
_LONGEST_AGENT = 256


class _Rule(NamedTuple):
    """An Allow or Disallow line. Of two that match, the greater decides."""

    length: int
    allows: bool
    #: The text after each ``*``. A final ``$`` is a line feed, which also ends the path.
    pieces: tuple[str, ...]

    def matches(self, path: str, start: int) -> bool:
        for piece in self.pieces:
            if (start := path.find(piece, start)) < 0:
                return False
            start += len(piece)
        return True


_NO_RULE = _Rule(0, True, ())


class RobotsRules:
    """The groups of a robots.txt that name a user agent's product token, or else those for `*`."""

    def __init__(self, text: str, user_agent: str) -> None:
        records = list(_records(text))
        self.sitemaps = [value for field, value in records if field == "sitemap" and value]
        self.delay = 0.0
        #: By the text before their first wildcard, so that a URL meets few of many rules.
        self._rules: defaultdict[str, list[_Rule]] = defaultdict(list)
        for field, value in _group(records, _name(user_agent)):
            if field == "delay":
                with suppress(ValueError):
                    if isfinite(seconds := float(value)):
                        self.delay = max(self.delay, seconds)
            elif value:
                self._add(value, allows=field == "allow")
        self._prefix_lengths = sorted({len(prefix) for prefix in self._rules})

    def allows(self, url: str) -> bool:
        if not self._rules:
            return True
        requested = url.partition("#")[0].partition("://")[2].partition("/")[2]
        path = _octets("/" + requested).replace("*", "%2A") + "\n"
        best = _NO_RULE
        for length in self._prefix_lengths:
            if length > len(path):
                break
            for rule in self._rules.get(path[:length], ()):
                if rule > best and rule.matches(path, length):
                    best = rule
        return best.allows or path == "/robots.txt\n"

    def _add(self, pattern: str, *, allows: bool) -> None:
        pattern = _octets(pattern.removesuffix("$")) + ("\n" if pattern.endswith("$") else "")
        path, mark, query = pattern.partition("?")
        # In the RFC's example, ?url=https://host also matches ?url=https%3A%2F%2Fhost.
        for spelling in {pattern, path + mark + query.replace("/", "%2F")}:
            prefix, *pieces = spelling.split("*")
            self._rules[prefix].append(_Rule(len(pattern), allows, tuple(filter(None, pieces))))


def _records(text: str) -> Iterator[tuple[str, str]]:
    for line in _LINE_END.split(text):
        if (record := _RECORD.match(line)) and record.lastgroup:
            yield record.lastgroup, line[record.end() :].partition("#")[0].strip()


def _group(records: list[tuple[str, str]], name: str) -> list[tuple[str, str]]:
    """The merged lines of the groups for this name. Crawl-delay counts as a group's line."""
    groups: dict[str, list[tuple[str, str]]] = {}
    current: set[str] = set()
    in_body = False
    for field, value in records:
        if field == "agent":
            if in_body:
                current, in_body = set(), False
            if (named := _name(value)) and named in (name, "*"):
                current.add(named)
                groups.setdefault(named, [])
        elif field != "sitemap":
            in_body = True
            for named in current:
                groups[named].append((field, value))
    return groups.get(name, groups.get("*", []))


def _name(agent: str) -> str:
    """Sites copy whole agents from their logs, so a group's line is read like the crawler's own."""
    agent = agent[:_LONGEST_AGENT]
    if agent.split()[:1] == ["*"]:
        return "*"
    return product_token(agent) or agent.partition("/")[0].lower()


def _octets(text: str) -> str:
    """One spelling for comparison, with a character for each byte."""
    return _SPELT.sub(_respell, text.encode(errors="replace").decode("latin-1"))


def _respell(match: re.Match[str]) -> str:
    char = chr(int(match[0][1:], 16)) if len(match[0]) == 3 else match[0]
    return f"%{ord(char):02X}" if char in _KEPT_ESCAPED or char == "\n" else char
