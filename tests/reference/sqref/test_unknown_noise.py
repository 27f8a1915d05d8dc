import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import sqref
from sqkit import (
    Conjunction,
    ExampleOracle,
    FiniteDistribution,
    LearnerError,
    LimitError,
    Literal,
    Rectangle,
    SQLearner,
    TableConcept,
    UniformDistribution,
    all_points,
    error,
)
from sqref import unknown_noise

CUBE, TARGET = UniformDistribution(3), Conjunction([Literal(0), Literal(1)])
taus, etas, seeds = st.floats(0.001, 0.999), st.floats(0, 0.49), st.integers(0, 2**32)


def covers(intervals, low, high):
    for start, end in sorted(intervals):
        if start <= low <= end:
            if end >= high:
                return True
            low = end
    return False


@given(taus, etas)
@example(0.1, 0.0)
def test_the_geometric_grid_covers_every_rate(tau, eta_max):
    guesses, s0 = sqref.noise_grid(tau, eta_max), 1 - 2 * eta_max
    assert all(0 <= guess <= eta_max for guess in guesses)
    assert covers(
        [((1 - 2 * g) * (1 - tau / 2), (1 - 2 * g) * (1 + tau / 2)) for g in guesses], s0, 1
    )
    assert len(guesses) <= 1.001 * (1 + math.log(1 / s0) / tau)


@given(taus, etas)
@example(0.02, 0.4)
def test_the_additive_grid_covers_every_rate(tau, eta_max):
    guesses, reach = sqref.additive_grid(tau, eta_max), tau * (1 - 2 * eta_max) / 4
    assert all(0 <= guess <= eta_max for guess in guesses)
    assert covers([(guess - reach, guess + reach) for guess in guesses], 0, eta_max)
    assert len(guesses) <= 1.001 * (1 + eta_max / (2 * reach))


@given(etas)
def test_true_error_undoes_the_noise(eta):
    h = Conjunction([Literal(0)])
    sample = ExampleOracle(TARGET, CUBE, eta, rng=0).draw(10**14)
    assert sqref.true_error(sample.mean(lambda x, y: h(x) != y), eta) == pytest.approx(
        0.25, abs=1e-4
    )


@given(seeds, st.floats(0.005, 0.3), etas, st.integers(1, 30))
def test_selection_comes_close_to_the_best(seed, epsilon, eta, k):
    rng = np.random.default_rng(seed)
    distribution = FiniteDistribution(all_points(4), rng.random(16))
    hypotheses = [TableConcept(rng.integers(2, size=16)) for _ in range(k)]
    examples = ExampleOracle(TARGET, distribution, eta, rng)
    chosen = sqref.select_hypothesis(iter(hypotheses), examples, epsilon, 1e-6, eta)
    errors = [error(h, TARGET, distribution) for h in hypotheses]
    assert errors[hypotheses.index(chosen)] <= min(errors) + epsilon


@settings(max_examples=15)
@pytest.mark.parametrize(
    ("learner", "target"),
    [
        (sqref.conjunction_learner(), TARGET),
        (sqref.decision_list_learner(), TARGET),
        (sqref.threshold_learner(), Rectangle([3], [7], 3)),
    ],
)
@given(seed=seeds, eta=st.floats(0, 0.4))
def test_any_rate_up_to_the_bound_is_learnt_within_the_plan(learner, target, seed, eta):
    examples = ExampleOracle(target, CUBE, eta, seed)
    learn = sqref.from_sq(learner, eta_max=0.4)
    assert error(learn(examples, 0.12, 1e-6), target, CUBE) <= 0.12
    assert examples.drawn <= learn.plan(3, 0.12, 1e-6).examples


def fussy(when_misled, log):
    """Asks the same query thrice, and returns the target only if every answer is right."""

    def learn(stat, epsilon):
        answers = [stat.query(lambda x, y: y > 0, 0.02) for _ in range(3)]
        log.append((epsilon, answers))
        return TARGET if all(abs(a - 0.25) <= 0.02 for a in answers) else when_misled(stat)

    return SQLearner(learn, lambda *_: 3, lambda *_: 0.02)


def ask_for_ever(stat):
    while True:
        stat.query(lambda x, y: y > 0, 0.02)


@pytest.mark.parametrize(
    "when_misled",
    [lambda stat: 1 / 0, lambda stat: None, lambda stat: Conjunction([Literal(9)]), ask_for_ever],
)
def test_wrong_guesses_do_no_harm(when_misled):
    log, examples = [], ExampleOracle(TARGET, CUBE, 0.2, rng=0)
    learner = fussy(when_misled, log)
    assert sqref.rcn_from_sq_unknown_noise(learner, examples, 0.1, 1e-6, 0.45) is TARGET
    assert {epsilon for epsilon, _ in log} == {0.05}
    assert min(min(answers) for _, answers in log) == 0  # clipped


@pytest.mark.parametrize("memory", [10**6, 400, 0])
def test_guesses_share_samples_but_rounds_never_do(monkeypatch, memory):
    monkeypatch.setattr(unknown_noise, "MAX_SHARED_BYTES", memory)
    log, examples = [], ExampleOracle(TARGET, CUBE, 0.2, rng=0)
    learn = sqref.from_sq(fussy(lambda stat: Conjunction(), log), eta_max=0.25)
    assert learn(examples, 0.1, 1e-6) is TARGET
    plan = learn.plan(3, 0.1, 1e-6)
    assert len(log) == plan.runs
    assert all(len(set(answers)) == 3 for _, answers in log)
    if memory == 400:  # room for one sample
        assert examples.calls == 2 + 2 * plan.runs
    else:
        assert examples.drawn == (plan.examples if memory else plan.examples_unshared)


def test_a_learner_that_always_fails_is_reported():
    examples = ExampleOracle(Conjunction(), CUBE, rng=0)
    with pytest.raises(LearnerError, match=r"failed for all .* ZeroDivisionError"):
        sqref.rcn_from_sq_unknown_noise(fussy(lambda stat: 1 / 0, []), examples, 0.1, 0.1, 0.2)


def test_the_example_oracles_own_error_is_not_swallowed():
    examples = ExampleOracle(TARGET, CUBE, max_examples=10_000)
    with pytest.raises(LimitError, match="10,000 examples in all"):
        sqref.rcn_from_sq_unknown_noise(sqref.conjunction_learner(), examples, 0.1, 0.1, 0.2)
    assert examples.calls == 1


def test_progress(capsys):
    learn, seen = sqref.from_sq(sqref.conjunction_learner(), eta_max=0.3), []
    examples, runs = ExampleOracle(TARGET, CUBE, rng=0), learn.plan(3, 0.2, 0.1).runs
    learn(examples, 0.2, 0.1, progress=lambda *counts: seen.append(counts))
    assert seen == [(done, runs) for done in range(1, runs + 1)]
    assert capsys.readouterr().err == ""
    learn(examples, 0.2, 0.1, progress=True)
    assert capsys.readouterr().err.endswith(f"guess {runs} of {runs} (100%)\n")
