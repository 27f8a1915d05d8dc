"""The referee of a game between a check's SQ learner and a student's adversary.

The adversary never holds the learner. It gets each query once, in turn, and its answer is on
record before the next is chosen. So it cannot rerun, rewind, cut short or inspect the learner.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqkit.arrays import Concept
from sqkit.checking import Answer, Failure, Foreign, Mistake, diagnosed, mistakes
from sqkit.checking.expect import expect_number, kind_of, on, wrong_type
from sqkit.fourier import most_ruled_out
from sqkit.grid import all_points

from .queries import MOST_VARIABLES, GapQuery
from .systems import expect_parity, spelt

FAR = 0.25
"""Two parities differ on half of the points, so no hypothesis is nearer than this to both."""

ROUNDING = 1e-9
MOST_QUERIES = 100
LIMITS = (
    rf"A game has at most $\min({MOST_QUERIES}, 4^{{{MOST_VARIABLES + 1} - d}})$ queries, "
    r"each with $\tau \le 1$. That keeps a game short, even with Python loops. "
    rf"An answer may exceed its tolerance by $10^{{{math.log10(ROUNDING):.0f}}}$, for rounding."
)

FITS_NO_PARITY = Mistake(
    "answer_fits_no_parity",
    "One of your answers is legal for no parity at all. Which value are nearly all parities "
    "close to, for that query?",
)
GIVES_AWAY = Mistake(
    "answers_give_too_much_away",
    "Your answers left fewer than two parities, so the game was lost before you named one. Which "
    "answer suits nearly all of them? You need no target in mind to give it.",
)

Learner = Callable[["Game"], Concept]


class Game:
    """One game on d variables. `budget` is what the learner has left of its 2^d - 2."""

    def __init__(self, answer: Answer, d: int) -> None:
        self.d, self.budget = d, 2**d - 2
        self._fits = np.ones(1 << d, dtype=np.bool_)
        self._record: list[tuple[GapQuery, float, float]] = []
        self._answer, self._name_target = _two_functions(answer(d))

    @property
    def fitting(self) -> NDArray[np.intp]:
        """The numbers of the parities for which every answer so far was legal."""
        return self._fits.nonzero()[0]

    def affords(self, tau: float) -> bool:
        """Whether the learner may ask one more query with this tolerance."""
        most = min(MOST_QUERIES, 1 << 2 * (MOST_VARIABLES + 1 - self.d))
        return most_ruled_out(tau) <= self.budget and len(self._record) < most

    def ask(self, query: GapQuery, tau: float) -> None:
        """Put one query to the adversary. What its answer reveals is in `fitting`."""
        if not self.affords(tau):
            raise ValueError("The learner broke the promise that the task makes.")
        self.budget -= most_ruled_out(tau)
        with on(f"Query {len(self._record) + 1} has τ = {tau:.10g}, and is {query.about}."):
            said = expect_number(self._answer(query.chi, tau))
            legal = abs(query.blind + query.gaps - said) <= tau + ROUNDING
            if not legal.any():
                raise Failure(
                    f"You answer {said:.6g}, and no parity's value is within τ of that.",
                    FITS_NO_PARITY,
                )
            self._fits &= legal
            if not self._fits.any():
                raise Failure(
                    f"You answer {said:.6g}, and now no parity fits all of your answers.",
                    GIVES_AWAY,
                )
        self._record.append((query, tau, said))

    def finish(self, hypothesis: Concept) -> None:
        """Have the adversary name its target, and hold it to the record."""
        count = len(self.fitting)
        with (
            on(
                f"The learner asks {len(self._record)} queries, and your answers fit {count} of "
                f"the {1 << self.d} parities. Its hypothesis is {spelt(hypothesis)}."
            ),
            diagnosed(GIVES_AWAY, refining=[None] if count < 2 else []),
        ):
            self._judge(self._name_target(hypothesis), hypothesis)

    def _judge(self, named: Any, hypothesis: Concept) -> None:
        target = expect_parity(named, self.d)
        s = sum(1 << (self.d - 1 - i) for i in target.indices)
        for number, (query, tau, said) in enumerate(self._record, start=1):
            value = query.blind + query.gaps[s]
            if abs(value - said) > tau + ROUNDING:
                raise Failure(
                    f"You name {spelt(target)}. Under it, query {number} has the value "
                    f"{value:.10g}, but you answered {said:.6g}, with τ = {tau:.10g}.\n"
                    f"That was {query.about}."
                )
        x = all_points(self.d)
        error = float((hypothesis(x) != target(x)).mean())
        if error < FAR:
            raise Failure(
                f"You name {spelt(target)}. Against it the hypothesis has error {error:.4g}, "
                "and must have at least 1/4."
            )


def _two_functions(value: Any) -> tuple[Foreign, Foreign]:
    promised = "two functions, (answer, name_target)"
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise wrong_type(promised, value)
    for part in value:
        if not (isinstance(part, Foreign) and part.is_callable):
            raise Failure(
                f"It should return {promised}, but one is {kind_of(part)}.", mistakes.WRONG_TYPE
            )
    return value[0], value[1]


def play(answer: Answer, d: int, learner: Learner) -> None:
    """Fail unless a fresh adversary defeats `learner`."""
    with on(f"d = {d}."):
        game = Game(answer, d)
        game.finish(learner(game))
