"""Queries built from the value that each parity is to give them, and the claim about counting."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from sqkit.arrays import Floats
from sqkit.checking import Answer, Failure, Mistake, Range, diagnosed, mistakes
from sqkit.checking.expect import expect_number, on
from sqkit.fourier import most_ruled_out, walsh_hadamard
from sqkit.grid import TableQuery

MOST_VARIABLES = 10
RANGES = (Range("d", "d", 1, MOST_VARIABLES), Range("tau", r"\tau", 1e-6, 1))

BOOL_ARITHMETIC = Mistake(
    "bool_arithmetic",
    "Your code works when this query returns floats, but not for this type. numpy adds bools as "
    "`or` and refuses to subtract them, and 0 - 1 is 255 in uint8.",
)
COUNTS_TIES = Mistake("counts_ties", "An answer that is off by exactly τ is legal.")
ONE_SIDED = Mistake("one_sided", "A parity's value can be too far below, as well as too far above.")
SKIPS_EMPTY = Mistake("skips_empty_parity", "There are 2^d parities. The empty one counts too.")
COUNTS_SURVIVORS = Mistake("counts_survivors", "You count the parities that are not ruled out.")
WRONG_SCALE = Mistake(
    "wrong_scale",
    "Your gaps are off by a constant factor. For the query y == c(x), what should the gap of c be, "
    "and what do you get?",
)
ASSUMES_HALF = Mistake("assumes_half", "The blind value depends on the query. It need not be 1/2.")
RETURNS_BOUND = Mistake("returns_bound", "B is the most for any query. Count for this one.")
LOSES_LABEL = Mistake(
    "loses_the_label",
    "You measure the part of the query that does not depend on the label. Check your signs.",
)
WRONG_COUNT = Mistake(
    "wrong_count",
    "On a query with d = 2, print each parity's value from an exact StatOracle beside your own.",
)


@dataclass(frozen=True)
class GapQuery:
    """A query whose value under parity number s is `blind + gaps[s]`."""

    chi: TableQuery
    blind: float
    gaps: Floats

    @classmethod
    def build(cls, gaps: ArrayLike, level: Floats | float = 0.5) -> GapQuery:
        """`level` is what the query averages at each point. A table of 0s and 1s holds bools."""
        wanted = np.asarray(gaps, dtype=np.float64)
        table = level + np.outer([1, -1], walsh_hadamard(wanted))
        if table.min() < 0 or table.max() > 1:
            raise ValueError("No query with values in [0, 1] has these gaps.")
        is_event = ((table == 0) | (table == 1)).all()
        return cls(TableQuery(table == 1 if is_event else table), float(np.mean(level)), wanted)

    @property
    def d(self) -> int:
        return len(self.gaps).bit_length() - 1

    @cached_property
    def about(self) -> str:
        if self.d > 3:
            return f"a query with blind value {self.blind:.4g}"
        return f"the query TableQuery({self.chi.table.tolist()}), of type {self.chi.table.dtype}"


@lru_cache(maxsize=512)
def agreement(s: int, d: int, sign: int = 1) -> GapQuery:
    """The event that the label is that of parity s, or with sign -1 that it is not."""
    return GapQuery.build(sign / 2 * (np.arange(1 << d) == s))


@lru_cache(maxsize=512)
def group(number: int, k: int, d: int) -> GapQuery:
    """An event with a gap of ±2^-(k+1) at each of 4^k parities in a row: all that Parseval allows.

    The signs are those of the inner product of two k-bit halves, whose transform is flat.
    """
    size, gaps = 4**k, np.zeros(1 << d)
    signs = [(-1) ** (i >> k & i).bit_count() for i in range(size)]
    gaps[number * size : (number + 1) * size] = np.array(signs) / 2 ** (k + 1)
    return GapQuery.build(gaps)


def lopsided(d: int, rng: Generator) -> GapQuery:
    """Gaps of many sizes, all multiples of 1/256, about a blind value that is far from 1/2."""
    gaps = np.zeros(1 << d)
    chosen = rng.permutation(1 << d)[:6]
    gaps[chosen] = rng.integers(-5, 6, size=len(chosen)) / 256
    # Six gaps add up to less than 1/8, which the level leaves free at both ends.
    level = rng.integers(1, 3, size=1 << d) / 8
    return GapQuery.build(gaps, level if rng.random() < 0.5 else 1 - level)


def telling() -> tuple[GapQuery, float]:
    """A query and a tolerance on which each common slip gives a count of its own."""
    gaps = np.array([5, 9, -9, -5, -5, 5, 4, -4, 3, 3, 3, 1, 0, 0, 0, 0]) / 256
    return GapQuery.build(gaps, 0.25), 4 / 256


def _count(answer: Answer, query: GapQuery, tau: float) -> None:
    said, truth = expect_number(answer(query.chi, query.d, tau)), (abs(query.gaps) > tau).sum()
    if said != truth:
        raise Failure(f"It rules out {truth} of the {1 << query.d} parities. You return {said:g}.")


def _mistake(answer: Answer, failed: GapQuery, failed_tau: float, _: Failure) -> Mistake | None:
    query, tau = telling()
    said = expect_number(answer(query.chi, query.d, tau))
    lookalikes: dict[float, Mistake] = {
        8: COUNTS_TIES,
        3: ONE_SIDED,
        5: SKIPS_EMPTY,
        10: COUNTS_SURVIVORS,
        **dict.fromkeys([2, 11, 12], WRONG_SCALE),  # halved, doubled, not divided by 2^d
        16: ASSUMES_HALF,
        1: LOSES_LABEL,
        most_ruled_out(tau): RETURNS_BOUND,
    }
    if said in lookalikes:
        return lookalikes[said]
    if failed.chi.table.dtype.kind not in "bu":
        return None
    _count(answer, replace(failed, chi=TableQuery(failed.chi.table * 1.0)), failed_tau)
    return BOOL_ARITHMETIC if said == 6 else None


def expect_counted(answer: Answer, cases: Iterable[tuple[GapQuery, float]]) -> None:
    """The exact number of parities that each query rules out at its tolerance."""
    for query, tau in cases:
        with (
            on(f"d = {query.d}, τ = {tau:.10g}, and {query.about}."),
            diagnosed(partial(_mistake, answer, query, tau), (None, mistakes.CRASH), WRONG_COUNT),
        ):
            _count(answer, query, tau)
