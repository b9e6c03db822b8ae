"""The feed formats ``llms`` and ``llms-full``: a site's pages as llmstxt.org lays them out."""

import re
import sqlite3
from collections.abc import Iterator
from os.path import commonprefix
from typing import Any
from urllib.parse import quote, unquote

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from urlrules.errors import InputError

_MARKUP = re.compile(r"[\\`*<]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>]|#$")
#: The usual readers of the format end a link's name at the first ']', escaped or not.
_BRACKETS = str.maketrans("[]", "()")
_FENCE_OR_HEADING = re.compile(
    r"""^(?: \ {0,3} (?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+) .*+
             (?:\n(?!\ {0,3}(?P=fence)[`~]*+\ *+$).*+)*+ (?P<closing>\n.*+)?
           | (?P<level>\#{1,6})(?=\ ) )""",
    re.MULTILINE | re.VERBOSE,
)
_OPENS_A_BLOCK = re.compile(r"^( {0,3})(?=#|```|~~~|<|[-=]+ *$)", re.MULTILINE)
_PLACE = re.compile(r"(?:\w+://)?([^?#]*)(?:[^#]*#!?/([^?]*))?")


def check_llms(format: str, content: str, *, appends: bool, changes_only: bool) -> None:
    """Refuse what would make one of these formats less than the whole site, once."""
    whole = f"output: {format}.txt lists the whole site"
    if appends:
        raise InputError(f"{whole}, so it cannot be added to. Use -O, or the mode 'overwrite'.")
    if changes_only:
        raise InputError(
            f"{whole}, so it cannot go with changes_only. "
            f"Write it with 'urlrules export -O {format}.txt' after the crawl."
        )
    if format == "llms-full" and content not in ("markdown", "text"):
        raise InputError(f"output: llms-full.txt needs content=markdown or text, not {content}.")


class LlmsExporter(BaseItemExporter):
    """Writes llms.txt: a link to each page, under a heading for each of the site's directories.

    Pages come in any order, so they wait in a temporary database until the last has come.
    """

    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._pages = sqlite3.connect("")
        self._pages.execute("CREATE TABLE pages (url UNIQUE, place, is_start, title, about, entry)")

    def export_item(self, item: Any) -> None:
        page = ItemAdapter(item)
        # The format has no way to mark a page as internal, and its files are made to be published.
        if page.get("change") == "gone" or page.get("audience") == "internal":
            return
        url, title, about = (
            page["url"],
            _inline(page.get("title")),
            _inline(page.get("description")),
        )
        address = quote(url, "%/:?#[]@!$&'*+,;=", errors="replace")
        entry = self._entry(page, title or _inline(unquote(url)), address, about)
        row = url, _place(url), page.get("source") == "start", title, about, entry
        self._pages.execute("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)", row)

    def finish_exporting(self) -> None:
        for text in self._texts():
            self._file.write(text.encode(self.encoding or "utf-8", "replace"))
        self._pages.close()

    def _entry(self, page: ItemAdapter, title: str, address: str, about: str) -> str:
        return f"- [{title}]({address})" + (f": {about}\n" if about else "\n")

    def _texts(self) -> Iterator[str]:
        query = self._pages.execute
        home, place, title, about = query(
            "SELECT url, place, title, about FROM pages ORDER BY NOT is_start, length(url), url"
        ).fetchone() or ("", "Site", "", "")
        yield f"# {title or _inline(place.partition('/')[0])}\n"
        if about:
            yield f"\n> {about}\n"
        # Sections are the directories below the one that holds all pages but the home page.
        ends = query("SELECT min(place), max(place) FROM pages WHERE url != ?", [home]).fetchone()
        root = commonprefix([it or "" for it in ends]).rfind("/") + 1  # noqa: RUF071
        query("CREATE TABLE places (page INTEGER PRIMARY KEY, url, directory, is_inside)")
        self._pages.executemany(
            "INSERT INTO places VALUES (?, ?, ?, ?)",
            (
                (page, url, directory, bool(rest))
                for page, url, place in query("SELECT rowid, url, place FROM pages")
                for directory, _, rest in [("" if url == home else place[root:]).partition("/")]
            ),
        )
        # A directory with nothing but its own page, such as /about/, makes no section.
        ordered = query(
            "SELECT CASE WHEN directory IN (SELECT directory FROM places WHERE is_inside) "
            "THEN directory ELSE '' END AS section, page FROM places "
            "ORDER BY section, url != ?, is_inside, url",
            [home],
        )
        current = None
        for section, page in ordered:
            if section != current:
                yield f"\n## {_section_title(current := section)}\n\n"
            yield query("SELECT entry FROM pages WHERE rowid = ?", [page]).fetchone()[0]


class LlmsFullExporter(LlmsExporter):
    """Writes llms-full.txt: the same sections, with each page's content in place of its link."""

    def _entry(self, page: ItemAdapter, title: str, address: str, about: str) -> str:
        if content := page.get("markdown"):
            if content.startswith("# "):
                heading, _, content = content.partition("\n")
                title = heading[2:]
            content = _FENCE_OR_HEADING.sub(_nested, content)
        else:
            content = _OPENS_A_BLOCK.sub(r"\1\\", page.get("text") or "")
        return _encodable(f"### {title}\n\nSource: {address}\n\n" + content.strip("\n") + "\n\n")


def _nested(found: re.Match[str]) -> str:
    """A page's headings go below its own, and its code must not run on into the next page."""
    if found["level"]:
        return "#" * min(max(len(found["level"]) + 2, 4), 6)
    return found[0] if found["closing"] else f"{found[0]}\n{found['fence']}"


def _place(url: str) -> str:
    """The host and the path, with a route in the fragment as more of the path."""
    found = _PLACE.match(url)
    assert found
    return f"{found[1].rstrip('/')}/{found[2]}" if found[2] else found[1]


def _section_title(directory: str) -> str:
    title = _inline(unquote(directory)) or "Pages"
    # Readers leave out the links of a section named Optional.
    return f"{title}/" if title.lower() == "optional" else title


def _inline(text: str | None) -> str:
    """Text on one line, with nothing in it that Markdown would act on."""
    line = " ".join((text or "").split()).translate(_BRACKETS)
    return _encodable(_MARKUP.sub(r"\\\g<0>", line))


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


LLMS_FORMATS: dict[str, Any] = {"llms": LlmsExporter, "llms-full": LlmsFullExporter}
