"""The noise-free sample sizes do what their theorems say."""

import math
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from sqcourse_assignments.pac.hidden import least_size
from sqcourse_assignments.pac.public.sizes import WASTE
from sqkit import Conjunction, all_literals, all_points
from sqref import pac_bounds as bounds

epsilons, deltas = st.floats(1e-4, 0.5), st.floats(1e-30, 0.5)


def listed_counts(d):
    """ln|H| of both classes, by listing the terms and the clauses."""
    literals, cube = all_literals(d), all_points(d)
    subsets = ([e for e, b in zip(literals, bits, strict=True) if b] for bits in all_points(2 * d))
    terms = {Conjunction(subset)(cube).tobytes() for subset in subsets}
    clauses = [c for c in combinations(literals, 3) if len({each.index for each in c}) == 3]
    return math.log(len(terms) ** 3), math.log(1 << len(clauses))


def test_improper_learning_costs_63245_examples_against_690():
    assert bounds.three_term_sizes(20, 0.1, 0.05) == (690, 63_245)


@pytest.mark.parametrize("d", [3, 4])
def test_the_counts_are_those_of_the_listed_classes(d):
    counts = bounds.log_term_dnf_count(d, 3), bounds.log_kcnf_count(d, 3)
    assert counts == pytest.approx(listed_counts(d), rel=1e-12)


@given(st.integers(1, 10**6), st.integers(2, 40), st.integers(2, 1000))
def test_the_checks_find_the_least_size_that_exact_arithmetic_does(size, per_error, per_failure):
    m = least_size(math.log(size), 1 / per_error, 1 / per_failure)
    survives = 1 - Fraction(1, per_error)
    assert size * survives**m <= Fraction(1, per_failure) < size * survives ** (m - 1)


@given(st.integers(1, 10**400), epsilons, deltas)
def test_occams_size_is_enough_and_within_the_tasks_limit(size, epsilon, delta):
    least = least_size(math.log(size), epsilon, delta)
    assert least <= bounds.occam_size(size, epsilon, delta) <= WASTE * least


@given(st.integers(1, 50), epsilons, deltas)
def test_every_strip_of_a_rectangle_is_hit(k, epsilon, delta):
    m = bounds.rectangle_size(k, epsilon, delta)
    assert 2 * k * binom.pmf(0, m, epsilon / (2 * k)) <= delta


@given(st.integers(1, 300), epsilons, deltas)
def test_the_vc_size_bounds_the_double_sample(v, epsilon, delta):
    m = bounds.vc_size(v, epsilon, delta)
    labellings = sum(math.comb(2 * m, i) for i in range(v + 1))
    assert m >= 8 / epsilon
    assert math.log2(2 * labellings) - epsilon * m / 2 <= math.log2(delta)


@given(st.integers(2, 500), st.floats(1e-4, 1 / 8))
def test_below_the_lower_bound_half_the_rare_points_are_often_unseen(v, epsilon):
    m = bounds.vc_lower_size(v, epsilon) - 1
    # Given that, any learner's error is above epsilon with chance at least 1/3, for random labels.
    assert binom.cdf((v - 1) // 2, m, 8 * epsilon) / 3 > 1 / 100
    assert m < bounds.vc_size(v, epsilon, 1 / 100)
