"""Lists of entries, as one string or as many, and where each entry came from."""

import json
import re
from collections.abc import Iterable
from typing import Self

from urlrules.rules.errors import RuleError

_TOKEN = re.compile(r"\\.?|[,()\[\]{}]|[^\\,()\[\]{}]+")
_LINE_END = re.compile(r"\r\n?|\n")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_JSON_ARRAY = re.compile(r'\s*\[\s*(?:".*"[\s,]*)?\]\s*', re.DOTALL)


class Entry(str):
    """A list entry that knows where it was typed, such as ``rules.txt, line 3``."""

    origin: str

    def __new__(cls, text: str, origin: str = "") -> Self:
        entry = super().__new__(cls, text)
        entry.origin = origin
        return entry


def split_list(value: str | Iterable[str]) -> list[str]:
    """The entries of a list, stripped and without blanks. Only a single string is split."""
    if isinstance(value, str):
        items: Iterable[object] = _split(value)
        if isinstance(value, Entry):
            items = [Entry(str(item), value.origin) for item in items]
    elif isinstance(value, Iterable):
        items = value
    else:
        raise RuleError(f"{value!r} is not a list. Give a string or a list of strings.")
    entries: list[str] = []
    for item in items:
        if not isinstance(item, str):
            raise RuleError(
                f"The list entry {item!r} is not text. Give each entry as a string "
                "(for a compiled regex, 're:' and its pattern)."
            )
        if text := item.strip():
            entries.append(Entry(text, item.origin) if isinstance(item, Entry) else text)
    return entries


def entry_error(entry: str, label: str, position: int, problem: str) -> RuleError:
    """The error for one entry of the list that ``label`` names, such as ``exclude rule``."""
    origin = entry.origin if isinstance(entry, Entry) else ""
    where = f"{origin}: {label}" if origin else f"{label} {position}"
    return RuleError(f"{where}, {quoted(entry)}: {problem}")


def quoted(text: str) -> str:
    """Typed text for a message: backslashes as typed, invisible characters spelled out."""
    shown = text if len(text) <= 200 else text[:200] + "…"
    return "'" + "".join(c if c.isprintable() else repr(c)[1:-1] for c in shown) + "'"


def _split(text: str) -> list[str]:
    if not _JSON_ARRAY.fullmatch(text):
        return [entry for line in _LINE_END.split(text) for entry in _split_line(line)]
    try:
        return list(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise RuleError(
            f"The list {quoted(text)} looks like a JSON array but is not one: {error}. "
            "In JSON, type each backslash twice and no comma after the last entry."
        ) from None


def _split_line(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    # A comma splits unless a bracket closes around it. One that never closes protects nothing,
    # or ':(' in one rule would silently swallow all the rules after it.
    splits: list[int] = []
    opened: list[tuple[str, int]] = []
    for index, token in enumerate(tokens):
        if token == ",":
            splits.append(index)
        elif opened and token == opened[-1][0]:
            del splits[opened.pop()[1] :]
        elif token in _CLOSERS and not (opened and opened[-1][0] == "]"):
            opened.append((_CLOSERS[token], len(splits)))
    tokens = ["," if token == "\\," else token for token in tokens]
    starts = [0, *(index + 1 for index in splits)]
    return ["".join(tokens[a:b]) for a, b in zip(starts, [*splits, len(tokens)], strict=True)]
