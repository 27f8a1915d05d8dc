"""Distributions on Boolean points, and the exact error of a hypothesis."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sqkit import validate
from sqkit.arrays import Concept, Floats, Points
from sqkit.errors import ArgumentError
from sqkit.grid import all_points
from sqkit.queries import labels_of

MAX_LISTED_VARIABLES = 20
"""A product distribution lists its support up to this d: about a million points."""


class Distribution(ABC):
    """A distribution on {false, true}^d."""

    d: int

    @property
    @abstractmethod
    def support_size(self) -> int | None:
        """How many points `listed` gives, or None if they are too many to list."""

    @abstractmethod
    def listed(self) -> FiniteDistribution:
        """The same distribution, point by point."""

    @abstractmethod
    def rows(self, m: int, rng: np.random.Generator) -> Points:
        """m independent points."""


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise ArgumentError(f"{name} must be a list of numbers.") from None


class FiniteDistribution(Distribution):
    """Each row of `points` with probability proportional to its weight; equal by default."""

    def __init__(self, points: ArrayLike, weights: ArrayLike | None = None) -> None:
        self.points = validate.points(points, "points").copy()
        n, self.d = self.points.shape
        if n == 0 or self.d == 0:
            raise ArgumentError("points must have at least one row and one column.")
        mass = np.ones(n) if weights is None else _numbers(weights, "weights")
        if mass.shape != (n,):
            raise ArgumentError(f"weights must have shape ({n},), one a point, not {mass.shape}.")
        if not (np.isfinite(mass).all() and (mass >= 0).all() and mass.any()):
            raise ArgumentError("weights must be finite, none negative and not all 0.")
        mass /= mass.max()  # so that the sum cannot overflow
        self.weights: Floats = mass / mass.sum()
        self.points.flags.writeable = self.weights.flags.writeable = False

    @property
    def support_size(self) -> int:
        return len(self.points)

    def listed(self) -> FiniteDistribution:
        return self

    def rows(self, m: int, rng: np.random.Generator) -> Points:
        return self.points[rng.choice(len(self.points), size=m, p=self.weights)]

    def __repr__(self) -> str:
        return f"a distribution on {len(self.points)} points with d = {self.d}"


class ProductDistribution(Distribution):
    """Independent variables: variable i is true with probability `probabilities[i]`."""

    def __init__(self, probabilities: ArrayLike) -> None:
        p = _numbers(probabilities, "probabilities")
        if p.ndim != 1 or not p.size or not ((p >= 0) & (p <= 1)).all():
            raise ArgumentError("probabilities must list one number in [0, 1] for each variable.")
        self.probabilities, self.d = p, len(p)

    @property
    def support_size(self) -> int | None:
        return 1 << self.d if self.d <= MAX_LISTED_VARIABLES else None

    def listed(self) -> FiniteDistribution:
        if self.support_size is None:
            raise ArgumentError(
                f"Exact expectations need the support listed, and d = {self.d} is above "
                f"{MAX_LISTED_VARIABLES}. Use FiniteDistribution(distribution.rows(n, rng))."
            )
        return self._listed

    @cached_property
    def _listed(self) -> FiniteDistribution:
        weights = np.ones(1)
        for p in self.probabilities:
            weights = np.outer(weights, [1 - p, p]).ravel()
        return FiniteDistribution(all_points(self.d), weights)

    def rows(self, m: int, rng: np.random.Generator) -> Points:
        x = np.empty((m, self.d), dtype=np.bool_)
        for column, p in enumerate(self.probabilities):
            x[:, column] = rng.random(m) < p
        return x


class UniformDistribution(ProductDistribution):
    """Every point of {false, true}^d equally likely."""

    def __init__(self, d: int) -> None:
        super().__init__(np.full(validate.whole(d, "d", least=1), 0.5))

    def rows(self, m: int, rng: np.random.Generator) -> Points:
        packed = rng.integers(256, size=(m, (self.d + 7) // 8), dtype=np.uint8)
        return np.unpackbits(packed, axis=1, count=self.d).view(np.bool_)


def require_distribution(value: object) -> Distribution:
    """`value`, if it is a distribution."""
    if not isinstance(value, Distribution):
        raise ArgumentError(
            f"Expected a distribution, not a {type(value).__name__}. Use "
            "FiniteDistribution(points), UniformDistribution(d) or ProductDistribution(p)."
        )
    return value


def error(hypothesis: Concept, concept: Concept, distribution: Distribution) -> float:
    """The exact probability that `hypothesis` and `concept` disagree."""
    listed = require_distribution(distribution).listed()
    wrong = labels_of(hypothesis, listed.points) != labels_of(concept, listed.points)
    return float(listed.weights[wrong].sum())
