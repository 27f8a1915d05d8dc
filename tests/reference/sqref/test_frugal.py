"""The frugal learner keeps its guarantee everywhere, and is cheap where its search works."""

import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sqref
from sqcourse_assignments.frugal.public.ladder import everyday
from sqkit import ArgumentError, Conjunction, Literal, error
from sqkit.checking.conjunction_worlds import decoy, stars

SETTING = 0.1, 0.05, 0.4


@given(
    st.integers(1, 12), st.floats(0.02, 0.3), st.floats(0, 0.45), st.floats(0, 1), st.integers(0, 3)
)
def test_it_is_accurate_on_hard_worlds_with_the_rate_or_a_bound(d, epsilon, most, share, which):
    rng, eta = np.random.default_rng(d), most * share
    world = list(stars(d, epsilon, 1e-9, eta, rng))[which]
    for rate in ({"eta": eta}, {"eta_max": most}):
        found = sqref.learn_noisy_conjunction(world.examples(rng), epsilon, 1e-9, **rate)
        assert error(found, world.target, world.distribution) <= epsilon


def test_the_usual_setting_takes_few_examples():
    rng, drawn = np.random.default_rng(0), []
    for world in (each for _ in range(7) for each in everyday(rng)):
        sqref.learn_noisy_conjunction(examples := world.examples(rng), *SETTING)
        drawn.append(examples.drawn)
    assert statistics.median(drawn) <= 2e4
    sqref.learn_noisy_conjunction(examples := world.examples(rng), 0.1, 0.05, eta_max=0.4)
    assert examples.drawn <= 2e7


@pytest.mark.parametrize("d", [1, 3, 20])
def test_a_useless_search_costs_at_most_three_times_the_one_sample_learner(d):
    rng = np.random.default_rng(d)
    world = list(stars(d, *SETTING, rng))[1]
    found = sqref.learn_with_search(
        lambda _: Conjunction(), examples := world.examples(rng), 0.1, 1e-6, 0.4
    )
    assert error(found, world.target, world.distribution) <= 0.1
    assert examples.drawn <= 3 * sqref.bounds.noisy_size(0.05 / max(d, 2), 1e-6, 0.4, 2 * d)


@pytest.mark.parametrize(("share", "wrong"), [(1, True), (0.25, False)])
def test_the_test_errs_no_more_often_than_delta_at_either_edge(share, wrong):
    rng = np.random.default_rng(0)
    world = next(stars(1, 0.3 * share / 1.02, 0.2, 0.2, rng))
    h = Conjunction([Literal(0, world.distribution.points[0, 0])])
    results = [sqref.passes_test(h, world.examples(rng), 0.3, 0.2, 0.2) for _ in range(300)]
    assert 0 < results.count(wrong) <= 0.2 * 300


def test_the_search_escapes_a_decoy():
    world = decoy(*SETTING)
    sqref.learn_noisy_conjunction(examples := world.examples(np.random.default_rng(0)), *SETTING)
    assert examples.drawn < 1e5


@pytest.mark.parametrize("rates", [{}, {"eta": 0.1, "eta_max": 0.2}])
def test_it_needs_exactly_one_rate(rates):
    examples = decoy(*SETTING).examples(np.random.default_rng(0))
    with pytest.raises(ArgumentError, match="not both"):
        sqref.learn_noisy_conjunction(examples, 0.1, 0.1, **rates)
