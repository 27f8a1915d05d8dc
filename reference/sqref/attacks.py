"""Attacks on the flawed programs of the assignment `adversary`, and on unknown learners."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from sqkit import (
    Conjunction,
    FiniteDistribution,
    Literal,
    Query,
    StatOracle,
    TableQuery,
    all_points,
    error,
    validate,
)
from sqref import bounds
from sqref.arguments import stat_dimension

Attack = tuple[Conjunction, FiniteDistribution, str]
"""A target, a distribution, and the way in which every answer is pushed."""


def _star(d: int, neighbours: ArrayLike, sign: bool = True) -> FiniteDistribution:
    """The point whose variables all equal `sign` has what its d neighbours leave."""
    weights = np.broadcast_to(np.asarray(neighbours, float), validate.whole(d, "d", least=1))
    points = np.vstack([np.zeros(d, dtype=np.bool_), np.eye(d, dtype=np.bool_)]) ^ sign
    return FiniteDistribution(points, [max(1 - weights.sum(), 0), *weights])


def _centre(d: int, sign: bool = True) -> Conjunction:
    return Conjunction(Literal(i, sign) for i in range(d))


def break_averaging(d: int, epsilon: float, repeats: int) -> Attack:
    """Every error has the same sign, so the target's literals all look harmful."""
    return _centre(d), _star(d, 1 / d), "up"


def break_loose_tolerance(d: int, epsilon: float, share: float) -> Attack:
    """Each literal does a harm that the tolerance hides, and together they pass epsilon."""
    return Conjunction(), _star(d, 1.01 * epsilon / d), "down"


def break_conditional(d: int, epsilon: float, share: float) -> Attack:
    """Each literal of the target is false so rarely that the tolerance swamps its ratio."""
    return _centre(d), _star(d, 1.01 * epsilon / d), "up"


def break_no_union_bound(stat: StatOracle, tau: float, queries: int) -> None:
    """Ask a fair coin, whose estimates vary the most, as often as is allowed."""
    stat_dimension(stat)
    stat.query_many([lambda x, y: x[:, 0]] * queries, tau)


def break_reused_sample(stat: StatOracle, tau: float, queries: int) -> None:
    """Find the points that the sample has too few of, and then ask for them all."""
    size = 1 << stat_dimension(stat)
    shares = stat.query_many([TableQuery([row, row]) for row in np.eye(size, dtype=np.bool_)], tau)
    stat.query(TableQuery([shares < 1 / size] * 2), tau)


def break_wrong_rate(
    tau: float, eta: float, guess: float
) -> tuple[Conjunction, FiniteDistribution, Query]:
    """As much of the query depends on the label as the clipping at 1 allows."""
    lean = min(1.0, bounds.signal(guess, "guess") / bounds.signal(eta))
    chi = TableQuery([[(1 - lean) / 2] * 2, [(1 + lean) / 2] * 2])
    return Conjunction(), FiniteDistribution(all_points(1)), chi


def _attacks(d: int, epsilon: float) -> Iterator[Attack]:
    over = 1.01 * epsilon
    for sign in (True, False):
        target = _centre(d, sign)
        yield Conjunction(), _star(d, over / d, sign), "down"
        yield target, _star(d, over / d, sign), "up"
        yield target, _star(d, over / d, sign), "down"
        yield target, _star(d, (1 - over) / d, sign), "down"
        yield Conjunction([Literal(0), ~Literal(0)]), _star(d, 0, sign), "exact"
    for alone in np.eye(d):
        yield _centre(d), _star(d, alone / 2), "exact"


def convict(learner: Any, d: int, epsilon: float, rng: Generator) -> Attack | None:
    """An attack on which `learner.run` has error above epsilon, if a few stars hold one."""
    for attack in _attacks(validate.whole(d, "d", least=1), validate.fraction(epsilon, "epsilon")):
        target, distribution, _ = attack
        if learner.left and error(learner.run(*attack), target, distribution) > epsilon:
            return attack
    return None
