"""What some tests need beyond Python packages. Without it they skip, or in CI they fail."""

import os
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

OLDEST_SCRAPY = version("scrapy").startswith("2.19.")
#: ``scrapy crawl``'s exit status for an error after the start. Scrapy 2.19 has none for that.
ERROR_STATUS = 0 if OLDEST_SCRAPY else 1

# Debian puts nginx here, which is on root's PATH alone.
_SEARCHED = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin"])


def require_program(name):
    return shutil.which(name, path=_SEARCHED) or _missing(f"the program {name}")


def require_path(path):
    return Path(path) if Path(path).exists() else _missing(path)


def _missing(what):
    stop = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
    stop(f"needs {what}, which is not installed")
