"""The tools for a budget: the sweeps, and those that count an answer's examples."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sqkit import validate
from sqkit.checking.diagnosis import missed
from sqkit.checking.sweeps import SLACK, Axis, Use, expect_within_budget, too_fast
from sqkit.checking.verdicts import Crash, Mistake
from sqkit.examples import MAX_EXAMPLES, ExampleOracle, ExampleSource, Sample

__all__ = [
    "SLACK",
    "Axis",
    "Growth",
    "Use",
    "examples_used",
    "expect_within_budget",
    "misgrown",
    "too_fast",
    "too_slow",
]


class Meter(ExampleSource):
    """Counts the examples that were asked for, including a request too large to grant."""

    def __init__(self, examples: ExampleOracle) -> None:
        super().__init__(examples.d)
        self._examples, self.asked = examples, 0.0

    def draw(self, m: float) -> Sample:
        self.asked += min(validate.whole(m, "The sample size m"), 10**300)
        return self._examples.draw(m)


class Tally(ExampleSource):
    """Remembers the size of each draw."""

    def __init__(self, examples: ExampleOracle) -> None:
        super().__init__(examples.d)
        self._examples, self.sizes = examples, list[int]()

    def _draw(self, m: int) -> Sample:
        self.sizes.append(m)
        return self._examples.draw(m)


def examples_used(examples: ExampleOracle, call: Callable[[ExampleOracle], object]) -> float:
    """How many examples `call` asks for."""
    meter = Meter(examples)
    failure = missed(lambda: call(meter))
    if failure and not (isinstance(failure, Crash) and meter.asked > MAX_EXAMPLES):
        raise failure
    return meter.asked


@dataclass(frozen=True)
class Growth:
    """From the `mild` arguments to the `hard` ones, a right size rises to `least`·size + `plus`.

    Less is the mistake `slow`. More than `most` times the size is the mistake `fast`.
    """

    slow: Mistake
    mild: Mapping[str, Any]
    hard: Mapping[str, Any]
    least: float = 1
    plus: float = 0
    fast: Mistake | None = None
    most: float = math.inf


def too_slow(key: str, label: str) -> Mistake:
    return Mistake(f"too_slow_in_{key}", f"Your sample grows too slowly with {label}.")


def misgrown(size: Callable[..., float], growths: Iterable[Growth]) -> Mistake | None:
    """The mistake of the first parameter in which `size` does not grow as it must."""
    for each in growths:
        mild, hard = size(**each.mild), size(**each.hard)
        if hard < each.least * mild + each.plus:
            return each.slow
        if hard > each.most * mild:
            return each.fast
    return None
