"""Rules around the model, for where its training labels and a crawl's needs differ.

The labels often leave out headlines, prices, tables and code, and a search index wants them.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from urlrules.extract.density import MOSTLY_LINKS, SENTENCE
from urlrules.extract.features import Layout, Look
from urlrules.extract.segments import Branch

_COMMENTS = re.compile(r" (?:comments(?:-area|-section|-wrap\w*)?|comment-?list)(?![^ ])")
_SIGN_UP = re.compile("ewsletter|ubscribe")  # With either case of first letter.
_PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?(?:[€£円]|kr\b|zł|USD|EUR|CHF)")
_NUMBER = re.compile(r"\d+")
_PLAUSIBLE = 0.05
_FAIRLY_LIKELY = 0.15
_SHORT_GAP = 3
_NEAR_HEADLINE = 6


def rule_out_extras(layout: Layout, chances: list[float], is_article: bool) -> None:
    """Set to zero the chances of sign-up forms, and of the comments under an article."""
    looks = layout.looks
    for span in _named(layout, _SIGN_UP):
        if any(looks[at].controls for at in span) and all(looks[at].paragraphs < 3 for at in span):
            chances[span.start : span.stop] = [0] * len(span)
    likely = (at for at, chance in enumerate(chances) if chance > 0.5 and looks[at].size > SENTENCE)
    article = next(likely, len(chances))
    for span in _named(layout, _COMMENTS) if is_article else ():
        if article < span.start:
            chances[span.start : span.stop] = [0] * len(span)


def _named(layout: Layout, name: re.Pattern[str]) -> Iterator[range]:
    """The blocks of each branch or box that is so named, and that does not hold the headline."""
    labels = set(filter(name.search, layout.distinct_labels))
    if not labels:
        return
    for branch, label in zip(layout.branches, layout.branch_labels, strict=True):
        if label in labels and layout.headline not in (span := range(branch.first, branch.end)):
            yield span
    for at, label in enumerate(layout.labels):
        if label in labels and layout.blocks[at].box and at != layout.headline:
            yield range(at, at + 1)


def keep_companions(layout: Layout, chances: list[float], kept: list[bool]) -> None:
    """Keep what belongs with the blocks that the model has kept."""
    _keep_headline(layout, kept)
    _keep_insets(layout, chances, kept)
    looks = layout.looks
    for before, after in pairwise([at for at, stays in enumerate(kept) if stays]):
        if after - before <= _SHORT_GAP + 1:
            for at in range(before + 1, after):
                # A recipe's check boxes are controls too, so controls only raise the bar.
                bar = _FAIRLY_LIKELY if _is_plain(looks[at]) else _FAIRLY_LIKELY * 2
                kept[at] = chances[at] > bar and looks[at].link_share < MOSTLY_LINKS
    with_content = {block.branch for block, stays in zip(layout.blocks, kept, strict=True) if stays}
    for at in reversed(range(len(kept))):
        block, look = layout.blocks[at], looks[at]
        if kept[at]:
            continue
        if look.has_code_or_table and look.link_share < MOSTLY_LINKS:
            kept[at] = block.branch in with_content or chances[at] > _FAIRLY_LIKELY
        elif look.heading_share > 0.5 and at + 1 < len(kept):
            kept[at] = kept[at + 1]


def keep_short_posts(layout: Layout, kept: list[bool]) -> None:
    """Keep the replies in a thread that are marked up as the kept ones are, however short."""
    branch_labels = dict(zip(layout.branches, layout.branch_labels, strict=True))
    holders = [
        _NUMBER.sub("", label if block.box else branch_labels[block.branch])
        for block, label in zip(layout.blocks, layout.labels, strict=True)
    ]
    balance: Counter[str] = Counter()
    for holder, look, stays in zip(holders, layout.looks, kept, strict=True):
        balance[holder] += look.size if stays else -look.size
    for at, holder in enumerate(holders):
        is_named = " " in holder.strip()
        kept[at] |= is_named and balance[holder] > 0 and _is_plain(layout.looks[at])


def _is_plain(look: Look) -> bool:
    return look.link_share < MOSTLY_LINKS and not look.controls and not look.is_repeat


def _keep_headline(layout: Layout, kept: list[bool]) -> None:
    """Keep the page's `<h1>`, and the first price under it."""
    headline = layout.looks[layout.headline]
    if headline.headline < 2 or headline.link_share >= MOSTLY_LINKS:
        return
    kept[layout.headline] = True
    for at in range(layout.headline, len(kept))[:_NEAR_HEADLINE]:
        look = layout.looks[at]
        if look.size < SENTENCE * 2 and _PRICE.search(" ".join(layout.blocks[at].texts)):
            kept[at] |= look.link_share < MOSTLY_LINKS
            return


def _keep_insets(layout: Layout, chances: list[float], kept: list[bool]) -> None:
    """Keep the notes, captions and quotes that stand between paragraphs of the content."""
    last: dict[Branch, int] = {}
    for index, block in enumerate(layout.blocks):
        if kept[index] and block.box is None:
            for at in range(last.get(block.branch, index) + 1, index):
                kept[at] |= chances[at] > _PLAUSIBLE and _is_plain(layout.looks[at])
            last[block.branch] = index
