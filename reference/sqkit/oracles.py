"""The STAT oracle, and oracles that stand in for it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sqkit import validate
from sqkit.arrays import Concept, Floats, PointFunction, Query, Seed
from sqkit.distributions import Distribution, require_distribution
from sqkit.errors import ArgumentError, LimitError
from sqkit.queries import (
    ROUNDING,
    QueryBatch,
    both_labels,
    correlational,
    evaluate,
    in_unit_range,
    labels_of,
    one_per_row,
)

Answers = str | Callable[[float, float], float]

ANSWERS = ("exact", "random", "rounding", "adversarial", "up", "down")

_JUST_INSIDE = 1 - 1e-9


class StatOracle:
    """Answers a query with a number within tau of E[chi(x, c(x))].

    `answers` says which such number: "exact"; "random", uniform over the interval; "rounding", the
    nearest multiple of 2·tau; "up" or "down", just inside one end; "adversarial", just inside an
    end chosen at random; or a function (value, tau) -> answer, which is held to the interval.

    `queries` and `smallest_tau` record its use. Passing `max_queries` or `min_tolerance` makes
    going beyond them an error.
    """

    def __init__(
        self,
        concept: Concept,
        distribution: Distribution,
        answers: Answers = "exact",
        rng: Seed = None,
        *,
        max_queries: int | None = None,
        min_tolerance: float | None = None,
    ) -> None:
        if not callable(answers) and answers not in ANSWERS:
            raise ArgumentError(f"answers must be a function or one of {', '.join(ANSWERS)}.")
        listed = require_distribution(distribution).listed()
        positive = labels_of(concept, listed.points) > 0
        # A query sees every point with both labels, so its arguments say nothing of the concept.
        self._x, self._y = both_labels(listed.points)
        self._weights = np.concatenate([listed.weights * ~positive, listed.weights * positive])
        self._answers, self._rng = answers, np.random.default_rng(rng)
        self._open(listed.d, max_queries, min_tolerance)

    def _open(self, d: int, most: int | None = None, finest: float | None = None) -> None:
        self.d, self.queries, self.smallest_tau = d, 0, math.inf
        self._most = math.inf if most is None else validate.whole(most, "max_queries")
        self._finest = 0.0 if finest is None else validate.tolerance(finest, "min_tolerance")

    def query(self, chi: Query, tau: float) -> float:
        """A number within tau of the mean of `chi(x, y)`, whose values lie in [0, 1]."""
        return self._answer(chi, self._admit(1, tau))

    def query_many(self, queries: Iterable[Query], tau: float) -> Floats:
        """The answers to several queries that are fixed together. Each counts as one query."""
        batch = queries if isinstance(queries, QueryBatch) else QueryBatch(queries)
        if not len(batch):
            return np.zeros(0)
        return self._answer_many(batch, self._admit(len(batch), tau))

    def correlation(self, phi: PointFunction, tau: float) -> float:
        """A number within tau of E[phi(x)·c(x)], for phi in [-1, 1]. It asks with tau / 2."""
        return 2 * self.query(correlational(phi), validate.tolerance(tau) / 2) - 1

    def _admit(self, count: int, tau: float) -> float:
        tau = validate.tolerance(tau)
        if tau < self._finest * (1 - ROUNDING):
            raise LimitError(
                f"This oracle needs tau ≥ {self._finest:g}, and you asked with {tau:g}. "
                "Find the largest tolerance that your argument allows."
            )
        if self.queries + count > self._most:
            raise LimitError(
                f"This oracle answers {self._most} queries, and you have asked for more. "
                "Keep answers that you need twice."
            )
        self.queries += count
        if tau < self.smallest_tau:
            self.smallest_tau = tau
        return tau

    def _answer(self, chi: Query, tau: float) -> float:
        return self._blur(float(evaluate(chi, self._x, self._y) @ self._weights), tau)

    def _answer_many(self, batch: QueryBatch, tau: float) -> Floats:
        means = np.zeros(len(batch))
        step = max(1, 4_000_000 // len(batch))  # rows at a time, to bound memory
        for start in range(0, len(self._x), step):
            rows = slice(start, start + step)
            means += batch.values(self._x[rows], self._y[rows]) @ self._weights[rows]
        return np.array([self._blur(float(mean), tau) for mean in means])

    def _query_values(self, values: NDArray[Any], tau: float) -> float:
        """`query`, for a chi that has been evaluated elsewhere on `_x` and `_y`."""
        values = in_unit_range(one_per_row(values, len(self._x), "A query"))
        return self._blur(float(self._weights.dot(values)), self._admit(1, tau))

    def _blur(self, value: float, tau: float) -> float:
        reach, answer = tau * _JUST_INSIDE, value
        match self._answers:
            case "random":
                answer = value + reach * (2 * self._rng.random() - 1)
            case "rounding":
                answer = value - math.remainder(value, 2 * tau)
            case "adversarial":
                answer = value + (reach if self._rng.random() < 0.5 else -reach)
            case "up":
                answer = value + reach
            case "down":
                answer = value - reach
            case choose if callable(choose):
                answer = validate.real(choose(value, tau), "The answer")
        answer = min(max(answer, value - reach), value + reach)
        if abs(answer - value) > tau:  # tau is finer than a float's spacing
            answer = value
        return min(max(answer, 0.0), 1.0)

    def __repr__(self) -> str:
        return f"a STAT oracle with d = {self.d} that has answered {self.queries:,} queries"


class SimulatedOracle(StatOracle):
    """A STAT oracle whose `query(chi, tau)` is `answer(chi, tau)`, clipped to [0, 1].

    `answer_many(batch, tau)`, if given, answers `query_many` in one go.
    """

    def __init__(
        self,
        d: int,
        answer: Callable[[Query, float], float],
        *,
        answer_many: Callable[[QueryBatch, float], ArrayLike] | None = None,
        max_queries: int | None = None,
        min_tolerance: float | None = None,
    ) -> None:
        if not callable(answer):
            raise ArgumentError(
                "answer must be a function of (chi, tau), such as lambda chi, tau: ..., "
                f"not a {type(answer).__name__}."
            )
        self._one, self._many = answer, answer_many
        self._open(validate.whole(d, "d", least=1), max_queries, min_tolerance)

    def _answer(self, chi: Query, tau: float) -> float:
        answer = validate.real(self._one(chi, tau), "What answer(chi, tau) returns")
        return min(max(answer, 0.0), 1.0)

    def _answer_many(self, batch: QueryBatch, tau: float) -> Floats:
        if self._many is None:
            return np.array([self._answer(chi, tau) for chi in batch])
        answers = one_per_row(self._many(batch, tau), len(batch), "answer_many")
        return np.clip(answers.astype(np.float64), 0.0, 1.0)
