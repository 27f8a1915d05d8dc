"""Lists of hypotheses to select from, whose errors are known by construction."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sqkit.checking import Answer, Failure, Mistake
from sqkit.checking import estimator_mistakes as diagnose
from sqkit.checking.expect import on, predictions
from sqkit.checking.problems import Problem
from sqkit.checking.usage import SLACK
from sqkit.examples import ExampleOracle
from sqkit.grid import TableConcept

NOT_GIVEN = Mistake("not_a_candidate", "Return one of the hypotheses in the list, unchanged.")
TRUSTS_BOUND = Mistake(
    "takes_eta_max_for_eta",
    "It works when η = η_max. With less noise, what do you make of two low disagreements?",
)
NEEDS_A_GOOD_ONE = Mistake(
    "assumes_a_good_hypothesis", "Even the best hypothesis may have a large error. Compare them."
)
OVERLOOKS = Mistake("overlooks_a_hypothesis", "Does every hypothesis in the list get its chance?")


@dataclass(frozen=True)
class Shortlist:
    """Hypotheses to choose from. Row i of `wrong` marks the points that hypothesis i gets wrong."""

    problem: Problem
    wrong: NDArray[np.bool_]
    epsilon: float = 0.1
    delta: float = 1e-3
    eta: float = 0.2
    eta_max: float = 0.2

    def __str__(self) -> str:
        errors = ", ".join(f"{error:.4g}" for error in self.wrong[:6] @ self.problem.weights)
        return (
            f"d = {self.problem.d}, K = {len(self.wrong)}, ε = {self.epsilon:g}, "
            f"δ = {self.delta:g}, η = {self.eta:g}, η_max = {self.eta_max:g}; "
            f"the errors are {errors}{', …' * (len(self.wrong) > 6)}."
        )

    def put(self, answer: Answer, examples: ExampleOracle) -> object:
        """Call the answer. The first hypothesis is a bare function, as any of them may be."""
        first, *rest = (TableConcept(self.problem.target.table ^ row) for row in self.wrong)
        given: list[Any] = [first.__call__, *rest]
        if self.problem.rest:
            given = [self.problem.only_here(each, 1) for each in given]
        return answer(given, examples, self.epsilon, self.delta, self.eta_max)

    def trial(self, answer: Answer, examples: ExampleOracle) -> None:
        """One run, which raises `Failure` unless the choice is within epsilon of the best."""
        with on(str(self)):
            labels = predictions(self.put(answer, examples), self.problem.points)
            wrong = (labels > 0) != self.problem.target.table
            if not (self.wrong == wrong).all(axis=1).any():
                raise Failure("Your result is none of the hypotheses given.", NOT_GIVEN)
            error, best = wrong @ self.problem.weights, min(self.wrong @ self.problem.weights)
            if error > best + self.epsilon * SLACK:
                raise Failure(
                    f"From {examples.drawn:,} examples you chose one with error {error:.4g}, "
                    f"more than ε above the best, {best:.4g}."
                )


def nested(errors: Sequence[float], rng: Generator, salt: int = 0) -> Shortlist:
    """Hypotheses with these errors, each wrong wherever a better one is."""
    levels = np.unique([0, *errors])
    weights = np.zeros(8)
    weights[: len(levels) - 1] = np.diff(levels)
    weights[len(levels) - 1 :] = (1 - levels[-1]) / (9 - len(levels))
    wrong = np.arange(8) < np.searchsorted(levels, errors)[:, None]
    return Shortlist(Problem(TableConcept(rng.permutation(8) % 2), weights, salt), wrong)


def opposites(epsilon: float, rng: Generator) -> Shortlist:
    """Two hypotheses that differ everywhere, just over epsilon apart: the hardest pair to rank."""
    weights = (1 + np.array([1, -1]) * epsilon * 1.001) / 2
    problem = Problem(TableConcept(rng.permutation(2)), weights)
    return Shortlist(problem, np.eye(2, dtype=np.bool_), epsilon)


def at_corner(end: Mapping[str, Any], eta: float, rng: Generator) -> Shortlist:
    """One hypothesis, in a random place, is just over epsilon better than all the others."""
    pair = opposites(end["epsilon"], rng)
    wrong = pair.wrong[(np.arange(end["K"]) == rng.choice([0, end["K"] - 1])).astype(int)]
    problem = replace(pair.problem, salt=end["d"] - 1)
    return Shortlist(problem, wrong, end["epsilon"], end["delta"], eta, end["eta_max"])


def crowd(count: int, rng: Generator) -> Shortlist:
    """One hypothesis is just over epsilon better than each of many rivals, which err apart."""
    epsilon, size = 0.1, 256
    halves = np.array([rng.permutation(size // 2) < size // 4 for _ in range(count - 1)])
    wrong = np.vstack([np.arange(size) < size // 2, np.hstack([halves, ~halves])])
    light = (0.5 - 1.001 * epsilon) / (size // 2)
    weights = np.where(wrong[0], light, 2 / size - light)
    problem = Problem(TableConcept(rng.permutation(size) % 2), weights)
    return Shortlist(problem, rng.permutation(wrong), epsilon, 0.5, 0.0, 0.0)


def staircases(rng: Generator) -> Iterator[Shortlist]:
    """Many hypotheses a small step apart, which differ only on the first points or the last."""
    problem = Problem.random(9, rng)
    wrong = np.arange(512) < 3 * np.arange(1, 41)[:, None]
    for order in (1, -1):
        yield Shortlist(problem, wrong[::order, ::order])


def easy(rng: Generator) -> Iterator[tuple[Shortlist, Mistake]]:
    """Choices that any real attempt gets right, and no fixed position does."""
    for errors in ([0.9, 0.0], [0.0, 0.9]):
        yield replace(nested(errors, rng), eta=0.0, eta_max=0.0), OVERLOOKS


def varied(rng: Generator) -> Iterator[tuple[Shortlist, Mistake]]:
    """Each choice adds one difficulty to those before it, which names the mistake."""
    yield from easy(rng)
    # The best hypothesis is wrong on more points than its rival, but on lighter ones.
    weights = np.array([0.3, 0.3, 0.3, 0.06, 0.01, 0.01, 0.01, 0.01])
    wrong = np.array([np.arange(8) == 0, np.arange(8) > 3])
    lopsided = Shortlist(Problem(Problem.random(3, rng).target, weights), wrong)
    yield replace(lopsided, eta=0.0, eta_max=0.0), diagnose.IGNORES_COUNTS
    yield nested([0.05], rng), OVERLOOKS
    for best in range(3):
        yield nested(np.roll([0.0, 0.3, 0.45], best).tolist(), rng), OVERLOOKS
    for errors in ([0.45, 0.3, 0.45, 0.45], [0.95, 0.6, 0.8]):
        yield nested(errors, rng), NEEDS_A_GOOD_ONE
    steps = [0.36, 0.27, 0.18, 0.09, 0.0]  # each is within epsilon of the next
    for errors in (steps, steps[::-1], [0.11, 0.11, 0.0, 0.0]):
        yield nested(errors, rng), OVERLOOKS
    for eta in (0.0, 0.1):
        yield replace(nested([0.3, 0.02, 0.25], rng), eta=eta, eta_max=0.4), TRUSTS_BOUND
