"""Printing the cost of one job on several sides."""

from collections.abc import Mapping, Sequence

from benchmarks.harness.bench import OURS, net_cpu
from benchmarks.harness.figures import ratio, row, spread
from benchmarks.harness.process import Run


def print_costs(runs: Mapping[str, Sequence[Run]], start_ups: Mapping[str, float]) -> None:
    cpu = {side: net_cpu(runs[side], start_ups[side]) for side in runs}
    memory = {side: [run.megabytes for run in runs[side]] for side in runs}
    row("", "CPU", "peak memory")
    for side in runs:
        row(side, spread(cpu[side], " s"), spread(memory[side], " MB", 0))
        if side != OURS:
            row("  over urlrules", ratio(cpu[side], cpu[OURS]), ratio(memory[side], memory[OURS]))
