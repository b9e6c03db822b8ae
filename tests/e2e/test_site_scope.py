"""Rules and scope in the ``site`` spider, checked against the server's own log."""

import pytest
from loopback import Reply, page, plain, redirect, sitemap
from needs import ERROR_STATUS


def test_start_page_is_read_for_links_and_kept_only_if_included(serve, crawl):
    site = serve({"/products": page("/products/a", "/about"), "/products/a": page()})
    done = crawl(site, url=f"{site.origin}/products", include="*/products/*")
    assert set(done.pages) == {"/products/a"}
    assert done.reasons == {"/products": "not-included", "/about": "not-included"}
    assert set(site.requests) == {"/products", "/products/a"}
    assert done.stat("urlrules/skipped/not-included") == 2
    assert "1 page kept, 2 skipped, 0 failed" in done.log


def test_item_has_every_field(serve, crawl):
    head = '<meta name="description" content="About it"><link rel="canonical" href="/a">'
    site = serve({"/": page("/a"), "/a": page("/b#x", "mailto:a@b.c", title="T", head=head)})
    site.routes["/sitemap.xml"] = Reply(
        f"<urlset><url><loc>{site.url}a</loc><lastmod>2024-05-01</lastmod></url></urlset>",
        delay=0.5,
    )
    item = crawl(site, links="yes", internal="/a").pages["/a"]
    assert len(item.pop("hash")) == 32
    assert item.pop("fetched_at").endswith("Z")
    assert item == {
        **dict.fromkeys(("published", "modified", "author")),
        "url": f"{site.url}a",
        "status": 200,
        "content_type": "text/html",
        "title": "T",
        "description": "About it",
        "language": None,
        "canonical": f"{site.url}a",
        "depth": 1,
        "source": "sitemap",
        "referrer": f"{site.url}sitemap.xml",
        "lastmod": "2024-05-01",
        "audience": "internal",
        "rendered": False,
        "change": "new",
        "text": "Some words to read.\nlink link",
        "links": [f"{site.url}b"],
    }


def test_excluded_and_off_site_urls_are_never_requested(serve, crawl):
    other = serve({None: page()})
    site = serve({"/": page("/301", "/302", "/meta", "/away", "/no/link", other.url), None: page()})
    site.routes |= {
        "/robots.txt": plain(""),
        "/sitemap.xml": sitemap(f"{site.url}no/listed", f"{site.url}yes", f"{other.url}listed"),
        "/301": redirect("/no/301", 301),
        "/302": redirect("/n%6F/302"),
        "/meta": page(head='<meta http-equiv="refresh" content="0; url=/no/meta">'),
        "/away": redirect(f"{other.url}target"),
    }
    done = crawl(site, exclude="/no/", url=[site.url, f"{site.url}no/start"])
    assert other.hits == []
    assert set(site.requests) == {"/", "/301", "/302", "/meta", "/away", "/yes"}
    assert set(done.pages) == {"/", "/yes"}
    assert done.reasons == {
        **dict.fromkeys(["/301", "/302", "/meta", "/away"], "redirect"),
        **dict.fromkeys(["/no/301", "/n%6F/302", "/no/meta", "/no/link"], "excluded"),
        **dict.fromkeys(["/no/listed", "/no/start"], "excluded"),
        **dict.fromkeys([other.url, f"{other.url}target", f"{other.url}listed"], "off-site"),
    }
    assert done.skipped["/no/link"]["rule"] == "/no/"
    assert done.skipped["/no/link"]["referrer"] == site.url
    assert f"{site.url}no/301" in done.skipped["/301"]["detail"]


def test_robots_is_obeyed_under_an_include_and_rules_come_first(serve, crawl):
    robots = plain("User-agent: *\nDisallow: /docs/secret\nDisallow: /x")
    site = serve({"/robots.txt": robots, None: page("/docs/a", "/docs/secret", "/x")})
    done = crawl(site, include="/docs/", discover="links")
    assert done.reasons == {"/": "not-included", "/docs/secret": "robots", "/x": "not-included"}
    assert set(site.requests) == {"/", "/docs/a"}


def test_max_pages_is_exact_and_the_rest_is_set_aside(serve, crawl):
    bad = [f"/{kind}/{n}" for kind in ("no", "dead") for n in range(30)]
    good = [f"/p/{n}" for n in range(100)]
    site = serve({"/": page(*bad, *good), **dict.fromkeys(good, page())})
    done = crawl(site, max_pages=20, concurrency=16, exclude="/no/")
    assert len(done.items) == 20
    assert set(done.pages) | set(done.skipped) == {"/", *bad, *good}
    assert {done.reasons[path] for path in good if path not in done.pages} == {"page-limit"}
    assert done.stat("urlrules/skipped/page-limit") == 81


def test_a_cap_that_leaves_nothing_over_sets_nothing_aside(serve, crawl):
    done = crawl(serve({"/": page()}), max_pages=1)
    assert (done.rows, done.stat("urlrules/skipped/page-limit")) == ([], 0)


def test_max_bytes_is_exact(serve, crawl):
    paths = [f"/p/{n}" for n in range(30)]
    site = serve({"/": page("/huge", *paths), "/huge": page(text="x " * 5000)})
    site.routes |= dict.fromkeys(paths, page(text="é" * 50))
    done = crawl(site, max_bytes="1kB", concurrency=1)
    assert 900 < sum(len(item["text"].encode()) for item in done.items) <= 1000
    assert set(done.reasons.values()) == {"size-limit"}
    assert len(done.items) + len(done.rows) == 32


def test_depth_is_the_shortest_path_whatever_answers_first(serve, crawl):
    site = serve(
        {
            "/": page("/slow", "/fast"),
            "/slow": Reply(page("/target"), delay=1),
            "/fast": page("/faster"),
            "/faster": page("/target"),
            "/target": page("/moved"),
            "/moved": redirect("/child"),
            "/child": page("/too-deep"),
        }
    )
    done = crawl(site, depth=3)
    assert {path: item["depth"] for path, item in done.pages.items()} == {
        "/": 0,
        "/slow": 1,
        "/fast": 1,
        "/faster": 2,
        "/target": 2,
        "/child": 3,
    }
    assert done.pages["/target"]["referrer"] == f"{site.url}slow"
    assert done.reasons == {"/moved": "redirect", "/too-deep": "depth"}
    assert set(site.requests.values()) == {1}


def test_depth_zero_fetches_exactly_the_list(serve, crawl, tmp_path):
    site = serve({"/c.pdf": Reply(b"%PDF", type="application/pdf"), None: page("/more")})
    listed = tmp_path / "urls.txt"
    lines = f'\ufeffURL\r\n{site.url}a \r\n\r\n"{site.url}b,c"\r\n# no\r\n{site.url}c.pdf'
    listed.write_bytes(lines.encode())
    done = crawl(site, url=None, url_file=listed, depth=0)
    assert set(done.pages) == {"/a", "/b,c", "/c.pdf"}
    assert done.reasons == {"/more": "depth"}
    assert {hit.path for hit in site.hits} == {"/robots.txt", *done.pages}


def test_start_redirect_to_https_takes_scope_and_rules_along(serve, crawl, certificate):
    secure = serve({None: page("/docs/a", "/docs/old", "/blog")}, certificate=certificate)
    site = serve({"/": redirect(secure.url, 301)})
    rules = {"include": "/docs/", "exclude": f"http://127.0.0.1:{secure.port}/docs/old"}
    done = crawl(site, **rules, discover="links", env={"SSL_CERT_FILE": str(certificate)})
    assert set(done.pages) == {f"{secure.url}docs/a"}
    assert done.reasons[f"{secure.url}docs/old"] == "excluded"


@pytest.mark.parametrize(
    ("options", "hosts"),
    [
        ({}, {"www.shop.example"}),
        ({"allowed_domains": "friend.example"}, {"www.shop.example", "friend.example"}),
        ({"scope": "domain"}, {"www.shop.example", "blog.shop.example"}),
        ({"scope": "any"}, {"www.shop.example", "blog.shop.example", "friend.example"}),
    ],
)
def test_named_hosts_through_a_proxy(serve, crawl, options, hosts):
    links = ("/docs/a", "/private", "http://blog.shop.example/", "http://friend.example/")
    proxy = serve(
        {
            "http://shop.example/": redirect("http://www.shop.example/", 301),
            "http://www.shop.example/": page(*links),
            None: lambda hit: page() if hit.path.endswith(("/", "/a", "/private")) else None,
        }
    )
    done = crawl(
        url="http://shop.example",
        exclude="https://shop.example/private",
        allow_private="yes",
        env={"http_proxy": proxy.origin},
        **options,
    )
    assert {item["url"].split("/")[2] for item in done.items} == hosts
    assert "http://www.shop.example/docs/a" in done.pages
    assert done.reasons["http://www.shop.example/private"] == "excluded"
    assert {hit.path.split("/")[2] for hit in proxy.hits} == hosts | {"shop.example"}


def test_start_that_leaves_the_site_is_an_error_that_names_the_cause(serve, crawl):
    other = serve({None: page()}, host="127.0.0.2")
    done = crawl(serve({"/": redirect(other.url)}), status=ERROR_STATUS)
    assert other.hits == []
    assert done.reasons == {"/": "redirect", other.url: "off-site"}
    assert f"{other.url}: off-site" in done.log
    assert "Traceback" not in done.log


@pytest.mark.parametrize(
    ("scope", "start", "kept"),
    [
        ("page", "/docs/a", {"/docs/a"}),
        ("directory", "/docs/a", {"/docs/a", "/docs/b/c"}),
        ("directory", "/docs", {"/docs/", "/docs/a", "/docs/b/c"}),
    ],
)
def test_narrow_scopes(serve, crawl, scope, start, kept):
    site = serve({"/docs": redirect("/docs/"), None: page("/docs/a", "/docs/b/c", "/docs-old/")})
    done = crawl(site, url=site.origin + start, scope=scope, discover="links")
    assert set(done.pages) == kept
    assert done.reasons["/docs-old/"] == "off-site"


def test_external_hops(serve, crawl):
    other = serve({"/": page("/further"), "/further": page()})
    done = crawl(serve({"/": page(other.url)}), external_hops=1)
    assert set(done.pages) == {"/", other.url}
    assert done.reasons == {f"{other.url}further": "off-site"}


def test_start_url_follows_from_an_include(serve, crawl):
    site = serve({"/docs/": page("a", "/blog"), "/docs/a": page()})
    assert set(crawl(site, url=None, include=f"{site.url}docs/**").pages) == {"/docs/", "/docs/a"}


def test_spellings_of_one_url_are_fetched_once(serve, crawl):
    site = serve({None: page(), "/sitemap.xml": None})
    site.routes["/"] = page(
        *("/", site.origin, "/#top", "/?utm_source=x", "/?", "/a/..", "/s;jsessionid=1", "/s"),
        *("/q?a=1&b=2", "/q?b=2&a=1", "/q?gclid=1&a=1&b=2", "/~u", "/%7Eu", "/r?ref=1", "/r"),
    )
    done = crawl(site)
    assert site.requests == dict.fromkeys(["/", "/s", "/q?a=1&b=2", "/~u", "/r?ref=1", "/r"], 1)
    assert done.rows == []


def test_excludes_see_a_url_before_and_after_stripping(serve, crawl):
    site = serve({"/": page("/a?utm_source=ad", "/b?sid=1", "/c?sid=1"), "/c": page()})
    done = crawl(site, exclude=["?utm_source=ad", r"/b$"], strip_params="utm_*,sid")
    assert done.reasons == {"/a?utm_source=ad": "excluded", "/b": "excluded"}
    assert set(site.requests) == {"/", "/c"}


def test_every_kind_of_link_is_followed_and_no_other_scheme(serve, crawl):
    body = """<base href="/base/"><a href="http://[bad">x</a><a href="rel">x</a>
        <map><area href="/area"></map><iframe src="/iframe"></iframe><a href=" /spa
ced ">x</a><a href="/a b">x</a><a href="/wiki/Node.js">x</a><a href="/site/example.com.au">x</a>
        <a href="file:///nowhere">x</a><a href="mailto:a@b.c">x</a><a href="javascript:go()">x</a>
        <a href="/frames">x</a><a href="/pic.JPG">x</a>"""
    frames = '<frameset><frame src="/frame"></frameset>'
    site = serve({"/": body, "/frames": frames, None: page()})
    done = crawl(site, discover="links")
    assert set(done.pages) == {
        *("/", "/base/rel", "/area", "/iframe", "/spaced", "/a%20b", "/frames", "/frame"),
        *("/wiki/Node.js", "/site/example.com.au"),
    }
    assert done.reasons == {
        "http://[bad": "malformed",
        "/pic.JPG": "extension",
        **dict.fromkeys(["file:///nowhere", "mailto:a@b.c", "javascript:go()"], "scheme"),
    }


def test_cookie_redirects_are_followed_and_true_loops_fail(serve, crawl):
    def needs(cookie, location):
        given = redirect(location, **{"Set-Cookie": f"{cookie}=1"})
        return lambda hit: page() if cookie in hit.headers.get("Cookie", "") else given

    site = serve(
        {
            "/": page("/self", "/dance", "/loop", "/ping", "/on/0"),
            "/self": needs("one", "/self"),
            "/dance": needs("two", "/step"),
            "/step": redirect("/dance"),
            "/loop": redirect("/loop"),
            "/ping": redirect("/pong"),
            "/pong": redirect("/ping"),
            **{f"/on/{n}": redirect(f"/on/{n + 1}") for n in range(50)},
        }
    )
    done = crawl(site)
    assert set(done.pages) == {"/", "/self", "/dance"}
    assert done.reasons["/loop"] == done.reasons["/on/21"] == "failed"
    assert sorted([done.reasons["/ping"], done.reasons["/pong"]]) == ["failed", "redirect"]


def test_a_link_that_admits_beats_one_that_refuses(serve, crawl):
    site = serve({"/": page(("/a", "Advert"), ("/b", "Advert"), "/hub"), None: page()})
    site.routes["/hub"] = page(("/a", "Article"))
    done = crawl(site, exclude="link:advert", discover="links")
    assert set(done.pages) == {"/", "/hub", "/a"}
    assert done.skipped["/b"]["rule"] == "link:advert"


def test_index_rules_walk_through_pages_that_they_do_not_keep(serve, crawl):
    site = serve({"/": page("/hub"), "/hub": page("/docs/a", "/docs/tag/x"), None: page()})
    done = crawl(site, index_include="/docs/", index_exclude="/tag/", discover="links")
    assert set(done.pages) == {"/docs/a"}
    assert done.reasons == dict.fromkeys(["/", "/hub", "/docs/tag/x"], "not-indexed")


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, {"/", "/notes"}),
        ({"include": "ext:pdf"}, {"/a.pdf"}),
        ({"include": "type:application/pdf"}, {"/a.pdf", "/download"}),
        ({"skip_extensions": "zip"}, {"/", "/notes", "/a.pdf"}),
        ({"exclude": "type:text/plain"}, {"/"}),
    ],
)
def test_documents_are_kept_when_asked_for(serve, crawl, options, kept):
    pdf = Reply(b"%PDF-1.4", type="application/pdf")
    site = serve({"/a.pdf": pdf, "/download": pdf, "/notes": plain("  as\n\nit is ")})
    site.routes["/"] = page("/a.pdf", "/download", "/notes", "/a.zip")
    done = crawl(site, **options)
    assert set(done.pages) == kept
    assert done.reasons["/a.zip"] == "extension"
    for path, item in done.pages.items():
        assert path == "/" or item["text"] == ("  as\n\nit is " if path == "/notes" else None)


def test_low_value_and_thin_pages(serve, crawl):
    low = ["/tag/x", "/category/news/", "/search?q=1", "/?s=x", "/login", "/2024/05/"]
    real = ["/docs/searching", "/2024/05/a-post", "/category/news/a-post", "/vintage/"]
    site = serve(
        {"/": page(*low, *real, "/thin"), "/thin": page("/behind", text="Hi"), None: page()}
    )
    done = crawl(site, skip_low_value="true", min_text=15, discover="links")
    assert set(done.pages) == {"/", "/behind", *real}
    assert done.reasons == {**dict.fromkeys(low, "low-value"), "/thin": "thin"}


@pytest.mark.parametrize(
    ("content", "value"),
    [("markdown", "# Head\n\n2 \\* 3"), ("html", "<h1>Head</h1>"), ("none", None)],
)
def test_content_forms(serve, crawl, content, value):
    site = serve({"/": '<div id="a"><h1>Head</h1><p>2 * 3</p><p class="ad">Buy</p></div><p>No</p>'})
    [item] = crawl(site, content=content, selector="#a", drop_selector=".ad").items
    assert item.keys() & {"text", "markdown", "html", "none"} == {content} - {"none"}
    assert value is None or (value in item[content] and "Buy" not in item[content])


def test_debug_log_names_the_rule(serve, crawl):
    site = serve({"/": page("/old")})
    assert (
        f"Skipped {site.url}old: excluded (old)"
        in crawl(site, exclude="old", LOG_LEVEL="DEBUG").log
    )
