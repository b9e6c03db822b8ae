"""A project as ``scrapy startproject`` makes it, with spiders of the usual kinds."""

import shutil
from pathlib import Path

from running import run

ADDON = 'ADDONS = {"urlrules.Addon": 100}\n'
_QUICK_AND_QUIET = """
DOWNLOAD_DELAY = 0
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
"""


def start_project(folder):
    done = run("scrapy", "startproject", "shop", folder, cwd=folder.parent)
    assert done.returncode == 0, done.stderr
    shutil.copy(Path(__file__).with_name("host_spiders.py"), folder / "shop/spiders/usual.py")
    add_settings(folder, _QUICK_AND_QUIET)
    return folder


def add_settings(project, text):
    with (project / "shop/settings.py").open("a") as file:
        file.write(f"\n{text}\n")
