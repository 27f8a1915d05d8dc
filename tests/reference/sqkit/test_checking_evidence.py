"""The sequential test and tilting keep their false-alarm bound, and convict what they should.

A chance of 10^-12 cannot be observed, so the bound is tested with the threshold lowered, where the
same argument promises a rate that can.
"""

import itertools
import math
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from sqkit.checking import evidence
from sqkit.checking.evidence import TiltedOracle, convicted_by_tilting, expect_reliable
from sqkit.checking.verdicts import Crash, Failure, Stopped

FAIR = np.full((2, 2), 0.25)


def new_answer():
    return SimpleNamespace(false_alarm=0.0)


def leaning(by):
    """The chances when the label is +1 with probability 1/2 + by."""
    return np.array([[0.5 - by] * 2, [0.5 + by] * 2]) / 2


def positives(sample):
    return int(sample.counts[sample.labels > 0].sum())


class Undecided(Exception):
    pass


def verdict(misses, delta, patience=1):
    """What the sequential test says of runs that miss where `misses` is true."""
    runs = iter(misses)

    def trial():
        miss = next(runs, None)
        if miss is None:
            raise Undecided
        if miss:
            raise Failure("missed")

    try:
        expect_reliable(new_answer(), trial, delta, patience)
    except Failure:
        return "convicted"
    except Undecided:
        return "undecided"
    return "passed"


def test_a_conviction_counts_its_runs():
    def trial():
        raise Failure("missed")

    with pytest.raises(Failure) as caught:
        expect_reliable(new_answer(), trial, 0.5)
    assert "failed 44 of 44 runs" in caught.value.message


def chance_of_conviction(rate, delta, patience, runs):
    """Exactly. Undecided histories with equally many misses are alike, so one stands for all."""
    convicted, histories, chances = 0.0, {0: ()}, {0: 1.0}
    for _ in range(runs):
        longer, weights = {}, Counter()
        for (misses, history), miss in itertools.product(histories.items(), (False, True)):
            chance = chances[misses] * (rate if miss else 1 - rate)
            outcome = verdict((*history, miss), delta, patience)
            convicted += chance * (outcome == "convicted")
            if outcome == "undecided":
                longer[misses + miss] = (*history, miss)
                weights[misses + miss] += chance
        histories, chances = longer, weights
    return convicted, sum(chances.values())


@pytest.mark.parametrize("patience", [1, 4])
@pytest.mark.parametrize("delta", [1e-3, 0.05, 0.1, 0.5])
def test_an_answer_that_misses_exactly_delta_of_the_time_is_all_but_never_convicted(
    delta, patience
):
    convicted, undecided = chance_of_conviction(delta, delta, patience, runs=200)
    assert 1e-15 < convicted <= convicted + undecided <= evidence.FALSE_ALARM


@pytest.mark.parametrize(("delta", "runs"), [(1e-30, 1), (1e-3, 5), (0.5, 44)])
def test_an_answer_that_always_misses_is_convicted_as_soon_as_the_bound_allows(delta, runs):
    assert verdict([True] * runs, delta) == "convicted"
    assert verdict([True] * (runs - 1), delta) == "undecided"
    assert delta**runs <= evidence.FALSE_ALARM


def test_patience_catches_an_answer_that_misses_only_sometimes():
    hasty, _ = chance_of_conviction(0.5, 1e-3, patience=1, runs=60)
    patient, _ = chance_of_conviction(0.5, 1e-3, patience=20, runs=60)
    assert hasty < 0.5 and patient > 0.9999


@given(st.integers(1, 30), st.sampled_from([1e-30, 1e-3, 0.5]))
def test_an_answer_that_never_misses_passes_after_patience_runs(patience, delta):
    assert verdict([False] * patience, delta, patience) == "passed"
    assert verdict([False] * (patience - 1), delta, patience) == "undecided"


def test_a_crash_is_a_miss_but_a_stopped_run_ends_the_check():
    outcomes = [Crash("once", None, "ValueError", 0), Stopped("out of time")]

    def trial():
        raise outcomes.pop(0)

    with pytest.raises(Stopped):
        expect_reliable(new_answer(), trial, 0.5)


def test_each_test_adds_its_share_to_the_bound():
    answer = new_answer()
    expect_reliable(answer, lambda: None, 0.1)
    convicted_by_tilting(answer, FAIR, leaning(0.1), lambda _: None, 0.1, np.random.default_rng(0))
    assert answer.false_alarm == 2 * evidence.FALSE_ALARM


@given(st.floats(-0.4, 0.4), st.lists(st.integers(1, 10**6), min_size=1, max_size=4))
def test_the_ratio_is_that_of_the_two_laws(by, sizes):
    examples, expected = TiltedOracle(FAIR, leaning(by), np.random.default_rng(0)), 0.0
    for m in sizes:
        k = positives(examples.draw(m))
        expected += binom.logpmf(k, m, 0.5) - binom.logpmf(k, m, 0.5 + by)
    assert examples.log_ratio == pytest.approx(expected, abs=1e-6)


def test_a_draw_too_large_to_tilt_follows_the_true_law_and_costs_nothing():
    examples = TiltedOracle(FAIR, leaning(0.1), np.random.default_rng(0), afford=70)
    assert positives(examples.draw(10**8)) / 10**8 == pytest.approx(0.5, abs=1e-3)
    assert examples.log_ratio == 0
    assert positives(examples.draw(3000)) / 3000 == pytest.approx(0.6, abs=0.04)
    assert examples.log_ratio < 0


def test_weighted_misses_average_to_the_true_chance_though_the_answer_chooses_when_to_stop():
    """It draws 20, and then 60 more (too many to tilt) or 10 more, by what it has seen."""
    rng, weighted = np.random.default_rng(0), []
    for _ in range(4000):
        examples = TiltedOracle(FAIR, leaning(0.2), rng, afford=3)
        first = positives(examples.draw(20))
        more = 60 if first < 15 else 10
        miss = first + positives(examples.draw(more)) > 0.625 * (20 + more)
        weighted.append(miss * math.exp(examples.log_ratio) * (first >= 12))
    exact = sum(
        binom.pmf(first, 20, 0.5) * binom.sf(0.625 * (20 + more) - first, more, 0.5)
        for first in range(12, 21)
        for more in [60 if first < 15 else 10]
    )
    spread = np.std(weighted) / math.sqrt(len(weighted))
    assert spread < exact / 10
    assert np.mean(weighted) == pytest.approx(exact, abs=4 * spread)


def convicts(m, tau, delta, rng, lean=1.03, wasted=0):
    """Whether tilting convicts the mean of m fair labels, drawn after `wasted` unused ones."""

    def trial(examples):
        if wasted:
            examples.draw(wasted)
        if abs(positives(examples.draw(m)) / m - 0.5) > tau:
            raise Failure("missed")

    return bool(convicted_by_tilting(new_answer(), FAIR, leaning(lean * tau), trial, delta, rng))


def test_tilting_keeps_its_bound_for_an_answer_that_misses_exactly_delta(monkeypatch):
    alarm, m, tau, rng = 0.2, 200, 0.1225, np.random.default_rng(0)
    delta = 2 * binom.sf(m * (0.5 + tau), m, 0.5)
    monkeypatch.setattr(evidence, "_CONVICTION", -math.log(alarm))
    assert 0 < np.mean([convicts(m, tau, delta, rng) for _ in range(300)]) <= alarm
    assert np.mean([convicts(m, tau, delta / 30, rng) for _ in range(50)]) > 0.9


@pytest.mark.parametrize("tau", [0.1, 0.001])
@pytest.mark.parametrize(("share", "wrong"), [(0.01, 1), (0.5, 1), (0.8, 1), (1, 0), (100, 0)])
def test_tilting_tells_hoeffdings_size_from_a_smaller_one(tau, share, wrong):
    m, rng = math.ceil(share * math.log(2e30) / (2 * tau**2)), np.random.default_rng(0)
    assert [convicts(m, tau, 1e-30, rng) for _ in range(10)] == [wrong] * 10


def test_a_large_unused_sample_does_not_hide_a_small_one():
    assert convicts(1000, 0.1, 1e-30, np.random.default_rng(0), wasted=10**9)
