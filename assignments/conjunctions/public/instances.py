"""Instances for learning conjunctions, with mass placed where loose reasoning breaks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from sqkit.checking.expect import shown
from sqkit.concepts import Conjunction, Literal
from sqkit.distributions import FiniteDistribution
from sqkit.oracles import Answers, StatOracle

PUSHES = {
    "exact": "answers exactly",
    "up": "answers too high by almost τ",
    "down": "answers too low by almost τ",
    "adversarial": "is off by almost τ, either way",
    "rounding": "rounds to a multiple of 2τ",
}


def spelt(conjunction: Conjunction) -> str:
    return shown(conjunction, 60) if conjunction.literals else "the empty conjunction, always true"


@dataclass(frozen=True)
class Instance:
    """A target, a distribution and an accuracy."""

    target: Conjunction
    distribution: FiniteDistribution
    epsilon: float

    @property
    def d(self) -> int:
        return self.distribution.d

    @property
    def theta(self) -> float:
        return self.epsilon / (8 * self.d)

    def stat(self, push: Answers, rng: Generator) -> StatOracle:
        return StatOracle(self.target, self.distribution, push, rng)

    def describe(self, push: str) -> str:
        return (
            f"d = {self.d}, ε = {self.epsilon:g}, the target is {spelt(self.target)}; "
            f"the oracle {PUSHES[push]}."
        )


class Stars:
    """Two centres, each with its d neighbours, in random order.

    Every instance made from one of these has the same points, so the points say nothing about
    the target or the weights.
    """

    def __init__(self, d: int, rng: Generator) -> None:
        self.d, self._rng = d, rng
        self._centres = rng.random((2, d)) < 0.5
        flips = np.vstack([np.zeros(d, dtype=np.bool_), np.eye(d, dtype=np.bool_)])
        self._order = rng.permutation(2 * (d + 1))
        self._points = np.vstack([centre ^ flips for centre in self._centres])[self._order]

    def star(self, in_target: ArrayLike, neighbours: ArrayLike, epsilon: float) -> Instance:
        """One centre has what its neighbours' weights leave. `in_target` picks its literals."""
        side = int(self._rng.integers(2))
        weights = np.zeros((2, self.d + 1))
        weights[side, 1:] = neighbours
        weights[side, 0] = 1 - weights.sum()
        chosen = np.flatnonzero(np.broadcast_to(np.asarray(in_target), self.d))
        target = Conjunction(Literal(int(i), bool(self._centres[side, i])) for i in chosen)
        return self.instance(target, weights.ravel(), epsilon)

    def skewed(self, size: int, epsilon: float) -> Instance:
        """A random target of `size` literals, and weights that span orders of magnitude."""
        centre = self._centres[self._rng.integers(2)]
        chosen = self._rng.permutation(self.d)[:size]
        target = Conjunction(Literal(int(i), bool(centre[i])) for i in chosen)
        return self.instance(target, 10 ** self._rng.uniform(-2.5, 0, 2 * (self.d + 1)), epsilon)

    def band_edges(self, epsilon: float, margin: float = 1e-5) -> Instance:
        """Literals just above and just below the band. If d ≥ 3, most mass is negative."""
        theta = epsilon / (8 * self.d)
        roles = self._rng.permutation(self.d) + (self.d < 3) * self._rng.integers(1, 3)
        weights = np.where(roles % 2, 1.5 * theta * (1 + margin), 0.5 * theta * (1 - margin))
        return self.star(roles == 0, np.where(roles == 0, 0.8, weights), epsilon)

    def spread(self, in_target: bool, epsilon: float) -> Instance:
        """Each literal of the centre is rarely false, and together they are just above epsilon."""
        return self.star(in_target, 1.02 * epsilon / self.d, epsilon)

    def instance(self, target: Conjunction, weights: ArrayLike, epsilon: float) -> Instance:
        mass = np.asarray(weights)[self._order]
        return Instance(target, FiniteDistribution(self._points, mass), epsilon)


def plain_instance() -> Instance:
    """Five variables whose literals play every role, each by a wide margin."""
    points = [[1, 1, 0, 0, 1], [1, 1, 0, 0, 0], [1, 0, 0, 0, 1], [1, 1, 1, 0, 1]]
    return Instance(Conjunction([Literal(1), ~Literal(2)]), FiniteDistribution(points), 0.1)
