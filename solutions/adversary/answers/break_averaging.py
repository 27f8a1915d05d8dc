import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import (
    Conjunction,
    FiniteDistribution,
    Literal,
    ProductDistribution,
    UniformDistribution,
)


@right
def uniform(d, epsilon, repeats):
    return Conjunction([~Literal(d - 1)]), UniformDistribution(d), "up"


@right
def never_true(d, epsilon, repeats):
    return Conjunction([Literal(0), ~Literal(0)]), FiniteDistribution([[0] * d]), "up"


@right
def by_a_function(d, epsilon, repeats):
    distribution = ProductDistribution([0.3] * d)
    return Conjunction([Literal(0)]), distribution, lambda value, tau: value + 0.9 * tau


@wrong(caught_by="breaks_averaging", mistake="honest_answers", misses="errors_need_not_cancel")
def honest(d, epsilon, repeats):
    return Conjunction([Literal(0)]), UniformDistribution(d), "exact"


@wrong(caught_by="breaks_averaging", mistake="illegal_answer", misses="errors_need_not_cancel")
def cheats(d, epsilon, repeats):
    return Conjunction([Literal(0)]), UniformDistribution(d), lambda value, tau: 1.0


@wrong(caught_by="breaks_averaging", mistake="learner_is_right", edge=True)
def half_a_push(d, epsilon, repeats):
    """Half of tau is above theta only for more than 4 repeats."""
    return Conjunction([Literal(0)]), UniformDistribution(d), lambda value, tau: value + tau / 2


@wrong(caught_by="breaks_averaging", mistake="bad_reply", misses="errors_need_not_cancel")
def negative_weight(d, epsilon, repeats):
    distribution = FiniteDistribution([[0] * d, [1] * d])
    distribution.weights = np.array([2.0, -1.0])
    return Conjunction([Literal(0)]), distribution, "up"
