"""How things are spelt in CommonMark, with GitHub's tables and strikethrough."""

import re

BREAK = "\0"
"""Stands for `<br>` in a paragraph's text. The parser lets no NUL into a text node."""

may_need_escapes = re.compile(r"[\\*`\[\]<_&~]").search
"""A quick test that most text fails, so that it can skip `escape`."""

_SPECIAL = re.compile(
    r"""[\\*`\[\]~<&_]
    (?: (?<=[^<&_]) | (?<=<)(?!\s) | (?<=&)(?=\#?\w+;|\#?\w*$)
      | (?<=_)(?:(?<![^\W_]_)|(?![^\W_])) )""",
    re.VERBOSE,
)
_BLOCK_START = re.compile(
    r"(?:[0-9]{1,9}(?=[.)](?: |$))|(?=[>=]|[-+](?: |$)|--|#+(?: |$)|[-:| ]+$))"
)
_BACKTICKS = re.compile(r"`+")
_URL_SPECIAL = re.compile(r"[()\\<>&](?:(?<!&)|(?=#?\w+;))")


def escape(text: str) -> str:
    """Text that reads as itself in the middle of a line."""
    return _SPECIAL.sub(_backslashed, text)


def _backslashed(match: re.Match[str]) -> str:
    return "\\" + match[0]


def paragraph(text: str) -> str:
    """Escaped, collapsed text as lines of which none opens a list, heading or quote."""
    if BREAK in text:
        return "  \n".join(paragraph(line) for part in text.split(BREAK) if (line := part.strip()))
    start = _BLOCK_START.match(text)
    return f"{start[0]}\\{text[start.end() :]}" if start else text


def heading(level: int, text: str) -> str:
    """A heading. A final `#` that stands alone would be taken for markup."""
    if text.rstrip("#")[-1:] in ("", " "):
        text = text[:-1] + "\\#"
    return f"{'#' * level} {text}"


def destination(url: str) -> str:
    """A URL as it stands between a link's parentheses."""
    return _URL_SPECIAL.sub(_backslashed, url).replace(" ", "%20")


def code_span(code: str) -> str:
    """Code within a line."""
    if "`" not in code:
        return f"`{code}`"
    ticks = _fence(code, 1)
    return f"{ticks} {code} {ticks}"


def code_block(code: str, language: str) -> str:
    """Fenced code."""
    fence = _fence(code, 3)
    return f"{fence}{language}\n{code}\n{fence}"


def _fence(code: str, least: int) -> str:
    return "`" * max(least, max(map(len, _BACKTICKS.findall(code)), default=0) + 1)


def table(rows: list[list[str]]) -> str:
    """A table whose first row is its header. Shorter rows need no padding."""
    width = max(map(len, rows))
    header = rows[0] + [""] * (width - len(rows[0]))
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
        for row in [header, ["---"] * width, *rows[1:]]
    )
