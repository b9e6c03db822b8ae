"""The wildcards of a glob, ``*``, ``**``, ``?``, ``[a-z]`` and ``{a,b}``, as RE2 patterns."""

import re
from collections.abc import Callable
from typing import NamedTuple

from urlrules.rules.errors import PatternError
from urlrules.rules.form import SEGMENT_CHAR, escape
from urlrules.rules.sets import SET, read_set
from urlrules.urls.normal import readable

MAX_NESTING = 40

_TOKEN = re.compile(rf"\*+|{SET}|[\[{{}},?]|[^*\[{{}},?]+")
_TOKEN_WITHOUT_SETS = re.compile(r"\*+|[{},]|[^*{},]+")
WILDCARD = re.compile(r"[*?\[{]")


class Wildcards(NamedTuple):
    """What the stars and the plain text stand for in one part of the URL."""

    star: str
    double_star: str
    literal: Callable[[str], str] = escape
    sets: bool = True
    """False in a query, where ``[``, ``]`` and ``?`` are plain characters."""

    def translate(self, glob: str) -> str:
        out: list[str] = []
        open_braces: list[int] = []
        choices: set[int] = set()
        for token in (_TOKEN if self.sets else _TOKEN_WITHOUT_SETS).findall(glob):
            if token[0] == "*":
                out.append(self.star if token == "*" else self.double_star)
            elif token == "{":
                open_braces.append(len(out))
                out.append(r"\{")
                if len(open_braces) > MAX_NESTING:
                    raise PatternError(f"its braces nest more than {MAX_NESTING} deep")
            elif token == "," and open_braces:
                choices.add(open_braces[-1])
                out[open_braces[-1]] = "(?:"
                out.append("|")
            elif token == "}" and open_braces:
                out.append(")" if open_braces.pop() in choices else r"\}")
            elif token == "?" and self.sets:
                out.append(SEGMENT_CHAR)
            elif token[0] == "[" and self.sets:
                out.append(read_set(token).pattern())
            else:
                out.append(self.literal(readable(token)))
        if choices.intersection(open_braces):
            raise PatternError("the choice that '{' opens is never closed")
        return "".join(out)
