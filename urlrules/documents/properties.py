"""The title, author, dates and language that an office file or an e-book records."""

import re
from datetime import datetime
from io import BytesIO
from zipfile import ZipFile

import anydoc
import olefile
import turbohtml

from urlrules.documents.blocks import described
from urlrules.documents.converted import Converted

_RTF_TEXT = re.compile(rb"\{\\(title|author) ?((?:\\.|[^{}\\])*+)\}")
_RTF_TIME = re.compile(rb"\{\\(creatim|revtim)\\yr(\d+)\\mo(\d+)\\dy(\d+)")


def properties_of(body: bytes) -> Converted:
    """What the file says about itself."""
    if body.startswith(b"PK"):
        return _of_package(body)
    return _of_ole(body) if body.startswith(olefile.MAGIC) else _of_rtf(body)


def _of_package(body: bytes) -> Converted:
    with ZipFile(BytesIO(body)) as package:
        names = package.namelist()
        parts = [n for n in names if n in ("docProps/core.xml", "meta.xml") or n.endswith(".opf")]
        if not parts:
            return Converted()
        root = turbohtml.parse_xml(package.read(parts[0]).decode("utf-8-sig"))
    values: dict[str, list[str]] = {}
    for element in root.iter_elements():
        name = (element.attr("property") or element.tag).rpartition(":")[2]
        if text := element.text.strip():
            values.setdefault(name, []).append(text)

    def first(*names: str) -> str:
        return next((values[name][0] for name in names if name in values), "")

    # In OpenDocument, Dublin Core's creator and date are those of the last edit.
    if parts[0] == "meta.xml":
        author = first("initial-creator", "creator")
        dates = first("creation-date"), first("date")
    else:
        author = ", ".join(values.get("creator", []))
        dates = first("created", "date"), first("modified")
    return described(first("title"), author, *dates, first("language"))


def _of_ole(body: bytes) -> Converted:
    with olefile.OleFileIO(BytesIO(body)) as file:
        summary = file.get_metadata()
    # The code page is stored as a signed number, so UTF-8's 65001 comes out negative.
    encoding = f"cp{(summary.codepage or 1252) & 0xFFFF}"

    def text(value: object) -> str:
        if isinstance(value, datetime):
            return f"{value.isoformat()}Z"
        return value.decode(encoding, "replace") if isinstance(value, bytes) else str(value or "")

    values = summary.title, summary.author, summary.create_time, summary.last_saved_time
    return described(*map(text, values))


def _of_rtf(body: bytes) -> Converted:
    start = body.find(rb"{\info")
    if start < 0:
        return Converted()
    info = body[start : start + 10_000]
    code_page = re.search(rb"\\ansicpg\d+", body[:1000])
    # A title has RTF's escapes in it, so anydoc reads it as a document of its own.
    texts = {
        name: "".join(
            inline.text or ""
            for block in anydoc.to_document(
                rb"{\rtf1\ansi%b %b}" % (code_page[0] if code_page else b"", text), "rtf"
            ).blocks
            for inline in block.content or []
        )
        for name, text in _RTF_TEXT.findall(info)
    }
    days = {name: b"-".join(day).decode() for name, *day in _RTF_TIME.findall(info)}
    values = texts | days
    return described(*(values.get(key, "") for key in (b"title", b"author", b"creatim", b"revtim")))
