"""A site that is edited and fails for 30 nights, and an index that applies each night's changes.

TEST_SEEDS=20 in the environment tries more seeds than one.
"""

import gzip
import json
import os
import random
import time
from zlib import crc32

import pytest
from loopback import Reply, page, sitemap
from outages import MARK, OUTAGES, prose
from running import run

SEEDS = range(int(os.environ.get("TEST_SEEDS", 1)))


class ChangingSite:
    """Pages hang from hubs or are in the sitemap alone. One that loses its link lives on."""

    def __init__(self, rng, server):
        self.rng, self.server = rng, server
        self.texts, self.parents, self._made = {"/": prose("home")}, {}, 0
        for _ in range(30):
            self._add()

    def _add(self):
        self._made += 1
        path = f"/{prose(self._made, 1)}"
        self.parents[path] = self.rng.choice(["/", "sitemap", *self._linked()])
        self.texts[path] = prose(self.rng.random())

    def _linked(self):
        found = ["/", "sitemap"]
        for parent in found:
            found += [path for path, its in self.parents.items() if its == parent]
        return found[2:]

    def edit(self):
        rng, others = self.rng, sorted(self.parents)
        for path in rng.sample(sorted(self.texts), rng.randrange(4)):
            self.texts[path] = prose(rng.random())
        for path in rng.sample(others, rng.randrange(3)):
            del self.texts[path], self.parents[path]
        if rng.random() < 0.3:
            self.parents[rng.choice(sorted(self.parents))] = None
        for _ in range(rng.randrange(3) if len(self.texts) > 25 else 3):
            self._add()

    def routes(self):
        def children(parent):
            return [path for path, its in self.parents.items() if its == parent]

        def answer(path):
            html = page(*((child, "") for child in children(path)), text=self.texts[path])
            tag = f'"{crc32(html.encode())}"'
            return lambda hit: (
                Reply(status=304)
                if hit.headers["If-None-Match"] == tag
                else Reply(html, headers={"ETag": tag})
            )

        listed = sitemap(*(self.server.origin + path for path in ["/", *children("sitemap")]))
        return {"/sitemap.xml": listed, **{path: answer(path) for path in self.texts}}

    def outage(self):
        if self.rng.random() < 0.6:
            return self.rng.choice(list(OUTAGES.values()))[0]
        routes = self.routes()
        listed, hub = routes["/sitemap.xml"].body, self.rng.choice(sorted(self.texts))
        return routes | self.rng.choice(
            [
                {hub: Reply(MARK, 202)},
                {hub: Reply(status=204)},
                {"/": lambda hit: Reply(iter([page(text=self.texts["/"]).encode()]))},
                {"/sitemap.xml": Reply(listed[: len(listed) // 2])},
                {"/sitemap.xml": Reply(gzip.compress(listed.encode())[:-20])},
                {"/sitemap.xml": Reply("")},
                {"/sitemap.xml": None},
            ]
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_index_follows_the_site_through_outages_and_kills(seed, serve, launch, state, tmp_path):
    rng, server, index = random.Random(seed), serve(), {}
    site, shared = ChangingSite(rng, server), state.startswith("redis")
    output, kills = tmp_path / "changes.jsonl", 0

    def night(*, killed=False):
        """The consumer applies whatever the file holds, however the run ended."""
        asked = len(server.hits) + rng.randrange(1, len(site.texts))
        options = {"state": state, "changes_only": True, "RETRY_TIMES": 0}
        done = launch(server, "-O", output, **options)
        while killed and done.process.poll() is None and len(server.hits) < asked:
            time.sleep(0.002)
        if killed:
            time.sleep(rng.choice([0, 0, 0.02, 0.1]))
            done.process.kill()
        done.process.wait(120)
        assert "Traceback" not in done.log, done.log
        for item in map(
            json.loads, output.read_bytes().split(b"\n")[:-1] if output.exists() else ()
        ):
            path = item["url"].removeprefix(server.origin)
            if item["change"] == "gone":
                assert path not in site.texts, f"the live page {path} is gone"
                index.pop(path, None)
            else:
                assert MARK not in item["text"]
                index[path] = item["text"]
        if shared:
            run("urlrules", "resync", "--state", state)  # refused if the round is not over

    server.routes = site.routes()
    night()
    for number in range(30):
        fails, killed = rng.random() < 0.4, rng.random() < 0.25
        if shared and killed:
            # A dead worker's requests are taken over after 15 s.
            kills += 1
            killed = kills <= (1 if len(SEEDS) == 1 else 4)
        if not fails:
            site.edit()
        server.routes = site.outage() if fails else site.routes()
        night(killed=killed)
        if killed:
            server.routes = site.routes()
            night()
        if not fails:
            assert index == site.texts, f"after night {number}"
