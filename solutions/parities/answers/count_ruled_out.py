import math

import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import Parity, StatOracle, UniformDistribution, all_points
from sqkit.fourier import walsh_hadamard


def at_both_labels(chi, d):
    x, ones = all_points(d), np.ones(2**d, dtype=int)
    return chi(x, ones) * 1.0, chi(x, -ones) * 1.0


def gaps(chi, d):
    positive, negative = at_both_labels(chi, d)
    return walsh_hadamard(negative - positive) / 2 ** (d + 1)


@right
def by_the_definition(chi, d, tau):
    """Evaluates the query under each parity in turn."""
    x, blind = all_points(d), np.mean(at_both_labels(chi, d))
    return sum(abs(chi(x, Parity(np.flatnonzero(s))(x)).mean() - blind) > tau for s in x)


@right
def by_a_matrix(chi, d, tau):
    """Tabulates every parity on every point, and returns a whole float."""
    x = all_points(d).astype(float)
    positive, negative = at_both_labels(chi, d)
    values = np.where(x @ x.T % 2 == 1, positive, negative).mean(axis=1)
    return np.sum(1.0 * (abs(values - (positive + negative).mean() / 2) > tau))


@right
def with_exact_oracles(chi, d, tau):
    """The blind value is halfway between those of the two constant concepts."""
    cube = UniformDistribution(d)
    never = StatOracle(Parity(), cube).query(chi, 1)
    always = StatOracle(lambda x: np.ones(len(x)), cube).query(chi, 1)
    values = [StatOracle(Parity(np.flatnonzero(s)), cube).query(chi, 1) for s in all_points(d)]
    return len([v for v in values if abs(v - (never + always) / 2) > tau + 1e-12])


@wrong(caught_by="counts_at_the_edge", mistake="counts_ties", edge=True)
def at_least_tau(chi, d, tau):
    """Rules out a parity whose gap is exactly tau."""
    return (abs(gaps(chi, d)) >= tau).sum()


@wrong(caught_by="counts_exactly", mistake="one_sided", misses="gaps")
def no_absolute_value(chi, d, tau):
    """Counts only values that are too high."""
    return (gaps(chi, d) > tau).sum()


@wrong(caught_by="counts_exactly", mistake="skips_empty_parity", edge=True)
def from_one(chi, d, tau):
    """Leaves out entry 0."""
    return (abs(gaps(chi, d)[1:]) > tau).sum()


@wrong(caught_by="counts_exactly", mistake="counts_survivors", misses="gaps")
def those_left(chi, d, tau):
    """Has the comparison backwards."""
    return (abs(gaps(chi, d)) <= tau).sum()


@wrong(caught_by="counts_exactly", mistake="wrong_scale", misses="gaps")
def no_half(chi, d, tau):
    """Transforms the whole difference between the labels, as for a ±1 query."""
    return (abs(2 * gaps(chi, d)) > tau).sum()


@wrong(caught_by="counts_exactly", mistake="wrong_scale", misses="gaps")
def whole_interval(chi, d, tau):
    """Compares with the interval's width."""
    return (abs(gaps(chi, d)) > 2 * tau).sum()


@wrong(caught_by="counts_exactly", mistake="wrong_scale", misses="gaps")
def sums_for_means(chi, d, tau):
    """Does not divide the transform by 2^d."""
    positive, negative = at_both_labels(chi, d)
    return (abs(walsh_hadamard((positive - negative) / 2)) > tau).sum()


@wrong(caught_by="counts_exactly", mistake="assumes_half", misses="gaps")
def from_one_half(chi, d, tau):
    """Takes every query to be a correlation."""
    return (abs(np.mean(at_both_labels(chi, d)) + gaps(chi, d) - 0.5) > tau).sum()


@wrong(caught_by="counts_exactly", mistake="loses_the_label", misses="gaps")
def plus_for_minus(chi, d, tau):
    """Adds the two labels' correlations, where they must be subtracted."""
    positive, negative = at_both_labels(chi, d)
    return (abs(walsh_hadamard((positive + negative) / 2)) / 2**d > tau).sum()


@wrong(caught_by="counts_exactly", mistake="returns_bound", misses="gaps")
def the_bound(chi, d, tau):
    """Returns B."""
    return math.ceil(1 / (4 * tau**2)) - 1


@wrong(caught_by="counts_exactly", mistake="bool_arithmetic", edge=True)
def subtracts_bools(chi, d, tau):
    """Works only for queries that return numbers."""
    x, ones = all_points(d), np.ones(2**d, dtype=int)
    return (abs(walsh_hadamard((chi(x, ones) - chi(x, -ones)) / 2)) / 2**d > tau).sum()
