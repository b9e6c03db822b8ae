"""Crawling with a login: getting in, staying in, and keeping secrets."""

import gzip
import json

import pytest
from loopback import Reply, page, redirect, sitemap
from members import FORM, LOGIN_DATA, PASSWORD, WALLS, Members, articles
from needs import ERROR_STATUS
from running import exported, read_rows, run


def by_form(site):
    return {"login_url": f"{site.origin}/login", "login_data": LOGIN_DATA}


def by_cookie(members):
    return {"header": f"Cookie: sid={members.admit()}"}


def cookies_txt(folder, members):
    path = folder / "cookies.txt"
    path.write_text(f"#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{members.admit()}\n")
    return path


def test_a_form_login_serves_the_whole_crawl_and_leaks_nothing(serve, crawl, tmp_path):
    other = serve({None: page()}, host="127.0.0.2")
    pages = articles(3)
    box, change = FORM.format(csrf=""), "<input type=password name=a><input type=password name=b>"
    pages |= {
        "/p0": page("/login", "/p1/7/delete", "/docs/delete", "/bye", other.url, ("/x", "Log out")),
        "/p1": page("/short", "/closed", "/closed2", "/missing", text="Real words. " * 40) + box,
        "/p2": page(title="Your password", text="") + f"<form method=post>{change}</form>",
        "/short": page(text="A short page of real content.") + box,
        "/docs/delete": page(text="How to delete."),
        "/bye": redirect("/account/sign-out"),
        "/listed": page(text="Only the sitemap has it."),
    }
    members = Members(pages, closed={"/closed", "/closed2"})
    site = serve({None: members})
    pages["/sitemap.xml"] = sitemap(f"{site.origin}/listed", f"{site.origin}/unsubscribe?u=1")
    report, state = tmp_path / "report.html", tmp_path / "state"
    done = crawl(
        site,
        login_url=f"{site.origin}/login",
        login_data=["user=ann", "password=$SITE_PASSWORD"],
        env={"SITE_PASSWORD": PASSWORD},
        header="X-Key: hush-key",
        exclude="?next=",
        external_hops=1,
        report=report,
        state=state,
        LOG_LEVEL="DEBUG",
        COOKIES_ENABLED=False,
        COOKIES_DEBUG=True,
    )
    kept = {"/", "/p0", "/p1", "/p2", "/short", "/docs/delete", "/listed", other.url}
    assert set(done.pages) == kept
    unsafe = {"/logout", "/p1/7/delete", "/account/sign-out", "/unsubscribe?u=1", "/x"}
    failed = dict.fromkeys(["/closed", "/closed2", "/missing"], "failed")
    rest = {"/login": "low-value", "/bye": "redirect"}
    assert done.reasons == dict.fromkeys(unsafe, "unsafe") | failed | rest
    assert not unsafe & set(site.requests) and members.logins == 1 and members.sessions
    assert not any(hit.headers["Cookie"] or hit.headers["X-Key"] for hit in other.hits)
    stored = b"".join(file.read_bytes() for file in state.iterdir()).decode("latin-1")
    referrers = str([hit.headers["Referer"] for hit in site.hits])
    for text in (done.log, str(done.items + done.rows), report.read_text(), stored, referrers):
        assert "hush" not in text and "secret-session" not in text


@pytest.mark.parametrize("wall", WALLS)
def test_an_expiry_costs_one_login_and_no_page(serve, crawl, wall):
    members = Members(articles(), wall)
    members.expires_after = 8
    site = serve({None: members})
    done = crawl(site, **by_form(site))
    assert done.reasons == {"/logout": "unsafe"} and members.logins == 2
    assert all(done.pages[f"/p{n}"]["text"] == f"Article {n}." for n in range(20))


def test_sessions_that_keep_expiring_behind_a_public_home_page(serve, crawl):
    members = Members(articles(12), public={"/"}, closed={"/p0"})

    def short_lived(hit):
        members.expires_after = members.expires_after or 5
        return members(hit)

    site = serve({None: short_lived})
    done = crawl(site, **by_form(site))
    assert done.reasons == {"/logout": "unsafe", "/p0": "failed"} and len(done.pages) == 12


def test_each_worker_logs_in_and_none_loses_a_page(serve, launch, redis_server):
    members = Members({path: Reply(html, delay=0.1) for path, html in articles(80).items()})
    members.expires_after = 40
    site = serve({None: members})
    options = {**by_form(site), "state": redis_server.url + "#test", "CONCURRENT_REQUESTS": 2}
    done = [worker.wait() for worker in [launch(site, **options) for _ in range(2)]]
    written = [(path, item["text"]) for worker in done for path, item in worker.pages.items()]
    assert all(worker.items for worker in done) and members.logins in (3, 4)
    assert sorted(it for it in written if it[0] != "/") == sorted(
        (f"/p{n}", f"Article {n}.") for n in range(80)
    )


def test_a_closed_page_does_not_stop_a_crawl_by_cookie(serve, crawl, tmp_path):
    members = Members(articles(3), "form", public={"/"}, closed={"/p0"})
    site = serve({None: members})
    done = crawl(site, cookie_file=cookies_txt(tmp_path, members), concurrency=1)
    assert done.reasons == {"/logout": "unsafe", "/p0": "failed"} and len(done.pages) == 3


def test_logged_in_tells_what_nothing_else_does(serve, crawl):
    pages = {path: html + "<i id=me>Ann</i>" for path, html in articles(8).items()}
    members = Members(pages, "403")
    members.expires_after = 5

    def teasing(hit):
        reply = members(hit)
        return page(text="A teaser.") if getattr(reply, "status", 0) == 403 else reply

    site = serve({None: teasing})
    done = crawl(site, **by_form(site), logged_in="#me")
    assert len(done.pages) == 9 and "teaser" not in str(done.items) and members.logins == 2


@pytest.mark.parametrize("wall", ["redirect", "404"])
def test_an_expired_cookie_changes_no_index_and_the_crawl_resumes(serve, tmp_path, wall):
    members = Members(articles(), wall)
    site, state, output = serve({None: members}), tmp_path / "state", tmp_path / "pages.jsonl"

    def sync():
        cookies = cookies_txt(tmp_path, members)
        flags = "--state", state, "-O", output, "--cookie-file", cookies
        return run("urlrules", "crawl", site.url, *flags)

    assert sync().returncode == 0
    before, members.expires_after = output.read_text(), 19
    stopped = sync()
    assert stopped.returncode == 1 and "The login has expired" in stopped.stderr
    assert output.read_text() == before and len(exported(state)) == 21
    assert sync().returncode == 0
    changes = [json.loads(line)["change"] for line in output.read_text().splitlines()]
    assert changes == ["unchanged"] * 21


def test_a_page_that_is_closed_since_the_last_crawl_stays_and_a_deleted_one_goes(
    serve, crawl, launch, tmp_path
):
    members = Members(articles(4))
    site = serve({None: members})
    options = {**by_form(site), "state": tmp_path / "state", "changes_only": True}
    crawl(site, **options)
    members.closed = {"/p0"}
    del members.pages["/p1"]
    running = launch(site, **options)
    running.process.wait()
    assert [(it["url"], it["change"]) for it in read_rows(running.output)] == [
        (f"{site.url}p1", "gone")
    ]
    assert members.logins == 2


def test_an_http_cache_does_not_serve_the_login_form_again(serve, crawl, tmp_path):
    members = Members(articles(6), "form")
    members.expires_after = 4
    site = serve({None: members})
    done = crawl(site, **by_form(site), HTTPCACHE_ENABLED=True, HTTPCACHE_DIR=tmp_path / "cache")
    assert len(done.pages) == 7 and members.logins == 2


def test_a_first_crawl_that_lost_its_login_goes_on_with_another(serve, crawl, state):
    members = Members(articles())
    members.expires_after = 8
    site = serve({None: members})
    crawl(site, **by_cookie(members), state=state, status=ERROR_STATUS)
    done = crawl(site, **by_form(site), state=state)
    assert done.reasons == {"/logout": "unsafe"} and len(exported(state)) == 21


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"login_data": ["user=ann", "password=hush-wrong"]}, "again ('Wrong password: ***')"),
        ({"login_data": ["user=ann", "pass=hush-hush"]}, "fields are: user, password"),
        ({"login_url": "/nothing"}, "HTTP 404"),
        ({"login_url": "/empty"}, "no login form"),
        ({"login_url": "/elsewhere"}, "another site"),
        ({"login_url": "/silent"}, "the site took the form, but"),
        ({"login_url": None, "login_data": None, "header": "Cookie: sid=hush"}, "not logged in"),
    ],
)
def test_a_failed_login_ends_the_run_with_its_cause(serve, crawl, given, said):
    other = serve({None: page()}, host="127.0.0.2")
    routes = {"/nothing": Reply("No", 404), "/empty": page(), "/accepts": page()}
    routes["/elsewhere"] = FORM.replace("/login", other.url)
    routes["/silent"] = FORM.replace("/login", "/accepts")
    site = serve({None: Members(articles(2)), **routes})
    options = {"login_url": "/login", "login_data": LOGIN_DATA} | given
    options["login_url"] = options["login_url"] and site.origin + options["login_url"]
    done = crawl(site, **options, LOG_LEVEL="DEBUG", status=ERROR_STATUS)
    assert said in done.log and "hush" not in done.log and not done.items and not other.hits


def test_a_login_in_two_steps(serve, crawl):
    members = Members(articles(1))
    site = serve({None: members, "/who": "<form method=post action=/pw><input name=user></form>"})
    site.routes["/pw"] = lambda hit: redirect("/login") if hit.body == b"user=ann" else None
    assert len(crawl(site, login_url=f"{site.origin}/who", login_data=LOGIN_DATA).pages) == 2


def test_the_user_s_cookies_and_the_site_s_are_sent_together(serve, crawl):
    site = serve({"/": Reply(page("/a"), headers={"Set-Cookie": "b=new"}), "/a": page("/b")})
    site.routes["/b"] = Reply(page("/c"), headers={"Set-Cookie": "c=3"})
    site.routes["/c"] = page()
    crawl(site, header=["Cookie: a=1; b=old", "user-agent: mine/1"])
    assert site.hits[-1].headers.get_all("Cookie") == ["a=1; b=new; c=3"]
    assert {hit.headers["User-Agent"] for hit in site.hits} == {"mine/1"}


def test_headers_follow_a_start_url_to_https_but_not_to_another_port(
    serve, crawl, certificate, tmp_path
):
    other = serve({None: page()})
    secure = serve({"/": page("/a", other.url), "/a": page()}, certificate=certificate)
    site = serve({"/": redirect(secure.url), "/away": redirect(f"{other.url}b")})
    options = {"header": "X-Key: 1", "state": tmp_path / "state", "external_hops": 1}
    options |= {"url": [site.url, f"{site.url}away"], "env": {"SSL_CERT_FILE": str(certificate)}}
    crawl(site, **options, max_pages=1)
    assert f"{secure.url}a" in crawl(site, **options).pages
    assert {hit.headers["X-Key"] for hit in secure.hits} == {"1"}
    assert {hit.headers["X-Key"] for hit in other.hits} == {None}


def test_an_exact_include_lets_an_unsafe_link_through(serve, crawl):
    site = serve({"/": page("/remove", "/delete"), None: page(text="Other words.")})
    done = crawl(site, header="Authorization: Bearer 1", include=["/**", f"{site.url}remove"])
    assert done.reasons == {"/delete": "unsafe"}


def test_without_a_credential_nothing_is_unsafe_or_asked_twice(serve, crawl):
    site = serve({"/": page("/logout", "/a"), "/a": redirect("/login"), "/login": FORM})
    done = crawl(site, header="Accept-Language: de")
    assert done.reasons == {"/a": "redirect", "/logout": "failed"}
    assert set(site.requests.values()) == {1}


APP = """<div id=app></div><script>
const show = html => app.innerHTML = html;
const headers = {'X-Token': localStorage.token || ''};
fetch('/api' + location.pathname, {headers}).then(async r => {
  if (r.ok) {
    fetch('/logout'); fetch('/api/p0', {method: 'DELETE'});
    return show(await r.text());
  }
  show('<h1>Sign in</h1><form><input name=user><input type=password name=password>'
    + '<button>Go</button></form>');
  document.forms[0].onsubmit = async event => {
    event.preventDefault();
    const body = event.target.password.value;
    localStorage.token = await (await fetch('/token', {method: 'POST', body})).text();
    show('Welcome');
  };
});</script>"""


def test_an_application_logs_in_through_the_browser_and_again(serve, crawl, tmp_path):
    pages, tokens, served = articles(3), [], []

    def token(hit):
        tokens.append(f"t{len(tokens)}" if hit.body.decode() == PASSWORD else "wrong")
        return tokens[-1]

    def application(hit):
        if not hit.path.startswith("/api/"):
            return APP if hit.path in (*pages, "/login") else None
        is_expired = hit.headers["X-Token"] == "t0" and len(served) >= 2
        if hit.headers["X-Token"] not in tokens or is_expired or hit.path == "/api/login":
            return Reply("No", 401)
        served.append(hit.path)
        return pages[hit.path[4:]]

    site = serve({"/token": token, None: application})
    done = crawl(site, **by_form(site), warc=tmp_path / "site.warc.gz", LOG_LEVEL="DEBUG")
    archive = gzip.decompress((tmp_path / "site.warc.gz").read_bytes())
    assert b"Article 2." in archive and b"hush" not in archive
    assert [done.pages[f"/p{n}"]["text"] for n in range(3)] == [f"Article {n}." for n in range(3)]
    assert tokens == ["t0", "t1"] and "hush" not in done.log
    assert not any(hit.path == "/logout" or hit.method == "DELETE" for hit in site.hits)
