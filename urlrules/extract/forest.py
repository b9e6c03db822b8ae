"""Evaluate many small decision trees at once, with a few calls into C for each column."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, count, repeat
from operator import and_, mul
from typing import Any

LEAVES = 8
"""The most leaves that a tree may have."""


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

        values: dict[int, int] = {}
        for start, tree in zip(count(0, LEAVES), trees):
            values.update(enumerate(read(tree, start), start))
        # For each binary digit, the leaves whose value has it. The last digit is the sign.
        digits = max(map(int.bit_length, values.values()))
        self._worths = [*(1 << digit for digit in range(digits)), -1 << digits]
        self._with_digit = [
            sum(1 << bit for bit, value in values.items() if value >> digit & 1)
            for digit in range(digits + 1)
        ]
        self._firsts = self._all // ((1 << LEAVES) - 1)
        columns = [ruled_out[column] for column in range(max(ruled_out, default=0) + 1)]
        self._limits = [sorted(column) for column in columns]
        self._left = [
            list(accumulate((~column[limit] for limit in limits), and_, initial=self._all))
            for column, limits in zip(columns, self._limits, strict=True)
        ]

    def scores(self, rows: Sequence[Sequence[float]]) -> list[int]:
        """The sum of the trees for each row."""
        lefts, common = [self._all] * len(rows), self._all
        columns = zip(*rows, strict=True)
        for limits, left, column in zip(self._limits, self._left, columns, strict=False):
            if column.count(column[0]) == len(column):
                common &= left[bisect_left(limits, column[0])]
            else:
                steps = map(bisect_left, repeat(limits), column)
                lefts = list(map(and_, lefts, map(left.__getitem__, steps)))
        return [self._sum(left & common) for left in lefts]

    def _sum(self, left: int) -> int:
        # Taking one from each tree's bits changes them up to the first that is set, and no further.
        reached = left & ~(left - self._firsts)
        counts = map(int.bit_count, map(reached.__and__, self._with_digit))
        return sum(map(mul, self._worths, counts))
