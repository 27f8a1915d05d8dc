"""What the checks of `decompose` expect."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit.checking import Answer, Failure, Mistake, diagnosed
from sqkit.checking import estimators as est
from sqkit.checking.estimator_mistakes import BOOL_ARITHMETIC
from sqkit.checking.expect import is_function, kind_of, on, wrong_type
from sqkit.checking.mistakes import CRASH, WRONG_TYPE
from sqkit.errors import QueryError
from sqkit.queries import values_of

_PRECISION = 1e-6

SWAPPED = Mistake("parts_swapped", "You return the two parts in the wrong order.")
G_NEGATED = Mistake("g_negated", "Your parts give χ with the labels exchanged. Try them at y = +1.")
NOT_HALVED = Mistake(
    "part_doubled", "A part is twice what it should be. Try a constant χ, and χ = [y = 1]."
)
NO_IDENTITY = Mistake(
    "not_a_decomposition", "Write the identity at y = +1 and at y = -1, and solve."
)
ONE_ROW = Mistake("fails_on_one_row", "One row in must still give an array of one value out.")
SPECIAL_PATH = Mistake(
    "fails_special_case",
    "Your parts are right for plain queries on a few rows. Look for a shortcut, a threshold, or a "
    "key that stands for a row.",
)


def expect_decomposes(
    answer: Answer, cases: Iterable[est.Case], rng: Generator, copies: int = 3
) -> None:
    """f + g·y gives chi back, at every point and both labels, on `copies` rows for each point."""
    works_for_reals = False
    for case in cases:
        index = rng.integers(len(case.problem.points), size=copies * len(case.problem.points))
        index[: len(case.problem.points)] = rng.permutation(len(case.problem.points))
        x, chi = case.problem.points[index], case.chi.table[:, index].astype(np.float64)
        bools = works_for_reals and case.chi.table.dtype.kind in "bu"
        with on(f"d = {case.problem.d}, n = {len(x):,}; {case.about}."):
            with diagnosed(BOOL_ARITHMETIC, refining=[CRASH] if bools else []):
                f, g = _parts(answer(case.chi), x)
            wrong = np.argwhere(~np.isclose([f - g, f + g], chi, rtol=0, atol=_PRECISION))
            for side, row in wrong[:1]:
                point, y = "".join(map(str, x[row].astype(int))), 2 * side - 1
                raise Failure(
                    f"At x = {point} and y = {y:+d}, χ is {chi[side, row]:.4g}. You have "
                    f"f = {f[row]:.4g} and g = {g[row]:.4g}, which give {f[row] + g[row] * y:.4g}.",
                    BOOL_ARITHMETIC if bools else _split_mistake(f, g, chi),
                )
        works_for_reals |= case.chi.table.dtype == np.float64


def _parts(pair: Any, x: Any) -> list[Any]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise wrong_type("a pair (f, g)", pair)
    for name, part in zip("fg", pair, strict=True):
        if not is_function(part):
            raise Failure(f"{name} should be a function, but is {kind_of(part)}.", WRONG_TYPE)
    try:
        for name, part in zip("fg", pair, strict=True):  # other rows first
            values_of(part, name, x[::-1])
        return [values_of(p, n, x).astype(np.float64) for n, p in zip("fg", pair, strict=True)]
    except (QueryError, TypeError) as problem:
        raise Failure(str(problem), WRONG_TYPE) from None


def expect_one_row(answer: Answer, case: est.Case) -> None:
    """The parts take a single row as they take many."""
    with on("n = 1."), diagnosed(ONE_ROW, refining=[WRONG_TYPE, CRASH]):
        _parts(answer(case.chi), case.problem.points[:1])


def _split_mistake(f: Any, g: Any, chi: Any) -> Mistake:
    mended = [(g, f, SWAPPED), (f, -g, G_NEGATED)]
    mended += [(f / a, g / b, NOT_HALVED) for a, b in ((1, 2), (2, 1), (2, 2))]
    fitting = (m for f, g, m in mended if np.allclose([f - g, f + g], chi, rtol=0, atol=_PRECISION))
    return next(fitting, NO_IDENTITY)
