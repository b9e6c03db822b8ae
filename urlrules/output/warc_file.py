"""A .warc.gz file on disk: gzip members, one for each record, that runs add to in turn."""

import mmap
import zlib
from pathlib import Path
from typing import BinaryIO

from urlrules.errors import InputError
from urlrules.options.paths import check_writable
from urlrules.output.appending import open_records
from urlrules.report.files import is_stream

_GZIP = b"\x1f\x8b\x08"
_GZIP_FORMAT = zlib.MAX_WBITS + 16
#: The fastest, since every body of a crawl passes through it.
_LEVEL = 1
_FEED = 16 * 1024


def check_archive(typed: str) -> Path:
    path = check_writable("warc", typed)
    if not path.name.lower().endswith(".warc.gz"):
        raise InputError(f"warc: {typed!r} must end in .warc.gz.")
    if path.is_file():
        with path.open("rb") as file:
            if not _may_open_a_record(file.read(_FEED)):
                raise InputError(f"warc: {typed!r} is there already, and is no compressed WARC.")
    return path


def open_archive(path: Path) -> BinaryIO:
    """Open it after its last whole record."""
    return path.open("ab") if is_stream(path) else open_records(path, _whole_members)


def member(record: bytes) -> bytes:
    return zlib.compress(record, _LEVEL, _GZIP_FORMAT)


def _may_open_a_record(data: bytes) -> bool:
    try:
        return b"WARC/".startswith(zlib.decompressobj(_GZIP_FORMAT).decompress(data, 5))
    except zlib.error:
        return False


def _whole_members(content: mmap.mmap) -> int:
    """The size without a torn last record. Only a file that has one is read from the top."""
    last = len(content)
    while (last := content.rfind(_GZIP, 0, last)) > 0:
        if _may_open_a_record(content[last : last + _FEED]):
            break
    if last >= 0 and _end_of_member(content, last) == len(content):
        return len(content)
    start = 0
    try:
        while end := _end_of_member(content, start, strict=True):
            start = end
    except zlib.error:
        if last > start and _end_of_member(content, last):
            raise OSError(f"it is damaged at byte {start:,}. Give another file") from None
    return start


def _end_of_member(content: mmap.mmap, at: int, *, strict: bool = False) -> int | None:
    """None if the file ends first or, unless ``strict``, if the member is damaged."""
    stream = zlib.decompressobj(_GZIP_FORMAT)
    try:
        while not stream.eof and (data := content[at : at + _FEED]):
            stream.decompress(data)
            at += len(data)
    except zlib.error:
        if strict:
            raise
    return at - len(stream.unused_data) if stream.eof else None
