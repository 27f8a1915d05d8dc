"""A diagnosis names a mistake, and never changes a verdict."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqkit.checking import Failure, Mistake, diagnosed, first_mistake, missed, on
from sqkit.checking.evidence import convicted_by_tilting, expect_reliable
from sqkit.checking.usage import Growth, Use, expect_within_budget, misgrown
from sqkit.checking.verdicts import Stopped

A, B, C = (Mistake(name, "A hint.") for name in "abc")


def raising(problem):
    def trial(*_):
        if problem:
            raise problem

    return trial


def new_answer():
    return SimpleNamespace(false_alarm=0.0, marked=True, sweeps=[])


@pytest.mark.parametrize(
    ("problem", "diagnose", "mistake"),
    [
        (AssertionError("No."), A, A),
        (Failure("No."), lambda failure: A, A),
        (Failure("No.", B), A, B),
        (Failure("No."), lambda failure: None, C),
        (Failure("No."), raising(Failure("The diagnosis failed too.", A)), C),
    ],
)
def test_the_first_failure_stands_with_the_best_name_for_it(problem, diagnose, mistake):
    with pytest.raises(Failure) as caught, on("d = 1."), diagnosed(diagnose, otherwise=C):
        raise problem
    assert (caught.value.message, caught.value.mistake) == ("d = 1.\nNo.", mistake)


def test_stopped_code_is_not_called_again_and_a_fault_is_not_a_miss():
    with pytest.raises(Stopped), diagnosed(raising(RuntimeError("called again"))):
        raise Stopped("Out of time.")
    with pytest.raises(TypeError):
        missed(lambda: None + 1)


@given(st.lists(st.booleans(), max_size=3))
def test_the_first_rung_that_fails_names_the_mistake(fails):
    ladder = [(raising(bad and Failure("")), m) for bad, m in zip(fails, (A, B, C), strict=False)]
    assert first_mistake(ladder) == ((A, B, C)[fails.index(True)] if any(fails) else None)


def test_one_failed_assert_is_a_miss_and_not_a_verdict():
    runs = iter([AssertionError(), *[None] * 20])
    expect_reliable(new_answer(), lambda: raising(next(runs))(), 0.01)
    assert next(runs) is None
    with pytest.raises(Failure):
        expect_reliable(new_answer(), raising(AssertionError()), 0)


def test_a_tilt_that_would_void_the_bound_is_the_authors_fault():
    fair = np.full((2, 2), 0.25)
    with pytest.raises(ValueError, match="add up to 1"):
        convicted_by_tilting(new_answer(), fair, 2 * fair, print, 0.1, np.random.default_rng(0))


def test_a_budget_needs_no_axis():
    with pytest.raises(Failure, match="you used 3, and may use 2"):
        expect_within_budget(new_answer(), "queries", [], lambda: Use(3, 2, "d = 1."), [{}])


@given(st.floats(0, 4))
def test_growth_is_named_only_outside_its_bounds(power):
    growth = Growth(A, {"n": 1}, {"n": 10}, least=10, fast=B, most=1000)
    found = misgrown(lambda n: n**power, [growth])
    assert found == (A if 10**power < 10 else B if 10**power > 1000 else None)


def test_a_trial_that_returns_its_verdict_is_the_authors_fault():
    with pytest.raises(TypeError, match="assert"):
        expect_reliable(new_answer(), lambda: np.float64(1) < 0, 0.01)
