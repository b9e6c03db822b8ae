"""Copies of the sources to build from, and environments in which urlrules is not installed."""

import shutil
import sysconfig
import venv
from pathlib import Path

from running import ROOT, run


def copy_sources(folder):
    for name in ("urlrules", "spiders"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def bare_python(folder):
    """The Python of a new environment that links to every package of this one but urlrules."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for source in {Path(sysconfig.get_path(it)).resolve() for it in ("purelib", "platlib")}:
        for path in source.iterdir():
            if "urlrules" not in path.name and path.name != "__pycache__":
                (packages / path.name).symlink_to(path)
    python = folder / "bin/python"
    assert "No module named" in run(python, "-c", "import urlrules", cwd=folder).stderr
    return python
