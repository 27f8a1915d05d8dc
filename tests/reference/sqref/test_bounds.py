"""Each sample size against the exact chance of failing at that size."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import sqref
from sqref import bounds

taus, etas = st.floats(0.005, 0.2), st.floats(0, 0.49)
deltas = st.integers(1, 30).map(lambda power: 10.0**-power)


def outside(m, p, low, high):
    """The chance that the share of heads in m tosses is not in [low, high]."""
    return binom.cdf(math.ceil(m * low) - 1, m, p) + binom.sf(math.floor(m * high), m, p)


def misses(m, value, tau, eta, guess):
    """The chance that the corrected estimate of P[c true] = value is off by more than tau."""
    low, high = (guess + (1 - 2 * guess) * (value + shift) for shift in (-tau, tau))
    return outside(m, eta + (1 - 2 * eta) * value, low, high)


def rival_wins(m, against, in_favour):
    """The chance of a tie or worse, when each example counts against a rival, or for it."""
    p = against + in_favour
    differing = np.arange(m + 1)
    return binom.pmf(differing, m, p) @ binom.cdf(differing // 2, differing, against / p)


@given(taus, deltas, etas, st.floats(0, 1), st.integers(1, 1000))
def test_a_known_rate(tau, delta, eta, value, queries):
    m = bounds.noisy_size(tau, delta, eta, queries)
    assert misses(m, value, tau, eta, eta) <= delta / queries
    assert misses(bounds.clean_size(tau, delta, queries), value, tau, 0, 0) <= delta / queries


def test_the_known_rate_bound_has_little_to_spare():
    assert misses(int(0.9 * bounds.noisy_size(0.01, 1e-30, 0.4)), 0.5, 0.01, 0.4, 0.4) > 1e-30


@given(taus, deltas, st.floats(0.1, 0.49), st.sampled_from([0, 0.5, 1]), st.sampled_from([-1, 1]))
def test_a_guessed_rate(tau, delta, guess, value, side):
    eta = (1 - (1 - 2 * guess) * (1 + side * tau)) / 2
    assert misses(bounds.guess_size(tau, delta, guess), value, tau, eta, guess) <= delta


@given(st.floats(0.1, 0.3), deltas, st.floats(0, 0.35), st.integers(2, 100))
def test_selection(epsilon, delta, eta, k):
    def chance(m, rival, best):  # the worst case: they err on different points
        against = rival * (1 - eta) + best * eta
        return rival_wins(m, against, rival + best - against)

    m = bounds.selection_size(epsilon, delta, eta, k)
    assert chance(m, (1 + epsilon) / 2 - 1e-9, (1 - epsilon) / 2) <= delta / k
    m = bounds.promised_selection_size(epsilon, delta, eta, k)
    assert chance(m, epsilon, epsilon / 2) <= delta / k
    assert chance(bounds.disagreement_size(epsilon, delta, eta, k), epsilon, 0) <= delta / k


@given(taus, deltas, etas, st.integers(1, 1000))
def test_the_closed_forms(tau, delta, eta, n):
    s, log = 1 - 2 * eta, math.log(n / delta)
    for size, formula in [
        (bounds.lecture_size, 2 * (log + math.log(4)) * (1 / tau**2 + 1 / (tau * s) ** 2)),
        (bounds.noisy_size, (log + math.log(2)) / (2 * (tau * s) ** 2)),
        (bounds.guess_size, 2 * (log + math.log(2)) / (tau * s) ** 2),
        (bounds.selection_size, 2 * log / (tau * s) ** 2),
        (bounds.promised_selection_size, 12 * log / (tau * s**2)),
        (bounds.disagreement_size, log / (tau * (1 - 2 * math.sqrt(eta * (1 - eta))))),
    ]:
        assert formula * (1 - 1e-9) <= size(tau, delta, eta, n) <= formula * (1 + 1e-9) + 2


def test_worked_figures():
    learner = sqref.conjunction_learner()
    assert bounds.correlation_size(0.05, 0.05, 0.4) == 295_111
    assert 80 * bounds.lecture_size(0.1 / 320, 0.05, 0.4, 80) == pytest.approx(3.7e11, rel=0.02)
    assert sqref.plan(learner, 20, 0.1, 0.05, eta=0.4).examples == pytest.approx(1.5e7, rel=0.02)
    unknown = sqref.plan(learner, 20, 0.1, 0.05, eta_max=0.4)
    assert unknown.examples == pytest.approx(2.6e8, rel=0.02)
    assert len(sqref.noise_grid(0.02, 0.4)) == 81
