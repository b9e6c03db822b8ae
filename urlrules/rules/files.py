"""Rules files and other text files with one entry a line."""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from urlrules.rules.columns import Cell, ColumnWatch, columns_error, read_cell
from urlrules.rules.errors import RuleError
from urlrules.rules.lists import Entry, quoted, split_list
from urlrules.rules.shapes import GROUPS

_RULE_SECTIONS = ("include", "exclude", "index_include", "index_exclude", "internal")
_WORD_SECTIONS = ("allowed_domains", "schemes", "skip_extensions")
SECTIONS = (*_RULE_SECTIONS, *_WORD_SECTIONS, "ignore_case")

_SECTION_LINE = re.compile(r"\[([A-Za-z_\s-]+)\][\s,;]*(?:#.*)?")
_PREFIXED = re.compile(f"(?:{'|'.join(GROUPS)}):")
_HEADING = (
    r"""["']?(?:url[ _-]?)?(?:rule|pattern|path|url|address|regex|glob|(?:in|ex)clude)s?["']?"""
)
_HEADING_ALONE = re.compile(rf"{_HEADING}[\s,;]*", re.IGNORECASE)
_HEADING_ROW = re.compile(rf"(?:[\w\s\"]*+[,;])*?\s*+{_HEADING}\s*+(?:[,;][\w\s\",;]*+)?", re.I)
#: Inside brackets and after a backslash, a comma is the rule's own.
_SHIELDED = re.compile(r"\\.|\([^()]*+\)|\[[^\[\]]*+\]|\{[^{}]*+\}")
_NEXT_RULE = re.compile(r"[,;]\s++(?:[/*?^]|https?://)")
_COLUMNS = re.compile(
    r"""
      ^["'“‘`] | [,;]["']                     # a quoted cell among others
    | \s[/*?^] | \shttps?:// | [/*$]\s        # a space before or after a whole rule
    | [,;](?:$|[/?^]|\*[./*]|https?://)       # a separator before one, or before nothing
    | [,;][^,;/\s]*+\s                        # a separator before words
    | (?:[/$]|/\*+|\*\.\w+|=)[,;](?!\w+=|\*|jsessionid)  # a separator after a whole rule
    """,
    re.VERBOSE,
)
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
    watch = ColumnWatch()
    for number, line in _unpadded(list(read_lines(path))):
        cell = read_cell(line, hash_is_text=line.startswith("link:"))
        text, origin = cell.text, f"{path}, line {number}"
        if not text or (number == 1 and text in ("sep=,", "sep=;")):
            continue
        where = f"{origin}, {quoted(text)}"
        if heading := _SECTION_LINE.fullmatch(text):
            current = _section_name(heading[1], section, where)
            sections.setdefault(current, ["true"] if current == "ignore_case" else [])
        elif current is None:
            raise RuleError(f"{where}: no section is open. Put [include] or [exclude] above it.")
        elif current == "ignore_case":
            if (switch := text.rstrip(",;").lower()) not in _SWITCH:
                raise RuleError(f"{where}: [ignore_case] takes 'true' or 'false'.")
            sections[current] = [_SWITCH[switch]]
        elif current in _WORD_SECTIONS:
            sections[current] += split_list(Entry(text.rstrip(";"), origin))
        else:
            if section and not sections[current] and _HEADING_ALONE.fullmatch(text):
                raise RuleError(
                    f"{where}: it seems to be a heading. If it is, put '#' before it; "
                    "if it is a rule, 'text:'."
                )
            rule = _rule(cell, where)
            watch.see(Cell(_SHIELDED.sub("_", rule), cell.is_quoted or bool(_PREFIXED.match(rule))))
            sections[current].append(Entry(rule, origin))
    watch.check(path, "rule")
    return sections


def _unpadded(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A separator at the end of every line stands for an empty column."""
    ends = {line[-1] for _, line in lines}
    if len(lines) < 2 or ends not in ({","}, {";"}):
        return lines
    return [(n, line if line.startswith("sep=") else line.rstrip(",; ")) for n, line in lines]


def _rule(cell: Cell, where: str) -> str:
    """The rule on a line. One with a note or a neighbour glued to it would never match."""
    text = cell.text
    if cell.is_quoted:
        if not _PREFIXED.match(text) and _NEXT_RULE.search(_SHIELDED.sub("_", text)):
            raise RuleError(f"{where}: it holds several rules. Give one rule a line.")
        return text
    unpadded = text.rstrip(",; \t")
    if unpadded.endswith(("/", "$", "**")):
        text = unpadded
    if _PREFIXED.match(text):
        has_columns = text != unpadded and not unpadded.endswith((":", "\\"))
    else:
        is_row = ("," in text or ";" in text) and _HEADING_ROW.fullmatch(text)
        has_columns = bool(
            is_row or text.startswith('["') or _COLUMNS.search(_SHIELDED.sub("_", text))
        )
    if has_columns or "\t" in text:
        raise columns_error(where, "rule")
    return text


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
