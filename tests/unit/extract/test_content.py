import random
import re

import pytest
from parsing import parsed, text_of

from urlrules.errors import InputError
from urlrules.extract.content import Extractor

SENTENCE = "This sentence is long enough to be taken for a real piece of the content of a page."
ARTICLE = f"<h1>Title</h1>{f'<p>{SENTENCE}</p>' * 4}"
ARTICLE_TEXT = "\n".join(["Title", *[SENTENCE] * 4])
LINKS = '<a href="/1">First</a> <a href="/2">Second</a> <a href="/3">Third</a>'


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>un<b>break</b>able</p><p>next</p>", "unbreakable\nnext"),
        ("a<div>b</div>c<br>d<img src=x>e", "a\nb\nc\nd e"),
        ("<p> a \n\t b&nbsp;c </p>", "a b c"),
        ("<table><tr><th>a<th> b <tr><td>1<td>2</table>", "a\tb\n1\t2"),
        ("<table><tr><td>a<td>b<p>c</p>d</table>", "a\tb c d"),
        ("a<pre>  x  <b>y</b>\n\n\tz\n</pre>b", "a\n  x  y\n\n\tz\nb"),
        ("<pre><div>a</div><div> b<br>c<ol>d</ol></div></pre>", "a\n b\nc\nd"),
        ("a<script>x</script><style>y</style><template>z</template><!--c-->b", "ab"),
        ('<h2>Use<a class="headerlink" href="#use">¶</a></h2>', "Use"),
        ('<a href="/operators#hash">#</a>', "#"),
        ("<h2>Use<span><span>[</span><a href=?e>edit</a><span>]</span></span></h2>", "Use"),
        ("<span>You may <a href=?e>edit</a> it</span>", "You may edit it"),
        ('<a href="#main">Skip to content</a><p>a', "a"),
        ("<div>a<button>Copy</button>b<select><option>c</select></div>", "a b"),
        ("<h3><button>Shipping</button></h3><div hidden>Free</div>", "Shipping\nFree"),
        ("<svg><title>icon</title><text>in</text><text>out</text></svg>", "in out"),
        ("<frameset></frameset>", ""),
        ("", ""),
    ],
)
def test_text(html, text):
    assert text_of(html) == text


@pytest.mark.parametrize(
    "page",
    [
        f"<header>Site {LINKS}</header>@<footer>© Somebody</footer>",
        f"<nav>{LINKS}</nav>@<aside>{LINKS}</aside>",
        f"<div>Anything</div><main>@</main><p>{SENTENCE}</p>",
        f'<div role="main"><nav>{LINKS}</nav>@<div class="share-buttons">{LINKS}</div></div>',
        f'<div id="hd"><h1><a href="/">Site</a></h1></div><div>@</div><div id="ft">{LINKS}</div>',
        f"<header><h1>Site</h1>{LINKS}</header><article>@</article>",
        f'<div class="topNav">You are here: {LINKS}</div>@',
        f'<div class="has-sidebar"><div class="left_sidebar">{LINKS}</div><div>@</div></div>',
        f'<div class="page-nav-wrapper"><div class="menu">{LINKS}</div>@</div>',
        f'<div>{LINKS}</div><div id="content">@</div><div>{LINKS}</div>',
        f'<table><tr><td><div class="menu">{LINKS}</div><td>@</table>',
        f'<a id="top"/>@<div class="navfooter">{LINKS}</div>',
        '@<div id="cookie-banner">We use cookies. <button>Accept</button></div>',
        '@<div role="dialog">Subscribe!</div><noscript>Enable JavaScript</noscript>',
        '<div>Take our survey!</div><div class="nav"></div><div id="content">@</div>',
        '@<div class="header"><p>Next: <a rel="next" href="/2">Second</a></div>',
        '@<div><h3>On this page</h3><ul><li><a href="#a">A</a></ul><h3>More</h3>'
        f"<ul><li>{LINKS}</ul></div>",
        f'<h1 id="header"><a href="/">Site</a></h1><div>{LINKS}</div>@',
        '<a href="/1">« Previous</a> <a href="/3">next-&gt;</a>@',
        f"<aside><nav><ul>{f'<li>Unlinked {LINKS}' * 300}</ul></nav></aside>@",
        "<nav>@",
        "<noscript>@</noscript>",
    ],
)
def test_furniture_goes_and_the_article_stays(page):
    assert text_of(page.replace("@", ARTICLE)) == ARTICLE_TEXT


@pytest.mark.parametrize(
    "page",
    [
        f"<h1>Index</h1><ul><li>{LINKS}</ul>",
        f"<h1>Index</h1><nav>{LINKS}</nav><footer>©</footer>",
        f'<div class="menu">{LINKS}</div>',
        f'<p>{SENTENCE}</p><div id="content"></div><div class="contents">{LINKS}</div>',
        f"<div>{LINKS}</div><p>Made by a script on a Tuesday afternoon</p>",
        f'{ARTICLE}<ul class="menu"><li>{LINKS}</ul>',
        f'{ARTICLE}<section id="navigation"><h2>Navigation</h2>{LINKS}</section>',
        f'<main>{ARTICLE}<nav class="contents">{LINKS}</nav></main>',
        f'{ARTICLE}<div class="sidebar">First Second Third, see <a href="/x">this</a></div>',
        f'{ARTICLE}<div class="cookie-recipe">First Second Third</div>',
        f'{ARTICLE}<div class="card-header">First Second Third</div>',
        f"<article><header>First Second Third</header>{ARTICLE}</article>",
        f"<header><h1>First Second Third</h1></header><p>{SENTENCE}</p>",
        f"<title>First Second Third</title><h1>First Second Third</h1><main>{SENTENCE * 4}</main>",
        f'<div>First Second Third</div><div id="content">{ARTICLE}</div>',
        f'<div><h2>First Second Third</h2></div><nav></nav><div id="content">{ARTICLE}</div>',
        f'{ARTICLE}<div class="header"><h2>First Second Third</h2><a rel=next href=2>2</a></div>',
        f"{ARTICLE}<div><h2>See also</h2><ul><li>{LINKS}</ul></div>",
        f'{ARTICLE}<div><h2>Steps</h2>First Second Third<ul><li><a href="#a">A</a></ul></div>',
        f'{ARTICLE}<div><h2>Notes</h2><ol><li><a href="#a">^</a> First Second Third</ol></div>',
        f'<h1 class="header"><a href="#top">First Second Third</a></h1><p>{SENTENCE}</p>',
        f"<main></main><p>First Second Third</p>{ARTICLE}",
        f"<main>{ARTICLE}</main><main>First Second Third</main>",
    ],
)
def test_content_that_resembles_furniture_stays(page):
    assert "First Second Third" in text_of(page)


def test_a_short_page_loses_its_navigation_too():
    assert text_of(f"<nav>{LINKS}</nav><p>Hi</p><footer>©</footer>") == "Hi"


@pytest.mark.parametrize(
    ("selectors", "text"),
    [
        ({"selector": "nav"}, "menu"),
        ({"selector": "div, .x"}, "one two\nthree"),
        ({"selector": "b"}, "two"),
        ({"selector": "#absent"}, "one two\nthree"),
        ({"drop_selector": "b, .x"}, "one"),
        ({"selector": "div", "drop_selector": "nav + div > b"}, "one\nthree"),
        ({"selector": "b", "drop_selector": "div"}, ""),
        ({"drop_selector": "*"}, ""),
    ],
)
def test_selectors(selectors, text):
    html = '<nav>menu</nav><div>one <b>two</b><script>x</script></div><div class="x">three</div>'
    assert text_of(html, **selectors) == text


def test_chosen_parts_of_a_table_keep_their_shape():
    html = "<table><tr><td>a<td>b<tr><td>c<td>d</table>"
    assert text_of(html, selector="tr") == text_of(html, selector="tbody") == "a\tb\nc\td"
    assert text_of(html, selector="td") == "a\nb\nc\nd"


@pytest.mark.parametrize("option", ["selector", "drop_selector"])
@pytest.mark.parametrize("css", ["//div[@id='a']", "div >", "..a"])
def test_bad_css_is_refused(option, css):
    with pytest.raises(InputError, match=f"^{option} .* is not a CSS selector"):
        Extractor("text", **{option: css})


def test_html_has_absolute_addresses_and_no_inline_data():
    html = (
        f'<nav>{LINKS}</nav><p><a href="../a">a</a><img src="data:image/png;base64,AA" alt="x">'
        '<img src="i.png" srcset="j.png 2x"><script>x</script></p>'
    )
    assert parsed(html, "html").content == (
        '<p><a href="https://example.com/a">a</a><img alt="x">'
        '<img src="https://example.com/docs/i.png"></p>'
    )


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
@pytest.mark.parametrize(
    "opener",
    ["<div>", "<span> ", "<blockquote>", "<ul><li>", "<table><tr><td><td>", "<div class=menu>"],
)
def test_deep_nesting_loses_no_text(opener, form):
    html = f"{opener}word " * 3000
    assert text_of(html).split() == ["word"] * 3000
    assert parsed(html, form).content.count("word") == 3000


def random_markup(rng, words, depth=0):
    """Blocks of new words, some of them cut in two by an inline tag."""
    pieces = []
    for _ in range(rng.randint(1, 3)):
        if depth < 4 and rng.random() < 0.6:
            shape = rng.choice(
                [
                    "<div>@</div>",
                    "<section>@</section>",
                    "<blockquote>@</blockquote>",
                    "<ul><li>@</li><li>@</li></ul>",
                    "<dl><dt>@</dt><dd>@</dd></dl>",
                    "<table><tr><td>@</td><td>@</td></tr></table>",
                ]
            )
            pieces.append(re.sub("@", lambda _: random_markup(rng, words, depth + 1), shape))
        else:
            words.append(word := f"w{len(words)}x")
            tag = rng.choice(["b", "em", "code", "span", "a"])
            shape = rng.choice(["<p>@</p>", "<h3>@</h3>", "<pre>@</pre>", "@<br>", "@ "])
            pieces.append(shape.replace("@", f"{word[:2]}<{tag}>{word[2:]}</{tag}>"))
    return "".join(pieces)


@pytest.mark.parametrize("seed", range(60))
def test_no_word_is_lost_glued_or_split(seed):
    words = []
    html = random_markup(random.Random(seed), words)
    text, markdown = parsed(html), parsed(html, "markdown")
    assert text.content.split() == words
    assert re.findall(r"\w+", re.sub("[*`]", "", markdown.content)) == words
    assert text.hash == parsed(html, "html").hash == markdown.hash
