"""A task's ranges, declared once: the handout prints them, and the checks visit their ends."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any


@dataclass(frozen=True)
class Range:
    """The values of one parameter, both ends included. `symbol` is LaTeX."""

    name: str
    symbol: str
    low: float
    high: float

    def __str__(self) -> str:
        return rf"${_latex(self.low)} \le {self.symbol} \le {_latex(self.high)}$"


def _latex(number: float) -> str:
    power = round(math.log10(number)) if number > 0 else 0
    return (
        f"10^{{{power}}}"
        if abs(power) > 3 and float(number) == float(f"1e{power}")
        else f"{number:g}"
    )


def corners(
    ranges: Sequence[Range], where: Callable[..., bool] = lambda **_: True, pairs: bool = False
) -> list[dict[str, Any]]:
    """Each combination of ends that `where` allows, by name. With `pairs`, only enough of them
    for each two ends to meet.
    """
    every = product(*([(each.name, each.low), (each.name, each.high)] for each in ranges))
    allowed = [corner for corner in every if where(**dict(corner))]
    if not pairs or len(ranges) < 3:
        return [dict(corner) for corner in allowed]
    left, chosen = {pair for corner in allowed for pair in combinations(corner, 2)}, []
    while left:
        chosen.append(max(allowed, key=lambda corner: len(left & {*combinations(corner, 2)})))
        left -= {*combinations(chosen[-1], 2)}
    return [dict(corner) for corner in chosen]
