"""What a student's code holds in place of a check's oracles and learners.

A view knows `d` and how to ask. The target, the weights, the noise rate and the counters that are
marked stay with the check.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from sqkit.arrays import Floats, Points, Query
from sqkit.examples import ExampleOracle, Sample
from sqkit.learner import SQLearner
from sqkit.oracles import StatOracle
from sqkit.queries import QueryBatch, both_labels, evaluate

Ask = Callable[..., Any]
"""Calls a method, by name, of the object behind the view."""


class StatView(StatOracle):
    """Evaluates each query here, on every point at both labels, and sends the values."""

    def __init__(self, ask: Ask, d: int, points: Points) -> None:
        self._ask = ask
        self._x, self._y = both_labels(points)
        self._open(d)

    def _answer(self, chi: Query, tau: float) -> float:
        return float(self._ask("query", evaluate(chi, self._x, self._y), tau))

    def _answer_many(self, batch: QueryBatch, tau: float) -> Floats:
        return np.array([self._answer(chi, tau) for chi in batch])


class ExampleView(ExampleOracle):
    """Asks the check for each sample."""

    def __init__(self, ask: Ask, d: int) -> None:
        self._ask = ask
        self._open(d)

    def draw(self, m: float) -> Sample:
        sample: Sample = self._ask("draw", m)
        self.drawn += sample.size
        self.calls += 1
        return sample


class LearnerView(SQLearner):
    """Has the check run its learner, which calls back to the student's oracle.

    A batch arrives one query at a time, so here each query is a round.
    """

    def __init__(self, ask: Ask) -> None:
        super().__init__(
            lambda stat, epsilon: ask("learn", stat, epsilon),
            lambda d, epsilon: ask("max_queries", d, epsilon),
            lambda d, epsilon: ask("min_tolerance", d, epsilon),
        )


class FunctionView:
    """Has the check call one of its functions."""

    def __init__(self, ask: Ask) -> None:
        self._ask = ask

    def __call__(self, *args: Any) -> Any:
        return self._ask("call", *args)
