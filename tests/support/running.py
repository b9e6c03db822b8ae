"""Running the real programs, as a user does."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
ENV = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
# In a project that is not ours, Scrapy would download the public suffix list for the first cookie.
ENV["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""


def run(*command, cwd=ROOT, env=None, timeout=120, **more):
    """Run one of this environment's programs."""
    return subprocess.run(
        [BIN / command[0], *map(str, command[1:])],
        cwd=cwd,
        env=ENV | (env or {}),
        capture_output=True,
        text=True,
        timeout=timeout,
        **more,
    )


def read_rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the wait ran out"
        time.sleep(0.005)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Crawl:
    """``scrapy crawl site``, started at once. Keywords in capitals are settings.

    After `wait`, ``pages`` and ``skipped`` are by URL, without the origin of ``site``.
    """

    def __init__(self, folder, site=None, *flags, spider="site", cwd=ROOT, env=None, **options):
        folder.mkdir(exist_ok=True)
        self._origin = site.origin if site else ""
        self.output, self._log = folder / "pages.jsonl", folder / "log"
        if site and spider == "site":
            options.setdefault("url", site.url)
        self._skipped = options.setdefault("skipped", folder / "skipped.jsonl")
        command = [BIN / "scrapy", "crawl", spider, *flags]
        if not {"-o", "-O"} & set(flags):
            command += ["-O", self.output]
        for name, value in options.items():
            for each in value if isinstance(value, list) else [] if value is None else [value]:
                command += ["-s" if name.isupper() else "-a", f"{name}={each}"]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=cwd, env=ENV | (env or {}), stdout=log, stderr=log
            )

    def wait(self, status=0, timeout=120):
        try:
            self.status = self.process.wait(timeout)
        finally:
            self.process.kill()
        assert status is None or self.status == status, self.log
        if status == 0:
            assert "Traceback" not in self.log, self.log
        self.items = read_rows(self.output)
        self.rows = read_rows(self._skipped) if str(self._skipped).endswith(".jsonl") else []
        self.pages = {self._short(item["url"]): item for item in self.items}
        self.skipped = {self._short(row["url"]): row for row in self.rows}
        self.reasons = {url: row["reason"] for url, row in self.skipped.items()}
        twice = Counter(each["url"] for each in self.items + self.rows).most_common(1)
        assert not twice or twice[0][1] == 1, f"reported more than once: {twice}"
        return self

    @property
    def log(self):
        return self._log.read_text()

    def stat(self, name):
        found = re.search(rf"'{re.escape(name)}': (\d+)", self.log)
        return int(found[1]) if found else 0

    def _short(self, url):
        return url.removeprefix(self._origin) if url.startswith(f"{self._origin}/") else url


def exported(state, *flags):
    done = run("urlrules", "export", "--state", state, *flags)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]
