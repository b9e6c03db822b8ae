"""Writing a file so that a failure leaves the old one as it was."""

import errno
import hashlib
import io
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

#: These name a descriptor of the process. Whatever file is behind it, its holder expects no other.
_DESCRIPTOR = re.compile(r"/dev/(?:std(?:out|err)|fd/\d+)|/proc/[^/]+/fd/\d+")


def is_stream(path: Path) -> bool:
    """Whether this is a pipe or a device, which has no old content and must stay what it is."""
    return bool(_DESCRIPTOR.fullmatch(str(path))) or (path.exists() and not path.is_file())


class Draft:
    """The next content of a file, kept under a hidden name until it is published or discarded.

    A file's drafts all have one name, so each clears away the one that a killed process left.
    Writers that may work on one file at the same time tell theirs apart by ``tag``.
    """

    def __init__(self, path: Path, tag: str = "") -> None:
        self._target = target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        # A file can be writable in a folder that is not.
        beside = os.access(target.parent, os.W_OK)
        digest = hashlib.sha256(os.fsencode(target)).hexdigest()[:12]
        folder = target.parent if beside else Path(tempfile.gettempdir())
        self._path = folder / f".urlrules-{digest}{tag}.tmp"
        self._path.unlink(missing_ok=True)
        old = target.stat() if target.exists() else None
        mode = stat.S_IMODE(old.st_mode) if old else 0o666
        self.file: BinaryIO = open(  # noqa: SIM115
            self._path, "xb", opener=lambda name, flags: os.open(name, flags, mode)
        )
        self._identity = os.fstat(self.file.fileno())
        if old and os.name == "posix":
            # Only root may give a file away, and not every file system has owners and modes.
            for owner in (-1, old.st_gid), (old.st_uid, -1):
                with suppress(OSError):
                    os.chown(self._path, *owner)
            with suppress(OSError):
                self._path.chmod(mode)

    def publish(self) -> None:
        self.file.close()
        if not self._is_intact():
            raise OSError(f"another process is writing {self._target} too")
        with self._path.open("ab") as file:
            os.fsync(file.fileno())  # Or a power cut could leave neither content.
        try:
            self._path.replace(self._target)
        except OSError as error:
            # A file that is mounted into a container, or whose folder is locked, keeps its inode.
            if error.errno not in (errno.EBUSY, errno.EXDEV, errno.EACCES, errno.EPERM):
                raise
            shutil.copyfile(self._path, self._target)
            self._path.unlink()

    def discard(self) -> None:
        """Remove the draft, if it was not published."""
        is_intact = self._is_intact()
        with suppress(OSError):  # Closing writes what is buffered, perhaps to a full disk.
            self.file.close()
        if is_intact:
            self._path.unlink()

    def _is_intact(self) -> bool:
        return self._path.exists() and os.path.samestat(self._path.stat(), self._identity)


@contextmanager
def replacing_bytes(path: Path, tag: str = "") -> Iterator[BinaryIO]:
    """Open a file that takes the place of ``path`` when the block ends without error."""
    if is_stream(path):
        with path.open("ab") as file:
            yield file
        return
    draft = Draft(path, tag)
    try:
        yield draft.file
        draft.publish()
    finally:
        draft.discard()


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """The same for UTF-8 text. Several workers of one crawl may write the same report at once."""
    with (
        replacing_bytes(path, os.urandom(6).hex()) as file,
        io.TextIOWrapper(file, encoding="utf-8", errors="backslashreplace", newline="") as text,
    ):
        yield text
