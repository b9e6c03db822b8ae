"""Several processes sharing one crawl on Redis."""

from collections import Counter
from itertools import pairwise

import pytest
from loopback import Held, Reply, page, plain
from running import exported, run, wait_for
from test_site_contracts import using
from test_site_model import RandomSite

PATHS = [f"/p/{n}" for n in range(150)]


@pytest.fixture
def shared(redis_server):
    return f"{redis_server.url}#docs"


@pytest.fixture
def site(serve):
    return serve({"/": page(*PATHS), **dict.fromkeys(PATHS, Reply(page(), delay=0.1))})


def test_workers_give_the_model_s_pages_once_between_them(serve, launch, crawl, shared):
    model = RandomSite(3, serve(), serve(), size=500)
    model.depth = model.options["depth"] = 5
    model.serve()
    kept, reasons, fetched = model.expected()
    workers = [launch(model.site, state=shared, **model.options) for _ in range(3)]
    items = [item for worker in workers for item in worker.wait().pages.items()]
    assert sorted((path, item["depth"]) for path, item in items) == sorted(kept.items())
    assert any(worker.reasons == reasons for worker in workers)
    assert set(model.site.requests) == fetched
    assert not any("hush-hush" in worker.log for worker in workers)

    model.site.hits.clear()
    late = crawl(model.site, state=shared, **model.options)
    assert (late.items, model.site.hits) == ([], [])
    assert "is finished" in late.log


def test_caps_and_concurrency_hold_across_workers(site, launch, shared):
    options = {"state": shared, "max_pages": 100, "concurrency": 3, "CONCURRENT_REQUESTS": 2}
    workers = [launch(site, **options) for _ in range(3)]
    counts = [len(worker.wait().items) for worker in workers]
    assert sum(counts) == len(exported(shared)) == 100
    assert sorted(counts)[-2] > 0
    assert site.most_active == 3


def test_crawl_delay_holds_across_workers(serve, launch, shared):
    site = serve({"/robots.txt": plain("User-agent: *\nCrawl-delay: 0.3"), None: page(*PATHS[:9])})
    for worker in [launch(site, state=shared, discover="links") for _ in range(3)]:
        worker.wait()
    assert min(b.time - a.time for a, b in pairwise(site.hits[-10:])) >= 0.3


def test_a_dead_worker_s_pages_are_taken_over_and_one_may_leave(site, launch, shared):
    options = {"state": shared, "concurrency": 6, "CONCURRENT_REQUESTS": 2}
    doomed = launch(site, **options)
    wait_for(lambda: len(site.hits) > 6)
    leaver, survivor = launch(site, **options), launch(site, **options)
    doomed.process.kill()
    wait_for(lambda: "Spider opened" in leaver.log and len(site.hits) > 40)
    leaver.process.terminate()
    written = Counter([*leaver.wait().pages, *survivor.wait().pages])
    assert written == dict.fromkeys(["/", *PATHS], 1)
    assert site.requests.total() <= 151 + 2


def test_the_pages_of_a_worker_that_died_as_it_left_go_to_the_next(serve, launch, crawl, shared):
    site = serve({"/": page("/a"), "/a": page()})
    launch(site, state=shared, **using(EXTENSIONS="KilledAtTheEnd")).process.wait(120)
    assert crawl(site, state=shared).pages.keys() == {"/", "/a"}
    assert site.requests["/a"] == 1


def test_a_worker_with_other_rules_is_refused(site, launch, crawl, shared):
    site.routes["/p/0"] = held = Held()
    first = launch(site, state=shared, exclude="/p/1")
    wait_for(lambda: site.hits)
    assert "is not finished" in run("urlrules", "resync", "--state", shared).stderr
    refused = crawl(site, state=shared, exclude="/p/2", status=1)
    assert "other start URLs, rules or caps" in refused.log
    assert "hush-hush" not in refused.log
    held.release()
    assert "/p/2" in first.wait().pages


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_workers_ride_out_a_restart_of_redis(site, launch, redis_server, shared, stop):
    workers = [launch(site, state=shared) for _ in range(2)]
    wait_for(lambda: len(site.hits) > 20 and all("Spider opened" in it.log for it in workers))
    getattr(redis_server.process, stop)()
    redis_server.process.wait()
    wait_for(lambda: all("waiting for it for up to 600 s" in it.log for it in workers))
    redis_server.start()
    written = Counter(path for worker in workers for path in worker.wait().pages)
    assert written == dict.fromkeys(["/", *PATHS], 1)
    assert len(exported(shared)) == 151


@pytest.mark.parametrize("options", [{"max_wait": 1}, {}], ids=["max_wait", "SIGTERM"])
def test_a_redis_that_stays_away_ends_the_worker_and_the_crawl_goes_on(
    site, launch, crawl, redis_server, shared, options
):
    worker = launch(site, state=shared, **options)
    wait_for(lambda: len(site.hits) > 20)
    redis_server.stop()
    if not options:
        wait_for(lambda: "waiting for it" in worker.log)
        worker.process.terminate()
    assert "Run the same command again when Redis is back" in worker.wait(status=1).log
    assert "Traceback" not in worker.log and "hush-hush" not in worker.log
    if options:
        redis_server.start()
        assert len(crawl(site, state=shared).items) == len(exported(shared)) == 151


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda url: url, "names no crawl"),
        (lambda url: url.replace("hush-hush", "hush-wrong") + "#x", "cannot be used"),
        (lambda url: url.replace("hush-hush", "hush/hush") + "#x", "percent-encoded"),
    ],
)
def test_a_bad_redis_url_is_explained_without_its_password(
    site, crawl, redis_server, change, message
):
    log = crawl(site, state=change(redis_server.url), status=1).log
    assert message in log and "hush" not in log and "Traceback" not in log
