"""Repairs act on one tree, so one may move or remove what another is about to touch."""

import random

import pytest
from parsing import parsed

OPENERS = """
    a href=#a|a href=/b class=footnote-ref|b|blockquote|br|button|button role=tab|caption|code|dd
    |del|div|div class=admonition|div class=fragment|div class=gutter|div class=lang|div class=line
    |div class=math|div class=nav-tabs|div class=redoc-json|div class=tab-pane id=a|div role=tablist
    |div role=tabpanel|h2|i class=fa-check|i class=fa-times|img|img alt=a^2 class=math|img src=a
    |img class=emoji alt=e|input type=checkbox|label|li|li role=tab|main|math|mfrac|mi|msup|noscript
    |ol reversed|p|p class=title|pre|pre class=tab-pane id=a|q|script type=math/tex|span class=den
    |span class=frac|span class=katex|span class=ln|span class=MathJax|span class=num|sub|sup|svg
    |span style=line-through|table|td|td class=no|td colspan=2|template shadowrootmode=open|th|tr|ul
"""
TAGS = [opener.strip() for opener in OPENERS.split("|")]
TEXTS = ["", "", "word", "1", "1 2", " ", "/", "py", r"\(a\)", "&nbsp;", "get /a"]


def tangle(rng, tags, depth=0):
    pieces = []
    for _ in range(rng.randint(1, 3)):
        pieces.append(rng.choice(TEXTS))
        if depth < 4 and rng.random() < 0.8:
            tag = rng.choice(tags)
            pieces.append(f"<{tag}>{tangle(rng, tags, depth + 1)}</{tag.split()[0]}>")
    return "".join(pieces)


@pytest.mark.parametrize("seed", range(10))
def test_any_tangle_is_read_and_has_one_hash(seed):
    rng = random.Random(seed)
    for _ in range(30):
        tags = rng.sample(TAGS, rng.randint(2, 8))
        html = rng.choice(["<body>", "<table><tr><td>a<td>", "<ul><li>"]) + tangle(rng, tags)
        selector = rng.choice([None, None, tags[0].split()[0]])
        pages = [
            parsed(html, form, selector=selector, sections=form == "markdown")
            for form in ("text", "markdown", "html")
        ]
        assert len({page.hash for page in pages}) == 1, html
        assert not any("\0" in page.content for page in pages), html
