"""What a real crawl makes of pages whose markup or headers are easy to misread."""

from loopback import Reply, page

POST = "<p>" + "A post of ordinary length about nothing much. " * 8 + "</p>"


def test_pages_come_out_as_a_reader_sees_them(serve, crawl):
    routes = {
        "/facts": "<p>10<sup>6</sup> at <del>40</del> 30<pre class=lang-py><b class=ln>7</b>go()",
        "/frame": "<body><noscript><iframe src=x /></noscript><p>Words",
        "/thread": f"<body><div id=app></div><noscript>{POST}</noscript><script src=a></script>",
        "/xhtml": Reply("<html><head><title/></head><body>Words", type="application/xhtml+xml"),
        "/untyped": Reply("<head></head><p>Words", type=None),
        "/mistyped": Reply("<p>Words", type="text/html charset=utf-8"),
        "/notes.md": Reply("# Notes", type="application/octet-stream"),
        "/legacy": Reply(b'<a href="/q?x=&#x4e2d;">a</a>', type="text/html; charset=windows-1252"),
        "/stub": '<title>Redirecting</title><script>location.replace("/moved")</script>',
        "/first": Reply(
            page(head="<link rel=next href=/second>"), headers={"Link": "</third>; rel=next"}
        ),
    }
    found = dict.fromkeys(["/moved", "/second", "/third", "/q?x=%26%2320013%3B"], page())
    done = crawl(serve({"/": page(*routes), **routes, **found}), content="markdown", render="never")
    assert set(done.pages) == {"/", *routes, *found} - {"/stub"}
    assert done.reasons["/stub"] == "redirect"
    content = {path: item["markdown"] for path, item in done.pages.items()}
    assert content["/facts"] == "10^6 at ~~40~~ 30\n\n```py\ngo()\n```"
    assert {content[path] for path in ("/frame", "/xhtml", "/untyped", "/mistyped")} == {"Words"}
    assert content["/thread"].startswith("A post")
    assert content["/notes.md"] == "# Notes"


def test_data_files_that_an_include_asks_for_have_their_text(serve, crawl):
    files = {
        "/a.csv": Reply("a,b", type="text/csv"),
        "/a.json": Reply("[1]", type="application/json"),
    }
    done = crawl(serve({"/": page(*files), **files}), include=["*.csv", "*.json"])
    assert [done.pages[path]["text"] for path in files] == ["a,b", "[1]"]
