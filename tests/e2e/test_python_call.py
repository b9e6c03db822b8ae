"""``urlrules.crawl`` and ``urlrules.acrawl``, with their real worker processes."""

import asyncio
import logging
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import get_args, get_type_hints

import psutil
import pytest
from api_pipelines import Shouting, Unpicklable
from loopback import Held, Reply, in_turn, page
from running import run, wait_for
from scrapy.settings import Settings

import urlrules
from urlrules.api.keywords import Keywords
from urlrules.item import PageItem
from urlrules.options.definition import OPTIONS, Options
from urlrules.storage.store import LEASE


def pages(count, text="Words"):
    paths = [f"/{number:x}z" for number in range(count - 1)]
    routes = {path: page(text=f"{text} on {path}", title=path) for path in paths}
    return {"/": page(*paths, text=text), **routes}


def workers(parent=None):
    found = []
    for child in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * ("urlrules.api.worker" in " ".join(child.cmdline()))
    return found


def urls(crawl):
    return [page.url for page in crawl]


def fail_at(crawl, number):
    """Return the URLs that a consumer dealt with, and the one at which it raised."""
    seen = []
    with pytest.raises(ZeroDivisionError):
        for each in crawl:
            seen.append(each.url)
            1 / (number - len(seen))
    return seen[:-1], seen[-1]


def test_keywords_are_the_options():
    hints = get_type_hints(Keywords)
    assert {"url", *hints} == set(OPTIONS)
    for name, defined in get_type_hints(Options).items():
        option = OPTIONS[name]
        if name == "url":
            continue
        typed = get_args(hints[name])
        if option.is_list:
            assert "Iterable" in str(typed), name
        elif "|" in (option.metavar or "") and name not in ("robots_meta", "max_gone"):
            assert set(get_args(typed[0])) == set(option.metavar.split("|")), name
        else:
            assert (get_args(defined) or [defined])[0] in typed, name


def test_pages_and_results(serve, tmp_path, caplog):
    site = serve(pages(4) | {"/": page("/0z", "/1z", "/2z", "/dead", "/a.pdf", head="<b>x</b>")})
    handlers = logging.root.handlers[:], signal.getsignal(signal.SIGINT)
    crawl = urlrules.crawl(
        [site.url.replace("://", "://me:hush@")],
        exclude=(rule for rule in ["/1z"]),
        content="markdown",
        chunk_size=100,
        fields={"first": "p"},
        report=tmp_path / "report.html",
        depth=None,
        settings={"ITEM_PIPELINES": {Shouting: 1}},
    )
    with pytest.raises(RuntimeError, match="has not ended"):
        _ = crawl.summary
    found = {}
    for each in crawl:
        found[each.url.removeprefix(site.origin)] = each
        [worker] = workers()
        assert "hush" not in str([worker.cmdline(), worker.environ()])
    assert found.keys() == {"/", "/0z", "/2z"}
    item = found["/0z"]
    assert isinstance(item, PageItem) and pickle.loads(pickle.dumps(item)) == item
    assert item.markdown == item.chunks[0]["text"] == item.fields["first"] == "Words on /0z"
    assert item.title == "/0Z"
    assert crawl.complete and (crawl.summary.kept, crawl.summary.failed) == (3, 1)
    assert {row.reason for row in crawl.skipped} == {"excluded", "failed", "extension"}
    assert "documents=True" in str(crawl.summary)
    assert (tmp_path / "report.html").exists() and not workers()
    assert handlers == (logging.root.handlers, signal.getsignal(signal.SIGINT))
    assert ("urlrules.mine", logging.WARNING, "logged by a pipeline") in caplog.record_tuples
    assert "printed by a pipeline" in caplog.messages


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exlude": "a"}, "Did you mean 'exclude'"),
        ({"_maps": True}, "unknown option"),
        ({"depth": -1}, "depth: expected a whole number"),
        ({"exclude": ["re:("]}, "exclude rule 1"),
        ({"include": {"a": "b"}}, "a dict is for"),
        ({"header": {"X-Key": None}}, "expected text for 'X-Key'"),
        ({"url": "ftp://127.0.0.1/"}, "url"),
        ({"selector": "a["}, "selector"),
        ({"settings": ["A=1"]}, "expected a dict"),
        ({"settings": {"A": lambda: 1}}, "can be imported"),
        ({"settings": {"A": type("Mine", (), {"__module__": "__main__"})}}, "Mine is defined in"),
    ],
)
def test_bad_options_raise_at_the_call(options, message):
    for call in (urlrules.crawl, urlrules.acrawl):
        with pytest.raises(urlrules.InputError, match=message):
            call(**{"url": "http://127.0.0.1:1/", **options})


def test_dicts_become_lines():
    from urlrules.api.job import _argument

    assert _argument("header", {"A": "b, c"}) == ["A: b, c"]
    assert _argument("login_data", {"user": "a=b"}) == ["user=a=b"]


def test_bad_options_that_the_worker_finds(serve, caplog):
    site = serve(pages(1))
    with pytest.raises(urlrules.InputError, match="chunk_size needs"):
        urls(urlrules.crawl(site.url, content="html", chunk_size=100))
    with pytest.raises(urlrules.InputError, match=r"settings\['RETRY_TIMES'\]: expected a number"):
        urls(urlrules.crawl(site.url, settings={"RETRY_TIMES": "often"}))
    assert not site.hits and not caplog.records


def test_failures_name_their_cause(serve):
    site = serve(pages(200) | {"/shut": Reply(status=403)})
    crawl = urlrules.crawl(f"{site.origin}/shut")
    with pytest.raises(urlrules.NothingKept, match="403"):
        urls(crawl)
    assert not crawl.complete and crawl.skipped[0].reason == "failed"
    with pytest.raises(urlrules.CrawlError, match="closespider_itemcount"):
        urls(urlrules.crawl(site.url, settings={"CLOSESPIDER_ITEMCOUNT": 1}))
    with pytest.raises(urlrules.CrawlError, match="cannot be pickled"):
        urls(urlrules.crawl(site.url, settings={"ITEM_PIPELINES": {Unpicklable: 1}}))
    with pytest.raises(urlrules.CrawlError, match="killed by signal 9"):
        for _ in urlrules.crawl(site.url):
            for worker in workers():
                worker.kill()


def test_pages_may_be_missing(serve, caplog):
    busy = Reply(status=429, headers={"Retry-After": "1"})
    site = serve(pages(3) | {"/0z": Reply(status=403), "/1z": in_turn(busy, page())})
    caplog.set_level(logging.INFO, "urlrules")
    # Scrapy's defaults, such as its user agent, do not replace urlrules' own.
    crawl = urlrules.crawl(site.url, settings=Settings())
    assert len(urls(crawl)) == 2 and not crawl.complete
    assert site.hits[0].headers["User-Agent"].startswith("urlrules/")
    assert "Pages may be missing" in caplog.text
    assert {record.name.split(".")[0] for record in caplog.records} == {"urlrules"}
    assert any(record.levelno == logging.INFO for record in caplog.records)


def test_threads_and_a_running_event_loop(serve):
    site = serve(pages(5))

    async def main():
        threaded = ThreadPoolExecutor().submit(lambda: urls(urlrules.crawl(site.url)))
        blocking = urls(urlrules.crawl(site.url))
        crawl = urlrules.acrawl(site.url)
        return threaded.result(), blocking, [each.url async for each in crawl], crawl

    *results, crawl = asyncio.run(main())
    assert [len(set(found)) for found in results] == [5, 5, 5]
    assert crawl.complete and crawl.summary.kept == 5


def test_leaving_does_not_wait_for_a_slow_download(serve, tmp_path):
    site = serve(pages(4) | {"/2z": (held := Held())})
    crawl = urlrules.crawl(site.url, state=tmp_path)
    done, failed = fail_at(crawl, 3)
    assert not workers() and site.active == 1 and not crawl.complete
    with pytest.raises(RuntimeError, match="was stopped"):
        urls(crawl)
    held.release()
    assert set(urls(urlrules.crawl(site.url, state=tmp_path))) == {failed, f"{site.origin}/2z"}
    assert len(done) == 2


def test_leaving_an_async_loop(serve, tmp_path):
    site = serve(pages(2) | {"/0z": (held := Held())})

    async def consume(crawl, seen):
        async for each in crawl:
            seen.append(each.url)

    async def main():
        crawl = urlrules.acrawl(site.url, state=tmp_path)
        async for _ in crawl:
            break
        # This one needs the folder that the first still holds.
        again, seen = urlrules.acrawl(site.url, state=tmp_path), []
        task = asyncio.create_task(consume(again, seen))
        while not seen and not task.done():
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert seen == [site.url]
        wait_for(lambda: not workers())

    asyncio.run(main())
    held.release()


@pytest.mark.parametrize("ending", ["exit", "kill", "interrupt"])
def test_the_worker_ends_with_a_script(serve, tmp_path, ending):
    site = serve(pages(5))
    script = f"""
import sys, urlrules
run = urlrules.crawl({site.url!r})
next(run)
print("scrapy" in sys.modules, flush=True)
input()
"""
    (tmp_path / "script.py").write_text(script)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], **pipes) as caller:
        assert caller.stdout.readline() == b"False\n"
        [worker] = workers(caller.pid)
        if ending != "exit":
            caller.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGINT)
        errors = caller.communicate(b"\n")[1]
    if ending == "exit":
        assert (caller.returncode, errors, worker.is_running()) == (0, b"", False)
    with suppress(psutil.NoSuchProcess):
        wait_for(lambda: worker.status() == psutil.STATUS_ZOMBIE)


def test_importing_loads_no_scrapy():
    code = "import sys; from urlrules import acrawl, ResyncHeld; assert 'scrapy' not in sys.modules"
    assert run("python", "-c", code).returncode == 0


def test_a_slow_consumer_holds_the_crawl_back_and_loses_nothing(serve):
    site = serve(pages(400) | {"/5z": Reply(page(), delay=0.5)})
    settings = {"DOWNLOAD_TIMEOUT": 2, "RETRY_TIMES": 0}
    with urlrules.crawl(site.url, settings=settings) as crawl:
        next(crawl)
        time.sleep(3)
        assert len(site.requests) < 120
        assert len(urls(crawl)) == 399
    assert crawl.complete and set(site.requests.values()) == {1}


def test_a_page_is_delivered_once_it_is_dealt_with(serve, state):
    site = serve(pages(150))
    everything = sorted(site.origin + path for path in site.routes)

    def crawl():
        return urlrules.crawl(site.url, state=state, changes_only=True, max_gone="100%")

    for words in ("Other", None):  # a first crawl, and a resync
        first, failed = fail_at(crawl(), 10)
        second, last = fail_at(crawl(), 141)
        assert failed in (*second, last)
        assert urls(crawl()) == [last]
        assert sorted([*first, *second, last]) == everything
        if words:
            site.routes |= pages(150, words)
            if state.startswith("redis"):
                assert run("urlrules", "resync", "--state", state).returncode == 0
    assert urls(crawl()) == []


def test_other_outputs_lose_nothing_to_a_consumer_that_fails(serve, tmp_path):
    site, feed = serve(pages(5)), tmp_path / "pages.jsonl"
    options = {"state": tmp_path / "state", "settings": {"FEEDS": {feed: {"format": "jsonl"}}}}
    fail_at(urlrules.crawl(site.url, **options), 5)
    assert len(urls(urlrules.crawl(site.url, **options))) == 5
    assert all(f'"{site.origin}{path}"' in feed.read_text() for path in site.routes)


def test_a_held_resync(serve, tmp_path):
    site = serve(pages(6))
    urls(urlrules.crawl(site.url, state=tmp_path))
    site.routes = {"/": site.routes["/"]}
    crawl = urlrules.crawl(site.url, state=tmp_path, changes_only=True)
    with pytest.raises(urlrules.ResyncHeld, match=r'5 of 6 pages.*max_gone="100%"'):
        next(crawl)
    assert crawl.summary.failed == 5


def test_a_slow_worker_is_not_taken_for_dead(serve, redis_server):
    site, state = serve(pages(5)), f"{redis_server.url}#slow"
    urls(urlrules.crawl(site.url, state=state))
    assert run("urlrules", "resync", "--state", state).returncode == 0
    with ThreadPoolExecutor() as pool, urlrules.crawl(site.url, state=state) as slow:
        next(slow)
        other = pool.submit(urls, urlrules.crawl(site.url, state=state))
        time.sleep(LEASE + 4)
        assert not other.done()
        mine = [next(slow).url, next(slow).url]
        slow.close()
        # The other worker has waited, and takes over from the page that was in hand.
        assert len(other.result()) == 3 and set(mine) & set(other.result()) == {mine[1]}
