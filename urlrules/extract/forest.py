"""Evaluate many small decision trees at once, with a few calls into C for each row."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import and_, getitem
from typing import Any

LEAVES = 8
"""The most leaves that a tree may have: one for each bit of a byte."""


class Forest:
    """A sum of decision trees. A tree is a whole number, or `[column, limit, low, high]`.

    Each leaf is a bit of one long number. A value above a limit rules out the leaves under `low`,
    and the first leaf of a tree that no column rules out is the one that a walk would reach.
    """

    def __init__(self, trees: Sequence[Any]) -> None:
        self._all = (1 << LEAVES * len(trees)) - 1
        ruled_out: dict[int, dict[float, int]] = defaultdict(lambda: defaultdict(int))

        def read(tree: Any, bit: int) -> list[int]:
            if isinstance(tree, int):
                return [tree]
            column, limit, low, high = tree
            leaves = read(low, bit)
            ruled_out[column][limit] |= ((1 << len(leaves)) - 1) << bit
            return leaves + read(high, bit + len(leaves))

        self._values = [_by_lowest_bit(read(tree, LEAVES * at)) for at, tree in enumerate(trees)]
        columns = [ruled_out[column] for column in range(max(ruled_out, default=0) + 1)]
        self._limits = [sorted(column) for column in columns]
        self._left = [
            list(accumulate((~column[limit] for limit in limits), and_, initial=self._all))
            for column, limits in zip(columns, self._limits, strict=True)
        ]

    def score(self, row: Sequence[float]) -> int:
        left: int = reduce(and_, map(getitem, self._left, map(bisect_left, self._limits, row)))
        return sum(map(getitem, self._values, left.to_bytes(len(self._values), "little")))


def _by_lowest_bit(leaves: list[int]) -> list[int]:
    """For each byte, the leaf at its lowest set bit."""
    values = [0] * (1 << LEAVES)
    for bit, leaf in enumerate(leaves):
        values[1 << bit :: 2 << bit] = [leaf] * (len(values) >> bit + 1)
    return values
