import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sqcourse_assignments.parities.public.queries import agreement, group, lopsided, telling
from sqkit import (
    ArgumentError,
    LimitError,
    SimulatedOracle,
    TableConcept,
    TableQuery,
    UniformDistribution,
    all_points,
    correlational,
    error,
)
from sqkit.fourier import most_ruled_out, nth_parity, walsh_hadamard
from sqref import count_ruled_out, parity_adversary, queries_forced, success_bound

sizes = st.integers(1, 5)
eighths = st.integers(0, 8).map(lambda k: k / 8)  # exact in floats, so that ties occur


def tables(d):
    return arrays(float, (2, 2**d), elements=eighths, fill=st.nothing())


def values(chi, d):
    x = all_points(d)
    return np.array([chi(x, nth_parity(s, d)(x)).mean() for s in range(2**d)])


@given(sizes, st.data())
def test_the_transform_is_minus_the_sum_against_each_parity(d, data):
    u, x = data.draw(tables(d))[0], all_points(d)
    assert walsh_hadamard(u).tolist() == [-u @ nth_parity(s, d)(x) for s in range(2**d)]
    assert all(nth_parity(s, d).indices == set(np.flatnonzero(x[s])) for s in range(2**d))


@given(sizes, st.integers(1, 40), st.data())
def test_the_count_follows_the_definition_and_the_bound(d, steps, data):
    chi, tau = TableQuery(data.draw(tables(d))), steps / 64
    count = (abs(values(chi, d) - chi.table.mean()) > tau).sum()
    assert count_ruled_out(chi, d, tau) == count <= most_ruled_out(tau)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_bound_is_attained(k):
    tau = 0.5 ** (k + 1) - 1e-6
    assert count_ruled_out(group(1, k, 7).chi, 7, tau) == most_ruled_out(tau) == 4**k


@given(st.integers(2, 5), st.integers(0, 2**32))
def test_the_checks_queries_have_the_values_that_they_claim(d, seed):
    rng = np.random.default_rng(seed)
    for probe in (lopsided(d, rng), agreement(seed % 2**d, d, -1), group(0, 1, d), telling()[0]):
        assert probe.blind == probe.chi.table.mean()
        assert (values(probe.chi, probe.d) == probe.blind + probe.gaps).all()


@given(sizes, st.data())
def test_the_adversary_defeats_any_learner_within_the_budget(d, data):
    answer, name_target = parity_adversary(d)
    x, budget, fits = all_points(d), 2**d - 2, np.ones(2**d, dtype=bool)
    for tau in data.draw(st.lists(st.sampled_from([0.125, 0.25, 0.4, 0.5]), max_size=40)):
        if most_ruled_out(tau) <= budget:
            budget -= most_ruled_out(tau)
            aimed = correlational(
                nth_parity(data.draw(st.sampled_from(fits.nonzero()[0].tolist())), d)
            )
            chi = data.draw(st.just(aimed) | tables(d).map(TableQuery))
            fits &= abs(values(chi, d) - answer(chi, tau)) <= tau
    labels = nth_parity(fits.argmax(), d)(x)
    hypothesis = TableConcept(np.where(data.draw(arrays(bool, 2**d)), -labels, labels))
    target = name_target(hypothesis)
    assert target in [nth_parity(s, d) for s in np.flatnonzero(fits)]
    assert error(hypothesis, target, UniformDistribution(d)) >= 0.25


def test_one_query_more_than_the_budget_beats_the_adversary():
    answer, name_target = parity_adversary(3)
    stat = SimulatedOracle(3, answer)
    for s in range(queries_forced(3, 0.4)):
        stat.query(correlational(nth_parity(s, 3)), 0.4)
    last = nth_parity(7, 3)
    with pytest.raises(LimitError, match="every parity"):
        stat.query(correlational(last), 0.4)
    assert name_target(last) == last


def test_the_figures():
    assert (most_ruled_out(1 / 8), most_ruled_out(0.05), most_ruled_out(0.5)) == (15, 99, 0)
    assert (queries_forced(12, 1 / 8), queries_forced(8, 0.05)) == (273, 3)
    assert queries_forced(8, 0.5) == math.inf
    assert success_bound(12, 1 / 8, 272) == 4081 / 4096
    assert success_bound(12, 1 / 8, 273) == success_bound(12, 1 / 8, 10**400) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: walsh_hadamard([1, 2, 3]),
        lambda: walsh_hadamard([]),
        lambda: walsh_hadamard([[1, 2], [3, 4]]),
        lambda: walsh_hadamard([[1], [2, 3]]),
        lambda: walsh_hadamard([1, math.nan]),
        lambda: walsh_hadamard(["1", "2"]),
        lambda: nth_parity(8, 3),
        lambda: nth_parity(-1, 3),
        lambda: count_ruled_out(lambda x, y: y, 3, 0.1),
        lambda: count_ruled_out(lambda x, y: y > 0, 3, 0),
        lambda: parity_adversary(40),
        lambda: parity_adversary(3)[1](lambda x: x[:, 0]),
        lambda: queries_forced(0, 0.1),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(ArgumentError):
        call()
