"""Query parts: parameters that a URL must have, in any order."""

from urlrules.rules.form import PART_CHAR, QUERY_END, QUERY_START, ROOT, Clause
from urlrules.rules.wildcards import Wildcards

_NAME = Wildcards(r"[^&=\x00-\x1f]*", r"[^&=\x00-\x1f]*", sets=False)
_TEXT = Wildcards(r"[^&\x00-\x1f]*", r"[^&\x00-\x1f]*", sets=False)
_START = f"[&{QUERY_START}]"


def parameters(query: str) -> list[str]:
    """The parameters that a query part names."""
    return [parameter for parameter in query.split("&") if parameter.strip("*")]


def with_query(pattern: str | None, query: str | None) -> Clause:
    """The clause for a pattern, if there is one, and the query part after it, if there is one."""
    patterns = [pattern] if pattern else []
    if query is not None:
        patterns += [_parameter(parameter) for parameter in parameters(query)] or [QUERY_START]
    return Clause(tuple(patterns) or (ROOT,))


def translate_query(body: str) -> list[Clause]:
    return [with_query(None, body.removeprefix("?"))]


def _parameter(parameter: str) -> str:
    name, equals, value = parameter.partition("=")
    if not equals:
        return f"{_START}{_TEXT.translate(name.rstrip('*'))}{PART_CHAR}*{QUERY_END}"
    start = _START + _NAME.translate(name)
    if not value:
        return f"{start}(?:[=&]{PART_CHAR}*)?{QUERY_END}"
    return f"{start}={_TEXT.translate(value)}(?:&{PART_CHAR}*)?{QUERY_END}"
