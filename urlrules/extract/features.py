"""Describe each block of a page in numbers: its own look, what it lies in, and where it stands.

The model in `block_model.json` was trained on exactly these numbers. After any change here or in
`segments.py`, train it again with `benchmarks/train_blocks.py`.
"""

from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from turbohtml import Element

from urlrules.extract.density import text_size
from urlrules.extract.segments import Block, Branch
from urlrules.extract.tree import HEADINGS
from urlrules.extract.vocabulary import PageKinds, Vocabulary, label_of

_COUNTED = "a,p,li,h1,h2,h3,h4,h5,h6,input,button,label,pre,table"
_OPENING = 30
_WIDE = 0.2  # A branch with this share of the page's prose is a column rather than a box.


class Look(NamedTuple):
    """What a block shows by itself. Sizes count characters other than whitespace."""

    size: int
    link_share: float
    paragraphs: int
    controls: int
    heading_share: float
    headline: int
    """Two points for an `<h1>`, and one for opening as the page's title does."""
    size_of_item: float
    is_running_text: bool
    siblings: int
    is_repeat: bool
    ends_sentence: bool
    has_code_or_table: bool


class _Surroundings(NamedTuple):
    """What a branch and those above it say. A share is a part of the page's unlinked text."""

    names: float = 0
    worst_name: float = 0
    best_name: float = 0
    near_names: float = 0
    names_off_core: float = 0
    article_share: float = 0
    repeats: int = 1
    size: int = 0
    share: float = 1
    outer_share: float = 1
    column_share: float = 1
    steps_off_core: int = 0
    share_beside_core: float = -1
    share_with_headline: float = 1
    share_beside_headline: float = -1
    links_beside_headline: float = -1


class Layout:
    """A page's blocks, measured. Its core is the branch with the most running text of its own."""

    def __init__(self, blocks: list[Block], branches: list[Branch], title: str) -> None:
        self.blocks = blocks
        self.branches = branches
        self.labels = [label_of(block.nodes[0]) for block in blocks]
        self.branch_labels = [label_of(branch.node) for branch in branches]
        self.distinct_labels = {*self.labels, *self.branch_labels}
        self.looks: list[Look] = []
        self._running = dict.fromkeys(branches, 0.0)
        self._measure(title.lower())
        ranks = [look.headline for look in self.looks]
        self.headline = ranks.index(max(ranks))
        """The index of the block most like a headline, or of the first block."""
        self._core = max(branches, key=self._running.__getitem__)
        self._sizes = [0, *accumulate(look.size for look in self.looks)]
        self._prose = [0, *accumulate(look.size * (1 - look.link_share) for look in self.looks)]

    def _measure(self, title: str) -> None:
        seen = set()
        for block in self.blocks:
            text = " ".join(block.texts).strip()
            size = text_size(text) or 1
            tags, linked, headings = [], [], []
            for node in block.nodes:
                for part in (node, *node.select(_COUNTED)) if type(node) is Element else ():
                    tags.append(tag := part.tag)
                    if tag == "a":
                        linked.append(part.text)
                    elif tag in HEADINGS:
                        headings.append(part.text)
            count = tags.count
            paragraphs = count("p")
            link_share = min(text_size("".join(linked)) / size, 1) if linked else 0
            if block.box is None or (paragraphs and len(block.nodes) == 1):
                self._running[block.branch] += size * (1 - link_share)
            opening = text[:_OPENING]
            look = Look(
                size,
                link_share,
                paragraphs,
                count("input") + count("button") + count("label"),
                text_size("".join(headings)) / size if headings else 0,
                2 * ("h1" in tags) + (size > 8 and opening.partition("\n")[0].lower() in title),
                size / (paragraphs + count("li") + len(linked) + 1),
                block.box is None,
                len(block.nodes),
                text in seen,
                text[-1] in ".!?。",
                "pre" in tags or "table" in tags,
            )
            self.looks.append(look)
            seen.add(text)

    def rows(self, vocabulary: Vocabulary, kinds: PageKinds) -> list[tuple[float, ...]]:
        """The numbers for each block."""
        around = self._surroundings(vocabulary)
        names = [vocabulary.naming(label) for label in self.labels]
        paths = [
            around[it.branch].names + name for it, name in zip(self.blocks, names, strict=True)
        ]
        boxes = Counter(block.box for block in self.blocks)
        core, headline, before = self._core, self.headline, self._prose
        prose, size, last = before[-1] + 1, self._sizes[-1], len(paths) - 1
        page = (
            prose,
            prose / size,
            self._running[core] / prose,
            *kinds,
        )
        return [
            (
                *self.looks[index],
                *around[block.branch][1:],
                *page,
                names[index],
                paths[index],
                paths[index - 1 if index else 0],
                paths[index + 1 if index < last else last],
                boxes[block.box] if block.box else 0,
                self._running[block.branch] / prose,
                before[index] / prose,
                (before[index] - before[headline]) / prose,
                index - headline,
                index - core.first if index < core.first else max(index - core.end + 1, 0),
            )
            for index, block in enumerate(self.blocks)
        ]

    def _surroundings(self, vocabulary: Vocabulary) -> dict[Branch, _Surroundings]:
        core, sizes, prose = self._core, self._sizes, self._prose
        whole = prose[-1] + 1
        twins = Counter(self.branch_labels)
        found = {self.branches[0]: _Surroundings(size=sizes[-1])}
        for branch, label in zip(self.branches, self.branch_labels, strict=True):
            if branch.parent is None:
                continue
            outer, first, end = found[branch.parent], branch.first, branch.end
            name = vocabulary.naming(label)
            size = sizes[end] - sizes[first] or 1
            unlinked = prose[end] - prose[first]
            share = unlinked / whole
            is_wrapper = size == outer.size
            has_core = first <= core.first and core.end <= end
            has_headline = first <= self.headline < end
            leaves_headline = not has_headline and outer.share_beside_headline < 0
            found[branch] = _Surroundings(
                outer.names + name,
                name if name < outer.worst_name else outer.worst_name,
                name if name > outer.best_name else outer.best_name,
                outer.near_names * 0.6 + name,
                0 if has_core else outer.names_off_core + name,
                share if label.startswith("article ") else outer.article_share,
                max(outer.repeats, twins[label]),
                size,
                share,
                outer.outer_share if is_wrapper else outer.share,
                share if share > _WIDE else outer.column_share,
                0 if has_core else outer.steps_off_core + (not is_wrapper),
                share if not has_core and outer.share_beside_core < 0 else outer.share_beside_core,
                share if has_headline else outer.share_with_headline,
                share if leaves_headline else outer.share_beside_headline,
                1 - unlinked / size if leaves_headline else outer.links_beside_headline,
            )
        return found
