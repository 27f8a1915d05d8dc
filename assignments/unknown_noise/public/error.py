"""What the checks expect of the error behind a noisy disagreement."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from sqkit.checking import Answer, Failure, Mistake
from sqkit.checking.expect import expect_number, on

PRECISION = 1e-6

UNCORRECTED = Mistake(
    "returns_disagreement", "Even the target disagrees with noisy labels. Take the noise out."
)
FORWARDS = Mistake("adds_noise", "You went from an error to a disagreement. Go the other way.")
WRONG_OFFSET = Mistake("wrong_offset", "How often does the target itself disagree with the labels?")
WRONG_SCALE = Mistake(
    "wrong_scale", "A flip can also hide a mistake. Count both ways to disagree with a label."
)
NEARLY = Mistake("nearly_right", "You are close. Do you round anything, or add a small constant?")
CAPS_AT_HALF = Mistake("caps_at_half", "A hypothesis can be worse than a coin.")
OUT_OF_RANGE = Mistake("folds_the_range", "A lower disagreement must never give a higher error.")


class Observed(NamedTuple):
    """The disagreement that is `seen` for an error. `again` is that for an error of `seen`."""

    eta: float
    error: float
    seen: float
    again: float


def _mistake(result: float, case: Observed) -> Mistake:
    if min(abs(result - case.error), abs(result - min(max(case.error, 0), 1))) < 0.005:
        return NEARLY
    if not 0 <= case.error <= 1:
        return OUT_OF_RANGE
    if math.isclose(result, case.seen):
        return UNCORRECTED
    if math.isclose(result, case.again):
        return FORWARDS
    if case.error > 0.5 and math.isclose(result, 0.5):
        return CAPS_AT_HALF
    return WRONG_SCALE if case.error else WRONG_OFFSET


def expect_true_errors(answer: Answer, cases: Iterable[Observed]) -> None:
    """Each error is recovered. One outside [0, 1], as a sample may suggest, may be clipped."""
    for case in cases:
        error, clipped = case.error, min(max(case.error, 0.0), 1.0)
        with on(f"disagreement = {case.seen:.6g}, η = {case.eta:g}."):
            result = expect_number(answer(case.seen, case.eta))
            if min(abs(result - error), abs(result - clipped)) > PRECISION:
                either = "" if clipped == error else f", or {clipped:g} if clipped"
                raise Failure(
                    f"The error is {error + 0:.6g}{either}. You returned {result:.6g}.",
                    _mistake(result, case),
                )
