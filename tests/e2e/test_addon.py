"""The add-on in a project made by ``scrapy startproject``, checked against the server's log."""

import gzip
import json
import shutil
from collections import Counter

import pytest
from hosting import ADDON, add_settings, start_project
from loopback import Reply, in_turn, page, plain, redirect, sitemap
from needs import ERROR_STATUS, OLDEST_SCRAPY
from running import read_rows, run
from scrapy.settings import Settings

from urlrules import Addon, UrlRulesDownloaderMiddleware, UrlRulesSpiderMiddleware

BY_HAND = """
DOWNLOADER_MIDDLEWARES = {"urlrules.UrlRulesDownloaderMiddleware": 40}
SPIDER_MIDDLEWARES = {"urlrules.UrlRulesSpiderMiddleware": 950}
"""


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return start_project(tmp_path_factory.mktemp("template") / "shop")


@pytest.fixture
def bare(template, tmp_path):
    return shutil.copytree(template, tmp_path / "shop")


@pytest.fixture
def project(bare):
    add_settings(bare, ADDON)
    return bare


@pytest.fixture
def host(crawl, bare):
    """Run one of the project's spiders."""

    def start(spider, site, **options):
        return crawl(site, spider=spider, cwd=bare, **{"first": site.url, **options})

    return start


def test_every_setting_that_the_add_on_touches():
    settings = Settings({"SPIDER_MODULES": ["shop.spiders"], "SPIDER_MIDDLEWARES": {dict: 5}})
    before = settings.copy_to_dict()
    Addon.update_pre_crawler_settings(settings)
    Addon().update_settings(settings)
    after = settings.copy_to_dict()
    assert after.keys() == before.keys()
    assert {name: value for name, value in after.items() if value != before[name]} == {
        "SPIDER_MODULES": ["urlrules.spiders", "shop.spiders"],
        "DOWNLOADER_MIDDLEWARES": {str(UrlRulesDownloaderMiddleware): 40},
        "SPIDER_MIDDLEWARES": {str(dict): 5, str(UrlRulesSpiderMiddleware): 950},
    }


def test_a_project_keeps_its_own_order_and_modules():
    own = {"urlrules.UrlRulesDownloaderMiddleware": None}
    settings = Settings({"SPIDER_MODULES": ["urlrules.spiders"], "DOWNLOADER_MIDDLEWARES": own})
    Addon.update_pre_crawler_settings(settings)
    Addon().update_settings(settings)
    assert settings["SPIDER_MODULES"] == ["urlrules.spiders"]
    assert settings.getdict("DOWNLOADER_MIDDLEWARES") == own


def test_with_no_rules_nothing_changes(serve, host, bare):
    site = serve({"/": page("/docs/a.pdf", "/b?utm_source=x", "data:text/html,hi"), None: page()})

    def observe():
        site.hits.clear()
        done = host("owning", site, skipped=None, report="weekly")
        return set(done.pages), {hit.path: hit.headers.items() for hit in site.hits}, done.log

    *before, _ = observe()
    add_settings(bare, ADDON + "URLRULES_EXCLUDE = []\nURLRULES_MAX_PAGES = 1")
    *after, log = observe()
    assert after == before and len(after[0]) == 4
    assert "UrlRules" not in log and "urlrules/" not in log
    assert not (bare / "weekly").exists()


def test_asking_only_for_explanations_filters_nothing(serve, host, project):
    site = serve({"/": page("data:text/html,hi", "/dead")})
    done = host("plain", site, report="report.html")
    assert set(done.pages) == {"/", "data:text/html,hi"}
    assert done.reasons == {"/dead": "failed"}
    assert f"{site.url}dead" in (project / "report.html").read_text()


@pytest.mark.parametrize("enabled", [ADDON, BY_HAND], ids=["add-on", "by hand"])
def test_spider_with_rules_from_every_source(serve, host, bare, enabled):
    add_settings(bare, enabled + 'URLRULES_INCLUDE = ["/blog/"]\nURLRULES_EXCLUDE = ["setting"]')
    add_settings(bare, 'URLRULES_RULES_FILE = "rules.txt"')
    (bare / "rules.txt").write_text("[exclude]\nfile\n")
    excluded = ["/docs/setting", "/docs/file", "/docs/one", "/docs/two", "/docs/one/robots.txt"]
    site = serve({"/": page("/docs/a", "/blog/", "/docs/secret", *excluded), None: page()})
    site.routes["/robots.txt"] = plain("User-agent: *\nDisallow: /docs/secret")
    done = host("swallowing", site, include="/docs/", exclude=["one", "two"], exlude="a")
    assert set(site.requests) == set(done.pages) == {"/", "/docs/a"}
    assert done.reasons == {
        "/blog/": "not-included",
        "/docs/secret": "robots",
        **dict.fromkeys(excluded, "excluded"),
    }
    assert done.skipped["/docs/two"]["rule"] == "two"
    assert done.skipped["/docs/two"]["referrer"] == site.url
    assert (done.stat("urlrules/kept"), done.stat("urlrules/skipped/excluded")) == (2, 5)
    assert "2 pages kept, 7 skipped, 0 failed" in done.log
    assert f"Skipped {site.url}docs/one: excluded (one)" in done.log
    assert done.log.count("-a exlude= is not a urlrules option. Did you mean 'exclude'?") == 1


def test_crawl_spider_with_link_text_and_scrapys_own_filters(serve, host, project):
    other = serve({None: page()}, host="127.0.0.2")
    links = ("/a", ("/ad", "Advert"), "/a.zip", other.url, "/away", "/" + "x" * 100)
    site = serve({"/": page(*links), "/a": page("/b"), "/b": page("/deep")})
    site.routes["/away"] = redirect(f"{other.url}target")
    limits = {"DEPTH_LIMIT": 2, "URLLENGTH_LIMIT": 99}
    done = host("crawling", site, exclude="link:advert", skip_extensions="zip", **limits)
    assert set(done.pages) == {"/a", "/b"}
    assert not other.requests
    assert done.reasons == {
        "/ad": "excluded",
        "/a.zip": "extension",
        "/away": "redirect",
        "/deep": "depth",
        links[-1]: "trap",
        **dict.fromkeys([other.url, f"{other.url}target"], "off-site"),
    }


def test_sitemaps_and_robots_are_exempt_from_includes(serve, host, project):
    site = serve({None: page()})
    listed = sitemap(f"{site.url}docs/a", f"{site.url}docs/old", f"{site.url}blog")
    site.routes |= {
        "/robots.txt": plain(f"Sitemap: {site.url}index.xml"),
        "/index.xml": sitemap(f"{site.url}pages.xml.gz", f"{site.url}old.xml", index=True),
        "/pages.xml.gz": Reply(gzip.compress(listed.body.encode()), type="application/gzip"),
    }
    rules = {"include": "/docs/", "exclude": "old,robots", "skip_extensions": "gz,xml,txt"}
    done = host("listed", site, first=f"{site.url}robots.txt", **rules)
    assert set(site.requests) == {"/index.xml", "/pages.xml.gz", "/docs/a"}
    assert done.reasons == {
        "/old.xml": "excluded",
        "/docs/old": "excluded",
        "/blog": "not-included",
    }


def test_start_requests_are_exempt_from_includes_alone(serve, host, project):
    site = serve({"/": redirect("/home"), None: page()})
    site.routes["/home"] = in_turn("again", page(("/blog", "inherit"), ("/docs/a", "inherit")))
    done = host("plain", site, first=f"{site.url} {site.url}old", include="/docs/", exclude="old")
    assert site.requests == {"/": 1, "/home": 2, "/docs/a": 1}
    assert done.reasons == {"/": "redirect", "/old": "excluded", "/blog": "not-included"}
    assert done.skipped["/"]["detail"] == f"It redirects to {site.url}home"


def test_media_downloads_are_exempt_from_includes_alone(serve, host, project):
    files = ("/files/a.pdf", "/files/old.pdf", "/files/moved", "/files/bad", "/files/b.zip")
    site = serve({"/": page(*files), None: Reply(b"%PDF", type="application/pdf")})
    site.routes |= {"/files/moved": redirect("/files/c.pdf"), "/files/bad": redirect("/old/d.pdf")}
    rules = {"include": "/docs/", "exclude": "old", "skip_extensions": "zip"}
    done = host("saving", site, **rules, FILES_STORE="saved", MEDIA_ALLOW_REDIRECTS=1)
    assert [file["url"] for file in done.items[0]["files"]] == [
        f"{site.url}files/a.pdf",
        f"{site.url}files/moved",
    ]
    assert set(site.requests) == {"/", "/files/a.pdf", "/files/moved", "/files/bad", "/files/c.pdf"}
    assert done.reasons == {
        **dict.fromkeys(["/files/old.pdf", "/old/d.pdf"], "excluded"),
        **dict.fromkeys(["/files/moved", "/files/bad"], "redirect"),
        "/files/b.zip": "extension",
    }


def test_redirects_retries_and_media_types(serve, host, project):
    endless = Reply(iter(lambda: b"x" * 65536, None), type="video/mp4")
    site = serve(
        {
            "/": page("/301", "/meta", "/flaky", "/down", "/film", "/twin", "/typed"),
            "/301": redirect("/no/301", 301),
            "/meta": page(head='<meta http-equiv="refresh" content="0; url=/no/meta">'),
            "/flaky": in_turn(Reply(status=503), redirect("/no/retried")),
            "/down": Reply(status=500),
            "/film": endless,
            "/twin": redirect("/"),
            "/typed": Reply("moved", 302, {"Location": "/page"}, "video/mp4"),
            "/page": page(),
        }
    )
    done = host("plain", site, exclude="/no/,type:video/*")
    assert not [path for path in site.requests if path.startswith("/no/")]
    assert set(done.pages) == {"/", "/page"}
    assert done.reasons == {
        **dict.fromkeys(["/301", "/meta", "/flaky", "/twin", "/typed"], "redirect"),
        **dict.fromkeys(["/no/301", "/no/meta", "/no/retried"], "excluded"),
        "/down": "failed",
        "/film": "content-type",
    }
    assert f"errback for {site.url}no/301: urlrules: excluded (/no/)" in done.log


def test_index_rules_apply_to_every_item_type(serve, project):
    images = '<img src="/docs/a.png"><img src="/docs/tag/b.png"><img src="/no/c.png">'
    site = serve(
        {"/": page("/docs/a", "/docs/tag/"), "/docs/a": images, "/docs/tag/": page("../b")}
    )
    site.routes["/docs/b"] = page()
    arguments = [f"first={site.url}", "index_include=/docs/", "index_exclude=/tag/", "exclude=/no/"]
    typed = [part for argument in arguments for part in ("-a", argument)]
    done = run("scrapy", "crawl", "typed", *typed, "-O", "items.jsonl", cwd=project)
    items = read_rows(project / "items.jsonl")
    kinds = ("dict", "Item", "dataclass", "no url")
    assert Counter((it.get("url") or it["page"], it["kind"]) for it in items) == Counter(
        [(f"{site.url}docs/{name}", kind) for name in "ab" for kind in kinds]
        + [(f"{site.url}docs/a.png", "image")]
    )
    assert "'urlrules/items_dropped': 10" in done.stderr
    assert "'urlrules/skipped/not-indexed': 4" in done.stderr


def test_an_extension_include_decides_what_is_kept(serve, host, project):
    site = serve({"/": page("/hub"), "/hub": page("/a.pdf"), "/a.pdf": page()})
    done = host("plain", site, include="ext:pdf")
    assert set(done.pages) == {"/a.pdf"}
    assert done.reasons == dict.fromkeys(["/", "/hub"], "not-indexed")


def test_the_meta_key_lets_one_request_through(serve, host, project):
    site = serve({"/": page("/no/a", ("/no/a", "allow"), ("/no/moved", "allow")), None: page()})
    site.routes |= {"/no/a": page(("/no/heir", "inherit")), "/no/moved": redirect("/no/target")}
    done = host("plain", site, exclude="/no/", index_exclude="/no/")
    assert set(site.requests) == {"/", "/no/a", "/no/moved"}
    assert set(done.pages) == {"/", "/no/a"}
    assert done.reasons == {
        "/no/moved": "redirect",
        **dict.fromkeys(["/no/heir", "/no/target"], "excluded"),
    }


def test_allowed_domains_as_an_argument(serve, host, project):
    other = serve({None: page()}, host="127.0.0.2")
    site = serve({"/": page("/a", other.url), "/a": page()})
    done = host("plain", site, allowed_domains="127.0.0.1,example.com")
    assert set(done.pages) == {"/", "/a"}
    assert done.reasons == {other.url: "off-site"}
    assert other.hits == []


def test_an_error_in_a_check_stops_the_request(serve, host, project):
    fault = """
from urlrules import Rules
def check(self, url, *args, sound=Rules.check, **more):
    if "fault" in url:
        raise RuntimeError("a fault in the check")
    return sound(self, url, *args, **more)
Rules.check = check
"""
    add_settings(project, fault)
    site = serve({"/": page("/moved", "/fault/link"), "/moved": redirect("/fault/target")})
    done = host("plain", site, exclude="old", status=None)
    assert set(site.requests) == {"/", "/moved"}
    assert done.reasons["/fault/target"] == "failed"
    assert "a fault in the check" in done.log


@pytest.mark.skipif(OLDEST_SCRAPY, reason="Scrapy 2.19 cannot fetch a URL that has a password")
def test_credentials_reach_no_row_report_or_log_line_of_ours(serve, host, project):
    site = serve({None: page()})
    login = site.url.replace("//", "//ann:hush@hush@")
    site.routes["/"] = page(f"{login}old", f"{login}moved", f"{login}down", f"{login}blog")
    site.routes |= {"/moved": redirect(f"{login}old/2"), "/down": Reply(reset=True)}
    rules = {"exclude": f"{login}old", "index_exclude": "blog"}
    done = host("plain", site, first=login, **rules, report="report.html", status=None)
    assert done.reasons == {
        **dict.fromkeys(["/old", "/old/2"], "excluded"),
        "/moved": "redirect",
        "/down": "failed",
        "/blog": "not-indexed",
    }
    ours = [entry for entry in done.log.split("\n20") if "[urlrules" in entry]
    assert len(ours) > 4
    assert "hush" not in json.dumps([done.rows, ours]) + (project / "report.html").read_text()


def test_a_program_gives_rules_as_keywords_and_frees_its_crawlers(serve, project):
    site = serve({"/": page("/a", "/b"), None: page()})
    program = f"""
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.utils.project import get_project_settings
from urlrules.middleware.pair import RECORDERS
process = AsyncCrawlerProcess(get_project_settings())
process.crawl("plain", first="{site.url}", exclude=["/a"])
process.crawl("plain", first="{site.url}", exclude="/a,/b")
process.start()
print(len(RECORDERS))
"""
    done = run("python", "-c", program, cwd=project)
    assert site.requests == {"/": 2, "/b": 1}
    assert done.stdout == "0\n", done.stderr


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["-a", "exclude=/docs/[a-", "-a", "exclude=b"], "exclude rule 1, '/docs/[a-'"),
        (["-s", "URLRULES_EXLUDE=a"], "Did you mean URLRULES_EXCLUDE?"),
        (["-a", "skipped=pages.jsonl"], "is also the skipped file"),
    ],
)
def test_bad_input_stops_the_run_with_one_message(serve, project, given, message):
    site, output = serve(), project / "pages.jsonl"
    output.write_text("as it was")
    command = ["crawl", "swallowing", "-a", f"first={site.url}", "-O", output, *given]
    done = run("scrapy", *command, cwd=project)
    assert done.returncode == 1
    assert done.stderr.count(message) == done.stderr.count("ERROR") == 1, done.stderr
    assert "Traceback" not in done.stderr
    assert site.hits == []
    assert output.read_text() == "as it was"


def test_a_skipped_file_that_fails_at_the_end_is_an_error(serve, host, project):
    def block(hit):
        (project / "out").touch()
        return page()

    done = host("plain", serve({"/": block}), skipped="out/skipped.csv", status=ERROR_STATUS)
    assert "could not be written" in done.log


def test_site_runs_with_the_projects_components_and_pace(serve, crawl, project):
    add_settings(
        project,
        """
DOWNLOADER_MIDDLEWARES = {"shop.spiders.usual.Signing": 543}
SPIDER_MIDDLEWARES = {"shop.spiders.usual.Counting": 543}
ITEM_PIPELINES = {"shop.spiders.usual.Shouting": 300}
USER_AGENT = "shop"
URLRULES_EXCLUDE = ["old"]
""",
    )
    paths = [f"/{n}" for n in range(4)]
    site = serve({"/": page(*paths, "/old"), **dict.fromkeys(paths, Reply(page(), delay=0.1))})
    done = crawl(site, cwd=project)
    assert {path: item["title"] for path, item in done.pages.items()} == dict.fromkeys(
        ["/", *paths], "A PAGE"
    )
    assert done.reasons == {"/old": "excluded"}
    assert {(hit.headers["X-Shop"], hit.headers["User-Agent"]) for hit in site.hits} == {
        ("signed", "shop")
    }
    assert f"shop saw {site.url}3" in done.log
    assert site.most_active == 1  # as the new project's settings say

    add_settings(project, "DOWNLOAD_DELAY = 0.4")
    site.hits.clear()
    crawl(site, cwd=project, concurrency=4)
    times = [hit.time for hit in site.hits if hit.path in paths]
    assert len(times) == 4 and times[-1] - times[0] > 0.5


def test_a_request_that_another_component_drops_has_the_real_cause(serve, host, project):
    site = serve({"/": page()})
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_IGNORE_MISSING": True, "ROBOTSTXT_OBEY": False}
    row = host("plain", site, first=f"{site.url}team-offsite", **cache).skipped["/team-offsite"]
    assert row["reason"] == "failed" and "cache" in row["detail"]


def test_a_project_s_other_spiders_do_not_load_the_site_crawl():
    code = "import sys, urlrules.addon, urlrules.spiders.site; print(*sys.modules)"
    loaded = run("python", "-c", code).stdout.split()
    assert "urlrules.spiders.site" in loaded
    assert not {"urlrules.site.wiring", "urlrules.parse.parser", "playwright"} & set(loaded)
