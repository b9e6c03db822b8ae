"""A project's own components and settings work under ``site`` as under any spider."""

import json
import shutil
import sysconfig
import time
from itertools import pairwise
from pathlib import Path

import pytest
from loopback import Reply, in_turn, page, plain, redirect
from running import ROOT

PATHS = [f"/p/{n}" for n in range(50)]


def using(**settings):
    """Components from tests/support/components.py."""
    named = {name: json.dumps({f"components.{it}": 500}) for name, it in settings.items()}
    return named | {"env": {"PYTHONPATH": str(ROOT / "tests/support")}}


def test_an_extension_can_refuse_any_request_when_it_is_scheduled(serve, crawl):
    site = serve({"/": page("/a", *PATHS), "/a": page()})
    done = crawl(site, **using(EXTENSIONS="Veto"))
    assert set(site.requests) == set(done.pages) == {"/", "/a"}
    assert done.reasons == dict.fromkeys(PATHS, "ignored")


def test_a_pipeline_s_downloads_meet_the_rules_robots_txt_redirects_and_retries(serve, crawl):
    site = serve(
        {
            "/": page(),
            "/robots.txt": plain("User-agent: *\nDisallow: /file/private"),
            "/file/moved": redirect("/file/here"),
            "/file/here": "Here",
            "/file/flaky": in_turn(Reply(status=503), "At last"),
            "/file/sneaky": redirect("/file/excluded"),
        }
    )
    done = crawl(site, exclude="excluded", delay=0.2, **using(ITEM_PIPELINES="Downloads"))
    assert json.loads(done.pages["/"]["title"]) == {
        "private": "urlrules: robots",
        "moved": "Here",
        "flaky": "At last",
        "sneaky": "urlrules: excluded (excluded)",
    }
    assert not {"/file/private", "/file/excluded"} & set(site.requests)
    assert len(site.times("/robots.txt")) == 1
    files = [hit.time for hit in site.hits if hit.path.startswith("/file/")]
    assert files[-1] - files[0] > 0.15 * (len(files) - 1)


def test_an_extension_may_schedule_a_request_with_no_callback(serve, crawl):
    site = serve({"/": page(), "/ping": page()})
    done = crawl(site, PING=f"{site.url}ping", **using(EXTENSIONS="Ping"))
    assert (set(done.pages), site.requests["/ping"]) == ({"/"}, 1)


def test_items_can_be_pickled(serve, crawl):
    done = crawl(serve({"/": page("/a")}), links=True, **using(ITEM_PIPELINES="Pickler"))
    assert done.pages["/"]["text"].startswith("Some words") and done.pages["/"]["links"]


def test_the_crawl_does_without_scrapy_s_private_handler(serve, crawl, tmp_path):
    copy = tmp_path / "packages/scrapy"
    shutil.copytree(Path(sysconfig.get_path("purelib")) / "scrapy", copy)
    (copy / "core/downloader/handlers/_aiohttp.py").unlink(missing_ok=True)
    assert set(crawl(serve({"/": page()}), env={"PYTHONPATH": str(copy.parent)}).pages) == {"/"}


def test_a_slot_s_concurrency_may_be_the_higher(serve, crawl):
    site = serve({"/": page(*PATHS), None: Reply(page(), delay=0.7)})
    site.routes |= dict.fromkeys(["/robots.txt", "/sitemap.xml"])
    crawl(site, DOWNLOAD_SLOTS='{"127.0.0.1": {"concurrency": 24}}')
    assert site.most_active == 24


@pytest.mark.parametrize(
    ("settings", "referers"),
    [
        ({}, ["/from", None]),
        ({"REFERER_ENABLED": False}, [None, None]),
        ({"REFERRER_POLICY": "origin"}, ["/", "/"]),
    ],
)
def test_the_referer_follows_the_settings(serve, crawl, settings, referers):
    other = serve({"/b": page()})
    site = serve({"/from": page("/a", f"{other.url}b"), "/a": page()})
    crawl(site, url=f"{site.url}from", external_hops=1, **settings)
    sent = [hit.headers["Referer"] for hit in site.hits + other.hits if hit.path in ("/a", "/b")]
    assert sent == [it and site.origin + it for it in referers]


def test_settings_on_redirects_and_length_are_obeyed_and_the_others_are_named(serve, crawl):
    long = "/" + "x" * 100
    site = serve(
        {
            "/": page("/moved", "/refresh", long),
            "/moved": redirect("/target"),
            "/refresh": page(head='<meta http-equiv=refresh content="0;url=/target">'),
        }
    )
    off = dict.fromkeys(["REDIRECT_ENABLED", "METAREFRESH_ENABLED"], False)
    parser = "scrapy.robotstxt.PythonRobotParser"
    done = crawl(site, **off, URLLENGTH_LIMIT=80, HTTPERROR_ALLOW_ALL=True, ROBOTSTXT_PARSER=parser)
    assert set(done.pages) == {"/", "/refresh"}
    assert done.reasons == {"/moved": "redirect", "/target": "excluded", long: "trap"}
    assert done.log.count("has no effect on the site spider") == 2
    assert "HTTPERROR_ALLOW_ALL has no" in done.log and "ROBOTSTXT_PARSER has no" in done.log


def test_a_hit_in_the_http_cache_costs_no_delay(serve, crawl, tmp_path):
    site = serve({"/": page(*PATHS[:9]), **dict.fromkeys(PATHS, page())})
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": tmp_path / "cache"}
    crawl(site, **cache)
    site.hits.clear()
    began = time.monotonic()
    assert len(crawl(site, **cache, delay=60).pages) == 10
    assert site.hits == [] and time.monotonic() - began < 60
    crawl(
        site,
        **cache,
        delay=0.5,
        discover="links",
        url=[site.url, *(site.origin + it for it in PATHS[7:12])],
    )
    assert [later.time - hit.time > 0.4 for hit, later in pairwise(site.hits)] == [True, True]


@pytest.mark.parametrize("handler", ["own", "default"])
@pytest.mark.parametrize("obeys", [True, False])
def test_a_name_that_changes_its_answer_draws_no_request(serve, crawl, handler, obeys):
    """The stand-in resolver knows no name when first asked, and then answers with loopback."""
    private = serve({None: page()})
    moved = f"http://moved.example:{private.port}/"
    site = serve({"/": page(moved)})
    settings = {"DOWNLOADER_CLIENT_TLS_CIPHERS": "HIGH"} if handler == "default" else {}
    # A start URL with no address makes the crawl count as one of a public site.
    starts = [site.url, "http://nowhere.example/"]
    options = {"url": starts, "scope": "any", "ROBOTSTXT_OBEY": obeys, "RETRY_TIMES": 0}
    done = crawl(site, **options, **settings, **using(EXTENSIONS="StandInResolver"))
    assert (done.reasons[moved], private.hits) == ("off-site", [])
