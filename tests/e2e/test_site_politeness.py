"""robots.txt, robots directives, and hosts in failure."""

import gzip
import random
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from loopback import Reply, in_turn, page, plain, redirect
from running import free_port, wait_for

import urlrules

PATHS = [f"/p/{name}" for name in "abcdefghijklmnopqrst"]


def gaps(times):
    return [later - earlier for earlier, later in pairwise(sorted(times))]


def test_a_projects_download_slots_hold(serve, crawl):
    site = serve({None: Reply(page(*PATHS), delay=0.02)})
    done = crawl(site, discover="links", DOWNLOAD_SLOTS='{"127.0.0.1": {"concurrency": 1}}')
    assert (len(done.items), site.most_active) == (21, 1)


def test_robots_txt_by_the_rfc(serve, crawl):
    text = (
        "\ufeffUser-agent: URLRules\nDisallow: /*.php$\nDisallow: /a\nAllow: /a/open\n"
        "Disallow: /café\n\nUser-agent: *\nDisallow: /\n\nUser-agent: urlrules/0.0\nDisallow: /late"
    )
    links = ("/x.php", "/x.php?y", "/a/shut", "/a/open", "/caf%C3%A9", "/late", "/%61/spelt")
    site = serve({"/robots.txt": redirect("/r"), "/r": plain(text), None: page(*links)})
    done = crawl(site, discover="links")
    assert set(done.pages) == {"/", "/x.php?y", "/a/open"}
    assert set(done.reasons.values()) == {"robots"}
    assert {hit.headers["User-Agent"] for hit in site.hits} == {f"urlrules/{urlrules.__version__}"}
    with_other_name = crawl(site, USER_AGENT="otherbot/1", status=None)
    assert with_other_name.reasons == {"/": "robots"}


def test_robots_txt_is_read_for_the_bots_own_name_and_in_any_encoding(serve, crawl):
    text = b"User-agent: Mozilla\nDisallow: /a\n\nUser-agent: MyBot/0.9\nDisallow: /\xb2\xe2\n"
    site = serve({"/robots.txt": plain(text), None: page("/a", "/%B2%E2", "/%CA%D4")})
    done = crawl(site, discover="links", USER_AGENT="Mozilla/5.0 (compatible; MyBot/1.0)")
    assert done.reasons == {"/%B2%E2": "robots"}


def test_only_the_first_500_kib_of_robots_txt_count(serve, crawl):
    text = "User-agent: *\nDisallow: /a\n" + "# padding\n" * 60_000 + "Disallow: /b\n"
    huge = text.encode() + b"# more\n" * 2_500_000
    noisy = text.encode() + random.Random(0).randbytes(2_000_000)
    files = [
        plain(text),
        plain(huge),
        plain(iter([huge])),
        *(Reply(gzip.compress(it), headers={"Content-Encoding": "gzip"}) for it in (huge, noisy)),
    ]
    sites = [serve({"/robots.txt": file, None: page("/a", "/b")}) for file in files]
    done = crawl(url=[site.url for site in sites], discover="links")
    assert done.reasons == {f"{site.url}a": "robots" for site in sites}


def test_robots_txt_status(serve, crawl):
    answers = {
        "forbidden": Reply("Disallow: /", 403),
        "endless": redirect("/robots.txt"),
        "excluded": redirect("/login"),
        "recovers": in_turn(Reply(status=503), plain("")),
        "down": Reply(status=503),
        "busy": Reply(status=429, headers={"Retry-After": "3600"}),
        "cut": Reply(reset=True),
        "challenged": Reply("Prove that you are human", 202),
        "empty": Reply(status=204),
    }
    sites = {name: serve({"/robots.txt": it, "/": page()}) for name, it in answers.items()}
    nobody = f"http://127.0.0.1:{free_port()}/"
    done = crawl(url=[nobody, *(it.url for it in sites.values())], exclude="login", RETRY_TIMES=2)
    fetched = {name for name, site in sites.items() if site.requests}
    assert fetched == {"forbidden", "endless", "excluded", "recovers", "empty"}
    assert "/login" not in sites["excluded"].requests
    assert set(done.reasons.values()) == {"robots"}
    assert "robots.txt could not be read (HTTP 503" in done.skipped[sites["down"].url]["detail"]
    assert len(done.rows) == 5


def test_robots_txt_that_never_answers_is_given_up(serve, crawl):
    site = serve({"/robots.txt": Reply(delay=100), "/": page()})
    done = crawl(site, status=1, DOWNLOAD_TIMEOUT=300)
    assert not site.requests
    assert "robots.txt could not be read (DownloadTimeoutError" in done.log


def test_one_setting_turns_robots_off(serve, crawl):
    head = '<meta name="robots" content="none">'
    site = serve({"/robots.txt": plain("User-agent: *\nDisallow: /"), "/a": page()})
    site.routes["/"] = page("/a", head=head)
    assert set(crawl(site, ROBOTSTXT_OBEY=False).pages) == {"/", "/a"}


def test_crawl_delay(serve, crawl):
    robots = plain("User-agent: *\nCrawl-delay: 1\nDisallow: /p/")
    site = serve({"/robots.txt": robots, "/": page(*PATHS, "/a", "/b"), "/a": page(), "/b": page()})
    done = crawl(site, discover="links")
    assert len(site.hits) == 4
    assert min(gaps(hit.time for hit in site.hits)) >= 1
    assert "Crawl-delay: 1" in done.log


def test_a_long_crawl_delay_is_announced(serve, launch):
    site = serve({"/robots.txt": plain("User-agent: *\nCrawl-delay: 3600"), "/": page()})
    running = launch(site)
    wait_for(lambda: "at most 24 pages a day" in running.log)
    running.process.terminate()
    assert running.wait().reasons == {"/": "page-limit"}


def test_delay_and_concurrency(serve, crawl):
    site = serve({"/": page(*PATHS), **dict.fromkeys(PATHS, Reply(page(), delay=0.2))})
    crawl(site, concurrency=3)
    assert site.most_active == 3
    site.hits.clear()
    crawl(site, delay=0.3, max_pages=4)
    assert site.hits[-1].time - site.hits[0].time >= 0.3 * (len(site.hits) - 1) - 0.1


def test_autothrottle_never_goes_under_the_delay(serve, crawl):
    site = serve({None: page(*PATHS[:7])})
    settings = {"DOWNLOAD_DELAY": 0.4, "AUTOTHROTTLE_ENABLED": True, "AUTOTHROTTLE_START_DELAY": 3}
    crawl(site, discover="links", **settings)
    assert len(site.hits) == 9
    assert min(gaps(hit.time for hit in site.hits)) >= 0.3


def test_noindex_and_nofollow(serve, crawl):
    def meta(content):
        return f'<meta name="ROBOTS" content="{content}">'

    site = serve(
        {
            "/": page("/noindex", "/nofollow", "/header", "/other"),
            "/noindex": page("/through", head=meta("noindex")),
            "/nofollow": page("/hidden", "/through", head=meta("NoFollow")),
            "/header": Reply(page("/hidden2"), headers={"X-Robots-Tag": "none"}),
            "/other": Reply(page(), headers={"X-Robots-Tag": "otherbot: noindex"}),
            "/through": page(),
        }
    )
    done = crawl(site)
    assert set(done.pages) == {"/", "/nofollow", "/other", "/through"}
    assert done.reasons == {
        **dict.fromkeys(["/noindex", "/header"], "noindex"),
        **dict.fromkeys(["/hidden", "/hidden2"], "nofollow"),
    }


def test_canonical_makes_a_duplicate_only_of_a_kept_page_with_the_same_content(serve, crawl):
    def copy(of, text="The same words."):
        return page(text=text, head=f'<link rel="canonical" href="{of}">')

    copies = {
        "/early": copy("/slow"),
        "/slow": Reply(copy("/slow"), delay=0.5),
        "/of-unlinked": copy("/unlinked"),
        "/of-home": copy("/", "Its own words."),
        "/of-dead": copy("/dead"),
        "/of-excluded": copy("/no"),
        "/of-elsewhere": copy("file:///nowhere"),
        "/one": copy("/two"),
        "/two": copy("/one"),
        "/equal": page(text="The same words."),
    }
    site = serve({"/": page(*copies), **copies, "/unlinked": copy("/unlinked"), "/no": copy("/no")})
    done = crawl(site, exclude="/no")
    assert done.reasons == {
        **dict.fromkeys(["/early", "/of-unlinked", "/two"], "duplicate"),
        "/dead": "failed",
    }


@pytest.mark.parametrize("form", ["seconds", "date", "none"])
def test_a_host_that_asks_for_a_pause_gets_it_while_others_go_on(serve, crawl, form):
    busy = serve({"/": page(*PATHS)})
    calm = serve({f"/{n}": Reply(page(f"/{n + 1}"), delay=0.05) for n in range(60)} | {"/60": ""})
    refused = []

    def answer(hit):
        if refused and hit.time > refused[0] + 2:
            return page()
        refused.append(hit.time)
        header = {"seconds": "2", "date": formatdate(time.time() + 3, usegmt=True), "none": None}
        return Reply(status=503 if form == "date" else 429, headers={"Retry-After": header[form]})

    busy.routes |= dict.fromkeys(PATHS, answer)
    done = crawl(url=[busy.url, f"{calm.url}0"], discover="links")
    assert len(done.items) == 21 + 61
    assert len(refused) <= (8 if form != "none" else 8 + 4 + 2 + 1 + 1)
    assert any(refused[0] + 0.5 < hit.time < refused[0] + 2 for hit in calm.hits)


def test_a_host_that_only_throttles_is_announced_and_given_up(serve, crawl):
    site = serve({"/": page(*PATHS), **dict.fromkeys(PATHS, Reply(status=429))})
    done = crawl(site, discover="links", max_wait=11)
    assert done.reasons == dict.fromkeys(PATHS, "failed")
    assert "has answered only HTTP 429 Too Many Requests for 1" in done.log
    assert "was given up" in done.log


def test_errors_that_clear_up_slow_the_crawl_for_a_while_and_cost_no_page(serve, crawl):
    later = [f"/later/{n}" for n in range(150)]
    site = serve({"/": page("/500", "/timeout", "/reset", "/short")})
    short = Reply(iter([b"<html>"]), headers={"Content-Length": "999"})
    site.routes |= {
        "/500": in_turn(*[Reply(status=500)] * 3, page(*later)),
        "/timeout": in_turn(Reply(delay=3), page()),
        "/reset": in_turn(Reply(reset=True), Reply(reset=True), page()),
        "/short": in_turn(short, page()),
    }
    active = []
    site.routes |= dict.fromkeys(later, lambda hit: active.append(site.active) or Reply(delay=0.05))
    done = crawl(site, DOWNLOAD_TIMEOUT=1, discover="links")
    assert (len(done.items), done.rows) == (155, [])
    first, second, third = gaps(site.times("/500"))
    assert first >= 0.5 and second >= 1 and third >= 2
    assert max(active[:4]) <= 3 and max(active) == 8


def test_an_outage_longer_than_the_retries_costs_no_page(serve, crawl):
    began = []

    def answer(hit):
        if hit.path == "/" and not began:
            began.append(hit.time)
            return page(*PATHS)
        return Reply(status=502) if began and hit.time < began[0] + 6 else page()

    done = crawl(serve({None: answer, "/robots.txt": None}), RETRY_TIMES=2, discover="links")
    assert (len(done.items), done.rows) == (21, [])
    assert "is down (HTTP 502 Bad Gateway)" in done.log


def test_what_keeps_failing_is_a_row_with_its_cause(serve, crawl):
    broken = [f"/broken/{n}" for n in range(40)]
    site = serve({"/": page(*broken, "/404", *PATHS), **dict.fromkeys(PATHS, page())})
    site.routes |= dict.fromkeys(broken, Reply(status=503))
    gone = serve({"/": in_turn(page(*PATHS), Reply(status=502)), "/robots.txt": None})
    gone.routes[None] = Reply(status=502)
    shut = serve({"/": Reply(status=429, headers={"Retry-After": "86400"})})
    done = crawl(site, url=[site.url, gone.url, shut.url], RETRY_TIMES=1, max_wait=2)
    assert set(done.pages) == {"/", *PATHS, gone.url}
    assert set(done.reasons.values()) == {"failed"}
    assert done.skipped["/broken/0"]["detail"] == "HTTP 503 Service Unavailable"
    assert done.skipped["/404"]["detail"] == "HTTP 404 Not Found"
    assert site.requests["/404"] == 1
    assert "stayed down" in done.skipped[gone.origin + PATHS[-1]]["detail"]
    assert "asked for a pause of 86,400 s" in done.log
