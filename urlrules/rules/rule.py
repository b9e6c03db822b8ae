"""One rule: from the text that was typed to its clauses."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from urlrules.rules import extensions, keywords, literals
from urlrules.rules.describe import KIND_NAMES, describe
from urlrules.rules.errors import PatternError
from urlrules.rules.form import UNMATCHABLE, Clause
from urlrules.rules.globs import translate_glob
from urlrules.rules.lists import entry_error, quoted
from urlrules.rules.query import translate_query
from urlrules.rules.regexes import translate_regex
from urlrules.rules.routes import check_hash_sign, names_route, with_route_as_path
from urlrules.rules.shapes import GROUPS, Shape, read_shape
from urlrules.urls.routes import normal_route

MAX_RULE_LENGTH = 8192

_MACRO = re.compile(r"\{:(0?)([a-z]+)\}")
_TRANSLATORS: dict[str, Callable[[str], list[Clause]]] = {
    "query": translate_query,
    "wild": lambda body: translate_glob(body, wild=True),
    "glob": lambda body: translate_glob(body, wild=False),
    "re": translate_regex,
    "prefix": literals.translate_prefix,
    "exact": literals.translate_exact,
    "path": literals.translate_path,
    "text": lambda body: literals.translate_text(body, guessed=False),
    "server": keywords.translate_server,
    "dir": keywords.translate_dir,
    "file": keywords.translate_file,
    "link": keywords.translate_link,
    "ext": extensions.translate_ext,
    "type": extensions.translate_type,
}


@dataclass(frozen=True, slots=True)
class Rule:
    """One entry of a rule list, and how it was read."""

    text: str
    """As it was typed."""
    list: str
    """``include``, ``exclude``, ``index_include`` or ``index_exclude``."""
    shape: Shape = field(repr=False)

    @property
    def kind(self) -> str:
        """The name of its prefix, such as ``glob``, whether or not that was typed."""
        return self.shape.kind

    @property
    def guessed(self) -> bool:
        """Whether the kind came from the pattern's shape."""
        return self.shape.why is not None

    @property
    def group(self) -> str:
        """``url``, ``server``, ``dir``, ``file`` (with ``link:``) or ``ext`` (with ``type:``)."""
        return GROUPS[self.shape.kind]

    @property
    def excludes(self) -> bool:
        """Whether a match counts against the URL."""
        return self.list.endswith("exclude")

    @property
    def meaning(self) -> str:
        """What is true of the URLs that it matches, in plain words."""
        return describe(self.shape, and_under=self.excludes)


def read_rule(entry: str, name: str, position: int, today: date) -> tuple[Rule, list[Clause]]:
    """Read the entry at a position, counted from 1, of the list with this name."""
    label = f"{name} rule"
    try:
        rule = Rule(str(entry), name, _checked_shape(entry, today))
    except PatternError as error:
        raise entry_error(entry, label, position, f"{error}.") from None
    try:
        return rule, _translate(rule)
    except PatternError as error:
        kind, body, why = rule.shape
        problem = f"read as {KIND_NAMES[kind]} because {why}, and {error}" if why else error
        advice = f"\nFor the literal text, type {quoted('text:' + body)}."
        problem = f"{problem}.{advice if rule.group == 'url' else ''}"
        raise entry_error(entry, label, position, problem) from None


def _checked_shape(entry: str, today: date) -> Shape:
    if len(entry) > MAX_RULE_LENGTH:
        raise PatternError(
            f"it is longer than {MAX_RULE_LENGTH:,} characters. Split it into several rules"
        )
    if UNMATCHABLE.search(entry):
        raise PatternError(
            "it has a tab, a line break or another character that no URL holds. "
            "Give each rule as its own entry, and write regexes in Python as r'...'"
        )
    shape = read_shape(_MACRO.sub(lambda macro: _fill(macro, today), entry))
    if not shape.body:
        raise PatternError(f"nothing follows '{shape.kind}:'. Type the pattern after the colon")
    check_hash_sign(shape)
    return shape


def _fill(macro: re.Match[str], today: date) -> str:
    if macro[2] not in ("year", "month", "day"):
        raise PatternError(
            f"'{macro[0]}' is not a date macro. "
            "Type {:year}, {:month}, {:0month}, {:day} or {:0day}"
        )
    return str(getattr(today, macro[2])).zfill(2 if macro[1] else 1)


def _translate(rule: Rule) -> list[Clause]:
    kind, body, _ = rule.shape
    if not names_route(rule.shape):
        return _clauses(rule, body)
    if kind == "re":
        plain = routed = _clauses(rule, body)
    else:
        routed = _clauses(rule, with_route_as_path(body))
        # The URL of the route `#/` is also the page that has no route.
        is_root = kind in ("exact", "prefix") and not normal_route(body)
        plain = literals.translate_page(body.partition("#")[0], and_under=False) if is_root else []
    return plain + [clause._replace(on_route=True) for clause in routed]


def _clauses(rule: Rule, body: str) -> list[Clause]:
    kind, _, why = rule.shape
    if why and kind == "exact":
        return literals.translate_page(body, and_under=rule.excludes)
    if why and kind == "text":
        return literals.translate_text(body, guessed=True)
    return _TRANSLATORS[kind](body)
