import random
import re

import pytest
from parsing import markdown_of, parsed, text_of

from urlrules.extract.forest import LEAVES, Forest

ENGLISH = (
    "The old bridge over the river was closed in spring, after engineers found cracks in two of its"
    " piers, and the town has argued since then about who should pay for the repairs."
)
JAPANESE = (
    "川にかかる古い橋は、技師が二本の橋脚にひびを見つけたため、春に閉鎖されました。"
    "それ以来、町では修理の費用を誰が負担するべきかについて議論が続いています。"
)


def paragraphs(mark, count=5, sentence=ENGLISH):
    return "".join(f"<p>{mark}{number} {sentence}</p>" for number in range(count))


def links(mark, count=6):
    items = (f'<li><a href="/{mark}/{number}">{mark} link {number}</a>' for number in range(count))
    return f"<ul>{''.join(items)}</ul>"


def site(content, head=""):
    """In these pages, every word that should stay begins with Keep, and the others with Drop."""
    return (
        f"<title>KeepTitle of the page - Gazette</title>{head}"
        '<div class="logo-bar"><a href="/"><img src="/DropLogo.png" alt=""></a></div>'
        f'<header class="site-header"><nav class="menu">{links("DropMenu")}</nav></header>'
        f"<main>{content}</main>"
        f'<footer class="site-footer">{links("DropFooter")}<p>© DropOwner</p></footer>'
    )


def boxes(kind, inner, count=3):
    return "".join(f'<div class="{kind}">{inner.replace("@", str(n))}</div>' for n in range(count))


HEADLINE = "<h1>KeepTitle of the page</h1>"
TEASERS = '<section class="related-posts"><h2>DropRelated</h2>{}</section>'.format(
    boxes(
        "card", '<h3><a href="/p@">DropTeaser@ on the new ferry</a></h3><p>DropExcerpt@ It sails…'
    )
)
COMMENTS = '<div id="comments" class="comments-area"><h2>DropComments</h2>{}</div>'.format(
    boxes(
        "comment", f'<b>DropAuthor@</b><div class="comment-content"><p>DropReply@ {ENGLISH}</div>'
    )
)
NEWSLETTER = (
    '<div class="newsletter"><h3>DropSubscribe</h3><p>DropPitch Get our stories every week.</p>'
    "<form><label>DropEmail <input type=email></label><button>Sign up</button></form></div>"
)
INSETS = (
    '<div class="note"><p>KeepNote Mind the gap.</p></div>'
    f"{paragraphs('KeepA', 2)}"
    '<div class="highlight"><pre>KeepCode = 1</pre></div>'
    f"{paragraphs('KeepB', 2)}"
    '<div class="table-wrap"><table><tr><th>KeepHead<th>b<tr><td>KeepCell<td>2</table></div>'
    '<div class="image"><img src="/KeepPicture.png" alt="Piers"></div>'
    '<h2 id="cost">KeepHeading</h2>'
)


def article(inner):
    return f'<article class="post">{HEADLINE}<div class="entry-content">{inner}</div></article>'


PAGES = {
    "teasers": site(article(paragraphs("Keep")) + TEASERS),
    "comments": site(article(paragraphs("Keep")) + COMMENTS),
    "newsletter": site(article(paragraphs("Keep")) + NEWSLETTER),
    "all three": site(article(paragraphs("Keep", 9)) + NEWSLETTER + TEASERS + COMMENTS),
    "short post": site(article(paragraphs("Keep", 1)) + NEWSLETTER + TEASERS + COMMENTS),
    "japanese": site(article(paragraphs("Keep", 8, JAPANESE)) + NEWSLETTER + TEASERS),
    "insets": site(article(paragraphs("Keep") + INSETS + paragraphs("KeepC", 2)) + TEASERS),
    "code at the end": site(
        article(paragraphs("Keep") + '<div class="highlight"><pre>KeepCode()</pre></div>') + TEASERS
    ),
    "forum": site(
        f'{HEADLINE}<div class="thread">'
        + boxes("post message", f'<div class="message-body"><p>KeepPost@ {ENGLISH}</div>', 6)
        + f"</div>{NEWSLETTER}"
    ),
    "short replies": site(
        f'{HEADLINE}<div class="forum topic">'
        + "".join(
            f'<div class="post message" id="p{n}"><div class="user"><a href="/u{n}">user{n}</a>'
            f"<p>Member since 2019, with {n}12 posts and a number of badges, from Springfield</div>"
            f'<div class="message-body"><p>KeepPost{n} {text}</div></div>'
            for n, text in enumerate([ENGLISH * 3, "Same here", ENGLISH, ENGLISH * 2, "Thanks"])
        )
        + f"</div>{NEWSLETTER}"
    ),
    "thread of comments": site(
        f'{HEADLINE}<div class="comments">'
        + boxes("comment", f'<div class="comment-body"><p>KeepPost@ {ENGLISH}</div>', 6)
        + "</div>"
    ),
    "product": site(
        f'<div class="product">{HEADLINE}<div class="price">KeepPrice $24.00</div>'
        f'<div class="product-description">{paragraphs("Keep", 2)}</div>'
        '<table class="specs"><tr><th>KeepWeight<td>2 kg<tr><th>KeepColour<td>red</table></div>'
        '<section class="related-products"><h2>DropAlso</h2>'
        + boxes("product-card", '<a href="/i@">DropItem@ kettle</a> <span>$9</span>', 4)
        + "</section>"
    ),
    "catalogue": site(
        f'{HEADLINE}<div class="product-grid">'
        + boxes("product-card", '<h3><a href="/i@">KeepItem@ kettle</a></h3><span>$9</span>', 12)
        + f"</div>{NEWSLETTER}"
    ),
    "index of posts": site(
        f'{HEADLINE}<div class="posts">'
        + boxes("post", f'<h2><a href="/p@">KeepPost@ ferry</a></h2><p>KeepExcerpt@ {ENGLISH}', 6)
        + f"</div>{NEWSLETTER}"
    ),
    "list of links": site(HEADLINE + links("KeepEntry", 20) + NEWSLETTER),
    "company": site(
        f'<section class="hero">{HEADLINE}<p>KeepIntro We mend bridges.</p></section>'
        + "".join(
            f'<section class="{kind}"><h2>Keep{kind}</h2>{paragraphs(f"Keep{kind}", 1)}</section>'
            for kind in ("services", "process", "faq")
        )
        + NEWSLETTER
    ),
}


def marks(text, prefix):
    return set(re.findall(rf"{prefix}[A-Za-z0-9]*", text))


@pytest.mark.parametrize("name", PAGES)
def test_a_crowded_page_keeps_its_content_and_nothing_else(name):
    markdown = markdown_of(PAGES[name])
    assert marks(PAGES[name], "Keep") - marks(markdown, "Keep") == set()
    assert marks(markdown, "Drop") == set()


@pytest.mark.parametrize(
    "page",
    [
        site("@", '<meta name="Generator" content="Docusaurus v3.9">'),
        site("@").replace("Gazette", "Gazette 2.0 documentation"),
        site('<div class="md-content">@</div>'),
    ],
)
def test_a_manual_keeps_what_a_blog_would_lose(page):
    text = text_of(page.replace("@", article(paragraphs("Keep")) + COMMENTS))
    assert "DropReply2" in text
    assert "DropMenu" not in text


def test_a_crowded_page_keeps_the_ids_of_its_headings():
    assert '<h2 id="cost">' in parsed(PAGES["insets"], "html").content


@pytest.mark.parametrize("seed", range(30))
def test_a_crowded_page_is_never_emptied_or_reordered(seed):
    rng = random.Random(seed)
    parts = [TEASERS, COMMENTS, NEWSLETTER, INSETS, links("a"), paragraphs("b"), "<div>", "loose"]
    html = NEWSLETTER + "".join(rng.choices(parts, k=rng.randint(0, 8)))
    kept, everything = text_of(html).split(), iter(text_of(html, selector="body").split())
    assert kept
    assert all(word in everything for word in kept)


def test_deep_nesting_on_a_crowded_page_keeps_the_text():
    html = NEWSLETTER + paragraphs("Keep", 400).replace("<p>", "<div><p>")
    assert text_of(html).count("Keep") == 400


MAIN = f"<main>{paragraphs('Keep')}</main>"


@pytest.mark.parametrize(
    "page",
    [
        f"<h1>KeepTitle</h1><p>KeepIntro</p>{MAIN}",
        f"<h1>KeepTitle</h1>KeepIntro<nav>{links('Drop')}</nav>{MAIN}<p>DropBelow",
        f'<div class="hero"><div><h1>KeepTitle</h1></div><p>KeepIntro</div><div>{MAIN}</div>',
        f"<header><h1>KeepTitle</h1><p>KeepIntro</p></header>{MAIN}",
        f"<title>KeepTitle - Site</title><header><h1>KeepTitle</h1>{links('Drop')}</header>{MAIN}",
        f"<title>Site: KeepTitle</title><div><h1>KeepTitle</h1><p>KeepIntro</div>{MAIN}",
        f"<title>Page - DropSite</title><header><h1>DropSite</h1><p>DropMotto</header>{MAIN}",
        f"<header><h1>DropSite</h1>{links('Drop')}</header>{MAIN}",
        f'<h1><a href="/">DropSite</a></h1><p>DropMotto</p>{MAIN}',
        f"<nav>{links('Drop')}</nav>{MAIN}<div>{paragraphs('KeepOutside', 12)}</div>",
        f"<main>{paragraphs('Keep', 2)}</main>{paragraphs('KeepOutside')}<footer>Drop</footer>",
        f"<div><nav>{links('Drop', 300)}</nav></div>{MAIN}<div>DropBelow</div>",
    ],
)
def test_content_outside_the_main_element(page):
    text = text_of(page)
    assert marks(text, "Keep") == marks(page, "Keep")
    assert marks(text, "Drop") == set()
    assert "KeepTitle" not in page or text.startswith("KeepTitle")


@pytest.mark.parametrize(
    "aid",
    [
        '<a class="header-anchor" href="#get">\u200b</a>',
        '<a href="#get">&ZeroWidthSpace;</a>',
        '<a href="#get"> <svg><path/></svg> </a>',
        '<a href="#get" id="get">#</a>',
        '<a class="hash-link" href="/docs/page#get">¶</a>',
    ],
)
def test_permalinks_go(aid):
    assert markdown_of(f"<h2>Get{aid}</h2><p>a") == "## Get\n\na"


def test_a_permalink_leaves_its_id():
    assert 'id="get"' in parsed('<h2>Get<a href="#get" id="get">#</a></h2>', "html").content


@pytest.mark.parametrize("selector", [None, "article"])
@pytest.mark.parametrize(
    "aid",
    [
        '<a href="/edit"><svg></svg>Edit this page</a>',
        '<div><a href="/edit">Edit this page on GitHub</a></div>',
        '<p><a href="/edit"> Edit on GitLab </a></p>',
        '<a href="/edit">Suggest changes to this page</a>',
        '<a href="/edit" title="Edit this page"><svg></svg></a>',
        '<div class="printfooter">Retrieved from "<a href="/w?oldid=1">/w?oldid=1</a>"</div>',
        '<span class="mw-redirectedfrom">(Redirected from <a href="/alias">Alias</a>)</span>',
    ],
)
def test_notes_for_editors_go(aid, selector):
    assert markdown_of(f"<article><p>a</p>{aid}<p>b</article>", selector=selector) == "a\n\nb"


@pytest.mark.parametrize("holder", ["main", "div"])
def test_the_parts_that_a_theme_sets_beside_the_text_go_unless_they_are_chosen(holder):
    outline = (
        '<div class="thin-scrollbar theme-doc-toc-desktop">'
        '<ul class="table-of-contents"><li><a href="#use">Use</a></ul></div>'
    )
    wiki = (
        '<div id="siteSub">From Kiln</div>{}<div id="catlinks" class="catlinks">'
        '<a href="/all">Category</a>: <ul><li><a href="/clay">Clay</a></ul></div>'
    )
    for text in ("Short.", f"{ENGLISH} {ENGLISH}"):
        for inner in (f"<p>{text}</p>{outline}", wiki.format(f"<p>{text}</p>")):
            assert text_of(f"<{holder}><h1>Kilns</h1>{inner}</{holder}>") == f"Kilns\n{text}"
    assert text_of(wiki.format(""), selector="#catlinks") == "Category:\nClay"


@pytest.mark.parametrize(
    "text",
    [
        'Press <a href="/edit">Edit this page</a> to begin.',
        'Smith (2020). Retrieved from <a href="/x">here</a>',
        '<a href="/help">Edit this page layout</a>',
        '<a href="/help">Skip to content links and why they matter</a>',
    ],
)
def test_text_about_such_links_stays(text):
    assert text_of(f"<p>{text}") == re.sub("<.*?>", "", text)


def random_tree(rng, leaves):
    if leaves == 1:
        return rng.randint(-99, 99)
    low = rng.randint(1, leaves - 1)
    sides = random_tree(rng, low), random_tree(rng, leaves - low)
    return [rng.randrange(5), rng.randint(0, 4), *sides]


def walk(tree, row):
    while isinstance(tree, list):
        column, limit, low, high = tree
        tree = low if row[column] <= limit else high
    return tree


@pytest.mark.parametrize("seed", range(20))
def test_a_forest_scores_as_walking_its_trees_does(seed):
    rng = random.Random(seed)
    trees = [random_tree(rng, rng.randint(1, LEAVES)) for _ in range(rng.randint(1, 12))]
    rows = [[rng.randint(-1, 10) / 2 for _ in range(6)] for _ in range(50)]
    for some in (rows, rows[:2], rows[:1]):
        walked = [sum(walk(tree, row) for tree in trees) for row in some]
        assert Forest(trees).scores(some) == walked
