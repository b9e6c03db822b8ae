"""Sitemaps as real sites serve them."""

import gzip

from loopback import Reply, page, plain, redirect, sitemap


def test_every_kind_of_sitemap_is_read(serve, crawl):
    site = serve({"/": page()})
    at = f"{site.url}p/"

    def xml(name):
        return sitemap(at + name).body.encode()

    maps = {
        "/gzip.xml": Reply(gzip.compress(xml("gzip")), type="application/xml"),
        "/plain.xml.gz": Reply(xml("plain"), type="application/x-gzip"),
        "/twice.gz": Reply(
            gzip.compress(gzip.compress(xml("twice"))), headers={"Content-Encoding": "gzip"}
        ),
        "/map.php?page=2": Reply(xml("php"), type="image/png"),
        "/bom": Reply(b"\xef\xbb\xbf\n\n" + xml("bom"), type=None),
        "/prefixed": f'<s:urlset xmlns:s=""><s:url><s:loc> <![CDATA[{at}cdata]]> </s:loc></s:url>'
        "</s:urlset>",
        "/amp": f"<urlset><url><loc>{at}amp?a=1&copy=2</loc></url><url><loc>{at}later</loc>"
        f"<image:image><image:loc>{at}image</image:loc></image:image></url></urlset>",
        "/list.txt": plain(f"{at}text\r\n\r\n{at}text2"),
        "/rss": f"<rss><channel><item><link>{at}rss</link></item></channel></rss>",
        "/atom": f'<feed><entry><link href="{at}atom"/></entry></feed>',
        "/moved": redirect("/new-place"),
    }
    names = [
        "gzip",
        "plain",
        "twice",
        "php",
        "bom",
        "cdata",
        "amp?a=1&copy=2",
        "later",
        "text",
        "text2",
        "rss",
        "atom",
        "moved",
    ]
    site.routes |= maps | {f"/p/{name}": page() for name in names}
    site.routes["/new-place"] = sitemap(at + "moved")
    site.routes["/robots.txt"] = plain("sitemap: /maps/a.xml")
    children = [site.origin + path for path in (*maps, "/maps/a.xml", "/dead")]
    site.routes["/maps/a.xml"] = sitemap(*children, index=True)
    done = crawl(site, include="/p/")
    assert set(done.pages) == {f"/p/{name}" for name in names}
    assert done.reasons == {"/": "not-included", "/dead": "failed"}
    assert set(site.requests.values()) == {1}
    assert "no sitemap" not in done.log


def test_without_a_sitemap_links_are_followed(serve, crawl):
    site = serve({"/": page("/a"), "/a": page("/b"), None: page(text="Not found")})
    done = crawl(site, discover="sitemap")
    assert set(done.pages) == {"/", "/a", "/b"}
    assert done.rows == []
    assert "no sitemap was found" in done.log


def test_discover_chooses_the_sources(serve, crawl):
    site = serve({None: page("/linked")})
    site.routes["/sitemap.xml"] = sitemap(f"{site.url}listed")
    assert set(crawl(site, discover="links").pages) == {"/", "/linked"}
    assert site.times("/sitemap.xml") == []
    assert set(crawl(site, discover="sitemap").pages) == {"/", "/listed"}


def test_the_usual_sitemap_is_read_from_a_narrow_scope_but_not_followed_off_the_host(serve, crawl):
    site, other = serve({None: page(), "/sitemap.xml": redirect("/index.xml")}), serve()
    site.routes["/index.xml"] = sitemap(f"{site.url}part.xml", index=True)
    site.routes["/part.xml"] = sitemap(f"{site.url}docs/a", f"{site.url}blog")
    done = crawl(site, url=f"{site.url}docs/", scope="directory")
    assert (set(done.pages), done.reasons) == ({"/docs/", "/docs/a"}, {"/blog": "off-site"})
    site.routes["/sitemap.xml"] = redirect(other.url)
    assert (crawl(site).rows, other.hits) == ([], [])


def test_a_named_sitemap_may_be_on_another_host_but_leads_no_further(serve, crawl):
    site, shelf, third = serve({None: page()}), serve(), serve()
    shelf.routes["/index.gz"] = sitemap(f"{shelf.url}a", f"{third.url}b", index=True)
    shelf.routes["/a"] = sitemap(f"{site.url}found", f"{shelf.url}page", "file:///nowhere")
    done = crawl(site, sitemap=f"{shelf.url}index.gz")
    assert set(done.pages) == {"/", "/found"}
    assert done.reasons == {
        f"{third.url}b": "off-site",
        f"{shelf.url}page": "off-site",
        "file:///nowhere": "scheme",
    }
    assert third.hits == []


def test_index_depth_and_inflated_size_are_bounded(serve, crawl):
    site = serve({"/": page(), "/first": page()})
    bomb = f"<urlset><url><loc>{site.url}first</loc></url>".encode() + b" " * 5_000_000
    site.routes |= {f"/{n}": sitemap(f"{site.url}{n + 1}", index=True) for n in range(20)}
    site.routes["/bomb"] = Reply(gzip.compress(bomb))
    done = crawl(site, sitemap=[f"{site.url}0", f"{site.url}bomb"], DOWNLOAD_MAXSIZE=500_000)
    assert done.reasons == {"/5": "too-large", "/bomb": "too-large"}
    assert "/first" in done.pages


def test_large_sitemaps_are_queued_whole(serve, crawl):
    site = serve({None: page()})
    site.routes["/sitemap.xml"] = sitemap(*(f"{site.url}map{n}" for n in range(2)), index=True)
    for n in range(2):
        site.routes[f"/map{n}"] = sitemap(*(f"{site.url}{n}/{i}" for i in range(20_000)))
    done = crawl(site, max_pages=50)
    assert (len(done.items), len(done.rows)) == (50, 40_001 - 50)
