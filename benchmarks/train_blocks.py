"""Train the model that tells a crowded page's content from its boilerplate.

    pip install lightgbm scikit-learn
    python -m benchmarks.train_blocks pages.jsonl.xz [--cross-validate]

It learns from WCXB (see `labelled_pages.py`), without the held-out hosts, and writes
`urlrules/extract/block_model.json`.
"""

import argparse
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any

import lightgbm
import numpy
from scipy.sparse import vstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.labelled_pages import LabelledPage, Overlap, read_pages
from urlrules.extract.classifier import MODEL, SCALE, Classifier
from urlrules.extract.clutter import remove_clutter
from urlrules.extract.features import Layout
from urlrules.extract.forest import LEAVES
from urlrules.extract.repair import repair
from urlrules.extract.segments import segment
from urlrules.extract.tree import Classes
from urlrules.extract.vocabulary import Vocabulary, damping, names_in
from urlrules.parse.html import Document

CREDIT = (
    "Trained by benchmarks/train_blocks.py on WCXB, the web content extraction benchmark by"
    " Murrough Foley (Murrough-Foley/web-content-extraction-benchmark at c039d5e, CC BY 4.0)."
)
FOLDS = 5
TREES = 128
SHINGLE = 16
# A name must be in use on so many hosts, so that the model learns no single site.
HOSTS_FOR_NAME = 5
PAGE_KINDS = ({"article"}, {"forum"}, {"product", "collection"})
BOOSTING = {
    "objective": "cross_entropy",
    "num_leaves": LEAVES,
    "learning_rate": 0.12,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.4,
    "lambda_l2": 30,
    "max_bin": 31,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "verbose": -1,
}

Terms = dict[str, float]


@dataclass
class Example:
    """A page's blocks, with how much of each is content and how much each counts."""

    page: LabelledPage
    layout: Layout
    targets: list[float]
    weights: list[float]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.page.host.encode()) % FOLDS


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def layout_of(page: LabelledPage) -> Layout | None:
    """The blocks, of the tree as it is when a crawl chooses the content."""
    document = Document.of(page.html)
    document.show_noscript()
    if document.body is None:
        return None
    classes = Classes(document.body)
    repair(document.body, classes)
    remove_clutter(document.body, classes)
    blocks, branches = segment(document.body)
    return Layout(blocks, branches, document.title or "") if blocks else None


def example_of(page: LabelledPage) -> Example | None:
    wanted = letters(page.main_content)
    if not wanted or (layout := layout_of(page)) is None:
        return None
    shingles = {wanted[at : at + SHINGLE] for at in range(len(wanted))}
    targets, seen = [], set()
    for block in layout.blocks:
        text = letters("".join(block.texts))
        found = [text[at : at + SHINGLE] in shingles for at in range(0, len(text) - SHINGLE + 1, 4)]
        share = min(1.1 * fmean(found), 1) if found else 0.7 * (len(text) > 5 and text in wanted)
        targets.append(0 if text in seen else share)
        seen.add(text)
    weights = [min(look.size / (len(wanted) + 200), 0.5) ** 0.6 for look in layout.looks]
    example = Example(page, layout, targets, weights)
    discount_cut_labels(example)
    total = sum(weights) ** 0.7  # A page with many blocks counts only a little more than others.
    example.weights = [weight / total for weight in weights]
    return example


def discount_cut_labels(example: Example) -> None:
    """Some labels stop halfway down an article or thread. The model must not learn to do that."""
    layout = example.layout
    labels = dict(zip(layout.branches, layout.branch_labels, strict=True))
    alike = defaultdict(list)
    for index, (block, look) in enumerate(zip(layout.blocks, layout.looks, strict=True)):
        if look.size > 80 and look.link_share < 0.3 and not look.is_repeat:
            alike[re.sub(r"\d+", "", f"{labels[block.branch]} {block.box}")].append(index)
    for group in alike.values():
        if sum(example.targets[index] > 0.7 for index in group) > 1:
            for index in group:
                example.weights[index] *= 0.1 if example.targets[index] < 0.5 else 1


def damped(terms: Iterable[str]) -> Counter[str]:
    counts = Counter(sorted(terms))
    return Counter({term: count / damping(counts.total()) for term, count in counts.items()})


def path_terms(layout: Layout) -> list[Terms]:
    """For each block, its names and those of the branches above it."""
    above = {None: Counter()}
    for branch, label in zip(layout.branches, layout.branch_labels, strict=True):
        above[branch] = above[branch.parent] + damped(names_in(label) if branch.parent else ())
    pairs = zip(layout.blocks, layout.labels, strict=True)
    return [above[block.branch] + damped(names_in(label)) for block, label in pairs]


def page_terms(layout: Layout) -> list[Terms]:
    labels = layout.distinct_labels
    counts = Counter(name for label in labels for name in names_in(label))
    return [{name: count / damping(len(labels)) for name, count in counts.items()}]


class Regression:
    """Fits a weight to each term that enough hosts use."""

    def __init__(self, examples: list[Example], terms_of: Callable[[Layout], list[Terms]]) -> None:
        terms = [terms_of(example.layout) for example in examples]
        hosts = defaultdict(set)
        for example, rows in zip(examples, terms, strict=True):
            for term in set().union(*rows):
                hosts[term].add(example.page.host)
        common = {term: 1 for term in hosts if len(hosts[term]) >= HOSTS_FOR_NAME}
        self._columns = DictVectorizer().fit([common])
        self._rows = {
            id(it): self._columns.transform(rows) for it, rows in zip(examples, terms, strict=True)
        }

    def fit(
        self, examples: list[Example], targets: Any, weights: Any, freedom: float
    ) -> dict[str, int]:
        rows = vstack([self._rows[id(example)] for example in examples])
        # A row that is partly content counts once as each.
        regression = LogisticRegression(C=freedom, max_iter=300, tol=1e-3).fit(
            vstack([rows, rows]),
            numpy.repeat([1, 0], len(targets)),
            numpy.concatenate([weights * targets, weights * (1 - targets)]),
        )
        found = zip(self._columns.feature_names_, regression.coef_[0], strict=True)
        return {term: round(weight * 100) for term, weight in found}


def goals(examples: list[Example]) -> tuple[Any, Any]:
    """The targets and the weights of all blocks."""
    weights = numpy.concatenate([example.weights for example in examples])
    return numpy.concatenate([example.targets for example in examples]), weights / weights.mean()


def fit_vocabularies(examples: list[Example]) -> list[dict[str, Any]]:
    """The weights of names: without each fold in turn, and last from all pages."""
    paths = Regression(examples, path_terms)
    pages = Regression(examples, page_terms)
    fitted = []
    for fold in range(FOLDS + 1):
        rest = [example for example in examples if example.fold != fold]
        names = paths.fit(rest, *goals(rest), freedom=0.03)
        kinds = [
            pages.fit(rest, numpy.array([it.page.type in kind for it in rest], float), 1, 1)
            for kind in PAGE_KINDS
        ]
        fitted.append({name: [names[name], *(kind[name] for kind in kinds)] for name in names})
    return fitted


def fit_trees(examples: list[Example], vocabularies: list[dict[str, Any]]) -> list[Any]:
    # Each page is described by weights that were fitted without it, as a new page will be.
    known = [Vocabulary(weights) for weights in vocabularies]
    rows = []
    for example in examples:
        vocabulary, layout = known[example.fold], example.layout
        rows += layout.rows(vocabulary, vocabulary.page_kinds(layout.distinct_labels))
    targets, weights = goals(examples)
    data = lightgbm.Dataset(numpy.array(rows, float), targets, weight=weights)
    dump = lightgbm.train(BOOSTING, data, TREES).dump_model()
    return [compact(tree["tree_structure"]) for tree in dump["tree_info"]]


def compact(node: dict[str, Any]) -> Any:
    if "leaf_value" in node:
        return round(node["leaf_value"] * SCALE)
    limit = float(f"{node['threshold']:.5g}")
    return [node["split_feature"], limit, compact(node["left_child"]), compact(node["right_child"])]


def cross_validate(examples: list[Example], vocabularies: list[dict[str, Any]]) -> None:
    """Print the scores of the model alone, on hosts that it was not fitted to."""
    scores = defaultdict(list)
    for fold in range(FOLDS):
        trees = fit_trees([it for it in examples if it.fold != fold], vocabularies)
        classifier = Classifier({"names": vocabularies[fold], "trees": trees})
        for example in (it for it in examples if it.fold == fold):
            kept = compress(example.layout.blocks, classifier.choose(example.layout))
            text = " ".join(node.to_text() for block in kept for node in block.nodes)
            for group in ("all", example.page.type):
                scores[group].append(Overlap.of(text, example.page.main_content))
    for group, overlaps in sorted(scores.items()):
        lost = sum(overlap.is_lost for overlap in overlaps)
        print(f"{group}: F1 {fmean(it.f1 for it in overlaps):.4f}, {lost} of {len(overlaps)} lost")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the model of a page's main content.")
    parser.add_argument("pages", type=Path, help="the labelled pages, as JSON Lines")
    parser.add_argument("--cross-validate", action="store_true", help="score, and write nothing")
    arguments = parser.parse_args()
    pages = (page for page in read_pages(arguments.pages) if not page.is_held_out)
    examples = list(filter(None, map(example_of, pages)))
    vocabularies = fit_vocabularies(examples)
    if arguments.cross_validate:
        cross_validate(examples, vocabularies)
        return
    trees = fit_trees(examples, vocabularies)
    model = {"credit": CREDIT, "names": vocabularies[-1], "trees": trees}
    MODEL.write_text(json.dumps(model, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
