"""A folder with a file for each page."""

import json
import os
import re
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from urlrules.errors import InputError
from urlrules.options.paths import check_writable
from urlrules.output.file_names import SUFFIXES, stem_of

#: The subfolder for the files that are no pages.
HIDDEN = ".urlrules"

_FRONT_MATTER = ("url", "title", "published", "modified", "lastmod", "fetched_at")
#: How a page's file begins. That, under the name that its URL gives, shows who wrote it.
_OPENING = re.compile(rb'---\r?\ngenerator: urlrules\r?\nurl: ("(?:[^"\\\n]|\\.)*+")')
_FETCHED_AT = re.compile(rb"^fetched_at: .*\n", re.MULTILINE)
#: JSON leaves these as they are, and YAML forbids them or takes them for line ends.
_NOT_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Folder:
    """Writes and deletes pages' files, and touches no other. Its methods may raise OSError."""

    def __init__(self, typed: str, content: str) -> None:
        if content not in SUFFIXES:
            raise InputError(f"folder needs content=markdown, text or html, not {content}.")
        self.path, self._content = Path(typed).expanduser().absolute(), content
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"folder: {typed!r} is a file. Give a folder.")
        check_writable("folder", str(self.path / HIDDEN / "page"))
        self._draft = f"{HIDDEN}/{os.urandom(6).hex()}.tmp"

    def name_of(self, url: str) -> str:
        return stem_of(url) + SUFFIXES[self._content]

    def write(self, page: Mapping[str, Any]) -> None:
        """A file stays as it is if only the time of the fetch would change."""
        name, new = self.name_of(page["url"]), self._file_of(page)
        path = self.reach(name)
        if os.path.lexists(path):
            old = self._read_own(name)
            if old is None:
                raise OSError(f"{path} is in the way, and urlrules did not write it")
            if _FETCHED_AT.sub(b"", old, 1) == _FETCHED_AT.sub(b"", new, 1):
                return
        # A kill must not leave half a page.
        draft = self.reach(self._draft)
        try:
            draft.write_bytes(new)
            try:
                draft.replace(path)
            except FileNotFoundError:  # Another worker has just deleted the empty folder.
                draft.replace(self.reach(name))
        except OSError:
            draft.unlink(missing_ok=True)
            raise

    def delete(self, name: str) -> None:
        """Delete a page's file, and the folders that are then empty."""
        path = self.path / name
        folders = path.parents[: name.count("/")]
        if any(folder.is_symlink() for folder in folders) or self._read_own(name) is None:
            return
        path.unlink(missing_ok=True)
        with suppress(OSError):
            for folder in folders:
                folder.rmdir()

    def reach(self, name: str) -> Path:
        """Make the folders above a file. A link among them could lead anywhere."""
        place = str(self.path)
        for part in name.split("/")[:-1]:
            place += os.sep + part
            try:
                mode = os.lstat(place).st_mode
            except FileNotFoundError:
                Path(place).mkdir(parents=True, exist_ok=True)
            else:
                if not stat.S_ISDIR(mode):
                    raise OSError(f"{place} is in the way: it is a link or a file, not a folder")
        return self.path / name

    def _read_own(self, name: str) -> bytes | None:
        """The file's content, if it is a page's."""
        path = self.path / name
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            if stat.S_ISREG(path.lstat().st_mode):
                opening = _OPENING.match(content := path.read_bytes())
                if opening and stem_of(json.loads(opening[1])) == name.rpartition(".")[0]:
                    return content
        return None

    def _file_of(self, page: Mapping[str, Any]) -> bytes:
        lines = ["---", "generator: urlrules"]
        lines += [f"{name}: {_quoted(it)}" for name in _FRONT_MATTER if (it := page.get(name))]
        if page.get("audience") == "internal":
            lines.append("audience: internal")
        lines += ["---", "", (page.get(self._content) or "").rstrip("\n"), ""]
        return "\n".join(lines).encode(errors="replace")


def _quoted(value: object) -> str:
    quoted = json.dumps(str(value), ensure_ascii=False)
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
