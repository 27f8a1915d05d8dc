"""Convicts a size just below Hoeffding's, at the one corner where that bound has no slack.

Two tosses of a fair coin agree with probability 1/2, and their mean is then off by 1/2. Given that
the first two examples agree, a right answer misses with probability at most 2·delta, however it
draws. So it misses in every one of a long row of such runs with probability below FALSE_ALARM.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator

from sqkit.checking import Answer, Failure, Mistake, missed
from sqkit.checking.evidence import FALSE_ALARM, expect_reliable
from sqkit.checking.expect import expect_number, on
from sqkit.checking.usage import SLACK
from sqkit.examples import ExampleSource, Sample
from sqkit.grid import TableQuery, all_points

_TAU, _DELTA = 0.4999, 0.447  # Hoeffding's size is 2.998 here, and three examples are enough
_RUNS = math.ceil(math.log(FALSE_ALARM / 4) / math.log(2 * _DELTA))  # so that one row convicts

JUST_TOO_FEW = Mistake(
    "just_too_few", "An estimate can miss on either side, and a size must be rounded the safe way."
)


class _Streak(ExampleSource):
    """One uniform variable and positive labels, given that the first two points are the same."""

    def __init__(self, rng: Generator) -> None:
        super().__init__(1)
        self._rng, self._side = rng, int(rng.integers(2))

    def _draw(self, m: int) -> Sample:
        same = min(m, max(2 - self.drawn, 0))
        counts = self._rng.multinomial(m - same, [0.5, 0.5])
        counts[self._side] += same
        seen, order = counts > 0, int(self._rng.integers(2**53))
        return Sample(all_points(1)[seen], np.ones(2)[seen], counts[seen], order)


def expect_enough_at_the_corner(answer: Answer, rng: Generator) -> None:
    """With tau and delta near 1/2, a fair coin is missed no more often than delta."""
    coin = TableQuery(np.array([[0.0, 1.0], [0.0, 1.0]]))

    def run() -> None:
        examples = _Streak(rng)
        estimate = expect_number(answer(examples, coin, _TAU, _DELTA))
        if abs(estimate - 0.5) > _TAU * SLACK:
            raise Failure(
                f"When the first two examples agree, your estimate from {examples.drawn:,} is off "
                f"by more than τ, in {_RUNS} runs out of {_RUNS}. They agree half of the time, "
                "which is more than δ.",
                JUST_TOO_FEW,
            )

    def row() -> None:
        if all(missed(run) for _ in range(_RUNS - 1)):
            run()

    with on(f"d = 1, τ = {_TAU:g}, δ = {_DELTA:g}; χ is a fair coin."):
        expect_reliable(answer, row, (2 * _DELTA) ** _RUNS)
