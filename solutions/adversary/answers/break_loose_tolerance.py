import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import (
    Conjunction,
    FiniteDistribution,
)


def star(d, each):
    points = np.vstack([np.ones(d, dtype=bool), ~np.eye(d, dtype=bool)])
    return FiniteDistribution(points, [1 - each * d] + [each] * d)


@right
def as_heavy_as_is_hidden(d, epsilon, share):
    return Conjunction(), star(d, min(1.99 * share * epsilon, 0.7 / d)), "down"


@right
def around_zero(d, epsilon, share):
    points = np.vstack([np.zeros(d), np.eye(d)])
    weights = [1 - 1.05 * epsilon] + [1.05 * epsilon / d] * d
    return Conjunction(), FiniteDistribution(points, weights), lambda value, tau: value - tau


@right
def few_literals(d, epsilon, share):
    used = min(d, int(0.6 / share) + 1)
    weights = [1 - 1.02 * epsilon] + [1.02 * epsilon / used] * used
    return Conjunction(), FiniteDistribution(star(d, 0).points[: used + 1], weights), "down"


@wrong(caught_by="breaks_the_loose_tolerance", mistake="honest_answers", misses="harms_add_up")
def does_not_push(d, epsilon, share):
    return Conjunction(), star(d, 1.05 * epsilon / d), "exact"


@wrong(caught_by="breaks_the_loose_tolerance", mistake="too_little_mass", misses="harms_add_up")
def only_up_to_tau(d, epsilon, share):
    return Conjunction(), star(d, min(share * epsilon, 0.7 / d)), "down"


@wrong(caught_by="breaks_the_loose_tolerance", edge=True)
def runs_out_of_mass(d, epsilon, share):
    return Conjunction(), star(d, 1.99 * share * epsilon), "down"
