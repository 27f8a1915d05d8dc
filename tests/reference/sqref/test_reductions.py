import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sqref
from sqkit import (
    Conjunction,
    ExampleOracle,
    FiniteDistribution,
    LimitError,
    Literal,
    QueryBatch,
    SQLearner,
    TableConcept,
    TableQuery,
    UniformDistribution,
    all_points,
)
from sqref import bounds, estimates

X, FIRST = all_points(3), Conjunction([Literal(0)])
seeds, taus, etas = st.integers(0, 2**32), st.floats(0.001, 0.2), st.floats(0, 0.49)


def positive(x, y):
    return y > 0


def instance(seed, eta):
    rng = np.random.default_rng(seed)
    target, chi = TableConcept(rng.integers(2, size=8)), TableQuery(rng.random((2, 8)))
    distribution = FiniteDistribution(X, rng.random(8))
    value = chi(X, target(X)) @ distribution.weights
    return ExampleOracle(target, distribution, eta, rng), chi, value


@given(seeds, st.booleans())
def test_decompose(seed, boolean):
    rng = np.random.default_rng(seed)
    table = rng.random((2, 8))
    chi, y = TableQuery(table > 0.5 if boolean else table), rng.choice([-1, 1], 8)
    f, g = sqref.decompose(chi)
    assert f(X) + g(X) * y == pytest.approx(chi(X, y).astype(float))


@given(seeds, taus)
def test_a_clean_estimate(seed, tau):
    examples, chi, value = instance(seed, 0)
    estimate = sqref.estimate_query(examples, chi, tau, 1e-9)
    assert type(estimate) is float
    assert abs(estimate - value) <= tau
    assert examples.drawn == bounds.clean_size(tau, 1e-9)


@given(seeds, taus, etas)
def test_a_noisy_estimate(seed, tau, eta):
    examples, chi, value = instance(seed, eta)
    assert abs(sqref.estimate_noisy_query(examples, chi, tau, 1e-9, eta) - value) <= tau
    assert examples.drawn == bounds.noisy_size(tau, 1e-9, eta)


@given(seeds, taus, st.floats(0.05, 0.49), st.sampled_from([-1, 1]))
def test_an_estimate_from_the_worst_legal_guess(seed, tau, guess, side):
    s = 1 - 2 * guess
    examples, chi, value = instance(seed, (1 - s * (1 + side * tau / 2)) / 2)
    assert abs(sqref.estimate_with_guess(examples, chi, tau, 1e-9, guess) - value) <= tau
    assert 2 * math.exp(-2 * examples.drawn * (0.75 * tau * s) ** 2) <= 1.000001e-9


def test_the_correction_needs_no_repeated_points():
    target = Conjunction([Literal(0), Literal(39)])
    examples = ExampleOracle(target, UniformDistribution(40), 0.3, rng=0)
    assert abs(sqref.estimate_noisy_query(examples, positive, 0.02, 1e-6, 0.3) - 0.25) <= 0.02


def test_a_sample_read_in_pieces_gives_the_same_means(monkeypatch):
    examples, chi, _ = instance(0, 0.2)
    sample, batch = examples.draw(1000), QueryBatch([chi, positive])
    whole = estimates.corrected_means(batch, sample, 0.2)
    monkeypatch.setattr(estimates, "_VALUES_AT_ONCE", 6)
    assert estimates.corrected_means(batch, sample, 0.2) == pytest.approx(whole)


def test_a_batch_shares_a_sample_and_later_queries_do_not():
    examples, _, _ = instance(1, 0.2)
    stat = sqref.simulate(examples, max_queries=5, delta=0.01, eta=0.2)
    together = stat.query_many([positive] * 3, 0.01)
    later = [stat.query(positive, 0.01) for _ in range(2)]
    assert len(set(together)) == 1
    assert len({together[0], *later}) == 3
    assert examples.drawn == 3 * bounds.noisy_size(0.01, 0.01, 0.2, queries=5)


class Plain:
    """A learner that is no SQLearner and has no max_rounds."""

    def __init__(self, asks, tau=0.1):
        self.asks, self.tau, self.hypothesis = asks, tau, lambda x: FIRST(x)

    def __call__(self, stat, epsilon):
        for _ in range(self.asks):
            stat.query(positive, self.tau)
        return self.hypothesis

    def max_queries(self, d, epsilon):
        return 4

    def min_tolerance(self, d, epsilon):
        return 0.1


def test_look_alike_learners_and_oracles_work():
    learner, real = Plain(asks=4), ExampleOracle(FIRST, UniformDistribution(3), rng=0)
    examples = SimpleNamespace(d=3, draw=real.draw)
    assert sqref.pac_from_sq(learner, examples, 0.1, 0.1) is learner.hypothesis
    assert real.drawn == sqref.plan(learner, 3, 0.1, 0.1).examples
    assert sqref.rcn_from_sq_unknown_noise(learner, examples, 0.1, 0.1, 0.2) is learner.hypothesis


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (Plain(asks=5), "answers 4 queries"),
        (Plain(asks=1, tau=0.05), "needs tau ≥ 0.1"),
        (SQLearner(Plain(2), lambda *_: 4, lambda *_: 0.1, lambda *_: 1), "max_rounds = 1"),
    ],
)
def test_a_learner_is_held_to_its_limits(learner, message):
    with pytest.raises(LimitError, match=message):
        sqref.pac_from_sq(learner, instance(0, 0)[0], 0.1, 0.1)


def test_a_learner_may_ask_nothing():
    learner = SQLearner(lambda stat, epsilon: FIRST, lambda *_: 0, lambda *_: 1)
    examples = instance(0, 0)[0]
    assert sqref.pac_from_sq(learner, examples, 0.1, 0.1) is FIRST
    assert examples.drawn == sqref.plan(learner, 3, 0.1, 0.1).examples == 0
