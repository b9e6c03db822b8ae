"""Which kind of rule a pattern is: by its prefix, or else by its shape."""

import re
from typing import NamedTuple

GROUPS = {
    **dict.fromkeys(("query", "wild", "re", "glob", "prefix", "exact", "path", "text"), "url"),
    "server": "server",
    "dir": "dir",
    "file": "file",
    "link": "file",
    "ext": "ext",
    "type": "ext",
}
"""Each kind, and the group within which includes of that kind are alternatives."""

SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
_ONE_CHAR_MARK = re.compile(r"\?(?=[?/.])|(?<=\?)\?|(?<=/)\?$")
_QUERY_MARK = re.compile(r"(?<!\?)\?(?![?/.])(?!(?<=/\?)$)")
_IPV6_HOST = re.compile(r"^([^/]*://)?\[[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*\]")
_REGEX_SIGN = re.compile(r"\$$|\[|\||\(\?|\.\+")
_GLOB_STAR = re.compile(r"(?<![.)])\*")
_CHOICE = re.compile(r"\{[^{},]*,.*\}")


class Shape(NamedTuple):
    """A pattern's kind, and how that was told."""

    kind: str
    body: str
    """The pattern without its prefix."""
    why: str | None = None
    """What in the shape gave the kind away; ``None`` when a prefix named it."""


def read_shape(text: str) -> Shape:
    prefix, colon, body = text.partition(":")
    if colon and prefix in GROUPS:
        return Shape(prefix, body.strip())
    if text[0] in "?&":
        return Shape("query", text, f"it opens with '{text[0]}'")
    if text[0] == "*" and not text.startswith(("**", "*://")):
        return Shape("wild", text, "it opens with '*'")
    if why := _regex_sign(text):
        return Shape("re", text, why)
    path, query = split_query(text)
    if "*" in text:
        return Shape("glob", text, "it has '*'")
    if _CHOICE.search(text):
        return Shape("glob", text, "it has a choice in braces")
    if _ONE_CHAR_MARK.search(path):
        return Shape("glob", text, "it has a '?' that stands for one character")
    if scheme := SCHEME.match(text):
        if query is None and (text.endswith("/") or "/" not in text[scheme.end() :]):
            return Shape("prefix", text, "it is the URL of a directory")
        return Shape("exact", text, "it is a whole URL")
    if text[0] == "/":
        return Shape("path", text, "it opens with '/'")
    return Shape("text", text, "it has no special characters")


def split_query(pattern: str) -> tuple[str, str | None]:
    """What stands before the ``?`` that opens a query part, and that part if there is one."""
    mark = _QUERY_MARK.search(pattern) if "?" in pattern else None
    return (pattern[: mark.start()], pattern[mark.end() :]) if mark else (pattern, None)


def _regex_sign(text: str) -> str | None:
    for opening in ("^", "https?:"):
        if text.startswith(opening):
            return f"it opens with '{opening}'"
    if "\\" in text:
        return "it has '\\'"
    if "/*" in text:
        return None
    if sign := _REGEX_SIGN.search(_IPV6_HOST.sub("", text) if "[" in text else text):
        return "it ends in '$'" if sign[0] == "$" else f"it has '{sign[0]}'"
    if "*" in text and not _GLOB_STAR.search(text):
        return "each '*' follows a '.' or a ')'"
    return None
