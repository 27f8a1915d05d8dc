"""For tasks in which the student is the opponent. The judge runs the victim, and checks each move.

An attack on an SQ learner is a target, a distribution and a way of answering. That is "exact",
"up", "down", or a function of (true value, tau).
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqkit.arrays import Concept, Floats, Query
from sqkit.checking.conversation import Answer
from sqkit.checking.expect import expect_number, is_function, kind_of, shown, wrong_type
from sqkit.checking.mistakes import WRONG_TYPE
from sqkit.checking.own_types import Oracle
from sqkit.checking.usage import SLACK
from sqkit.checking.verdicts import Failure, Mistake, NumberLine
from sqkit.concepts import Conjunction
from sqkit.distributions import Distribution, FiniteDistribution, UniformDistribution, error
from sqkit.errors import ArgumentError, LimitError
from sqkit.grid import TableQuery
from sqkit.oracles import SimulatedOracle, StatOracle
from sqkit.queries import QueryBatch, evaluate

__all__ = ["AttackResult", "BlackBox", "Refereed", "expect_broken", "expect_world", "played"]

MOST_POINTS = 4096
ILLEGAL = Mistake("illegal_answer", "An oracle must keep each answer within τ of the true value.")

_PUSHES = {"exact": 0, "up": 1, "down": -1}

Victim = Callable[[StatOracle, float], Concept]


def expect_world(
    target: Any, distribution: Any, d: int | None = None
) -> tuple[Conjunction, FiniteDistribution]:
    """A student's target and distribution, if they fit each other, and `d` if that is given."""
    if not isinstance(target, Conjunction):
        raise Failure(f"The target should be a Conjunction, not {kind_of(target)}.", WRONG_TYPE)
    if not isinstance(distribution, Distribution):
        message = f"The distribution should be a FiniteDistribution, not {kind_of(distribution)}."
        raise Failure(message, WRONG_TYPE)
    if (distribution.support_size or math.inf) > MOST_POINTS:
        raise Failure(f"A distribution may have at most {MOST_POINTS:,} points.", WRONG_TYPE)
    if d not in (None, distribution.d):
        raise Failure(f"Your points have {distribution.d} variables, and need {d}.", WRONG_TYPE)
    if any(literal.index >= distribution.d for literal in target.literals):
        raise Failure("Your target has a variable that your points lack.", WRONG_TYPE)
    return target, distribution.listed()


def _spelt(concept: object) -> str:
    return "the empty conjunction" if concept == Conjunction() else shown(concept, 50)


@dataclass
class AttackResult:
    """One run of a victim under an attack. `answers` has each true value, with what was said."""

    target: Conjunction
    distribution: FiniteDistribution
    epsilon: float
    answers: list[tuple[float, float]] = field(default_factory=list)
    hypothesis: Any = None
    error: float = 0.0

    @property
    def is_broken(self) -> bool:
        return self.error > self.epsilon * SLACK

    def __str__(self) -> str:
        return (
            f"Your target is {_spelt(self.target)}. The learner returns "
            f"{_spelt(self.hypothesis)}, whose error is {self.error:.4g}."
        )

    @property
    def picture(self) -> NumberLine:
        """Masses, answers and the error are all probabilities, so they share one axis."""
        low = math.floor(math.log10(self.epsilon / (20 * self.distribution.d)))
        weights, positive = self.distribution.weights, self.target.holds(self.distribution.points)

        def logs(values: Iterable[float]) -> list[float]:
            return sorted({round(math.log10(max(value, 10.0**low)), 2) for value in values})

        at, reached = math.log10(self.epsilon), logs([self.error])
        return NumberLine(
            "Your attack, on a logarithmic scale. A dot may stand for several equal values.",
            *(low, 0),
            ticks=[(low, f"≤ {10.0**low:g}"), (at, "ε"), (0, "1")],
            zones=[(at, 0, "above ε, where the error must be")],
            rows=[
                ("positive points", logs(weights[positive & (weights > 0)]), []),
                ("negative points", logs(weights[~positive & (weights > 0)]), []),
                ("true values", logs(value for value, _ in self.answers), []),
                ("your answers", logs(said for _, said in self.answers), []),
                ("the error", reached, []) if self.is_broken else ("the error", [], reached),
            ],
        )


def played(victim: Victim, attack: Any, d: int, epsilon: float) -> AttackResult:
    """Run `victim(stat, epsilon)` under a student's attack. An illegal attack fails the check."""
    if not isinstance(attack, tuple | list) or len(attack) != 3:
        raise wrong_type("an attack: (target, distribution, way of answering)", attack)
    outcome, way = AttackResult(*expect_world(attack[0], attack[1], d), epsilon), attack[2]
    if not (way in _PUSHES if isinstance(way, str) else is_function(way)):
        message = 'The way of answering should be "exact", "up", "down" or a function.'
        raise Failure(message, WRONG_TYPE)
    truth = StatOracle(outcome.target, outcome.distribution)

    def reply(chi: Query, tau: float) -> float:
        value = truth.query(chi, tau)
        said = (
            value + _PUSHES[way] * tau if isinstance(way, str) else expect_number(way(value, tau))
        )
        if abs(said - value) > tau * SLACK + 1e-15:
            raise Failure(
                f"Query {truth.queries} has the value {value:.6g} and τ = {tau:.6g}, and you "
                f"answer {said:.6g}.",
                ILLEGAL,
            )
        said = min(max(said, value - tau), value + tau)  # rounding must not decide an attack
        outcome.answers.append((value, said))
        return said

    outcome.hypothesis = victim(SimulatedOracle(d, reply), epsilon)
    outcome.error = error(outcome.hypothesis, outcome.target, outcome.distribution)
    return outcome


def expect_broken(
    answer: Answer,
    outcome: AttackResult,
    blame: Callable[[AttackResult], Mistake | None] | None = None,
) -> None:
    """The error is above epsilon. The first attack of a check is drawn even if it works."""
    if not outcome.is_broken:
        message = f"{outcome} It must be above ε."
        raise Failure(message, blame(outcome) if blame else None, outcome.picture)
    answer.picture = answer.picture or outcome.picture


class BlackBox(Oracle):
    """A learner that a student's code may run `left` more times, and never read."""

    offers = ("run", "left")

    def __init__(self, victim: Victim, d: int, epsilon: float, runs: int) -> None:
        self._victim, self._d, self._epsilon, self.left = victim, d, epsilon, runs

    def run(self, target: Any, distribution: Any, way: Any) -> Any:
        """The learner's hypothesis under this attack."""
        if not self.left:
            raise LimitError("You have used all of your runs. learner.left counts them.")
        self.left -= 1
        try:
            return played(
                self._victim, (target, distribution, way), self._d, self._epsilon
            ).hypothesis
        except Failure as failure:
            if type(failure) is not Failure:
                raise
            raise ArgumentError(failure.message) from None


class Refereed(StatOracle):
    """A student's queries, on uniform points that are all positive, are put to `simulate`.

    It gets each as a table, so a query cannot see its sample. `errors` has how far off each answer
    was, in multiples of the tolerance that it was asked with.
    """

    def __init__(
        self, d: int, simulate: Callable[[Query], float], tau: float, queries: int
    ) -> None:
        cube = UniformDistribution(d)
        super().__init__(Conjunction(), cube, max_queries=queries, min_tolerance=tau)
        self._simulate, self.errors = simulate, list[float]()

    def _simulated(self, values: NDArray[Any], tau: float) -> float:
        said = self._simulate(TableQuery(values.reshape(2, -1)))
        self.errors.append((said - float(self._weights.dot(values))) / tau)
        return said

    def _query_values(self, values: NDArray[Any], tau: float) -> float:
        super()._query_values(values, tau)
        return self._simulated(values, tau)

    def _answer(self, chi: Query, tau: float) -> float:
        return self._simulated(evaluate(chi, self._x, self._y), tau)

    def _answer_many(self, batch: QueryBatch, tau: float) -> Floats:
        return np.array([self._answer(chi, tau) for chi in batch])
