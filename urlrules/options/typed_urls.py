"""URLs as users type them, one at a time or in a list."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import can_ada

from urlrules.errors import InputError
from urlrules.options.sources import without_user_info
from urlrules.rules import read_lines

_HEADINGS = ("url", "urls", "address", "link", "links", "page", "pages")
# The parser allows much in a host that no name server does.
_HOST = re.compile(r"[\w.-]+|\[.*\]")
_COLUMNS = re.compile(rf'\t|^[^?]*[,; ]\s*"?https?://|^"?(?:{"|".join(_HEADINGS)})"?\s*[,;]', re.I)


def parse_typed(typed: str, where: str) -> tuple[str, tuple[str, str] | None]:
    """Return the URL, and apart from it any user and password.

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
            return url.href, login if any(login) else None
    shown = re.sub(r"(?<=://).*@", "", without_user_info(text))
    raise InputError(
        f"{where}: {shown.removeprefix('' if text == typed else 'https://')!r} is not an http or "
        "https URL. Type one such as https://example.com/."
    )


def read_url_file(path: str) -> Iterator[tuple[str, str]]:
    """Each URL and where it stands. A spreadsheet may have quoted, padded or headed the column."""
    for number, line in read_lines(path):
        where, cell = f"{path}, line {number}", line.strip(",; \t")
        if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1]:
            cell = cell[1:-1].strip()
        elif _COLUMNS.search(cell):
            raise InputError(f"{where}: it has several columns. Give one URL a line.")
        if not cell or cell.lower() in (*_HEADINGS, "sep="):
            continue
        if not re.search("[.:/]", cell):
            raise InputError(
                f"{where}: {cell!r} is not a URL. If it is a title, put '#' before it; "
                "if it is a host, 'https://'."
            )
        yield cell, where
