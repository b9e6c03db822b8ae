"""Stopping a crawl in every way, and going on with it."""

import os
import random
import resource
import signal
import sqlite3
import time
from contextlib import closing

import pytest
from loopback import Held, Reply, page
from running import exported, read_rows, wait_for
from test_site_model import RandomSite

PATHS = [f"/{section}/{n}" for section in "ab" for n in range(30)]
#: Seeds for the kill test, five kills each. Raise it for a longer trial.
KILL_SEEDS = int(os.environ.get("KILL_SEEDS", "1"))


@pytest.fixture
def site(serve):
    return serve({"/": page(*PATHS), **dict.fromkeys(PATHS, Reply(page(), delay=0.05))})


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "state"


def interrupt(running, site, hits, how=signal.SIGKILL):
    wait_for(lambda: len(site.hits) >= hits or running.process.poll() is not None)
    running.process.send_signal(how)
    running.process.wait(60)


@pytest.mark.parametrize("seed", range(KILL_SEEDS))
def test_kills_at_random_moments_lose_nothing(serve, launch, crawl, state, seed):
    chance = random.Random(seed)
    model = RandomSite(seed, serve(), serve(), size=600)
    model.depth = model.options["depth"] = None
    model.serve(faults=0.01)
    kept, reasons, fetched = model.expected()
    # On Redis a dead worker's claims use up the host's concurrency until they are taken over.
    options = {"state": state, "concurrency": 32, "CONCURRENT_REQUESTS": 4, **model.options}
    for moment in sorted(chance.sample(range(1, len(fetched) - 40), 5)):
        running = launch(model.site, **options)
        wait_for(lambda moment=moment: len(model.site.hits) >= moment)
        time.sleep(chance.random() / 100)
        running.process.kill()
        assert running.process.wait() == -signal.SIGKILL
    done = crawl(model.site, **options)
    pages = exported(state)
    assert sorted(item["url"] for item in pages) == sorted(model.site.origin + it for it in kept)
    assert {item["url"]: item["depth"] for item in pages} == {
        model.site.origin + path: depth for path, depth in kept.items()
    }
    assert set(done.pages) == set(kept)
    assert done.reasons == reasons
    assert model.site.requests.total() <= 1.03 * len(fetched) + 5 * 4


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_crawl_goes_on_and_its_file_is_whole(site, launch, crawl, folder, how):
    first = launch(site, JOBDIR=folder, concurrency=2)
    interrupt(first, site, 15, how)
    assert 0 < len(first.wait().items) < 61
    assert "The same command goes on with it" in first.log
    assert len(crawl(site, state=folder).items) == 61
    assert set(site.requests.values()) == {1}


def test_appended_output_gets_each_page_once(site, launch, crawl, folder, tmp_path):
    out = tmp_path / "all.jsonl"
    interrupt(launch(site, "-o", out, state=folder, concurrency=2), site, 15, signal.SIGINT)
    crawl(site, "-o", out, state=folder)
    assert sorted(row["url"] for row in read_rows(out)) == sorted(
        site.origin + path for path in ["/", *PATHS]
    )


def test_without_state_a_stop_still_emits_what_was_held_back(serve, launch):
    site = serve({"/": page("/later", "/a"), "/a": page("/b"), "/b": page()})
    site.routes["/later"] = Reply(status=500)
    running = launch(site, RETRY_TIMES=20)
    wait_for(lambda: len(site.times("/later")) == 2)
    running.process.terminate()
    assert set(running.wait().pages) == {"/", "/a", "/b"}
    assert running.reasons == {"/later": "page-limit"}


def test_a_full_disk_ends_the_run_and_loses_nothing(serve, launch, crawl, folder):
    held = Held()
    site = serve({"/": lambda hit: held(hit) and page(*PATHS), None: page(text="word " * 4000)})
    running = launch(site, state=folder, discover="links")
    wait_for(lambda: site.hits)
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (900_000, 900_000))
    held.release()
    assert running.process.wait(60) == 1
    assert "Is the disk full?" in running.log and "Traceback" not in running.log
    assert len(crawl(site, state=folder, discover="links").items) == 61


def test_a_crawl_whose_output_failed_is_not_finished(site, launch, crawl, folder):
    assert launch(site, "-O", "/dev/full:jsonl", state=folder).process.wait(60) == 1
    done = crawl(site, state=folder, changes_only=True)
    assert [item["change"] for item in done.items] == ["new"] * 61
    assert set(site.requests.values()) == {1}


@pytest.mark.parametrize(("cap", "low"), [("max_pages", 10), ("max_bytes", 500)])
def test_raising_a_cap_takes_up_what_was_set_aside(site, crawl, state, cap, low):
    first = crawl(site, state=state, **{cap: low})
    assert 0 < len(first.items) < 20
    crawl(site, state=state, **{cap: low * 100})
    assert len(exported(state)) == 61
    assert set(site.requests.values()) == {1}


def test_changed_rules_apply_to_the_queued_the_skipped_and_the_kept(site, launch, crawl, folder):
    interrupt(launch(site, state=folder, exclude="/b/", concurrency=1), site, 10, signal.SIGINT)
    before = set(site.requests)
    done = crawl(site, state=folder, exclude="/a/")
    assert set(done.pages) == {"/", *PATHS[30:]}
    assert done.reasons == dict.fromkeys(PATHS[:30], "excluded")
    assert site.requests == dict.fromkeys([*before, *PATHS[30:]], 1)


def test_a_lower_cap_holds_on_a_resume(site, launch, crawl, folder):
    interrupt(launch(site, state=folder, concurrency=1), site, 15, signal.SIGINT)
    assert len(crawl(site, state=folder, max_pages=5).items) == 5


def test_a_second_process_on_a_folder_is_refused(site, launch, crawl, folder, tmp_path):
    site.routes["/a/0"] = held = Held()
    first = launch(site, state=folder)
    wait_for(lambda: site.hits)
    out = tmp_path / "out.jsonl"
    out.write_text("untouched")
    assert "is in use by another process" in crawl(site, "-O", out, state=folder, status=1).log
    assert out.read_text() == "untouched"
    held.release()
    assert len(first.wait().items) == 61


def test_a_state_that_cannot_be_used_is_refused_and_left_as_it_is(serve, site, crawl, folder):
    crawl(site, state=folder, max_pages=5)
    file = folder / "urlrules.sqlite"
    sound = file.read_bytes()
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")
    other = serve()
    for content, target, message in [
        (file.read_bytes(), site, "has format 99"),
        (sound, other, f"holds a crawl of 127.0.0.1:{site.port}"),
        (sound[: len(sound) // 2], site, "is damaged"),
        (sound[:8192] + b"\xff" * 8192 + sound[16384:], site, "is damaged"),
        (b"not a database" * 100, site, "is damaged"),
    ]:
        file.write_bytes(content)
        target.hits.clear()
        log = crawl(target, state=folder, status=1).log
        assert message in log and "Traceback" not in log
        assert (file.read_bytes(), target.hits) == (content, [])
