"""URLs as users type them, one at a time or in a list."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import can_ada

from urlrules.errors import InputError
from urlrules.rules import read_lines
from urlrules.rules.columns import ColumnWatch, columns_error, read_cell
from urlrules.urls.parts import without_user_info
from urlrules.urls.routes import route_of

_HEADINGS = ("url", "urls", "address", "link", "links", "page", "pages")
# The parser allows much in a host that no name server does.
_HOST = re.compile(r"[\w.-]+|\[.*\]")
_SEPARATOR = re.compile(r"[\s,;|\"]")
# A URL may hold a comma, a semicolon or even a space, but not as these do.
_COLUMNS = re.compile(
    rf"""
      \t | \s\s | ^" | [,;]" | \shttps?://
    | ^(?:{"|".join(_HEADINGS)})\s*[,;]                  # a row of headings
    | [,;|][^,;|/\s]*+\s | \s[,;|-]\s                    # words after a separator
    | ;(?![\w.-]++=|jsessionid)                          # a semicolon that opens no parameter
    | (?-i:,[A-Z][a-z]++)(?:,|$)                         # a title
    | \D,[1-5]\d\d(?:,|$) | ,\d{{4}}-\d\d-\d\d[^/]*+$    # a status or a date
    | ^[^?]*?(?:
          [,;|]https?:// | \| | (?:/|\.html?|\.php|\.pdf)[,\s]
        | ,[1-5]\d\d$
        | \s(?![^/]{{0,255}}(?:/|\.[a-z]\w{{1,3}}(?:$|[?\#])))  # a space in no folder or file name
      )
    """,
    re.IGNORECASE | re.VERBOSE,
)


def parse_typed(typed: str, where: str) -> tuple[str, tuple[str, str] | None]:
    """Return the URL with any route, and apart from it any user and password.

    ``example.com`` means ``https://example.com/``.
    """
    text = typed if re.match(r"[a-zA-Z][\w+.-]*://", typed) else f"https://{typed}"
    # The parser would take the first segment of a bare path for a host.
    if typed.isprintable() and not typed.startswith(("/", ".")) and can_ada.can_parse(text):
        url = can_ada.parse(text)
        is_other = re.match("mailto:|https?[:/](?!//)", typed) or not _HOST.fullmatch(url.hostname)
        if url.protocol in ("http:", "https:") and not is_other:
            login = (unquote(url.username), unquote(url.password))
            url.username = url.password = url.hash = ""
            return url.href + route_of(text), login if any(login) else None
    shown = re.sub(r"(?<=://).*@", "", without_user_info(text))
    raise InputError(
        f"{where}: {shown.removeprefix('' if text == typed else 'https://')!r} is not an http or "
        "https URL. Type one such as https://example.com/."
    )


def read_url_file(path: str) -> Iterator[tuple[str, str]]:
    """Each URL and where it stands. A spreadsheet may have quoted, padded or headed the column."""
    watch = ColumnWatch()
    for number, line in read_lines(path):
        where, cell = f"{path}, line {number}", read_cell(line.lstrip(",; \t"))
        text = cell.text if cell.is_quoted else cell.text.rstrip(",; \t")
        if not text or text.startswith("#") or text.lower() in (*_HEADINGS, "sep="):
            continue
        is_url = re.search("[.:/]", text)
        if _SEPARATOR.search(text) and not cell.is_quoted and _COLUMNS.search(text):
            if is_url or re.search(r"[,;\t]", text):
                raise columns_error(where, "URL")
        elif cell.is_quoted and re.search(r"\shttps?://", text):
            raise InputError(f"{where}: it holds several URLs. Give one URL a line.")
        if not is_url:
            raise InputError(
                f"{where}: {text!r} is not a URL. If it is a title, put '#' before it; "
                "if it is a host, 'https://'."
            )
        watch.see(cell._replace(text=text))
        yield text, where
    watch.check(path, "URL")
