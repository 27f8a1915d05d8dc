"""Seeded inputs that an exact task's contract allows, and that a plain example never shows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sqkit.arrays import Points

__all__ = ["either_side", "every_type", "odd_rows"]


def odd_rows(d: int, most: int, rng: Generator) -> Iterator[tuple[Points, NDArray[np.bool_]]]:
    """Up to `most` rows of d variables, and which of them are positive."""
    zeros, ones = np.zeros(d, dtype=np.bool_), np.ones(d, dtype=np.bool_)
    last, some = np.arange(d) == d - 1, rng.random(d) < 0.5
    yield np.zeros((0, d), dtype=np.bool_), np.zeros(0, dtype=np.bool_)
    for row in (zeros, ones, last, ~last):
        yield np.array([row]), np.array([True])
        yield np.array([row, ~row]), np.array([True, False])
    yield np.array([zeros, zeros]), np.array([False, False])
    yield np.array([zeros, ones]), np.array([True, True])
    # One row decides the result, among copies of another: it differs in its point or its label.
    for place in (0, int(rng.integers(most)), most - 1):
        for point, label in ((some ^ last, True), (some, False), (some ^ last, False)):
            x, positive = np.tile(some, (most, 1)), np.ones(most, dtype=np.bool_)
            x[place], positive[place] = point, label
            yield x, positive
    # A tally of 256 copies is 0 in a byte.
    x, positive = np.tile(some, (min(most, 257), 1)), np.arange(min(most, 257)) > 0
    yield x, positive
    yield x ^ last * ~positive[:, None], np.ones(len(x), dtype=np.bool_)
    # Rows that are nearly all 0 or nearly all 1, with repeats.
    for density in (0.1, 0.9):
        x = (rng.random((4, d)) < density)[rng.integers(4, size=min(most, 7))]
        yield x, rng.random(len(x)) < 0.7


def every_type(event: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """An array of 0s and 1s, in each kind of type that a function may return it in."""
    for dtype in (np.bool_, np.uint8, np.int8, np.uint64, np.float32):
        yield event.astype(dtype)


def either_side(value: float, margin: float) -> tuple[float, float]:
    """Just below and just above a threshold, by this share of it."""
    return value * (1 - margin), value * (1 + margin)
