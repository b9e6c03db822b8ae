"""Wherever markup alone separates two things or gives one its meaning, the content keeps that."""

import random
import re

import pytest
from parsing import URL, markdown_of, parsed, text_of

HALF = "<mfrac><mn>1</mn><mn>2</mn></mfrac>"
TEX = '<annotation encoding="application/x-tex">{}</annotation>'
CODE = "heat = 900\nfire(heat)"
FENCED = f"```py\n{CODE}\n```"
TABS = "**Linux**\n\napt\n\n**macOS**\n\nbrew"


@pytest.mark.parametrize(
    ("html", "written"),
    [
        ("10<sup>6</sup>, 10<sup>-3</sup> and 2<sup>1.5</sup>", "10^6, 10^-3 and 2^1.5"),
        ("2<sup>n+1</sup> x<sup>2</sup>3 e<sup>x<sup>2</sup></sup>", "2^(n+1) x^(2)3 e^(x^2)"),
        ("<span>10</span><span><sup>6 </sup></span>m", "10^6 m"),
        ("H<sub>2</sub>O, 101<sub>2</sub>, log<sub>2</sub>8", "H₂O, 101₂, log₂8"),
        ("the 1<sup>st</sup> Acme<sup>®</sup> Ca<sup>2+</sup>", "the 1st Acme® Ca^2+"),
        ("3<sup>1</sup>&frasl;<sub>2</sub> cups", "3 1/2 cups"),
        ("<span class=frac>3<span class=num>1</span><span class=den>2</span></span>", "3 1/2"),
        ("<del>40</del>30 <s>a</s> <strike>b</strike>", "~~40~~30 ~~a~~ ~~b~~"),
        ('<span style="text-decoration: line-through">40</span> 30', "~~40~~ 30"),
        ('<span class="line-through">40</span> 30', "~~40~~ 30"),
        ("He said <q>no</q>", "He said “no”"),
        (f"<math><semantics><mi>r</mi><mn>2</mn>{TEX.format('r^2')}</semantics></math>", "$r^2$"),
        (
            f'<span class="katex"><span class="katex-mathml"><math><semantics>{HALF}'
            + TEX.format(r"\frac{1}{2}")
            + '</semantics></math></span><span class="katex-html">21</span></span>',
            r"$\frac{1}{2}$",
        ),
        (
            '<span class="mwe-math-element"><span style="display:none">'
            rf'<math alttext="{{\displaystyle a_1}}">{HALF}</math></span>'
            "<img src=a.svg alt=a_1></span>",
            "$a_1$",
        ),
        (f"<mjx-container><svg></svg><math>{HALF}</math></mjx-container>", r"$\frac{1}{2}$"),
        (
            "<math display=block><msqrt><msubsup><mi>x</mi><mi>i</mi><mn>10</mn></msubsup></msqrt>",
            r"$$\sqrt{x_i^{10}}$$",
        ),
        ('<span class=MathJax_Preview>ab</span><script type="math/tex">a_b</script>', "$a_b$"),
        ('<p><script type="math/tex; mode=display">a % note\n+ b</script>', "$$a + b$$"),
        (r'<span class="math">\(t_1 &lt; t_{2}^*\)</span>', r"\(t_1 < t_{2}^*\)"),
        (r'<div class="math"><span>(1)</span> \[a_*\]</div>', r"(1) \[a_*\]"),
        (r"<script src=/mathjax.js></script><p>So \(a_* &lt; b\).", r"So \(a_* < b\)."),
        ('<img class="math" src=a.png alt="a^*">', "$a^*$"),
        ('<span class="math">Algebra</span>', "Algebra"),
        ("<button><span>delete</span><span>/orders/{id}</span></button>", "delete /orders/{id}"),
        ("a <button><span>Copy</span><span>Copied</span></button>", "a"),
        ('Hot <img class="emoji" alt="🔥" src=f.png>', "Hot 🔥"),
        ("a&nbsp;&nbsp;b", "a b"),
    ],
)
def test_text_and_markdown_say_the_same(html, written):
    assert text_of(html) == markdown_of(html) == written


@pytest.mark.parametrize(
    ("html", "text", "markdown"),
    [
        ("x<sub>i</sub>, x<sub>i+1</sub>", "x_i, x_(i+1)", r"x_i, x\_(i+1)"),
        ('1990<sup><a href="#n">1</a></sup>', "1990[1]", rf"1990[\[1\]]({URL}#n)"),
        ('1990<a href="#n"><sup>1</sup></a>', "1990[1]", rf"1990[\[1\]]({URL}#n)"),
        ('1990<sup><a href="#n">[1]</a></sup>', "1990[1]", rf"1990[\[1\]]({URL}#n)"),
        ('1990<a class="footnote-reference" href="#n">1</a>', "1990[1]", rf"1990[\[1\]]({URL}#n)"),
        ("<code>2<sup>31</sup> <del>a</del></code>", "2^31 ~~a~~", "`2^31 ~~a~~`"),
        ("<pre>2<sup>31</sup></pre>", "2^31", "```\n2^31\n```"),
        ("<a href=#a>red</a><a href=#b>hot</a>", "red hot", f"[red]({URL}#a) [hot]({URL}#b)"),
        ("<b><p>a</p></b>b<form>c</form>d", "a\nb\nc\nd", "**a**\n\nb\n\nc\n\nd"),
        ("a<br><br> <br>b<p><b><br>c</b>", "a\nb\nc", "a  \nb\n\n**c**"),
        (
            "<ul><li><input type=checkbox checked> done<li><label><input type=checkbox disabled>"
            "</label>open<li><input type=checkbox id=menu>switch</ul>",
            "[x] done\n[ ] open\nswitch",
            "- [x] done\n- [ ] open\n- switch",
        ),
        (
            '<ul><li><i class="fa fa-check"></i>API<li><i class="fa fa-times"></i>SSO</ul>',
            "✓ API\n✗ SSO",
            "- ✓ API\n- ✗ SSO",
        ),
        ('<ul><li><i class="fa fa-check"></i>API</ul>', "API", "- API"),
        ("<ul><li>a</li><ul><li>b</ul></ul><ul><li>c</ul>", "a\nb\nc", "- a\n  - b\n* c"),
        ("<ol reversed><li>a<li>b</ol>", "a\nb", "2. a\n1. b"),
        (
            '<div class="admonition warning"><p class="admonition-title">Hot</p><p>Wait.</div>Go.',
            "Hot\nWait.\nGo.",
            "> **Hot**\n>\n> Wait.\n\nGo.",
        ),
        (
            "<table><tr><th>a<tr><td><td>2<td><p>3</p>4</table>",
            "a\n\t2\t3 4",
            "| a |  |  |\n| --- | --- | --- |\n|  | 2 | 3 4 |",
        ),
        (
            "<table><tr><td>a<td>b<tr><td>c<td><pre>d</pre></table>",
            "a\tb\nc\nd",
            "a\n\nb\n\nc\n\n```\nd\n```",
        ),
        ("<pre>a\n\n\n\nb</pre><i></i><p>c", "a\n\n\n\nb\nc", "```\na\n\n\n\nb\n```\n\nc"),
        (r"<code>a\_b &lt;em&gt;</code>", r"a\_b <em>", r"`a\_b <em>`"),
    ],
)
def test_each_form_says_it_in_its_own_way(html, text, markdown):
    assert (text_of(html), markdown_of(html)) == (text, markdown)


@pytest.mark.parametrize(
    "html",
    [
        "<pre class=language-py><span class=linenos>7</span>heat = 900\n"
        "<span class=linenos>8</span>fire(heat)</pre>",
        '<pre data-lang=py><span style="user-select:none">7</span>heat = 900\n'
        '<span style="user-select:none">8</span>fire(heat)</pre>',
        "<div class=highlight-py><div class=highlight><table><tr><td class=linenos><pre>7\n8</pre>"
        f"<td class=code><div><pre>{CODE}</pre></div></table></div></div>",
        f"<table><tr><td><pre>1\n2</pre><td><pre class=language-py>{CODE}</pre></table>",
        f"<div class=language-py><span class=lang>py</span><pre>{CODE}</pre>"
        "<div class=line-numbers-wrapper><span>1</span><br><span>2</span><br></div></div>",
        f"<div><div><div>1</div><div>2</div></div><pre class=lang-py>{CODE}</pre></div>",
        f"<div><span class=lang>py</span><pre>{CODE}</pre></div>",
        f"<div><div>py</div><div><pre><code class=language-py>{CODE}</code></pre></div></div>",
        "<pre class=lang-py><span class=line>heat = 900</span><span class=line>fire(heat)</span>",
        '<div class="fragment lang-py"><div class=line><span class=lineno>7</span>heat = 900</div>'
        "\n<div class=line><span class=lineno>8</span>fire(heat)</div></div>",
    ],
)
def test_code_comes_alone_and_with_its_language(html):
    assert (text_of(html), markdown_of(html)) == (CODE, FENCED)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<pre class=line-numbers>42</pre>", "42"),
        ("<div><pre>a\nb</pre></div><div><pre>1\n2</pre></div>", "a\nb\n1\n2"),
        ("<div>1</div><pre>a</pre>", "1\na"),
        ("<div>Output</div><pre class=lang-py>a</pre>", "Output\na"),
        ("<p><span class=line-number>12</span> is late</p><pre>a</pre>", "12 is late\na"),
    ],
)
def test_what_only_resembles_a_gutter_or_badge_stays(html, text):
    assert text_of(html) == text


@pytest.mark.parametrize(
    "html",
    [
        "<div class=tabbed-set><input type=radio><div class=tabbed-labels><label>Linux</label>"
        "<label>macOS</label></div><div class=tabbed-content><div class=tabbed-block>apt</div>"
        "<div class=tabbed-block>brew</div></div></div>",
        "<div class=vp-code-group><div class=tabs><label>Linux</label><label>macOS</label></div>"
        "<div class=blocks><div>apt</div><div>brew</div></div></div>",
        "<div><ul role=tablist><li role=tab>Linux<li role=tab>macOS</ul>"
        "<div><div role=tabpanel>apt</div><div role=tabpanel hidden>brew</div></div></div>",
        "<div role=tablist><button role=tab aria-controls=b>macOS</button><button role=tab id=a>"
        "Linux</button></div><div role=tabpanel aria-labelledby=a>apt</div>"
        "<div role=tabpanel id=b>brew</div>",
        "<ul class=nav-tabs><li><a href=#a>Linux</a><li><a href=#b>macOS</a></ul>"
        "<div class=tab-pane id=a>apt</div><div class=tab-pane id=b>brew</div>",
    ],
)
def test_each_tab_label_stands_above_its_panel(html):
    assert (text_of(html), markdown_of(html)) == ("Linux\napt\nmacOS\nbrew", TABS)


@pytest.mark.parametrize(
    ("icon", "mark"),
    [
        ('<i class="fa-solid fa-circle-check"></i>', "✓"),
        ('<i class="bi bi-x-lg"></i>', "✗"),
        ('<svg class="octicon octicon-check"></svg>', "✓"),
        ('<svg><use href="/icons.svg#cross"/></svg>', "✗"),
        ('<span class="icon-no"><svg></svg></span>', "✗"),
        ('<svg aria-label="Yes"></svg>', "✓"),
        ("<svg><title>Not included</title></svg>", "Not included"),
        ('<svg class="icon-check" aria-label="Partly"></svg>', "Partly"),
        ('<img src="/img/tick.png">', "✓"),
        ('<span class=twemoji><svg><path d="M21 7 9 19l-5.5-5.5 1.41-1.41"/></svg></span>', "✓"),
        ('<span class=twemoji><svg><path d="M19 6.41 17.59 5 12 10.59"/></svg></span>', "✗"),
        ('<span class=twemoji><svg><path d="M21 7 9 19z"/></svg></span>', ""),
        ('<i class="fa fa-star translate-x-2"></i>', ""),
        ('<i class="fa-brands fa-x-twitter"></i>', ""),
    ],
)
def test_an_icon_in_a_cell_gets_a_mark(icon, mark):
    html = f"<table><tr><td>Export<td>{icon}</table>"
    assert markdown_of(html).startswith(f"| Export | {mark} |")
    assert text_of(html) == f"Export\t{mark}".strip()


@pytest.mark.parametrize(
    "html",
    [
        '<img src="blank.gif" data-lazy-src="a.png">',
        '<img src="data:," data-original="a.png">',
        '<img srcset="s.png 300w, a.png 900w,m.png 600w">',
        '<img src="blank.gif" data-srcset="s.png, a.png 2x">',
        '<picture><source srcset="a.png"><img></picture>',
        '<body><img src="data:,"><noscript><img src="a.png"></noscript>',
        '<body><img data-src="a.png"><noscript><img src="a.png"></noscript>',
    ],
)
def test_an_image_that_loads_late_is_found(html):
    assert markdown_of(html) == "![](https://example.com/docs/a.png)"
    assert ' src="https://example.com/docs/a.png"' in parsed(html, "html").content


def test_html_carries_nothing_to_run():
    html = (
        '<p onclick="go()" ONMOUSEOVER=go()><a href=" JaVa\nScript:go()">a</a>'
        '<img src=a.png onerror="go()"><object data="javascript:go()">b</object></p>'
        '<form action="javascript:go()"><input formaction="vbscript:go()">c</form>'
        '<svg onload="go()"><a href="javascript:go()"><text>d</text></a></svg>'
        '<iframe srcdoc="<script>go()</script>"></iframe><base href="//other.example">'
    )
    content = parsed(html, "html").content
    assert "go()" not in content
    assert "<base" not in content
    assert re.sub("<[^>]*>| ", "", content) == "abcd"


@pytest.mark.parametrize(
    "html",
    [
        r'<span class="math">\(&lt;img src=x onerror=go()&gt; [a](javascript:go())\)</span>',
        "<verbatim-text>&lt;img src=x onerror=go()&gt;</verbatim-text>",
        "<table onclick=go()><tr><td colspan=2>a<td>b<tr><td>c</table>",
        "<ul onclick=go()><li>a" * 40,
        "<blockquote onclick=go()>a" * 40,
    ],
)
def test_markdown_carries_nothing_to_run(html):
    assert not re.search(r"<\w|\]\(javascript", markdown_of(html))


@pytest.mark.parametrize(
    ("html", "anchor"),
    [
        ("<h2 id=own>Use</h2>", "own"),
        ("<h2><a name=inside></a>Use</h2>", "inside"),
        ("<h2><span class=mw-headline id=inside>Use</span></h2>", "inside"),
        ("<p>a</p><a id=before></a>\n<h2>Use</h2>", "before"),
        ("<section id=opened><h2>Use</h2></section>", "opened"),
        ("<section id=use><span id=label></span><h2>Use<a href=#use>¶</a></h2></section>", "use"),
        ("<div id=book><div><div><div><h2>Use</h2></div></div></div></div>", "book"),
        ("<section id=other><p>a</p><h2>Use</h2></section>", None),
        ("<p id=other>a</p><h2>Use</h2>", None),
        ("<h2>Use</h2>", None),
    ],
)
def test_a_section_has_the_pages_own_anchor(html, anchor):
    [section] = parsed(html, sections=True).sections
    assert section[1:] == (2, "Use", anchor)


PIECES = [
    "<h2>@ <em>@</em></h2>",
    "<h3><b>@</b></h3>",
    "<p>@<sup>2</sup>",
    "<pre>@\n\n\n# @</pre>",
    "<ul><li>@</ul>",
    "<a href=/a><h4>@</h4>@</a>",
    "<table><tr><td>@<td><img alt=@></table>",
    "<h2></h2>",
    "@<br><br>",
    "<div class=note><h3>Note</h3>@</div>",
    "<table><tr><td><h2>@</h2><td>@</table>",
    "<del>@</del>",
    "<h2><img src=a alt=b> @</h2>",
    "<a href=/e></a>",
    "<ul><li></ul>",
    "<h2><br>@</h2>",
    "@&nbsp;<i></i>",
]


@pytest.mark.parametrize("seed", range(60))
def test_sections_point_at_headings_and_every_form_has_one_hash(seed):
    rng = random.Random(seed)
    html = "".join(rng.choices(PIECES, k=12))
    html = re.sub("@", lambda _: f"w{rng.randrange(10**6)}", html)
    pages = {form: parsed(html, form, sections=True) for form in ("text", "markdown", "html")}
    assert len({(page.hash, page.length) for page in pages.values()}) == 1
    for form in ("text", "markdown"):
        page = pages[form]
        assert page.content == parsed(html, form).content
        assert len(page.sections) == len(re.findall("<h[234]>(?!</h2>|Note)", html))
        for start, level, title, _ in page.sections:
            line = page.content[start:].partition("\n")[0]
            assert title.split()[0] in line
            assert line.startswith("#" * level + " " if form == "markdown" else title)
            assert start == 0 or page.content[start - 1] == "\n"
