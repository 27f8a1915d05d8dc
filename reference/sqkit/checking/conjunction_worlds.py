"""The worlds that a learner of conjunctions from noisy examples finds hard."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from sqkit.checking.conversation import Answer
from sqkit.checking.evidence import BY_TILTING, convicted_by_tilting
from sqkit.checking.expect import on
from sqkit.checking.guarantees import Learn, World, expect_accurate
from sqkit.checking.verdicts import Failure, Mistake
from sqkit.concepts import Conjunction, Literal
from sqkit.distributions import FiniteDistribution, UniformDistribution
from sqkit.grid import all_points

__all__ = ["decoy", "expect_sure", "odd_worlds", "stars"]

NOT_SURE = Mistake("too_few_for_delta", "Check how each sample's size grows as δ shrinks.")

_USUAL = 0.1, 1e-3, 0.4  # epsilon, delta and eta
_HARMS = (0.007, 0.014, 0.028, 0.055, 0.11)  # just above each likely threshold


def stars(d: int, epsilon: float, delta: float, eta: float, rng: Generator) -> Iterator[World]:
    """Four worlds for a learner of conjunctions, on a centre, its opposite and its d neighbours."""
    centre = rng.random(d) < 0.5
    points = np.vstack([centre, ~centre, centre ^ np.eye(d, dtype=np.bool_)])
    full = Conjunction(map(Literal, range(d), centre))
    for about, target, times, opposite in (
        ("each literal does a little harm", Conjunction(), 1.02, 0),
        ("each literal of the target rules out a little", full, 1.02, 0),
        ("all the target's literals are false on one heavy point", full, 1.2, 0.9),
        ("no literal of the target is false often", full, 3, 0),
    ):
        near = min(times * epsilon, 0.9)
        weights = [(1 - near) * (1 - opposite), (1 - near) * opposite, *[near / d] * d]
        yield World(about, target, FiniteDistribution(points, weights), epsilon, delta, eta)


def decoy(epsilon: float, delta: float, eta: float, d: int = 7) -> World:
    """x0 rules out every negative point at once, and too many positive ones.

    Each variable after x6 does a little harm.
    """
    points = ~np.eye(d + 1, d, dtype=np.bool_)
    points[1:7, 0] = False
    weights = [1.3 * epsilon, *[0.075] * 6, *[1.3 * epsilon / max(d - 7, 1)] * (d - 7)]
    trap = FiniteDistribution(points, [*weights, 1 - sum(weights)])
    target = Conjunction(map(Literal, range(1, 7)))
    return World("one literal is a decoy", target, trap, epsilon, delta, eta)


def odd_worlds(rng: Generator) -> Iterator[World]:
    """A false target, both signs, a decoy, and a domain too large for a vote at each point."""
    never, cube = Conjunction([Literal(0), ~Literal(0)]), UniformDistribution(3)
    yield World("the target is always false", never, FiniteDistribution([[1, 0, 1]]), *_USUAL)
    yield World("the target has both signs", Conjunction([~Literal(0), Literal(2)]), cube, *_USUAL)
    yield decoy(*_USUAL)
    last = Conjunction([Literal(12, bool(rng.integers(2)))])
    yield World("points seldom repeat", last, UniformDistribution(13), 0.3, 0.1, 0.15)


def expect_sure(
    answer: Answer, learn: Learn, eta: float, rng: Generator, harms: Iterable[float] = _HARMS
) -> None:
    """Unlucky labels give the target's one literal these `harms`, and mislead at most delta."""
    weights, s = np.array([0.85, 0.15]), 1 - 2 * eta
    distribution = FiniteDistribution(all_points(1), weights)
    world = World("the target is x0", Conjunction([Literal(0)]), distribution, 0.1, 1e-30, eta)
    true = np.array([[1 - eta, eta], [eta, 1 - eta]]) * weights
    for seeming in harms:
        tilted = true + s * seeming * np.array([[-1, 0], [1, 0]])
        with on(world):
            trial = partial(expect_accurate, learn, world)
            if failure := convicted_by_tilting(answer, true, tilted, trial, 1e-30, rng, 2):
                message = f"{failure.message}\nThat is far more likely than δ. {BY_TILTING}"
                raise Failure(message, failure.mistake or NOT_SURE)
