"""The rule engine's compiled patterns and decisions, as data that a browser can apply.

The report's script knows nothing of the rule language. It searches a URL for the patterns that
the engine made of each rule, and looks up what the engine decides when those rules match.
"""

import re
from collections.abc import Callable, Collection
from datetime import date

from urlrules.rules import Rule, Rules
from urlrules.rules.extensions import read_extension, translate_ext
from urlrules.rules.form import Clause
from urlrules.rules.rule import read_rule
from urlrules.rules.verdict import Precedence

MAX_RULES = 5000

_RE2_SYNTAX = re.compile(r"\(\?m:\$\)|\\.", re.DOTALL)
_IN_JAVASCRIPT = {r"\A": "^", r"\z": "$", "(?m:$)": r"(?=\n|$)"}

#: Packs a reason, or ``None`` for an allowed URL, and the deciding rule.
Pack = Callable[[str | None, str | None], object]


def export_rules(
    rules: Rules, skip_extensions: Collection[str], *, ignore_case: bool, pack: Pack
) -> dict[str, object] | None:
    """Return what page_verdict.js applies, or ``None`` if there are too many rules to carry."""
    if len(rules.rules) > MAX_RULES:
        return None
    precedence = Precedence(rules.rules)

    def decide(numbers: list[int]) -> object:
        verdict = precedence.decide(numbers, type_known=False, exempt=False)
        return pack(verdict.reason, verdict.rule)

    # A 'type:' rule needs a response, so it has no say on a URL that was never fetched.
    numbered = [(number, rule) for number, rule in enumerate(rules.rules) if rule.kind != "type"]
    # The includes of one group are alternatives, so any one of them can stand for the group.
    stand_ins = {(rule.list, rule.group): n for n, rule in numbered if not rule.excludes}
    bits = {group: 1 << place for place, group in enumerate(stand_ins)}

    longest_first = sorted(skip_extensions, key=lambda typed: -len(read_extension(typed)))
    tests: list[dict[str, object]] = [
        {
            "clauses": _clauses(translate_ext(typed), False),
            "refusal": pack("extension", typed),
            "sees": ["requested"],
        }
        for typed in longest_first
    ]
    for number, rule in numbered:
        test: dict[str, object] = {"text": rule.text, "clauses": _clauses_of(rule, ignore_case)}
        test["sees"] = ["continued", "requested"] if rule.list == "exclude" else ["continued"]
        if rule.excludes:
            test["refusal"] = decide([*stand_ins.values(), number])
        else:
            test["bit"] = bits[rule.list, rule.group]
        tests.append(test)
    return {
        "schemes": sorted(rules.schemes),
        "wrongScheme": pack("scheme", None),
        "tests": tests,
        "byGroupsMet": [
            decide([number for group, number in stand_ins.items() if met & bits[group]])
            for met in range(1 << len(bits))
        ],
    }


def _clauses_of(rule: Rule, ignore_case: bool) -> list[dict[str, object]]:
    if rule.kind == "link":
        # No link was seen, so its text is unknown: a clause that is always found and never sure.
        return [{"patterns": [], "onAscii": None, "otherwise": None}]
    return _clauses(read_rule(rule.text, rule.list, 1, date.today())[1], ignore_case)


def _clauses(clauses: list[Clause], ignore_case: bool) -> list[dict[str, object]]:
    """With each clause goes what finding its patterns means; ``None`` if only Python can tell."""
    return [
        {
            "patterns": [_javascript(pattern, ignore_case) for pattern in clause.patterns],
            "onRoute": clause.on_route,
            "onAscii": True if clause.confirm is None else clause.on_ascii,
            "otherwise": True if clause.confirm is None else None,
        }
        for clause in clauses
    ]


def _javascript(pattern: str, ignore_case: bool) -> tuple[str, str]:
    """Return the source and flags of the RegExp that means what an RE2 pattern does."""

    def translated(syntax: re.Match[str]) -> str:
        text = syntax[0]
        if text in _IN_JAVASCRIPT:
            return _IN_JAVASCRIPT[text]
        # In Unicode mode, JavaScript refuses a backslash before most punctuation.
        return text if text[1].isalnum() else rf"\u{{{ord(text[1]):x}}}"

    flags = "iu" if ignore_case or pattern.startswith("(?i)") else "u"
    return _RE2_SYNTAX.sub(translated, pattern.removeprefix("(?i)")), flags
