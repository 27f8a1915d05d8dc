"""Estimating statistical queries from examples, clean or noisy."""

import numpy as np

from sqkit import (
    ExampleOracle,
    PointFunction,
    Points,
    Query,
    QueryBatch,
    QueryError,
    Sample,
    validate,
)
from sqkit.arrays import Floats
from sqkit.queries import values_of
from sqref import bounds
from sqref.arguments import example_dimension

_VALUES_AT_ONCE = 4_000_000
"""Query values held at a time: 32 MB as floats."""


def _require_query(chi: Query) -> None:
    if not callable(chi):
        raise QueryError(f"chi must be a function of (x, y), not a {type(chi).__name__}.")


def decompose(chi: Query) -> tuple[PointFunction, PointFunction]:
    """The functions f and g with chi(x, y) = f(x) + g(x)·y."""
    _require_query(chi)

    def at(x: Points, label: int) -> Floats:
        x = validate.points(x)
        y = np.full(len(x), label, dtype=np.int64)
        return values_of(chi, "A query", x, y).astype(np.float64)

    return (lambda x: (at(x, 1) + at(x, -1)) / 2), (lambda x: (at(x, 1) - at(x, -1)) / 2)


def _means(batch: QueryBatch, sample: Sample, sign: int) -> Floats:
    totals = np.zeros(len(batch))
    step = max(1, _VALUES_AT_ONCE // len(batch))
    for start in range(0, len(sample.counts), step):
        rows = slice(start, start + step)
        values = batch.values(sample.points[rows], sign * sample.labels[rows])
        totals += values @ sample.counts[rows].astype(np.float64)
    return totals / sample.size


def corrected_means(batch: QueryBatch, sample: Sample, eta: float) -> Floats:
    """For each query, the sample's mean of f(x) + g(x)·y/s, clipped to [0, 1]."""
    means = _means(batch, sample, 1)
    if eta:
        flipped = _means(batch, sample, -1)
        # chi(x, y) = f + g·y and chi(x, -y) = f - g·y.
        means = (means + flipped) / 2 + (means - flipped) / (2 * bounds.signal(eta))
    return np.clip(means, 0.0, 1.0)


def _estimate(examples: ExampleOracle, chi: Query, size: int, eta: float) -> float:
    example_dimension(examples)
    _require_query(chi)
    return float(corrected_means(QueryBatch([chi]), examples.draw(size), eta)[0])


def estimate_query(examples: ExampleOracle, chi: Query, tau: float, delta: float) -> float:
    """The mean of `chi` on clean examples, within tau with probability at least 1 - delta."""
    return _estimate(examples, chi, bounds.clean_size(tau, delta), 0.0)


def estimate_noisy_query(
    examples: ExampleOracle, chi: Query, tau: float, delta: float, eta: float
) -> float:
    """The clean mean of `chi`, within tau with probability at least 1 - delta, under noise eta."""
    return _estimate(examples, chi, bounds.noisy_size(tau, delta, eta), eta)


def estimate_with_guess(
    examples: ExampleOracle, chi: Query, tau: float, delta: float, guess: float
) -> float:
    """As `estimate_noisy_query`, from a guess of eta with |s/s′ - 1| ≤ tau/2."""
    guess = validate.noise_rate(guess, "guess")
    # As |g| ≤ 1/2, the guess shifts the mean by at most tau/4. Sampling may have the rest.
    size = bounds.noisy_size(3 * validate.tolerance(tau) / 4, delta, guess)
    return _estimate(examples, chi, size, guess)
