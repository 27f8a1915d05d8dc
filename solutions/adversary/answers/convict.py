import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import (
    Conjunction,
    FiniteDistribution,
    Literal,
    UniformDistribution,
    error,
)


def around(centre, masses):
    points = np.vstack([centre, centre ^ np.eye(len(centre), dtype=bool)])
    return FiniteDistribution(points, [1 - masses.sum(), *masses])


def battery(centre, epsilon):
    d = len(centre)
    full, light = Conjunction(map(Literal, range(d), centre)), np.full(d, 1.03 * epsilon / d)
    yield Conjunction(), around(centre, light), "down"
    yield full, around(centre, light), "up"
    yield full, around(centre, light), "down"
    yield full, around(centre, 1 / d - light), "down"
    for alone in np.eye(d):
        yield full, around(centre, alone / 2), "exact"


def first_to_break(learner, epsilon, attacks):
    for attack in attacks:
        if learner.left and error(learner.run(*attack), *attack[:2]) > epsilon:
            return attack
    return None


@right
def around_the_origin(learner, d, epsilon, rng):
    return first_to_break(learner, epsilon, battery(np.zeros(d, dtype=bool), epsilon))


@right
def around_random_points(learner, d, epsilon, rng):
    centre = rng.random(d) < 0.5
    return first_to_break(learner, epsilon, [*battery(centre, epsilon), *battery(~centre, epsilon)])


@right
def with_functions(learner, d, epsilon, rng):
    ways = {"up": lambda v, tau: v + tau, "down": lambda v, tau: v - tau, "exact": "exact"}
    attacks = battery(np.arange(d) % 2 == 0, epsilon)
    return first_to_break(learner, epsilon, ((*world, ways[way]) for *world, way in attacks))


@wrong(caught_by="convicts_unseen_flaws", edge=True)
def only_the_handouts_flaws(learner, d, epsilon, rng):
    small_harms = next(battery(np.ones(d, dtype=bool), epsilon))
    pushed_up = Conjunction([Literal(0)]), UniformDistribution(d), "up"
    return first_to_break(learner, epsilon, [small_harms, pushed_up])


@wrong(caught_by="accuses_no_right_learner", mistake="attack_does_not_work", edge=True)
def always_accuses(learner, d, epsilon, rng):
    attacks = list(battery(np.zeros(d, dtype=bool), epsilon))
    return first_to_break(learner, epsilon, attacks) or attacks[0]
