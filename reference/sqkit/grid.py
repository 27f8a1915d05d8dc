"""Whole numbers written as bits, and the concepts and queries that are defined through them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sqkit import validate
from sqkit.arrays import Floats, Labels, Points
from sqkit.concepts import Formula, Names
from sqkit.errors import ArgumentError

MAX_BITS = 62
_PLACES = np.int64(1) << np.arange(MAX_BITS - 1, -1, -1, dtype=np.int64)


def _bits(bits: Any) -> int:
    count = validate.whole(bits, "bits", least=1)
    if count > MAX_BITS:
        raise ArgumentError(f"bits must be at most {MAX_BITS}.")
    return count


def to_coordinates(x: Points, bits: int) -> NDArray[np.int64]:
    """Read each run of `bits` columns as a number, high bit first: (n, k·bits) gives (n, k)."""
    x, bits = validate.points(x), _bits(bits)
    if x.shape[1] % bits:
        raise ArgumentError(f"x has {x.shape[1]} columns, which is not a multiple of {bits} bits.")
    return x.reshape(len(x), x.shape[1] // bits, bits) @ _PLACES[-bits:]


def from_coordinates(coordinates: ArrayLike, bits: int) -> Points:
    """The points that `to_coordinates` reads as these numbers."""
    numbers, bits = np.asarray(coordinates, dtype=np.int64), _bits(bits)
    if numbers.ndim != 2 or ((numbers < 0) | (numbers >= 1 << bits)).any():
        raise ArgumentError(f"coordinates must have shape (n, k), with values in 0..2^{bits} - 1.")
    x = (numbers[:, :, None] >> np.arange(bits - 1, -1, -1)) & 1
    return x.reshape(len(numbers), numbers.shape[1] * bits).astype(np.bool_)


def all_points(d: int) -> Points:
    """The 2^d points of the cube. Row i is i in binary, high bit first."""
    d = validate.whole(d, "d", least=1)
    if d > 22:
        raise ArgumentError(f"The cube on {d} variables is too large to list: use d ≤ 22.")
    as_bytes = np.arange(1 << d, dtype=">u4").view(np.uint8).reshape(-1, 4)
    return np.unpackbits(as_bytes, axis=1)[:, 32 - d :].astype(np.bool_)


@dataclass(frozen=True, init=False, repr=False)
class Rectangle(Formula):
    """The grid points with low[i] ≤ coordinate i ≤ high[i]. Empty if some low[i] > high[i]."""

    low: tuple[int, ...]
    high: tuple[int, ...]
    bits: int

    def __init__(self, low: Iterable[int], high: Iterable[int], bits: int) -> None:
        for name, corner in (("low", low), ("high", high)):
            ends = validate.items(corner, object, f"a Rectangle's {name}")
            whole = tuple(validate.whole(end, f"Each of {name}", least=-(2**62)) for end in ends)
            object.__setattr__(self, name, tuple(min(end, 2**62) for end in whole))
        if len(self.low) != len(self.high):
            raise ArgumentError("low and high must each have one number per coordinate.")
        object.__setattr__(self, "bits", _bits(bits))

    @classmethod
    def empty(cls, k: int, bits: int) -> Rectangle:
        """The rectangle in k dimensions that holds no point."""
        return cls([1] * k, [0] * k, bits)

    def holds(self, x: Points) -> NDArray[np.bool_]:
        z = to_coordinates(x, self.bits)
        if z.shape[1] != len(self.low):
            raise ArgumentError(
                f"The rectangle has {len(self.low)} sides, but x has {z.shape[1]} coordinates."
            )
        return np.asarray(((z >= self.low) & (z <= self.high)).all(axis=1))

    def describe(self, names: Names = None) -> str:
        sides = list(zip(self.low, self.high, strict=True))
        if any(low > high for low, high in sides):
            return "the empty rectangle"
        return " × ".join(f"[{low}, {high}]" for low, high in sides)


def _table(values: Any, shape: str, dimensions: int) -> NDArray[Any]:
    table = np.asarray(values)
    size = table.shape[-1] if table.ndim == dimensions else 0
    if size < 2 or size & (size - 1) or table.dtype.kind not in "biuf":
        raise ArgumentError(f"The table must hold numbers, in shape {shape} with k ≥ 1.")
    return table


def _row_numbers(x: Points, size: int) -> NDArray[np.int64]:
    bits = size.bit_length() - 1
    x = validate.points(x)
    if x.shape[1] < bits:
        raise ArgumentError(f"x must have at least {bits} columns, not {x.shape[1]}.")
    return x[:, :bits].dot(_PLACES[-bits:])  # type: ignore[no-any-return]


class TableConcept(Formula):
    """Any concept on the first k variables, given by its 2^k labels in `all_points` order."""

    def __init__(self, table: ArrayLike) -> None:
        self.table: NDArray[np.bool_] = _table(table, "(2^k,)", 1) > 0

    def holds(self, x: Points) -> NDArray[np.bool_]:
        return self.table[_row_numbers(x, len(self.table))]

    def describe(self, names: Names = None) -> str:
        return f"a truth table with {len(self.table)} rows"


class TableQuery:
    """Any query on the first k variables: row 0 holds its values at y = -1, row 1 at y = +1."""

    def __init__(self, table: ArrayLike) -> None:
        self.table = _table(table, "(2, 2^k)", 2)
        if len(self.table) != 2:
            raise ArgumentError("The table must have two rows, one for each label.")

    def __call__(self, x: Points, y: Labels) -> Floats | NDArray[np.bool_]:
        rows, y = _row_numbers(x, self.table.shape[1]), np.asarray(y)
        if y.shape != rows.shape or y.dtype.kind not in "iuf" or np.count_nonzero(abs(y) - 1):
            raise ArgumentError(
                f"A query needs one label, +1 or -1, for each of the {len(rows)} rows of x. "
                "For a constant label, pass np.ones(len(x), dtype=int) or its negative."
            )
        return self.table[(y > 0).view(np.int8), rows]

    def __repr__(self) -> str:
        return f"a query given by a table with {self.table.shape[1]} rows"
