"""Every place where a site lists its pages, and each page once."""

import gzip
import random
from dataclasses import replace

import pytest
from loopback import Reply, page, plain, redirect, sitemap
from running import exported


def test_a_sitemap_beside_the_start_url_or_as_the_start_url(serve, crawl):
    site = serve({"/docs/": page(), "/docs/listed": page(), "/elsewhere": page()})
    listed = site.routes["/docs/sitemap.xml"] = sitemap(f"{site.url}docs/listed")
    site.routes["/robots.txt"] = plain("Sitemap: /all.xml")
    site.routes["/all.xml"] = sitemap(f"{site.url}elsewhere")
    site.routes["/map.gz"] = Reply(gzip.compress(listed.body.encode()), type="application/gzip")
    site.routes["/data.xml"] = Reply("<data/>", type="text/xml")
    assert set(crawl(site, url=f"{site.url}docs/").pages) == {
        "/docs/",
        "/docs/listed",
        "/elsewhere",
    }
    for start in "docs/sitemap.xml", "map.gz":
        done = crawl(site, url=site.url + start)
        assert (set(done.pages), done.rows) == ({"/docs/listed"}, [])
    done = crawl(site, url=[f"{site.url}data.xml", f"{site.url}docs/"], discover="links")
    assert done.reasons == {"/data.xml": "content-type"}


def test_pages_that_only_relations_and_feeds_name(serve, crawl):
    def feed(href):
        return f'<link rel=alternate type="application/rss+xml" href="{href}">'

    named = ["/next", "/de", "/by-header", "/post", "/fr"]
    head = '<link rel=next href="/next"><link rel=alternate hreflang=de href="/de">'
    site = serve({path: page(text=path) for path in named})
    dated = '<meta property="article:published_time" content="2026-01-02">'
    translation = f'<xhtml:link rel="alternate" hreflang="fr" href="{site.url}fr"/>'
    site.routes |= {
        "/": Reply(
            page(head=head + feed("/feed") + feed("/no-feed")),
            headers={"Link": '</by-header>; rel="canonical"'},
        ),
        "/feed": Reply(f"<rss><item><link>{site.url}post</link></item></rss>", type="text/xml"),
        "/post": page(head=dated + feed("/post/feed")),
        "/sitemap.xml": f"<urlset><url><loc>{site.url}</loc>{translation}</url></urlset>",
    }
    done = crawl(site)
    assert (set(done.pages), done.rows) == ({"/", *named}, [])
    assert done.pages["/post"]["published"] == "2026-01-02"
    assert "/post/feed" not in site.requests


def test_llms_txt_as_the_start_url(serve, crawl):
    site = serve({"/llms.txt": plain("# Kiln\n\n- [Guide](/guide.md): how to\n")})
    site.routes["/guide.md"] = Reply("# Guide", type="text/markdown")
    assert crawl(site, url=f"{site.url}llms.txt").pages["/guide.md"]["text"] == "# Guide"


def test_robots_meta_can_be_ignored_while_robots_txt_holds(serve, crawl):
    closed = page("/a", "/no", head='<meta name=robots content="noindex, nofollow">')
    site = serve({"/": closed, "/robots.txt": plain("User-agent: *\nDisallow: /no")})
    site.routes["/a"] = Reply(page(), headers={"X-Robots-Tag": "none"})
    done = crawl(site, robots_meta=False)
    assert (set(done.pages), done.reasons) == ({"/", "/a"}, {"/no": "robots"})


def test_a_redirect_does_not_widen_a_directory_scope(serve, crawl):
    site = serve({"/help/": redirect("/help~42"), "/help~42": page("/help/a", "/shop")})
    site.routes["/help/a"] = page(text="A")
    done = crawl(site, url=f"{site.url}help/", scope="directory")
    assert set(done.pages) == {"/help~42", "/help/a"}
    assert done.reasons == {"/help/": "redirect", "/shop": "off-site"}


def test_a_redirect_to_an_empty_query_is_no_loop(serve, crawl):
    site = serve({"/": page("/q"), "/q": redirect("/q?"), "/q?": page(text="Found")})
    assert [item["text"] for item in crawl(site).items][1:] == ["Found"]


@pytest.mark.parametrize("seed", range(3))
def test_twins_are_one_item_in_any_order_of_answers(serve, crawl, seed):
    rng = random.Random(seed)
    texts = {
        **dict.fromkeys(["/a", "/a/", "/A", "/a/index.html", "/unrelated"], "One"),
        **dict.fromkeys(["/Wiki", "/WIKI"], "Two"),
        "/b": "Three",
        "/b/": "Four",
    }
    home = page(*rng.sample([*texts, "/index.html"], len(texts) + 1))
    site = serve({path: Reply(page(text=it), delay=rng.random() / 5) for path, it in texts.items()})
    site.routes |= {"/": home, "/index.html": home}
    done = crawl(site)
    assert set(done.pages) == {"/", "/a", "/unrelated", "/WIKI", "/b", "/b/"}
    assert set(done.reasons.values()) == {"duplicate"} and len(done.rows) == 5
    assert done.stat("urlrules/new") == 6


def test_a_stored_crawl_keeps_the_twin_that_it_has_emitted(serve, crawl, tmp_path):
    options = {"state": tmp_path / "state", "changes_only": True, "RETRY_TIMES": 0}
    site = serve({"/": page("/A/"), **dict.fromkeys(["/A/", "/a"], page(text="One"))})
    crawl(site, **options)
    site.routes["/"] = page("/a")
    assert crawl(site, **options).items == []
    site.routes["/A/"] = Reply(status=503)
    assert crawl(site, **options).items == []
    assert {item["url"] for item in exported(options["state"])} == {site.url, f"{site.url}A/"}


def test_pages_that_become_twins_are_no_outage(serve, crawl, tmp_path):
    names = [f"/{letter}" for letter in "abcdef"]
    site = serve({"/": page(*names, *(f"{name}/" for name in names))})
    site.routes |= {path: page(text=path) for name in names for path in (name, f"{name}/")}
    crawl(site, state=tmp_path / "state")
    site.routes |= {f"{name}/": page(text=name) for name in names}
    done = crawl(site, state=tmp_path / "state", changes_only=True)
    assert {path: it["change"] for path, it in done.pages.items()} == {
        f"{name}/": "gone" for name in names
    }


def test_a_twin_that_turns_up_late_is_a_duplicate_and_one_that_comes_closer_has_its_text(
    serve, crawl
):
    def late(reply):
        return replace(reply, delay=1)

    site = serve({"/": page("/a/", "/old"), "/old": late(redirect("/a"))})
    site.routes |= dict.fromkeys(["/a", "/a/"], page(text="One"))
    assert [it["text"] for it in crawl(site, discover="links").items].count("One") == 1
    site.routes |= {"/": page("/slow", "/1"), "/1": page("/a/", "/2"), "/2": page("/a")}
    site.routes["/slow"] = late(Reply(page("/a")))
    done = crawl(site)
    assert (done.pages["/a"]["text"], done.reasons) == ("One", {"/a/": "duplicate"})
