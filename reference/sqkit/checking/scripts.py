"""What a probe learner asks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqkit.checking.problems import Problem
from sqkit.grid import TableQuery

LARGEST_BATCH = 32


@dataclass(frozen=True)
class Ask:
    """A script's way to the oracle. `many`, if given, asks several queries in one message."""

    one: Callable[[TableQuery, float], float]
    many: Callable[[Sequence[TableQuery], float], list[float]] | None = None

    def __call__(self, chi: TableQuery, tau: float) -> float:
        return self.one(chi, tau)

    def each(self, queries: Sequence[TableQuery], tau: float) -> list[float]:
        """Answers to queries that are fixed in advance.

        Batches start small and grow, since a probe gives up at its first bad answer.
        """
        if self.many is None:
            return [self.one(chi, tau) for chi in queries]
        answers: list[float] = []
        while (done := len(answers)) < len(queries):
            answers += self.many(queries[done : done + min(2 + done // 2, LARGEST_BATCH)], tau)
        return answers


Script = Callable[[Ask], object]


def coin(problem: Problem) -> TableQuery:
    """A fair coin that depends on the label."""
    return TableQuery(problem.agrees ^ (np.arange(len(problem.weights)) % 2 == 0))


def repeating(problem: Problem, count: int, tau: float) -> Script:
    """The same fair coin, `count` times."""
    coins = [coin(problem)] * count
    return lambda ask: ask.each(coins, tau)


@lru_cache(maxsize=2)
def _hadamard(k: int) -> NDArray[Any]:
    return np.ones((1, 1)) if k == 0 else np.kron([[1.0, 1.0], [1.0, -1.0]], _hadamard(k - 1))


def overfitting(problem: Problem, tau: float, uses_label: bool = True) -> Script:
    """2^k fair coins, whose errors reveal how one sample departs from the distribution.

    The last query then adds up every departure with the same sign.
    """
    rows = _hadamard(problem.k)[1:]
    base = problem.agrees if uses_label else np.ones_like(problem.agrees)
    coins = [TableQuery(base ^ (row < 0)) for row in rows]

    def script(ask: Ask) -> None:
        errors = np.array(ask.each(coins, tau)) - 0.5
        ask(TableQuery(base ^ (errors @ rows < 0)), tau)

    return script
