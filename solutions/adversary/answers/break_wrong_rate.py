from sqcourse.authoring import right, wrong
from sqkit import (
    Conjunction,
    Literal,
    ProductDistribution,
    TableQuery,
    UniformDistribution,
)


@right
def leaves_room(tau, eta, guess):
    return Conjunction(), UniformDistribution(2), lambda x, y: 0.5 + (0.5 - 2 * tau) * y


@right
def by_the_distribution(tau, eta, guess):
    positive = ProductDistribution([1 - 2 * tau])
    return Conjunction([Literal(0)]), positive, lambda x, y: y == 1


@right
def near_zero(tau, eta, guess):
    agrees = TableQuery([[2 * tau, 1 - 2 * tau], [1 - 2 * tau, 2 * tau]])
    return Conjunction([Literal(0)]), UniformDistribution(1), agrees


@wrong(caught_by="exploits_the_wrong_rate", mistake="bias_clipped", edge=True)
def forgets_the_clip(tau, eta, guess):
    return Conjunction(), UniformDistribution(1), lambda x, y: y == 1


@wrong(caught_by="exploits_the_wrong_rate", mistake="bias_too_small", misses="bias_is_in_the_label")
def balanced_labels(tau, eta, guess):
    return Conjunction([Literal(0)]), UniformDistribution(1), lambda x, y: y == 1
