"""Finding out before a crawl, not after it, that a file cannot be written."""

import os
from pathlib import Path

from urlrules.errors import InputError


def check_writable(option: str, typed: str) -> Path:
    path = Path(typed).expanduser().absolute()
    nearest = next(part for part in (path, *path.parents) if os.path.lexists(part))
    if path.is_dir():
        raise InputError(f"{option}: {typed!r} is a folder. Give a file name.")
    if nearest != path and not nearest.is_dir():
        raise InputError(f"{option}: {typed!r} cannot be written: {str(nearest)!r} is a file.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{option}: {typed!r} cannot be written: permission denied.")
    return path
