import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import (
    Conjunction,
    FiniteDistribution,
    Literal,
)


def star(d, each):
    points = np.vstack([np.ones(d, dtype=bool), ~np.eye(d, dtype=bool)])
    return FiniteDistribution(points, [1 - each * d] + [each] * d)


@right
def just_unnoticed(d, epsilon, share):
    return Conjunction(map(Literal, range(d))), star(d, 0.4 / d), "up"


@right
def four_literals(d, epsilon, share):
    distribution = FiniteDistribution(star(d, 0).points[:5], [0.6, 0.1, 0.1, 0.1, 0.1])
    return Conjunction(map(Literal, range(4))), distribution, "up"


@right
def pushes_each_its_own_way(d, epsilon, share):
    asked = []

    def way(value, tau):
        asked.append(value)
        return value - tau if len(asked) % 2 else value + tau

    return Conjunction(map(Literal, range(d))), star(d, 1.2 * epsilon / d), way


@wrong(caught_by="breaks_the_conditional", mistake="learner_is_right", edge=True)
def one_literal(d, epsilon, share):
    distribution = FiniteDistribution(star(d, 0).points[:2], [1 - 1.1 * epsilon, 1.1 * epsilon])
    return Conjunction([Literal(0)]), distribution, "up"


@wrong(
    caught_by="breaks_the_conditional",
    mistake="learner_is_right",
    misses="rare_events_have_no_ratio",
)
def half_is_negative(d, epsilon, share):
    return Conjunction([Literal(0)]), FiniteDistribution(star(d, 0).points[:2]), "up"
