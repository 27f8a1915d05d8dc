"""Exact calculation convicts a rate of misses that is a few times delta, and no honest one."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom

from sqkit.checking import evidence
from sqkit.checking.exact import Coin, _Steered, _Tail, convicted_exactly
from sqkit.checking.verdicts import Failure

COIN = Coin(np.full((2, 2), 0.25), np.array([[False, False], [True, True]]))
TAU, DELTA = 0.05, 0.01


def misses(size):
    heads = np.arange(size + 1)
    return binom.pmf(heads, size, 0.5) @ (abs(heads / size - 0.5) > TAU)


def convicted(size, seed):
    def trial(times, examples):
        if abs(examples.draw(size).mean(lambda x, y: y > 0) - 0.5) > TAU:
            raise Failure("missed")

    answer, rng = SimpleNamespace(false_alarm=0.0), np.random.default_rng(seed)
    return convicted_exactly(answer, COIN, trial, DELTA, rng) is not None


def test_four_times_delta_is_convicted_and_delta_is_not():
    assert 0.035 < misses(421) < 0.045 and misses(681) < DELTA
    assert all(convicted(421, seed) and not convicted(681, seed) for seed in range(10))


def test_the_weighing_keeps_its_bound_at_the_very_limit(monkeypatch):
    """With the bar lowered to 10, and the screening of hopeless cases turned off."""
    monkeypatch.setattr(evidence, "_CONVICTION", math.log(10))
    monkeypatch.setattr("sqkit.checking.exact._PROVABLE", 0)
    assert sum(convicted(681, seed) for seed in range(100)) <= 10


@pytest.mark.parametrize("turns", [1, 5])
def test_steered_draws_are_weighed_back_to_their_true_probability(turns):
    rng, tail = np.random.default_rng(0), _Tail(COIN, 100, 62, 1)
    weights = []
    for _ in range(1500):
        examples = _Steered([tail], range(turns), rng)
        shares = [examples.draw(100).mean(lambda x, y: y > 0) for _ in range(turns)]
        weights.append(math.exp(examples.log_ratio) * (max(shares) > 0.615))
    assert np.mean(weights) == pytest.approx(1 - binom.cdf(61, 100, 0.5) ** turns, rel=0.1)
