import pytest
from parsing import parsed

from urlrules.extract.visible import visible
from urlrules.parse.directives import robots_directives
from urlrules.parse.html import Document, parse_html

PROSE = "<p>" + "A sentence of ordinary length about nothing much. " * 8 + "</p>"
APP = '<script src="/static/app.js"></script>'
ANALYTICS = '<script async src="https://stats.example/count.js"></script>'
MENU = '<header><h1>Shop</h1><nav><a href="/">Home</a> <a href="/help">Help</a></nav></header>'


@pytest.mark.parametrize(
    ("html", "attribute", "expected"),
    [
        ("<title> A\n &amp;  B </title><title>C</title>", "title", "A & B"),
        ("<svg><title>Icon</title></svg>", "title", None),
        ("<svg><title>Icon</title></svg><title>Page</title>", "title", "Page"),
        ("<title></title>", "title", None),
        (b"\xef\xbb\xbf<title>caf\xc3\xa9 \xff</title>", "title", "café \ufffd"),
        ('<meta NAME="Description" content=" a\n b ">', "description", "a b"),
        ('<meta name="description">', "description", None),
        ('<html lang=" de-AT ">', "language", "de-AT"),
        ('<meta http-equiv="Content-Language" content="fr">', "language", "fr"),
        ('<base target="_top"><base href="/one/"><base href="/two/">', "base", "/one/"),
        ('<meta name="ROBOTS" content="NoIndex">', "noindex", True),
        ('<meta name="robots" content="noindex">', "nofollow", False),
        ('<p>stray</p><meta name="urlrules" content="none">', "nofollow", True),
        ('<meta name="otherbot" content="noindex">', "noindex", False),
        ("<meta name=robots content=noindex><meta name=robots content=all>", "noindex", True),
        ('<noscript><meta http-equiv=refresh content="0;url=/a"></noscript>', "refresh", None),
        ('<meta name=refresh content="0;url=/a">', "refresh", None),
        ("", "title", None),
    ],
)
def test_metadata(html, attribute, expected):
    tree = parse_html(html if isinstance(html, bytes) else html.encode(), None)
    assert getattr(Document(tree), attribute) == expected


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0; url=/a", "/a"),
        ("5;URL='/a b' ", "/a b"),
        ("0.5, /a", "/a"),
        ("99; url = /a?x=1;y", "/a?x=1;y"),
        ("100; url=/a", None),
        ("30", None),
        ("0; url=", None),
        ("soon; url=/a", None),
    ],
)
def test_refresh(content, target):
    assert Document.of(f'<meta http-equiv="Refresh" content="{content}">').refresh == target


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("noindex", (True, False)),
        ("NOFOLLOW, noarchive", (False, True)),
        ("noindex nofollow", (True, True)),
        ("none", (True, True)),
        ("urlrules: noindex", (True, False)),
        ("otherbot: noindex, nofollow", (False, False)),
        ("otherbot: noindex, urlrules: nofollow", (False, True)),
        ("max-image-preview: none", (False, False)),
        ("max-snippet:0, noindex", (True, False)),
        ("unavailable_after: Friday, 25 Jun 2010 15:00:00 PST, nofollow", (False, True)),
        ("", (False, False)),
    ],
)
def test_robots_directives(value, expected):
    assert robots_directives(value) == expected


@pytest.mark.parametrize(
    ("html", "anchors"),
    [
        ('<a href=" /a\n">x\n y</a><a name="n">no</a><a href>z</a>', [(" /a\n", "x y"), ("", "z")]),
        ('<a href="/a"><b>Re</b>ad<p>more</p></a>', [("/a", "Read more")]),
        ('<a href="/a"><p>Read</p>more</a>', [("/a", "Read more")]),
        ('<a href="/a"> <img alt="Logo"></a>', [("/a", "Logo")]),
        ('<a href="/a"><img alt="Logo">Home<style>b{}</style></a>', [("/a", "Home")]),
        (
            '<iframe src="/i"></iframe><a href="/a">a</a><map><area href="/m" alt="North"></map>',
            [("/i", ""), ("/a", "a"), ("/m", "North")],
        ),
        ('<frameset><frame src="/f"></frameset>', [("/f", "")]),
        ('<!-- <a href="/a"> --><script>"<a href=/b>"</script><link href="/c">', []),
    ],
)
def test_links(html, anchors):
    document = Document.of(html)
    assert list(zip(document.hrefs(), document.link_texts(), strict=True)) == anchors


def test_lines():
    html = "<title>t</title><p> one <b>two</b>\n<script>x()</script><style>p{}</style><!--c-->"
    assert visible(f"{html}<img src=a>".encode(), "utf-8") == (["one", "two"], ["a"], ["t"])
    assert visible(b"<frameset></frameset>", "utf-8") == ([], [], [])


@pytest.mark.parametrize(
    "html",
    [
        f'<div id="root"></div>{APP}',
        f'{MENU}<div id="app"></div><footer>© Shop</footer>{APP}',
        f"{MENU}<main></main>{APP}",
        f'<div class="top"><a href="/">Home</a> Shop</div><div id="__next"></div>{APP}',
        f'<h1>Shop</h1><div id="app"><p>Loading…</p></div>{APP}',
        '<app-root></app-root><script type="module" src="/main.js"></script>',
        f"<body><noscript>Bitte JavaScript einschalten.</noscript><div></div>{APP}",
        f"<p>Please enable JavaScript to continue.</p>{APP}",
        '<div id="x"></div><script>x.innerHTML = "<h1>Hi</h1>"</script>',
    ],
)
def test_a_shell_needs_a_browser(html):
    assert parsed(html).needs_browser


@pytest.mark.parametrize(
    "html",
    [
        "",
        '<div id="root"></div>',
        '<div id="root"></div><script type="application/ld+json">{}</script>',
        f'<div id="root">{PROSE}</div>{APP}',
        f'<div id="app"><h1>Contact</h1></div>{APP}',
        f"<noscript>Please enable JavaScript.</noscript>{PROSE}{APP}",
        f"<h1>Contact</h1><p>Write to us.</p>{ANALYTICS}",
        f'<p>Thanks!</p><div id="fb-root"></div>{ANALYTICS}',
        f"<p>Those links only work if you have JavaScript enabled.</p>{ANALYTICS}",
        f'<img src="/comic.png">{ANALYTICS}',
        f'<ul><li><a href="/a">A</a><li><a href="/b">B</a></ul>{ANALYTICS}',
        f'{ANALYTICS}<frameset><frame src="/f"></frameset>',
        f'<meta http-equiv="refresh" content="0; url=/new">{ANALYTICS}',
    ],
)
def test_an_ordinary_page_needs_no_browser(html):
    assert not parsed(html).needs_browser
