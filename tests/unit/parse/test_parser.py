import pytest
from parsing import URL, parsed

from urlrules.errors import InputError, TooLarge
from urlrules.parse.media_types import is_wanted
from urlrules.parse.parser import ParseConfig
from urlrules.rules import Rules

SITE = "https://example.com"
APP = '<script src="/app.js"></script>'
POST = "<p>" + "A post of ordinary length about nothing much. " * 8 + "</p>"
BODY = "<body><p>café <a href='/a'>a</a></p></body>"
XHTML = f"<html xmlns='http://www.w3.org/1999/xhtml'><head><title/></head>{BODY}</html>"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (XHTML.encode(), "application/xhtml+xml"),
        (XHTML.encode(), "text/html"),
        (XHTML.replace("<p>", "<script src='a'/><p>").encode(), "application/xhtml+xml"),
        (XHTML.replace("café", "<![CDATA[café]]>").encode(), "application/xhtml+xml"),
        (f"<?xml version='1.0' encoding='macintosh'?>{XHTML}".encode("mac-roman"), None),
        (f"<?xml version='1.0' encoding='nonsense'?>{XHTML}".encode(), None),
        (f"\n<head></head>{BODY}".encode(), None),
        (f"<!-- a -->{BODY}".encode("utf-8-sig"), "*/*"),
        (BODY.encode(), "text/html charset=utf-8"),
        (BODY.encode("mac-roman"), 'TEXT/HTML; Charset="macintosh"'),
        (BODY.encode(), "text/html; charset=nonsense"),
        (BODY.encode("cp1252"), "text/html"),
        (BODY.encode("utf-16"), "text/html; charset=latin1"),
        (f"<body><noscript><iframe src=x /></noscript>{BODY}".encode(), "text/html"),
        (f"<template><a href=/no>no</a></template>{BODY}".encode(), "text/html"),
        (f"<div><template shadowrootmode=open>{BODY}</template></div>".encode(), "text/html"),
    ],
)
def test_a_page_is_read_as_a_browser_reads_it(body, content_type):
    page = parsed(body, headers={"content-type": content_type} if content_type else {})
    assert (page.content, page.links) == ("café a", [f"{SITE}/a"])


@pytest.mark.parametrize(
    ("name", "content_type", "is_text"),
    [
        ("a.md", "application/octet-stream", True),
        ("a.csv", "text/csv", True),
        ("a", "application/json", True),
        ("a", "application/ld+json", True),
        ("a.txt", "text/plain; charset=utf-8", True),
        ("a.bin", "application/octet-stream", False),
        ("a.png", "image/png", False),
    ],
)
def test_a_file_of_text_is_its_own_content(name, content_type, is_text):
    body = "<b>café</b>".encode("utf-8-sig")
    page = parsed(body, url=f"{SITE}/{name}", headers={"content-type": content_type})
    assert page.content == ("<b>café</b>" if is_text else None)
    assert len(page.hash) == 32


@pytest.mark.filterwarnings("error")
def test_text_in_a_legacy_encoding():
    assert (
        parsed("déjà vu".encode("cp1252"), headers={"content-type": "text/plain"}).content
        == "déjà vu"
    )


def test_data_is_downloaded_only_if_a_rule_asks():
    assert is_wanted(Rules(), f"{SITE}/a.md", "application/octet-stream")
    assert not is_wanted(Rules(), f"{SITE}/a.csv", "text/csv")
    assert is_wanted(Rules(include=["*.csv"]), f"{SITE}/a.csv", "text/csv")


def test_a_query_is_sent_in_the_encoding_of_the_page():
    page = parsed(b'<meta charset=windows-1252><a href="/&#x4e2d;?x=&#x4e2d;\xe9&y=1">a</a>')
    assert page.links == [f"{SITE}/%E4%B8%AD?x=%26%2320013%3B%E9&y=1"]


@pytest.mark.parametrize(
    ("script", "redirects"),
    [
        ('location.replace("/new")', True),
        ("window.location.href = '/new' + window.location.search + location.hash;", True),
        ('var anchor=location.hash.substr(1);location.href="/new"+(anchor?"#"+anchor:"")', True),
        ('setTimeout(function () { location = "/new"; }, 0)', True),
        ('if (isPhone) location.replace("/new")', False),
        ('isPhone && location.replace("/new")', False),
        ('button.onclick = () => location.assign("/new")', False),
        ('// location.replace("/new")', False),
        ('location.replace("/new" + language)', False),
        ('var location = "/new"', False),
        ('map.location = "/new"', False),
    ],
)
def test_a_stub_that_sends_everyone_on_is_a_redirect(script, redirects):
    page = parsed(f"<title>Redirecting</title><script>{script}</script><p>One moment.")
    assert page.redirect == (f"{SITE}/new" if redirects else None)


def test_a_page_with_content_or_a_function_is_no_stub():
    assert parsed(f"<script>location.replace('/new')</script>{POST}").redirect is None
    assert parsed("<script>function go() { location = '/new' }</script><p>Hi").redirect is None


@pytest.mark.parametrize("unclosed", ["nav", "header"])
def test_a_main_element_inside_an_unclosed_menu_is_no_shell(unclosed):
    assert not parsed(f"<body><{unclosed}><main>{POST}</main>{APP}").needs_browser
    assert parsed(f"<body><{unclosed}>{POST}</{unclosed}><main id=app></main>{APP}").needs_browser


def test_a_thread_inside_noscript_is_read_as_it_is():
    thread = f"<h1>Topic</h1>{POST}<a href=/next>next page</a><p>Best with JavaScript enabled"
    page = parsed(f"<body><div id=app></div><noscript>{thread}</noscript>{APP}")
    assert not page.needs_browser
    assert page.content.startswith("Topic\nA post")
    assert page.links == [f"{SITE}/next"]
    notice = "<p>This site does not work unless you turn on JavaScript in your settings.</p>" * 5
    assert parsed(f"<body><div id=app></div><noscript>{notice}</noscript>{APP}").needs_browser


def test_link_elements_and_headers_name_pages_and_feeds():
    page = parsed(
        "<link rel=next href=2><link rel=PREV href=0><link rel=alternate hreflang=de href=/de>"
        '<link rel=alternate type="application/atom+xml" href=/feed><link rel=stylesheet href=s>'
        "<link rel=alternate type=application/json href=/api><a href=2>on</a>",
        headers={
            "link": '</c>; rel="canonical", </a,b>; title="x, y"; rel=next, </s>; rel=preload,'
            " </fr>; rel=alternate; hreflang=fr, </x>; rel=next; anchor=/other"
        },
        link_text=True,
    )
    paths = ["/docs/2", "/docs/0", "/de", "/a,b", "/fr", "/c"]
    assert page.links == [SITE + path for path in paths]
    assert page.link_texts == ["on", "", "", "", "", ""]
    assert (page.canonical, page.feeds) == (f"{SITE}/c", [f"{SITE}/feed"])


def test_the_pages_own_canonical_comes_before_the_headers():
    page = parsed('<link rel="Canonical" href="../a">', headers={"link": "</b>; rel=canonical"})
    assert page.canonical == f"{SITE}/a"


@pytest.mark.parametrize("name", ["llms.txt", "index.md"])
def test_a_markdown_start_url_gives_its_links(name):
    text = (
        b'# Docs\n- [The `a` guide](/a.md "Title"): see <https://example.com/b>.\n'
        b"[![badge](/no.svg)](</c d>) [e](/e_(1)#x) `[no](/no)` https://example.com/f.\n"
        b"```\n# no\n[no](/no)\n```\n[g]: /g\n[^1]: no\n## More ##\n"
    )
    options = {"url": f"{SITE}/{name}", "headers": {"content-type": "text/plain"}}
    page = parsed(text, start=True, link_text=True, sections=True, **options)
    assert page.links == [SITE + it for it in ["/a.md", "/b", "/c%20d", "/e_(1)", "/f", "/g"]]
    assert page.link_texts[0] == "The a guide"
    assert page.sections == [(0, 1, "Docs", None), (text.index(b"## More"), 2, "More", None)]
    assert parsed(text, **options).links == []


def test_only_a_rendered_page_keeps_routes():
    html = '<a href="#/guide">a</a><a href="/app#!/ü b">b</a><a href="#top">c</a>'
    assert parsed(html, rendered=True).links == [f"{URL}#/guide", f"{SITE}/app#!/%C3%BC%20b"]
    assert parsed(html).links == [f"{SITE}/app"]


def test_without_content_a_rendered_page_is_hashed_by_what_it_shows():
    def digest(html, rendered=True):
        return parsed(html, "none", extracts=False, rendered=rendered).hash

    assert digest("<p id=1>a<script>1</script>") == digest("<p id=2>a<script>2</script>")
    assert digest("<p>a") != digest("<p>b")
    assert digest("<p id=1>a", False) != digest("<p id=2>a", False)


def test_directives_hold_only_if_they_are_obeyed():
    html, headers = "<meta name=robots content=nofollow>", {"x-robots-tag": "mybot: noindex"}
    page = parsed(html, headers=headers, agent="mybot")
    assert page.noindex and page.nofollow
    page = parsed(html, headers=headers, agent="mybot", obeys=False)
    assert not page.noindex and not page.nofollow


def test_metadata_and_fields_see_the_page_as_it_came():
    page = parsed("<meta name=author content=Ada><div>a<button>Buy</button>", fields=("b=button",))
    assert (page.author, page.fields, page.content) == ("Ada", {"b": "Buy"}, "a")


def test_limits_and_bad_input():
    with pytest.raises(TooLarge, match="3 links"):
        parsed("<a href=a></a>" * 3, max_links=2)
    with pytest.raises(InputError, match="not a CSS selector"):
        ParseConfig(selector="div >")
