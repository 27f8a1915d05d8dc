"""Evaluating queries and concepts safely, and the forms that queries take."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sqkit import validate
from sqkit.arrays import Concept, Floats, Labels, PointFunction, Points, Query
from sqkit.errors import QueryError

ROUNDING = 1e-9
"""How far outside [0, 1] floating-point arithmetic may leave a query's value."""

_ALL_ROWS = (
    "It is called once on all rows: x has shape (n, d) and y has shape (n,). Write x[:, i] for "
    "x[i], and &, | and ~ for and, or and not, with each comparison in brackets."
)
_ONE_ROW_SYMPTOMS = ("truth value of an array", "could not be broadcast", "arrays can be converted")


def values_of(function: Callable[..., Any], what: str, x: Points, *y: Labels) -> NDArray[Any]:
    """`function(x, *y)` as one finite number a row. The function gets copies to work on."""
    if not callable(function):
        raise QueryError(
            f"{what} must be a function, not a {type(function).__name__}. Pass the function "
            f"itself, such as lambda {'x, y' if y else 'x'}: ..., without calling it."
        )
    try:
        result = function(x.copy(), y[0].copy()) if y else function(x.copy())
    except (ValueError, TypeError) as problem:
        if any(symptom in str(problem) for symptom in _ONE_ROW_SYMPTOMS):
            raise QueryError(f"{what} seems written for one row. {_ALL_ROWS}") from problem
        if isinstance(problem, TypeError) and problem.__traceback__.tb_next is None:  # type: ignore[union-attr]
            takes = "two arguments, x and y" if y else "one argument, x"
            raise QueryError(f"{what} must take {takes}: {problem}") from problem
        raise
    return one_per_row(result, len(x), what)


def one_per_row(result: Any, n: int, what: str) -> NDArray[Any]:
    """`result` as n finite numbers or bools."""
    try:
        values = np.asarray(result)
    except ValueError:
        raise QueryError(f"{what} must return one number for each row.") from None
    if values.dtype.kind not in "biuf":
        raise QueryError(f"{what} must return numbers or bools, not a {type(result).__name__}.")
    if values.shape != (n,):
        raise QueryError(
            f"{what} must return {n} values, one a row, but returned shape {values.shape}. "
            + _ALL_ROWS
        )
    if values.dtype.kind == "f" and np.count_nonzero(np.isfinite(values)) < n:
        raise QueryError(f"{what} returned NaN or infinity. Look for a division by 0.")
    return values


def in_unit_range(values: NDArray[Any]) -> NDArray[Any]:
    """`values`, if they are what a query may return."""
    if values.dtype.kind != "b" and values.size:
        low, high = values.min(), values.max()
        if not (low >= -ROUNDING and high <= 1 + ROUNDING):
            raise QueryError(
                f"A query's values must lie in [0, 1], but these run from {low:g} to {high:g}. "
                "Labels are ±1: write y == 1 for an event, or map v in [-1, 1] to (1 + v) / 2."
            )
    return values


def evaluate(chi: Query, x: Points, y: Labels) -> NDArray[Any]:
    """`chi(x, y)`, checked to be n values in [0, 1]."""
    return in_unit_range(values_of(chi, "A query", x, y))


def both_labels(x: Points) -> tuple[Points, Labels]:
    """Every point with the label -1, then every point with +1."""
    return np.concatenate([x, x]), np.repeat(np.array([-1, 1], dtype=np.int64), len(x))


def labels_of(concept: Concept, x: Points) -> Labels:
    """`concept(x)`, checked to be n labels."""
    values = values_of(concept, "A concept", x)
    if values.dtype.kind == "b" or (abs(values) != 1).any():
        raise QueryError(
            "A concept must return +1 or -1 for each row. Convert bools with "
            "np.where(true, 1, -1), and wrap a literal as Conjunction([literal])."
        )
    return values.astype(np.int64)


class QueryBatch:
    """Queries fixed together, before any is answered, so that they may share one sample.

    `together(x, y)`, if given, returns all their values at once, in shape (queries, n).
    """

    def __init__(self, queries: Iterable[Query], together: Query | None = None) -> None:
        self.queries: list[Query] = validate.items(queries, object, "the queries")
        self._together = together

    def __len__(self) -> int:
        return len(self.queries)

    def __iter__(self) -> Iterator[Query]:
        return iter(self.queries)

    def values(self, x: Points, y: Labels) -> NDArray[Any]:
        """Every query on every row, in shape (queries, n)."""
        shape = (len(self), len(x))
        if self._together is None:
            return np.array([evaluate(chi, x, y) for chi in self]).reshape(shape)
        values = np.asarray(self._together(x.copy(), y.copy()))
        if values.shape != shape or values.dtype.kind not in "biuf":
            raise QueryError(f"together must return numbers in shape {shape}, not {values.shape}.")
        return in_unit_range(values)


def correlational(phi: PointFunction) -> Query:
    """The query (1 + phi(x)·y) / 2, whose mean is (1 + E[phi(x)·c(x)]) / 2; phi is in [-1, 1]."""

    def chi(x: Points, y: Labels) -> Floats:
        values = values_of(phi, "phi", x).astype(np.float64)
        if (abs(values) > 1 + ROUNDING).any():
            raise QueryError("phi must return values in [-1, 1]. Divide it by its largest size.")
        return np.asarray((1 + values * y) / 2)

    return chi


def to_slides(values: ArrayLike) -> Labels:
    """Points (bools) or labels (±1) in the slides' encoding, where true is -1 and false is +1."""
    return np.where(np.asarray(values) > 0, np.int64(-1), np.int64(1))


def from_slides(values: ArrayLike) -> NDArray[np.bool_]:
    """Truth values from the slides' encoding. For labels, apply `signs` to the result."""
    array = np.asarray(values)
    if array.dtype.kind not in "iuf" or (abs(array) != 1).any():
        raise QueryError("The slides' encoding has only the values -1 (true) and +1 (false).")
    return np.asarray(array < 0)


def query_from_slides(psi: Callable[[Labels, Labels], NDArray[Any]]) -> Query:
    """Our form of a slides query with values in [-1, 1].

    E[psi] = 2·E[chi] - 1, so ask with half the slides' tolerance.
    """
    return lambda x, y: (1 + np.asarray(psi(to_slides(x), to_slides(y)))) / 2
