"""An SQ learner, with the limits that a reduction needs to know in advance."""

from __future__ import annotations

from collections.abc import Callable

from sqkit import validate
from sqkit.arrays import Concept
from sqkit.errors import ArgumentError
from sqkit.oracles import StatOracle


class SQLearner:
    """`learn(stat, epsilon)`, which returns a hypothesis with error at most epsilon.

    Each limit is a function of (d, epsilon). `max_rounds` counts calls of `query` and
    `query_many`, which is how many samples a simulation needs; by default it is `max_queries`.
    """

    def __init__(
        self,
        learn: Callable[[StatOracle, float], Concept],
        max_queries: Callable[[int, float], int],
        min_tolerance: Callable[[int, float], float],
        max_rounds: Callable[[int, float], int] | None = None,
    ) -> None:
        if not all(map(callable, (learn, max_queries, min_tolerance, max_rounds or learn))):
            raise ArgumentError(
                "SQLearner takes functions: learn(stat, epsilon), and each limit as a function "
                "of (d, epsilon), such as lambda d, epsilon: 2 * d."
            )
        self._learn, self._max_queries, self._min_tolerance = learn, max_queries, min_tolerance
        self._max_rounds = max_rounds or max_queries

    def __call__(self, stat: StatOracle, epsilon: float) -> Concept:
        if not hasattr(stat, "query"):
            raise ArgumentError(
                f"An SQ learner needs a STAT oracle, not a {type(stat).__name__}. "
                "Build one with SimulatedOracle(d, answer)."
            )
        return self._learn(stat, validate.fraction(epsilon, "epsilon"))

    def max_queries(self, d: int, epsilon: float) -> int:
        """The most queries that one run asks, if every answer is within its tolerance."""
        return validate.whole(self._max_queries(*_checked(d, epsilon)), "max_queries")

    def min_tolerance(self, d: int, epsilon: float) -> float:
        """The smallest tolerance that one run asks with."""
        return validate.tolerance(self._min_tolerance(*_checked(d, epsilon)), "min_tolerance")

    def max_rounds(self, d: int, epsilon: float) -> int:
        """The most calls to the oracle in one run, counting a batch as one."""
        return validate.whole(self._max_rounds(*_checked(d, epsilon)), "max_rounds")


def _checked(d: int, epsilon: float) -> tuple[int, float]:
    return validate.whole(d, "d", least=1), validate.fraction(epsilon, "epsilon")
