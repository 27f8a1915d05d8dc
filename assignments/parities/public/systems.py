"""Systems of parity equations, solvable or not by construction, and the claim about solving."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit.arrays import Labels, Points
from sqkit.checking import Answer, Failure, Mistake, Range, diagnosed, first_mistake, mistakes
from sqkit.checking.expect import expect_type, on, shown
from sqkit.concepts import Parity

MOST_VARIABLES = 100
MOST_ROWS = 300
RANGES = (Range("d", "d", 1, MOST_VARIABLES), Range("n", "n", 0, MOST_ROWS))

_VAGUE = (None, mistakes.CRASH, mistakes.BAD_ARGUMENT)

MISREADS = Mistake(
    "misreads_equations",
    "This fails even when each row holds one variable. Which label means an odd sum, and which "
    "column is which variable?",
)
NO_PIVOT_SEARCH = Mistake(
    "no_pivot_search", "The order of the rows matters to your code. What if row i lacks variable i?"
)
NO_SUBSTITUTION = Mistake(
    "no_back_substitution",
    "You fail on a system that is triangular already. A row that still holds later variables does "
    "not give its first one directly.",
)
LABELS_LEFT = Mistake(
    "labels_left_behind",
    "You fail once one row must be added to another. What is the label of the sum of two rows?",
)
FREE_VARIABLES = Mistake(
    "free_variables",
    "You fail when several parities fit. What should happen at a column with no pivot?",
)
FIRST_ROWS = Mistake(
    "uses_first_rows", "The first d rows may repeat each other. The later ones count too."
)
REAL_ARITHMETIC = Mistake(
    "real_arithmetic",
    "You fail on a system whose solution over the reals has fractions. Here 1 + 1 = 0.",
)
MISSES_CONTRADICTION = Mistake(
    "misses_contradiction", "No parity fits these rows. What is left of them after elimination?"
)
NO_ROWS = Mistake("no_rows", "With no rows at all, every parity fits.")
TOO_WIDE = Mistake(
    "fails_when_wide",
    "You solve the small systems tried. A numpy integer holds only 64 bits, and 2^d parities are "
    "too many to list.",
)
WRONG_STEP = Mistake(
    "wrong_step", "Print your rows after each step. Does the same parity still fit them all?"
)


def expect_parity(value: Any, d: int) -> Parity:
    """`value`, if it is a parity of variables that exist."""
    parity = expect_type(value, Parity)
    if max(parity.indices, default=0) >= d:
        raise Failure(
            f"Your parity has variable {shown(max(parity.indices), 20)}, but the variables run "
            f"from 0 to {d - 1}.",
            mistakes.WRONG_TYPE,
        )
    return parity


def spelt(concept: object) -> str:
    """A concept for a message. A parity is written as in code, since the empty one prints oddly."""
    text = f"Parity({sorted(concept.indices)})" if isinstance(concept, Parity) else concept
    return shown(text, 60)


def random_parity(d: int, rng: Generator) -> Parity:
    return Parity(np.flatnonzero(rng.random(d) < 0.5))


@dataclass(frozen=True)
class System:
    """Labelled rows, and whether some parity fits them all."""

    x: Points
    y: Labels
    solvable: bool = True

    @classmethod
    def random(cls, n: int, d: int, rng: Generator, rank: int | None = None) -> System:
        """Uniform rows, or sums of `rank` uniform rows, labelled by a random parity."""
        x = rng.random((n, d)) < 0.5
        if rank is not None:
            x = rng.integers(2, size=(n, rank)) @ rng.integers(2, size=(rank, d)) % 2 == 1
        return cls(x, random_parity(d, rng)(x))

    def contradicted(self, rng: Generator) -> System:
        """With one more row: the sum of some others, with the label that they forbid."""
        chosen, place = rng.random(len(self.x)) < 0.5, int(rng.integers(len(self.x) + 1))
        row, odd = self.x[chosen].sum(axis=0) % 2 == 1, (self.y[chosen] > 0).sum() % 2
        x = np.insert(self.x, place, row, axis=0)
        return System(x, np.insert(self.y, place, -1 if odd else 1), solvable=False)

    def row(self, i: int) -> str:
        return f"{shown(''.join(map(str, self.x[i].astype(int))), 40)} ↦ {self.y[i]:+d}"

    def __str__(self) -> str:
        n, d = self.x.shape
        listed = f": {', '.join(map(self.row, range(n)))}" if 0 < n <= 8 and d <= 8 else ""
        return f"d = {d}, n = {n}{listed}."


def small_systems(repeats: int, rng: Generator) -> Iterator[System]:
    """Solvable systems of every shape up to d = 4, the smallest first."""
    for d in range(1, 5):
        for n in range(1, d + 3):
            yield from (System.random(n, d, rng) for _ in range(repeats))


def _written(rows: str, labels: str, solvable: bool = True) -> System:
    x = np.array([[bit == "1" for bit in row] for row in rows.split()])
    return System(x, np.array([int(f"{sign}1") for sign in labels]), solvable)


EMPTY = System(np.zeros((0, 3), dtype=np.bool_), np.zeros(0, dtype=np.int64))

# Each needs one thing more than those before it, so the first to fail names the mistake.
LADDER = [
    (_written("100 010 001", "+--"), MISREADS),
    (_written("010 001 100", "+-+"), NO_PIVOT_SEARCH),
    (_written("110 011 001", "--+"), NO_SUBSTITUTION),
    (_written("100 110 111", "+++"), LABELS_LEFT),
    (_written("010 001 000", "++-"), FREE_VARIABLES),
    (_written("10 10 01", "+++"), FIRST_ROWS),
    (_written("0111 1011 1101 1110", "++--"), REAL_ARITHMETIC),
    (_written("10 01 11", "+++", solvable=False), MISSES_CONTRADICTION),
    (EMPTY, NO_ROWS),
]


def _solve(answer: Answer, system: System) -> None:
    found = answer(system.x, system.y)
    if found is None:
        if system.solvable:
            raise Failure("Some parity fits every row, but you return None.")
        return
    parity = expect_parity(found, system.x.shape[1])
    for i in np.flatnonzero(parity(system.x) != system.y):
        promise = "Some parity fits every row." if system.solvable else "It should return None."
        raise Failure(
            f"{promise} You return {spelt(parity)}, which gets row {i} wrong: {system.row(int(i))}."
        )


def _mistake(answer: Answer, failed: System, _: Failure) -> Mistake | None:
    rungs = [(partial(_solve, answer, system), mistake) for system, mistake in LADDER]
    # A crash on the very first system is only a crash.
    if mistake := first_mistake(rungs[:1]) or first_mistake(
        rungs[1:], (*_VAGUE, mistakes.WRONG_TYPE)
    ):
        return mistake
    if failed.x.shape[1] > 20:
        return TOO_WIDE
    return None if failed.solvable else MISSES_CONTRADICTION


def expect_solved(answer: Answer, systems: Iterable[System]) -> None:
    """A parity that fits every row, or None exactly when there is none."""
    for system in systems:
        with (
            on(system),
            diagnosed(partial(_mistake, answer, system), _VAGUE, WRONG_STEP),
        ):
            _solve(answer, system)
