"""Keywords on one part: ``server:``, ``dir:``, ``file:`` and ``link:``."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from urlrules.rules.errors import PatternError
from urlrules.rules.form import (
    ANY_SLASH,
    BEFORE_QUERY_CHAR,
    HOST_START,
    NEVER,
    PART_CHAR,
    PATH_END,
    PATH_SLASH,
    REST_OF_PATH,
    ROOT,
    SEGMENT_CHAR,
    Clause,
    escape,
)
from urlrules.rules.sets import SET, CharSet, read_set
from urlrules.urls.normal import readable

_TOKEN = re.compile(rf"{SET}|\*[*+]*|[\[+]|[^\[*+]+")
_NOT_IN_A_PORT = re.compile(r"[^\d:*+^$]")
_DEFAULT_FILE = "/default.htm"


class _Atom(NamedTuple):
    """One character of a keyword, or with ``loop`` any number of them."""

    chars: str | CharSet
    loop: bool = False

    def takes(self, char: str) -> bool:
        if isinstance(self.chars, str):
            return self.chars.lower() == char
        return self.chars.holds(char)

    def pattern(self, slash: str) -> str:
        if self.chars == "/":
            pattern = slash
        elif isinstance(self.chars, str):
            pattern = escape(self.chars)
        elif self == _STAR:
            pattern = _STAR_CHAR[slash]
        elif slash != NEVER and self.takes("/"):
            pattern = f"(?:{self.chars.pattern()}|{slash})"
        else:
            pattern = self.chars.pattern()
        return pattern + "*" if self.loop else pattern


_SLASH = _Atom("/")
_STAR = _Atom(CharSet((), negated=True), loop=True)
_STAR_CHAR = {NEVER: SEGMENT_CHAR, "/": PART_CHAR, ANY_SLASH: BEFORE_QUERY_CHAR}


class _Keyword(NamedTuple):
    atoms: list[_Atom]
    at_start: bool
    at_end: bool


def translate_server(body: str) -> list[Clause]:
    atoms, at_start, at_end = _read(body)
    start = HOST_START if at_start else ""
    if not at_start and not _NOT_IN_A_PORT.search(re.sub(SET, "", body)):
        start = rf"{HOST_START}[^:\x00-\x1f]*"
    end = "(?::[0-9]+)?" if at_end else f"{PART_CHAR}*"
    # A wildcard must not run on into the port.
    middle = _join(atoms, NEVER).replace("[^", "[^:")
    return _clauses([start + middle + end + ROOT])


def translate_link(body: str) -> list[Clause]:
    atoms, at_start, at_end = _read(" ".join(body.split()), decode=False)
    return _clauses([(r"\A" if at_start else "") + _join(atoms, "/") + (r"\z" if at_end else "")])


def translate_dir(body: str) -> list[Clause]:
    atoms, at_start, at_end = _read(body)
    whole_url = "://" in body
    end = f"{SEGMENT_CHAR}*{PATH_END}" if at_end else REST_OF_PATH
    return _clauses(
        [
            _up_to_slash(before, at_start, whole_url) + end
            for before in _before_a_slash(atoms, at_end, whole_url)
        ]
    )


def translate_file(body: str) -> list[Clause]:
    atoms, at_start, at_end = _read(body)
    if "/" not in body:
        end = PATH_END if at_end else f"{SEGMENT_CHAR}*{PATH_END}"
        patterns = [(PATH_SLASH if at_start else "") + _join(atoms, NEVER) + end]
        starts = _places(atoms, _DEFAULT_FILE[1:], at_end)[0]
        if 0 in starts or (starts and not at_start):
            patterns.append(PATH_SLASH + PATH_END)
        return _clauses(patterns)
    whole_url = "://" in body
    end = PATH_END if at_end else f"{BEFORE_QUERY_CHAR if whole_url else PART_CHAR}*{PATH_END}"
    patterns = [_in_path(atoms, at_start, whole_url) + end]
    for index, starts in enumerate(_places(atoms, _DEFAULT_FILE, at_end)[:-1]):
        if 0 in starts:
            before = atoms[: index + atoms[index].loop]
            patterns.append(_up_to_slash(before, at_start, whole_url) + PATH_END)
    return _clauses(patterns)


def _read(body: str, *, decode: bool = True) -> _Keyword:
    at_start, at_end = body.startswith("^"), body.endswith("$")
    atoms: list[_Atom] = []
    for token in _TOKEN.findall(body[at_start : len(body) - at_end]):
        if token == "+":
            if not atoms:
                raise PatternError("its '+' has nothing before it to repeat ('[+]' is a plus sign)")
            if not atoms[-1].loop:
                atoms.append(atoms[-1]._replace(loop=True))
        elif token[0] == "*":
            atoms.append(_STAR)
        elif token[0] == "[":
            atoms.append(_Atom(read_set(token)))
        else:
            atoms += map(_Atom, readable(token) if decode else token)
    while atoms and atoms[0] == _STAR:
        at_start = False
        del atoms[0]
    while atoms and (atoms[-1] == _STAR or (atoms[-1].loop and not at_end)):
        at_end = False
        atoms.pop()
    return _Keyword(atoms, at_start, at_end)


def _join(atoms: list[_Atom], slash: str) -> str:
    return "".join([atom.pattern(slash) for atom in atoms])


def _in_path(atoms: list[_Atom], at_start: bool, whole_url: bool) -> str:
    if whole_url:
        return (r"\A" if at_start else "") + _join(atoms, ANY_SLASH)
    if not atoms:
        return ROOT
    if at_start:  # The path opens with a slash, whether or not the keyword spells it.
        return ROOT + _join(atoms[atoms[0].takes("/") :], "/")
    return atoms[0].pattern(PATH_SLASH) + _join(atoms[1:], "/")


def _up_to_slash(atoms: list[_Atom], at_start: bool, whole_url: bool) -> str:
    if whole_url:
        return _in_path(atoms, at_start, whole_url) + PATH_SLASH
    return _in_path([*atoms, _SLASH], at_start, whole_url)


def _before_a_slash(atoms: list[_Atom], at_end: bool, whole_url: bool) -> Iterator[list[_Atom]]:
    """Each way to spell a ``dir:`` keyword so that a slash comes next and ends it."""
    if not atoms:
        yield []
        return
    last = atoms[-1]
    if last.takes("/"):
        yield atoms[: -2 if last.loop else -1]
    if last.loop or (at_end and not last.takes("/")):
        yield atoms
    elif not at_end and (whole_url or last != _SLASH):  # it may end in the slashes of '://'
        yield [*atoms, _STAR]


def _places(atoms: list[_Atom], text: str, at_end: bool) -> list[set[int]]:
    """For each atom, and for the end, where in the text the keyword can go on from there."""
    places = [{len(text)} if at_end else set(range(len(text) + 1))]
    for atom in reversed(atoms):
        after = places[-1]
        here = set(after) if atom.loop else set()
        for index in range(max(after, default=0) - 1, -1, -1):
            if index + 1 in (here if atom.loop else after) and atom.takes(text[index]):
                here.add(index)
        places.append(here)
    return places[::-1]


def _clauses(patterns: list[str]) -> list[Clause]:
    return [Clause((f"(?i){pattern}",)) for pattern in patterns]
