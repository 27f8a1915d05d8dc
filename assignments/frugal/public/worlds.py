"""Targets and distributions: hard ones for the guarantee, and everyday ones for the ladder."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sqkit import Conjunction, FiniteDistribution, Literal, UniformDistribution
from sqkit.checking.guarantees import World

_USUAL = 0.1, 1e-3, 0.4  # epsilon, delta and eta


def hard(d: int, epsilon: float, delta: float, eta: float, rng: Generator) -> Iterator[World]:
    """A centre, its opposite and its d neighbours, which together weigh just over epsilon."""
    centre, over = rng.random(d) < 0.5, 1.03 * epsilon
    points = np.vstack([centre, ~centre, centre ^ np.eye(d, dtype=np.bool_)])
    full = Conjunction(map(Literal, range(d), centre))
    for about, target, opposite in (
        ("each literal does a little harm", Conjunction(), 0.0),
        ("each literal of the target rules out a little", full, 0.0),
        ("all the target's literals are false on one heavy point", full, 0.9 - 2 * over),
    ):
        weights = [1 - over - opposite, opposite, *[over / d] * d]
        yield World(about, target, FiniteDistribution(points, weights), epsilon, delta, eta)


def odd(rng: Generator) -> Iterator[World]:
    never, cube = Conjunction([Literal(0), ~Literal(0)]), UniformDistribution(3)
    yield World("the target is always false", never, FiniteDistribution([[1, 0, 1]]), *_USUAL)
    yield World("the target has both signs", Conjunction([~Literal(0), Literal(2)]), cube, *_USUAL)
    # x0 rules out every negative point at once, and too many positive ones.
    points = np.ones((8, 7), dtype=np.bool_)
    points[1:, 0], points[range(2, 8), range(1, 7)] = False, False
    decoy = FiniteDistribution(points, [0.42, 0.13, *[0.075] * 6])
    yield World("one literal is a decoy", Conjunction(map(Literal, range(1, 7))), decoy, *_USUAL)
    last = Conjunction([Literal(12, bool(rng.integers(2)))])
    yield World("points seldom repeat", last, UniformDistribution(13), 0.3, 0.1, 0.15)


def everyday(rng: Generator) -> Iterator[World]:
    """At the handout's setting, on 300 random points."""
    for about, size, bias, skew in (
        ("uniform", 2, 0.5, 0),
        ("biased", 5, 0.87, 0),
        ("skewed", 9, 0.93, 4),
    ):
        centre = rng.random(20) < 0.5
        points = (rng.random((300, 20)) < bias) == centre
        target = Conjunction(Literal(int(i), centre[i]) for i in rng.permutation(20)[:size])
        yield World(
            about, target, FiniteDistribution(points, rng.random(300) ** skew), 0.1, 0.05, 0.4
        )
