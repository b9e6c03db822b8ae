"""Deploying to a real Scrapyd on loopback, and running jobs there."""

import json
import subprocess
import sys
import threading
import time
import zipfile
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from hosting import add_settings, start_project
from installing import bare_python, copy_sources
from loopback import Reply, page
from running import ENV, ROOT, free_port, is_listening, read_rows, run, wait_for


class Scrapyd:
    def __init__(self, folder, python):
        folder.mkdir()
        self.folder, port = folder, free_port()
        self.url = f"http://127.0.0.1:{port}/"
        (folder / "scrapyd.conf").write_text(
            f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.1\nitems_dir = items\n"
        )
        with (folder / "log").open("w") as log:
            command = [python, "-m", "scrapyd", "--pidfile="]
            self.process = subprocess.Popen(command, cwd=folder, env=ENV, stdout=log, stderr=log)
        wait_for(lambda: is_listening(port) or self.process.poll() is not None)

    def deploy(self, sources, project):
        self.project = project
        with (sources / "scrapy.cfg").open("a") as config:
            config.write(f"\n[deploy:test]\nurl = {self.url}\n")
        done = run("scrapyd-deploy", "test", "-p", project, cwd=sources)
        assert '"status": "ok"' in done.stdout, done.stdout + done.stderr

    def schedule(self, spider, **arguments):
        return self._ask("schedule.json", project=self.project, spider=spider, **arguments)["jobid"]

    def cancel(self, job):
        return self._ask("cancel.json", project=self.project, job=job)["prevstate"]

    def items(self, job):
        """Wait for the job to end, and return its items."""
        wait_for(lambda: self._is_finished(job), 180)
        assert "Traceback" not in self.log(job), self.log(job)
        return [
            item for path in self.folder.glob(f"items/*/*/{job}.jl") for item in read_rows(path)
        ]

    def log(self, job):
        return next(self.folder.glob(f"logs/*/*/{job}.log")).read_text()

    def _is_finished(self, job):
        time.sleep(0.1)
        return self._ask(f"status.json?job={job}")["currstate"] == "finished"

    def _ask(self, path, **form):
        body = urlencode(form).encode() if form else None
        with build_opener(ProxyHandler({})).open(self.url + path, body, 120) as response:
            answer = json.load(response)
        assert answer["status"] == "ok", answer
        return answer


@pytest.fixture
def start_scrapyd(tmp_path):
    servers = []

    def start(python):
        servers.append(Scrapyd(tmp_path / "scrapyd", python))
        return servers[-1]

    yield start
    for server in servers:
        server.process.terminate()
        server.process.wait()


def paths(site, rows):
    return sorted(row["url"].removeprefix(site.origin) for row in rows)


def test_this_project_runs_where_urlrules_is_not_installed(serve, start_scrapyd, tmp_path):
    scrapyd = start_scrapyd(bare_python(tmp_path / "env"))
    scrapyd.deploy(copy_sources(tmp_path / "sources"), "urlrules")
    with zipfile.ZipFile(next(scrapyd.folder.glob("eggs/urlrules/*.egg"))) as egg:
        assert "urlrules/storage/redis.lua" in egg.namelist()
        assert not [name for name in egg.namelist() if name.startswith("spiders/")]

    # Two jobs at once: neither gets its start page until both have asked.
    both = threading.Barrier(2, timeout=100)
    links = page("/docs/a", "/docs/old", "/docs/a?sort=1", "/blog/a", "/blog/a,b")
    site = serve({"/": lambda hit: (both.wait(), links)[1], None: page(), "/sitemap.xml": None})
    common = {"url": site.url, "skipped": "%(_job)s.jsonl", "report": "%(_job)s.html"}
    docs = scrapyd.schedule("site", **common, include="/docs/", exclude="old,?sort=")
    blog = scrapyd.schedule("site", **common, include="/blog/", exclude='["a,b"]')
    assert paths(site, scrapyd.items(docs)) == ["/docs/a"]
    assert paths(site, scrapyd.items(blog)) == ["/blog/a"]
    for job, excluded in ((docs, ["/docs/a?sort=1", "/docs/old"]), (blog, ["/blog/a,b"])):
        rows = read_rows(scrapyd.folder / f"{job}.jsonl")
        assert len(rows) == 5
        assert paths(site, [row for row in rows if row["reason"] == "excluded"]) == excluded
        assert "<script" in (scrapyd.folder / f"{job}.html").read_text()
    assert site.requests == {"/": 2, "/docs/a": 1, "/blog/a": 1}

    refused = scrapyd.schedule("site", url=site.url, exlude="old")
    assert scrapyd.items(refused) == []
    assert "unknown option 'exlude'. Did you mean 'exclude'?" in scrapyd.log(refused)

    # A job that is cancelled, the same job to go on with it, and the same again as a resync.
    every = [f"/p/{n}" for n in range(200)]
    slow = Reply(page(), delay=0.3)
    site = serve({"/": page(*every), **dict.fromkeys(every, slow)})
    nightly = {"url": site.url, "state": "state/site", "changes_only": "true"}
    first = scrapyd.schedule("site", **nightly)
    wait_for(lambda: len(site.requests) > 10)
    assert scrapyd.cancel(first) == "running"
    before = scrapyd.items(first)
    assert 0 < len(before) < 201
    assert "The crawl is not finished" in scrapyd.log(first)
    slow.delay = 0
    after = scrapyd.items(scrapyd.schedule("site", **nightly))
    assert paths(site, before + after) == sorted(["/", *every])
    site.routes["/p/7"] = page(text="Other words.")
    [changed] = scrapyd.items(scrapyd.schedule("site", **nightly))
    assert (changed["url"], changed["change"]) == (f"{site.url}p/7", "changed")


def test_a_host_project_with_the_example_settings(serve, start_scrapyd, tmp_path):
    project = start_project(tmp_path / "shop")
    add_settings(project, (ROOT / "settings_examples/scrapyd_project.py").read_text())
    scrapyd = start_scrapyd(sys.executable)
    scrapyd.deploy(project, "shop")
    site = serve({"/": page("/a", "/b", "/c", "/cart/"), None: page(), "/sitemap.xml": None})
    own = scrapyd.schedule("plain", first=site.url, exclude="/a,/b")
    ours = scrapyd.schedule("site", url=site.url, exclude="/b,/c$")
    for job, kept, skipped in ((own, "/c", ["/a", "/b"]), (ours, "/a", ["/b", "/c"])):
        assert paths(site, scrapyd.items(job)) == ["/", kept]
        rows = read_rows(scrapyd.folder / f"skipped/{job}.jsonl")
        assert paths(site, rows) == [*skipped, "/cart/"]
    assert site.requests == {"/": 2, "/a": 1, "/c": 1}
