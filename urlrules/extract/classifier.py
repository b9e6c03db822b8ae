"""Tell content from teasers, comments, promotions and forms, with a small learned model."""

import json
from functools import cache
from math import exp
from pathlib import Path
from typing import Any

from turbohtml import Element, Node, Text

from urlrules.extract.corrections import keep_companions, keep_short_posts, rule_out_extras
from urlrules.extract.features import Layout
from urlrules.extract.forest import Forest
from urlrules.extract.landmarks import boilerplate_part
from urlrules.extract.segments import Branch, segment
from urlrules.extract.tree import remove
from urlrules.extract.vocabulary import Vocabulary

MODEL = Path(__file__).with_name("block_model.json")
SCALE = 1000
"""The model's whole numbers are log-odds times this."""
# A block raises the F1 to expect if its chance is over half of that F1. The bar is a little lower,
# since lost content is worse than stray boilerplate.
_CAUTION = 0.48


class Classifier:
    """Says which of a page's blocks are its content."""

    def __init__(self, model: dict[str, Any]) -> None:
        self._vocabulary = Vocabulary(model["names"])
        self._forest = Forest(model["trees"])

    def choose(self, layout: Layout) -> list[bool]:
        """For each block, whether it stays."""
        kinds = self._vocabulary.page_kinds(layout.distinct_labels)
        scores = self._forest.scores(layout.rows(self._vocabulary, kinds))
        chances = [1 / (1 + exp(-score / SCALE)) for score in scores]
        rule_out_extras(layout, chances, is_article=kinds.article > kinds.forum)
        bar = _CAUTION * _best_f1(chances, [look.size for look in layout.looks])
        kept = [chance >= bar for chance in chances]
        keep_companions(layout, chances, kept)
        if kinds.forum > max(kinds.article, kinds.shop):
            keep_short_posts(layout, kept)
        return kept


@cache
def _shipped() -> Classifier:
    return Classifier(json.loads(MODEL.read_bytes()))


def keep_likely_content(body: Element, title: str) -> None:
    """Remove from the body what the model takes for boilerplate. Some text always stays."""
    blocks, branches = segment(body)
    if not blocks:
        return
    kept = _shipped().choose(Layout(blocks, branches, title))
    # A branch with no kept block goes whole, and takes its logos and icons along.
    live = {branch for branch in branches if True in kept[branch.first : branch.end]}
    dropped: list[Node] = [it.node for it in branches if it not in live and it.parent in live]
    for block, stays in zip(blocks, kept, strict=True):
        if not stays and block.branch in live:
            dropped += block.nodes
    for branch in live:
        dropped += (
            node for node, at in branch.textless if not _illustrates(node, at, kept, branch)
        )
    for node in dropped:
        if not isinstance(node, Element):
            node.replace_with(Text(" "))
        elif node.tag in ("td", "th"):  # The other cells keep their columns.
            node.clear()
        else:
            remove(node)


def _illustrates(node: Element, at: int, kept: list[bool], branch: Branch) -> bool:
    """Whether an element with no text, which stands before block `at`, belongs to the content."""
    before, after = at > branch.first and kept[at - 1], at < branch.end and kept[at]
    if before and after:
        return True
    return (before or after) and not boilerplate_part(node)


def _best_f1(chances: list[float], sizes: list[int]) -> float:
    """The F1 to expect from the best choice of blocks. An unsure page gets a lower bar from it."""
    ranked = sorted(zip(chances, sizes, strict=True), reverse=True)
    content = sum(chance * size for chance, size in ranked)
    best = right = taken = 0.0
    for chance, size in ranked:
        right += chance * size
        taken += size
        best = max(best, 2 * right / (taken + content))
    return best
