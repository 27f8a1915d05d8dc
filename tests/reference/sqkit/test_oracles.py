import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sqkit import (
    Conjunction,
    ExampleOracle,
    FiniteDistribution,
    LimitError,
    Literal,
    ProductDistribution,
    QueryBatch,
    SimulatedOracle,
    StatOracle,
    TableConcept,
    TableQuery,
    UniformDistribution,
    all_points,
    correlational,
)
from sqkit.oracles import ANSWERS

FIRST, CUBE = Conjunction([Literal(0)]), UniformDistribution(3)
SKEWED = FiniteDistribution([[False], [True]], [0.7, 0.3])
CELLS = [0.7 * 0.8, 0.7 * 0.2, 0.3 * 0.2, 0.3 * 0.8]  # (x, y) in order, at eta = 0.2


def positive(x, y):
    return y > 0


def cell(x, y):
    return 2 * x[:, 0] + (y > 0)


def tally(sample):
    return np.bincount(cell(sample.points, sample.labels), sample.counts, 4).astype(int)


def test_counted_and_row_by_row_samples_have_the_same_law():
    examples, runs = ExampleOracle(FIRST, SKEWED, 0.2, rng=0), 4000
    counted = Counter(tuple(tally(examples.draw(2))) for _ in range(runs))
    # One example is fewer than the support, so it is drawn as an actual row.
    by_row = Counter(tuple(tally(examples.draw(1)) + tally(examples.draw(1))) for _ in range(runs))
    outcomes = sorted(counted | by_row)
    assert len(outcomes) == 10
    expected = runs * stats.multinomial.pmf(outcomes, 2, CELLS)
    for seen in (counted, by_row):
        assert stats.chisquare([seen[each] for each in outcomes], expected).pvalue > 1e-4


@pytest.mark.parametrize("m", [10**4, 10**15])
def test_large_counts_have_the_binomial_spread(m):
    examples = ExampleOracle(FIRST, SKEWED, 0.2, rng=1)
    counts = np.array([tally(examples.draw(m)) for _ in range(500)])
    assert (counts.sum(axis=1) == m).all()
    for column, p in zip(counts.T, CELLS, strict=True):
        assert stats.kstest((column - m * p) / math.sqrt(m * p * (1 - p)), "norm").pvalue > 1e-4


def test_rows_come_in_the_order_of_independent_draws():
    sample = ExampleOracle(FIRST, SKEWED, 0.2, rng=2).draw(20_000)
    cells = cell(*sample.rows())
    assert np.bincount(cells).tolist() == tally(sample).tolist()
    pairs = np.bincount(4 * cells[::2] + cells[1::2])
    assert stats.chisquare(pairs, 10_000 * np.outer(CELLS, CELLS).ravel()).pvalue > 1e-4
    assert sample.mean(positive) == np.mean(cells % 2)


@pytest.mark.parametrize(
    ("distribution", "p"), [(UniformDistribution(50), 0.5), (ProductDistribution([0.2] * 50), 0.2)]
)
def test_a_support_too_large_to_list_gives_rows(distribution, p):
    sample = ExampleOracle(FIRST, distribution, 0.3, rng=3).draw(np.ceil(19_999.5))
    assert sample.points.shape == (20_000, 50)
    assert sample.points.mean(axis=0) == pytest.approx(p, abs=0.02)
    assert sample.mean(lambda x, y: FIRST(x) != y) == pytest.approx(0.3, abs=0.02)


def test_a_point_of_weight_zero_is_never_drawn():
    distribution = FiniteDistribution(all_points(2), [1, 1, 1, 0])
    assert not ExampleOracle(FIRST, distribution, rng=0).draw(10**15).points.all(axis=1).any()


@given(
    st.sampled_from([*ANSWERS, lambda value, tau: 7.0, lambda value, tau: -7.0]),
    st.floats(1e-18, 2),
    st.integers(0, 2**32),
)
def test_every_answer_is_within_tau(answers, tau, seed):
    rng = np.random.default_rng(seed)
    distribution = FiniteDistribution(all_points(3), rng.random(8) ** 4)
    concept, x = TableConcept(rng.integers(2, size=8)), distribution.points
    queries = [TableQuery(rng.random((2, 8)) ** power) for power in (0, 1, 50)]
    truth = np.array([chi(x, concept(x)) @ distribution.weights for chi in queries])
    stat = StatOracle(concept, distribution, answers, rng)
    for given_ in (stat.query_many(queries, tau), np.array([stat.query(q, tau) for q in queries])):
        assert (abs(given_ - truth) <= tau + 1e-15).all()
        assert ((given_ >= 0) & (given_ <= 1)).all()


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("exact", {0.5}),
        ("up", {0.65}),
        ("down", {0.35}),
        ("rounding", {0.6}),
        ("adversarial", {0.35, 0.65}),
    ],
)
def test_each_kind_of_answer(answers, expected):
    stat = StatOracle(FIRST, CUBE, answers, rng=0)
    assert {round(stat.query(positive, 0.15), 6) for _ in range(30)} == expected


def test_correlations_keep_their_tolerance():
    def phi(x):
        return np.where(x[:, 0] & x[:, 1], 1, -1)

    assert StatOracle(FIRST, CUBE).query(correlational(phi), 0.1) == 0.75
    assert StatOracle(FIRST, CUBE, "up").correlation(phi, 0.1) == pytest.approx(0.6)


def test_a_query_cannot_change_the_oracle():
    def vandal(x, y):
        x[:], y[:] = False, 1
        return y > 0

    stat = StatOracle(FIRST, CUBE)
    stat.query(vandal, 0.1)
    assert stat.query(lambda x, y: x[:, 0] & (y > 0), 0.1) == 0.5


def test_a_stat_oracle_records_and_limits_its_use():
    stat = StatOracle(FIRST, CUBE, max_queries=3, min_tolerance=0.1)
    stat.query_many([positive, positive], 0.2)
    with pytest.raises(LimitError, match=r"tau ≥ 0\.1"):
        stat.query(positive, 0.099)
    with pytest.raises(LimitError, match="answers 3 queries"):
        stat.query_many([positive, positive], 0.1)
    stat.query(positive, 0.3 / 3)  # a hair under 0.1, by rounding
    assert (stat.queries, stat.smallest_tau) == (3, 0.3 / 3)


def test_an_example_oracle_records_and_limits_its_use():
    examples = ExampleOracle(FIRST, CUBE, max_examples=100)
    examples.draw(60)
    with pytest.raises(LimitError, match="drawn 60 and asked for 41"):
        examples.draw(41)
    assert examples.draw(40).size == 40
    assert (examples.drawn, examples.calls) == (100, 2)


def test_a_simulated_oracle_clips():
    stat = SimulatedOracle(3, lambda chi, tau: 10 * tau - 2)
    assert [stat.query(positive, tau) for tau in (0.1, 0.25, 0.5)] == [0, 0.5, 1]
    assert stat.query_many([positive] * 2, 0.5).tolist() == [1, 1]
    batched = SimulatedOracle(3, max, answer_many=lambda batch, tau: [-1, 0.3])
    assert batched.query_many(QueryBatch([positive] * 2), 0.1).tolist() == [0, 0.3]
