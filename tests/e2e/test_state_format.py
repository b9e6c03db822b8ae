"""States that earlier releases stored still open, whole.

Each folder of stored/ holds the same crawl on both back ends: `ROUTES` crawled once, ``/c``
removed, and a resync stopped by ``max_pages=2``. redis.json has each key's DUMP in hex.
"""

import json
import shutil
from pathlib import Path

import pytest
import redis
from loopback import Reply, page
from running import exported, run

ORIGIN = "http://shop.example"
PAGES = {"/": page("/a", "/b", "/c", "/no"), **{f"/{it}": page(text=f"Café {it}") for it in "abc"}}
OPTIONS = {"url": ORIGIN, "exclude": "/no", "discover": "links", "concurrency": 1}


def answer(hit):
    if hit.headers["If-None-Match"] == '"1"':
        return Reply(status=304)
    html = PAGES.get(hit.path.removeprefix(ORIGIN))
    return html and Reply(html, headers={"ETag": '"1"'})


ROUTES = {None: answer}


@pytest.mark.parametrize(
    "sample", sorted((Path(__file__).parents[1] / "stored").iterdir()), ids=lambda it: it.name
)
def test_a_stored_crawl_is_read_and_goes_on(sample, state, serve, crawl, tmp_path):
    if state.startswith("redis"):
        client = redis.Redis.from_url(state.partition("#")[0])
        for key, dump in json.loads((sample / "redis.json").read_text()).items():
            client.restore(key, 0, bytes.fromhex(dump))
    else:
        shutil.copytree(sample, state)
    texts = {item["url"].removeprefix(ORIGIN): item["text"] for item in exported(state)}
    assert (len(texts), texts["/a"], texts["/b"]) == (3, "Café a", "Café b")
    told = run("urlrules", "report", "--state", state, cwd=tmp_path)
    assert told.stdout.startswith("2 pages kept, 2 skipped")

    proxy = serve(ROUTES)
    done = crawl(**OPTIONS, state=state, changes_only=True, env={"http_proxy": proxy.origin})
    assert done.stat("urlrules/unchanged") == 3
    assert set(proxy.requests) <= {f"{ORIGIN}/b", f"{ORIGIN}/robots.txt"}
    assert done.reasons == {f"{ORIGIN}/no": "excluded"}
    assert {it["url"]: it["change"] for it in exported(state, "--changes-only")} == {
        f"{ORIGIN}/c": "gone"
    }
