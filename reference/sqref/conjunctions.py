"""Learning conjunctions from statistical queries."""

import numpy as np
from numpy.typing import NDArray

from sqkit import (
    Conjunction,
    Labels,
    Literal,
    Points,
    Query,
    QueryBatch,
    SQLearner,
    StatOracle,
    all_literals,
    validate,
)
from sqkit.learners import ask
from sqref.arguments import stat_dimension


def _falsity(d: int, on_positives: bool) -> QueryBatch:
    """For each literal in `all_literals` order, the event that it is false (and y = +1)."""

    def one(literal: Literal) -> Query:
        return lambda x, y: ~literal(x) & (y > 0) if on_positives else ~literal(x)

    def together(x: Points, y: Labels) -> NDArray[np.bool_]:
        false = np.stack([~x.T, x.T], axis=1).reshape(2 * d, len(x))
        return false & (y > 0) if on_positives else false

    return QueryBatch(map(one, all_literals(d)), together)


def _above(stat: StatOracle, on_positives: bool, threshold: float, tau: float) -> set[Literal]:
    answers = ask(stat, _falsity(stat.d, on_positives), tau)
    pairs = zip(all_literals(stat.d), answers, strict=True)
    return {literal for literal, answer in pairs if answer > threshold}


def _theta(d: int, epsilon: float) -> float:
    return validate.fraction(epsilon, "epsilon") / (8 * d)


def _tau(d: int, epsilon: float) -> float:
    # A kept literal costs at most 2·tau. Either at most d are kept, or some ℓ and ¬ℓ both are,
    # and then all the positive examples weigh at most 4·tau.
    return validate.fraction(epsilon, "epsilon") / (2 * max(d, 2))


def significant_literals(stat: StatOracle, epsilon: float) -> set[Literal]:
    """Each literal with P[false] > 3θ/2 and none below θ/2, where θ = epsilon / (8d)."""
    theta = _theta(stat_dimension(stat), epsilon)
    return _above(stat, on_positives=False, threshold=theta, tau=theta / 2)


def harmful_literals(stat: StatOracle, epsilon: float) -> set[Literal]:
    """Each literal with P[false and positive] > 3θ/2 and none below θ/2; θ = epsilon / (8d)."""
    theta = _theta(stat_dimension(stat), epsilon)
    return _above(stat, on_positives=True, threshold=theta, tau=theta / 2)


def learn_conjunction(stat: StatOracle, epsilon: float) -> Conjunction:
    """A conjunction with error ≤ epsilon, from one query a literal, all in one round."""
    tau = _tau(stat_dimension(stat), epsilon)
    # A literal of the target is never false on a positive example, so its answer is at most tau.
    harmful = _above(stat, on_positives=True, threshold=tau, tau=tau)
    return Conjunction(set(all_literals(stat.d)) - harmful)


def learn_conjunction_by_significance(stat: StatOracle, epsilon: float) -> Conjunction:
    """The lecture's learner: the literals that are significant and not harmful."""
    return Conjunction(significant_literals(stat, epsilon) - harmful_literals(stat, epsilon))


def conjunction_learner() -> SQLearner:
    """`learn_conjunction` with its limits: 2d queries in one round."""
    return SQLearner(learn_conjunction, lambda d, _: 2 * d, _tau, lambda d, _: 1)


def lecture_conjunction_learner() -> SQLearner:
    """`learn_conjunction_by_significance` with its limits: 4d queries in two rounds."""
    return SQLearner(
        learn_conjunction_by_significance,
        max_queries=lambda d, _: 4 * d,
        min_tolerance=lambda d, epsilon: _theta(d, epsilon) / 2,
        max_rounds=lambda d, _: 2,
    )
