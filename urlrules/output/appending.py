"""Adding records to a file so that a full disk or a kill never leaves half of one among them."""

import csv
import io
import json
import mmap
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import IO, Any, BinaryIO

from urlrules.item import PageItem

if sys.platform != "win32":
    import fcntl

_BLOCK = 2**20
_HEADER = ",".join(field.name for field in fields(PageItem))


def open_to_append(path: Path, *, is_csv: bool) -> BinaryIO:
    """Open a JSON Lines or CSV file after its last whole record. Write one record a call."""
    if is_csv:
        return open_records(path, _whole_csv, b"\r\n", has_header=True)
    return open_records(path, _whole_lines, b"\n")


def open_records(
    path: Path,
    whole_size: Callable[[mmap.mmap], int] = len,
    line_end: bytes = b"",
    *,
    has_header: bool = False,
) -> io.BufferedWriter:
    """The same for any file of records. ``whole_size`` finds where the last whole one ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = _RecordFile(path, "a+")
    try:
        is_alone = _lock(file, alone=True)
        if is_alone and file.seek(0, os.SEEK_END):
            _mend(file, whole_size, line_end)
        _lock(file, alone=False)
        if has_header:
            with path.open("rb") as old:
                file.header = old.readline(io.DEFAULT_BUFFER_SIZE)
    except OSError:
        file.close()
        raise
    return io.BufferedWriter(file)


def append_whole(source: IO[bytes], path: Path) -> None:
    """Add a finished file, such as a compressed stream, of which a part would spoil the rest."""
    with open_records(path) as file:
        if sys.platform != "win32":
            with suppress(OSError):  # Workers that share the file take turns.
                fcntl.flock(file, fcntl.LOCK_EX)
        start = file.seek(0, os.SEEK_END)
        source.seek(0)
        try:
            while block := source.read(_BLOCK):
                file.raw.write(block)
        except OSError:
            file.truncate(start)
            raise


class _RecordFile(io.FileIO):
    """Takes each write in full or not at all. The buffer above it passes on whole records only."""

    #: The first line of the CSV that is there already. It is not written a second time.
    header = b""

    def write(self, data: Any, /) -> int:
        view = memoryview(data)
        header, self.header = self.header, b""
        start = done = len(header) if view[: len(header)] == header else 0
        try:
            while done < len(view):
                done += super().write(view[done:])
        except OSError:
            # What another worker has added since must not be cut off with it.
            if done > start and self.tell() == os.fstat(self.fileno()).st_size:
                self.truncate(self.tell() - (done - start))
            self.header = header
            raise
        return done


def _lock(file: io.FileIO, *, alone: bool) -> bool:
    """Workers may share a file, and a record that another is just writing looks like a torn one."""
    if sys.platform != "win32":
        with suppress(OSError):  # Not every file system has locks.
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
            except BlockingIOError:
                return False
    return True


def _mend(file: io.FileIO, whole_size: Callable[[mmap.mmap], int], line_end: bytes) -> None:
    """Cut off a last record that is torn, and end one that merely lacks its line end."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        size = whole_size(content)
        last = content[size - 1 : size] if size else b"\n"
    file.truncate(size)
    if last != b"\n":
        file.write(line_end.removeprefix(last))


def _whole_lines(content: mmap.mmap) -> int:
    start = content.rfind(b"\n", 0) + 1
    # A power cut can leave zeros in the place of what was written last.
    if content[start : start + 1] in (b"{", b"\0"):
        try:
            json.loads(content[start:].decode(errors="replace"))
        except ValueError:
            return start
    return len(content)


def _whole_csv(content: mmap.mmap) -> int:
    """A cell may hold line ends, so only a reading from the top finds where the last row starts."""
    ran_out = False  # The reader asks for a line past the last only from between quotes.

    def lines() -> Iterator[str]:
        nonlocal ran_out
        yield from (line.decode("latin-1") for line in iter(content.readline, b""))
        ran_out = True

    start, header = 0, list[str]()
    usual_limit = csv.field_size_limit(2**31 - 1)
    try:
        for row in csv.reader(lines()):
            header = header or row
            if not ran_out and content[content.tell() - 1] == ord("\n"):
                start = content.tell()
            elif not start and _HEADER.startswith(",".join(row)):
                return 0
            elif (ran_out or len(row) < len(header)) and _is_page(row, header):
                return start
    except csv.Error:
        pass  # It is some other kind of CSV, and stays as it is.
    finally:
        csv.field_size_limit(usual_limit)
    return len(content)


def _is_page(row: list[str], header: list[str]) -> bool:
    """Whether an unfinished row can be the start of a page's, and so is no note of the user's."""
    url = dict(zip(header, row, strict=False)).get("url", "")
    return "http".startswith(url[:4])
