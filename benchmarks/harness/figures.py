"""Printing figures with their spread."""

from collections.abc import Iterable, Sequence
from statistics import median


def say(line: str) -> None:
    print(line, flush=True)


def row(label: str, *cells: str) -> None:
    say(f"  {label:<32}" + "".join(f"{cell:<26}  " for cell in cells).rstrip())


def spread(values: Iterable[float], unit: str = "", digits: int = 2) -> str:
    """The median, then the least and the most if there are several."""
    ordered = sorted(values)
    middle = f"{median(ordered):,.{digits}f}{unit}"
    if len(ordered) == 1:
        return middle
    return f"{middle} ({ordered[0]:,.{digits}f}-{ordered[-1]:,.{digits}f})"


def divided(above: Sequence[float], below: Sequence[float]) -> list[float]:
    """Each repeat's figure over the other side's figure from the same repeat."""
    return [one / other for one, other in zip(above, below, strict=True)]


def ratio(above: Sequence[float], below: Sequence[float]) -> str:
    return spread(divided(above, below), "×")
