import pytest
from parsing import markdown_of as markdown
from parsing import text_of

CASES = {
    "headings": ("<h1>A <i>b</i></h1><p>c<h3>C# <br>d #</h3>", "# A *b*\n\nc\n\n### C# d \\#"),
    "heading that ends in a break": ("<h2>a<br></h2><h2><br></h2>", "## a"),
    "thin and wide spaces": (
        "<h2>A\u2009—\u2009B</h2><p>\u3000c",
        "## A\u2009—\u2009B\n\n\u3000c",
    ),
    "a space's number as text": ("<code>&amp;#8201;</code> &amp;#8201;", r"`&#8201;` \&#8201;"),
    "breaks and rules": ("a<br>b<br><hr>c", "a  \nb\n\n---\n\nc"),
    "emphasis": ("a<b> b </b><em>c</em> <del>d</del><b></b>", "a **b** *c* ~~d~~"),
    "emphasis that cannot stand": ("<b>Note:</b>text", "Note:text"),
    "spans that touch": ("<code>a</code><code>b</code> <b>c</b><b>d</b>", "`ab` **cd**"),
    "span around blocks": ("<b><p>a</p><h2>b</h2></b>", "**a**\n\n## **b**"),
    "literal marks": ("2*3 [x] _a_ a_b `c` &lt;p&gt;", r"2\*3 \[x\] \_a\_ a_b \`c\` \<p>"),
    "literal entity": ("&amp;copy; a &amp; b", r"\&copy; a & b"),
    "literal block starts": ("<p># a<p>1. b<p>- c<p>> d", "\\# a\n\n1\\. b\n\n\\- c\n\n\\> d"),
    "code": ("<code>a*b</code> <kbd>`</kbd>", "`a*b` `` ` ``"),
    "link": ('Hi!<a href="../a (1)">b</a>', r"Hi\![b](https://example.com/a%20(1))"),
    "link in code": ('<code><a href="/f">f</a></code>', "[`f`](https://example.com/f)"),
    "link around blocks": (
        '<a href="/c"><h2>a</h2>b</a>',
        "## [a](https://example.com/c)\n\n[b](https://example.com/c)",
    ),
    "no links": ('<a href="javascript:x()">a</a> <a href="http://[bad">b</a> <a>c</a>', "a b c"),
    "image": ('<img src="i.png" alt="a*">', r"![a\*](https://example.com/docs/i.png)"),
    "inline image": ('<img src="data:image/png;base64,AA" alt="Chart">', "Chart"),
    "late image": ('<img src="data:," data-src="/i.png">', "![](https://example.com/i.png)"),
    "lists": ("<ul><li>a<ol><li>b<li>c</ol><li>d</ul>e", "- a\n  1. b\n  2. c\n- d\n\ne"),
    "list start": ('a<ol start="9"><li>b<li>c<p>d</ol>', "a\n\n9. b\n\n10. c\n\n    d"),
    "quote": ("<blockquote><p>a<p>b<ul><li>c</ul></blockquote>", "> a\n>\n> b\n>\n> - c"),
    "fence": ('<pre><code class="language-py"> a*\n\nb</code></pre>', "```py\n a*\n\nb\n```"),
    "language on a wrapper": ('<div class="highlight-c"><div><pre>a</pre>', "```c\na\n```"),
    "fence in code": ('<pre>```\n<a href="/x">a</a></pre>', "````\n```\na\n````"),
    "fence in a list": ("<ul><li>a<pre>b\nc</pre></ul>", "- a\n  ```\n  b\n  c\n  ```"),
    "table": (
        "<table><caption>T</caption><tr><th>a<th>b|c<tr><td><p>1<p>2<td><code>x</code></table>",
        "T\n\n| a | b\\|c |\n| --- | --- |\n| 1 2 | `x` |",
    ),
    "spanning cells": (
        "<table><tr><td rowspan=2>a<td colspan=2>b<tr><td>c<td>d</table>",
        "| a | b |  |\n| --- | --- | --- |\n|  | c | d |",
    ),
    "bare list in a cell": ("<table><tr><td>a<td>b<ul>c</ul>d", "| a | b c d |\n| --- | --- |"),
    "cells in code": ("<pre><table><tr><td>a<td>b</table></pre>", "```\na\nb\n```"),
    "layout table": ("<table><tr><td><h2>a</h2><td><pre>b</pre></table>", "## a\n\n```\nb\n```"),
}


@pytest.mark.parametrize("name", CASES)
def test_markdown(name):
    html, expected = CASES[name]
    assert markdown(html) == expected


def test_huge_spans_make_no_huge_table():
    assert len(markdown("<table><tr><td colspan=99999999>a<td rowspan=99999999>b</table>")) < 1000


def test_a_long_table_keeps_every_row():
    html = "<table>" + "".join(f"<tr><td>{row}<td>x" for row in range(6000))
    assert markdown(html).count("\n") == 6000
    assert text_of(html).split("\n") == [f"{row}\tx" for row in range(6000)]
