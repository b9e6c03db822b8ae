"""The one form that every kind of rule is translated into, and the text that it is matched with.

A rule is a list of `Clause`s, of which one must hold. A clause is a few RE2 patterns, all of which
must be found in the *subject*: the readable URL, with the characters that divide its parts
replaced by control characters, which a URL never holds.

    https://example.com/a/b        https:␁␁example.com␂a/b
    https://example.com/a?b=/c     https:␁␁example.com␂a␃b=/c␊

So a pattern can tell which part it is in without reading from the start of the URL. That is what
keeps a large set fast: RE2 merges patterns that open with literal text into one trie, while each
that opens with a loop such as ``^[^/]*/`` stays alive, on its own, in every state of the automaton.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from urlrules.urls.normal import readable, with_unicode_host
from urlrules.urls.parts import hostname

HOST_START = r"\x01"
ROOT = r"\x02"
QUERY_START = r"\x03"
QUERY_END = r"\n"
PATH_END = r"(?:\x03|\z)"

PATH_SLASH = r"[/\x02]"
ANY_SLASH = r"[/\x01\x02]"
SEGMENT_CHAR = r"[^/\x00-\x1f]"
PART_CHAR = r"[^\x00-\x1f]"  # stays inside the host, the path or the query
BEFORE_QUERY_CHAR = r"[^\x03\n]"
URL_CHAR = r"[^\n]"
REST_OF_PATH = f"{PART_CHAR}*{PATH_END}"
NEVER = r"[^\s\S]"

UNMATCHABLE = re.compile("[\0-\x1f\ud800-\udfff]")

Ranges = Iterable[tuple[int, int]]

_UNMARKED = str.maketrans("\x01\x02\x03", "//?", "\n")
_ESCAPED = {ord(char): "\\" + char for char in r"\.+*?()|[]{}^$"}
_ESCAPED_ANYWHERE = _ESCAPED | {ord("/"): ANY_SLASH, ord("?"): r"[?\x03]"}


class Clause(NamedTuple):
    """Patterns that must all be found in the subject."""

    patterns: tuple[str, ...]
    confirm: str | None = None
    """Where RE2 can only narrow the search: what ``regex`` must find in the unmarked URL."""
    on_ascii: bool | None = None
    """The outcome of a hit in an ASCII subject, where that is known without ``confirm``."""
    repeats: int = 0
    """How many characters counted repeats such as ``{50}`` add to the compiled program."""
    on_route: bool = False
    """Whether it is for the subjects that show where a URL's route begins."""


def subject(url: str) -> str:
    """A readable URL with its parts marked."""
    marked = url.replace("/", "\x01", 2).replace("/", "\x02", 1)
    return marked.replace("?", "\x03", 1) + "\n" if "?" in marked else marked


def unmarked(subject: str) -> str:
    """The readable URL from which a subject was made."""
    return subject.translate(_UNMARKED)


def subjects(normalized: str) -> list[str]:
    """The subjects for a normalized URL: one for each spelling of its host."""
    if not normalized.partition(":")[2].startswith("//"):  # such as mailto:
        return [text_subject(readable(normalized))]
    spellings = [normalized]
    if "xn--" in normalized and "xn--" in hostname(normalized):
        spellings.append(with_unicode_host(normalized))
    return [subject(readable(url)) for url in spellings]


def text_subject(text: str) -> str:
    """The subject for text that has no parts, with its white space made single spaces."""
    return " ".join(UNMATCHABLE.sub(" ", text).split())


def plain_url(schemes: Iterable[str]) -> str:
    """A pattern for subjects that normalizing and decoding the URL would not have changed."""
    scheme = "|".join(schemes) or NEVER
    name = r"(?:[a-z0-9]+(?:-[a-z0-9]+)*\.)*[a-z][a-z0-9]*(?:-[a-z0-9]+)*"
    byte = "(?:[1-9]?[0-9]|1[0-9][0-9])"
    port = "(?::(?:[1-9]|[1-5][0-9])[0-9]{3})?"
    char = r"\w!$&'()*+,:;=@~\-"
    kept = "%(?:2[134689ABCF]|3[ABDF]|40)"  # the escapes of reserved characters
    segment = f"(?:(?:[{char}]|{kept})(?:[.{char}]|{kept})*)?"
    return (
        rf"\A(?:{scheme}):{HOST_START * 2}(?:{name}|{byte}(?:\.{byte}){{3}}){port}"
        rf"{ROOT}{segment}(?:/{segment})*(?:{QUERY_START}(?:[./?{char}]|{kept})+{QUERY_END})?\z"
    )


def escape(text: str) -> str:
    """A pattern for text that lies inside one part of the subject."""
    return text.translate(_ESCAPED)


def escape_anywhere(text: str) -> str:
    """A pattern for text that may run from one part of the URL into the next."""
    return text.translate(_ESCAPED_ANYWHERE)


def char_set(ranges: Ranges, *, negated: bool = False, marks: str = "") -> str:
    """A pattern for one character in, or outside, the ranges. Of the marks it takes ``marks``."""
    body = "".join(
        _member(low) if low == high else f"{_member(low)}-{_member(high)}"
        for first, last in ranges
        for low, high in ((max(first, 0x20), min(last, 0xD7FF)), (max(first, 0xE000), last))
        if low <= high
    )
    if negated:
        others = "".join(mark for mark in (HOST_START, ROOT, QUERY_START) if mark not in marks)
        return rf"[^{body}{others}\x00\x04-\x1f]"
    return f"[{body}{marks}]" if body or marks else NEVER


def _member(code: int) -> str:
    return re.escape(chr(code))
