import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sqkit import (
    ArgumentError,
    ExampleOracle,
    LearnerError,
    Parity,
    SampleTooLarge,
    UniformDistribution,
    signs,
)
from sqkit.fourier import nth_parity
from sqref import bkw_size, learn_noisy_parity, learn_parity, parity_size, solve_parity

seeds = st.integers(0, 2**32)


def uniform_examples(d, eta, seed):
    rng = np.random.default_rng(seed)
    target = Parity(np.flatnonzero(rng.random(d) < 0.5))
    return target, ExampleOracle(target, UniformDistribution(d), eta, rng)


@given(arrays(bool, st.tuples(st.integers(0, 8), st.integers(2, 6)), fill=st.nothing()))
def test_elimination_agrees_with_trying_every_parity(rows):
    x, y, d = rows[:, 1:], signs(rows[:, 0]), rows.shape[1] - 1
    fitting = [c for c in (nth_parity(s, d) for s in range(2**d)) if (c(x) == y).all()]
    assert solve_parity(x, y) in (fitting or [None])


@given(st.integers(1, 200), seeds)
def test_clean_examples_give_the_target(d, seed):
    target, examples = uniform_examples(d, 0, seed)
    assert learn_parity(examples, 1e-9) == target
    assert examples.drawn == parity_size(d, 1e-9) == d + 30


def test_the_clean_learner_misses_no_more_often_than_delta():
    runs = [uniform_examples(10, 0, seed) for seed in range(400)]
    assert 0 < sum(learn_parity(examples, 0.25) != target for target, examples in runs) <= 100


def test_noise_given_to_the_clean_learner_is_reported():
    with pytest.raises(LearnerError, match="learn_noisy_parity"):
        learn_parity(uniform_examples(10, 0.3, 0)[1], 1e-20)


@given(st.integers(1, 3), st.integers(1, 7), st.floats(0, 0.2), seeds)
def test_bkw_gives_the_target(a, b, eta, seed):
    target, examples = uniform_examples(a * b, eta, seed)
    assert learn_noisy_parity(examples, a, 1e-6, eta) == target
    assert examples.drawn == bkw_size(a, b, 1e-6, eta)


def test_bkw_learns_24_variables_from_10208_noisy_examples():
    runs = [uniform_examples(24, 0.2, seed) for seed in range(40)]
    assert sum(learn_noisy_parity(each, 3, 0.05, 0.2) != target for target, each in runs) <= 2
    assert {each.drawn for _, each in runs} == {10_208}


@given(st.integers(1, 300), st.floats(0.01, 1))
def test_a_wrong_block_ties_as_rarely_as_the_bound_says(m, beta):
    step = [(1 - beta) / 4, 0.5, (1 + beta) / 4]  # a row's effect on the right block's lead
    lead = np.polynomial.polynomial.polypow(step, m, maxpower=m)
    assert lead[: m + 1].sum() <= math.exp(-m * beta**2 / 4)


@pytest.mark.parametrize(
    "call",
    [
        lambda: solve_parity([[0, 1]], [0]),
        lambda: solve_parity([[0, 1]], [1, 1]),
        lambda: solve_parity([0, 1], [1]),
        lambda: learn_parity(None, 0.1),
        lambda: learn_parity(uniform_examples(4, 0, 0)[1], 0),
        lambda: learn_noisy_parity(uniform_examples(5, 0, 0)[1], 2, 0.1, 0.1),
        lambda: learn_noisy_parity(uniform_examples(40, 0, 0)[1], 1, 0.1, 0.1),
        lambda: learn_noisy_parity(uniform_examples(4, 0, 0)[1], 0, 0.1, 0.1),
        lambda: learn_noisy_parity(uniform_examples(4, 0, 0)[1], 2, 0.1, 0.5),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(ArgumentError):
        call()


@pytest.mark.parametrize(("a", "b"), [(12, 2), (30, 1), (10**9, 1), (1, 10**9)])
def test_a_hopeless_split_is_refused_at_once(a, b):
    with pytest.raises(SampleTooLarge, match="blocks"):
        bkw_size(a, b, 0.1, 0.2)
