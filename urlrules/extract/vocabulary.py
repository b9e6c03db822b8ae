"""How much the words in an element's class, id and role speak for content, as learned weights."""

import re
from collections.abc import Collection
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

from turbohtml import Element, Node

_NAME = re.compile(r"[A-Z]?[a-z]{2,}")
_LONGEST_LABEL = 160


def label_of(node: Node) -> str:
    """The tag, and then what the markup calls the element."""
    if type(node) is not Element:
        return "p"
    attr = node.attr
    is_hidden = (
        attr("hidden") is not None
        or attr("aria-hidden") == "true"
        or "none" in (attr("style") or "")
    )
    names = f"{attr('role', '')} {attr('itemprop', '')} {attr('class', '')} {attr('id', '')}"
    return f"{node.tag} {'hidden' if is_hidden else ''} {names}"[:_LONGEST_LABEL]


def names_in(label: str) -> set[str]:
    tag, _, names = label.partition(" ")
    return {f"<{tag}", *map(str.lower, _NAME.findall(names))}


def damping(count: int) -> float:
    """What a sum of so many weights is divided by, so that a long list does not drown the rest."""
    return sqrt(count + 1)


class PageKinds(NamedTuple):
    """How much a page's names speak for each kind of page."""

    article: float
    forum: float
    shop: float


class Vocabulary:
    """Scores labels. The weights are whole numbers, so that no sum depends on its order.

    A name has four: for content, and for the page being an article, a forum or a shop.
    """

    def __init__(self, names: dict[str, list[int]]) -> None:
        self._names = names
        self._weigh = lru_cache(maxsize=4096)(self._weights_of)

    def naming(self, label: str) -> int:
        return self._weigh(label)[0]

    def page_kinds(self, labels: Collection[str]) -> PageKinds:
        _, *kinds = zip(*map(self._weigh, labels), strict=True)
        return PageKinds(*(sum(kind) / damping(len(labels)) for kind in kinds))

    def _weights_of(self, label: str) -> tuple[int, int, int, int]:
        names = names_in(label)
        content = article = forum = shop = 0
        for weights in filter(None, map(self._names.get, names)):
            content += weights[0]
            article += weights[1]
            forum += weights[2]
            shop += weights[3]
        return round(content / damping(len(names))), article, forum, shop
