"""What the checks of `unknown_noise` expect of the error behind a noisy disagreement."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from sqkit.checking import Answer, Failure, Mistake
from sqkit.checking.expect import expect_number, on
from sqkit.checking.problems import Problem
from sqkit.grid import TableConcept, TableQuery

PRECISION = 1e-6

UNCORRECTED = Mistake(
    "returns_disagreement", "Even the target disagrees with noisy labels. Take the noise out."
)
FORWARDS = Mistake("adds_noise", "You went from an error to a disagreement. Go the other way.")
WRONG_OFFSET = Mistake("wrong_offset", "How often does the target itself disagree with the labels?")
WRONG_SCALE = Mistake(
    "wrong_scale", "A flip can also hide a mistake. Count both ways to disagree with a label."
)
OUT_OF_RANGE = Mistake("folds_the_range", "A lower disagreement must never give a higher error.")


def _disagreement(error: float, eta: float) -> float:
    """Measured on two points, for a hypothesis that is wrong on the first."""
    problem = Problem(TableConcept([1, 1]), np.array([error, 1 - error]))
    return problem.mean(TableQuery(problem.agrees ^ [False, True]), eta)


def _mistake(result: float, error: float, eta: float) -> Mistake:
    seen = _disagreement(error, eta)
    if not 0 <= error <= 1:
        return OUT_OF_RANGE
    if math.isclose(result, seen):
        return UNCORRECTED
    if math.isclose(result, _disagreement(seen, eta)):
        return FORWARDS
    return WRONG_SCALE if error else WRONG_OFFSET


def expect_true_errors(answer: Answer, rates: Iterable[float], errors: Iterable[float]) -> None:
    """Each error is recovered. One outside [0, 1], as a sample may suggest, may be clipped."""
    errors = [0.0, *errors, 1.0]
    for eta in rates:
        for error in [*errors, -eta / 2, 1 + eta / 2]:
            seen, clipped = _disagreement(error, eta), min(max(error, 0.0), 1.0)
            with on(f"disagreement = {seen:.6g}, η = {eta:g}."):
                result = expect_number(answer(seen, eta))
                if min(abs(result - error), abs(result - clipped)) > PRECISION:
                    either = "" if clipped == error else f", or {clipped:g} if clipped"
                    raise Failure(
                        f"The error is {error + 0:.6g}{either}. You returned {result:.6g}.",
                        _mistake(result, error, eta),
                    )
