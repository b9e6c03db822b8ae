"""Rules files and other text files with one entry a line."""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from urlrules.rules.errors import RuleError
from urlrules.rules.lists import Entry, quoted, split_list

_RULE_SECTIONS = ("include", "exclude", "index_include", "index_exclude", "internal")
_WORD_SECTIONS = ("allowed_domains", "schemes", "skip_extensions")
SECTIONS = (*_RULE_SECTIONS, *_WORD_SECTIONS, "ignore_case")

_SECTION_LINE = re.compile(r"\[([A-Za-z_\s-]+)\]\s*(?:#.*)?")
_SWITCH = {
    **dict.fromkeys(("true", "yes", "on", "1"), "true"),
    **dict.fromkeys(("false", "no", "off", "0"), "false"),
}


def read_lines(path: str | PathLike[str]) -> Iterator[tuple[int, str]]:
    """The number and the stripped text of each line that is neither blank nor a comment."""
    not_utf8 = f"{path} is not UTF-8 text (is it UTF-16, or a spreadsheet?). Save it as UTF-8."
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if "\0" in line:
                    raise RuleError(not_utf8)
                # Files joined with `cat` have a byte order mark in the middle.
                text = line.lstrip("\ufeff").strip()
                if text and not text.startswith("#"):
                    yield number, text
    except UnicodeDecodeError:
        raise RuleError(not_utf8) from None
    except OSError as error:
        raise RuleError(f"Cannot read {path}: {error.strerror}.") from None


def read_rules_file(path: str | PathLike[str], section: str | None = None) -> dict[str, list[str]]:
    """The entries of each section in a rules file. Each entry remembers its file and line.

    With ``section``, the file holds that one list and needs no section line. ``ignore_case``,
    if present, is ``["true"]`` or ``["false"]``.
    """
    sections: dict[str, list[str]] = {section: []} if section else {}
    current = section
    for number, text in read_lines(path):
        origin = f"{path}, line {number}"
        where = f"{origin}, {quoted(text)}"
        if heading := _SECTION_LINE.fullmatch(text):
            current = _section_name(heading[1], section, where)
            sections.setdefault(current, ["true"] if current == "ignore_case" else [])
        elif current is None:
            raise RuleError(f"{where}: no section is open. Put [include] or [exclude] above it.")
        elif current == "ignore_case":
            if text.lower() not in _SWITCH:
                raise RuleError(f"{where}: [ignore_case] takes 'true' or 'false'.")
            sections[current] = [_SWITCH[text.lower()]]
        elif current in _WORD_SECTIONS:
            sections[current] += split_list(Entry(text, origin))
        else:
            sections[current].append(Entry(text, origin))
    return sections


def _section_name(typed: str, only: str | None, where: str) -> str:
    name = "_".join(typed.lower().replace("-", " ").split())
    if name not in SECTIONS:
        raise RuleError(
            f"{where}: there is no such section. The sections are {', '.join(SECTIONS)}. "
            f"For a regex, type 're:[{typed}]'."
        )
    if only and name != only:
        raise RuleError(
            f"{where}: this file was given for {only} alone. Give it as rules_file to use sections."
        )
    return name
