"""What is particular to the checks of `unknown_noise`: exact coverage, the probe, the budgets."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sqref
from sqcourse.authoring import known_answers
from sqcourse.course import catalogue
from sqcourse_assignments.unknown_noise import hidden
from sqcourse_assignments.unknown_noise.public.grids import Contract
from sqcourse_assignments.unknown_noise.public.probe import ENDLESS, GuessProbe, Setting
from sqcourse_solutions.unknown_noise import model
from sqkit import FiniteDistribution, LearnerError, SimulatedOracle, StatOracle, TableQuery, error
from sqkit.checking.judge import Judge
from sqkit.checking.kernel_engine import KernelEngine
from sqkit.checking.problems import Problem
from sqkit.checking.usage import SLACK

accuracies = st.floats(0.001, 0.5)
deltas = st.floats(1e-30, 0.5)
rates = st.floats(0, 0.49)


def is_served(contract, eta, guesses, leeway):
    """The handout's condition, word for word."""
    if contract.relative:
        return min(abs((1 - 2 * eta) / (1 - 2 * guesses) - 1)) <= leeway * contract.tau / 2
    return min(abs(eta - guesses)) <= leeway * contract.tau * (1 - 2 * contract.eta_max) / 4


@given(st.booleans(), st.floats(0.05, 0.5), rates, st.lists(rates, min_size=1, max_size=12))
def test_gaps_are_exactly_the_rates_that_no_guess_serves(relative, tau, eta_max, guesses):
    contract, guesses = Contract(relative, tau, eta_max), np.sort(guesses)
    gaps = contract.gaps(guesses, SLACK)
    for eta in np.clip(gaps.mean(axis=1), 0, eta_max):
        assert not is_served(contract, eta, guesses, 1)
    for eta in np.linspace(0, eta_max, 60):
        in_a_gap = ((gaps[:, 0] < eta) & (eta < gaps[:, 1])).any()
        assert in_a_gap or is_served(contract, eta, guesses, SLACK**2)


@pytest.mark.parametrize("source", [model, sqref])
@given(st.booleans(), st.floats(0.005, 0.5), rates)
def test_both_grids_meet_their_contracts_everywhere(source, relative, tau, eta_max):
    contract = Contract(relative, tau, eta_max)
    guesses = np.sort((source.noise_grid if relative else source.additive_grid)(tau, eta_max))
    assert not len(contract.gaps(guesses, SLACK))
    assert len(guesses) <= contract.most


@given(st.integers(1, 10**4), accuracies, accuracies, deltas, rates)
def test_budgets_are_eight_times_the_lectures_way(queries, tau, epsilon, delta, eta_max):
    s = 1 - 2 * eta_max

    def estimate(delta):
        log = math.log(4 / delta)
        return math.ceil(2 * log / tau**2) + math.ceil(8 * log / (tau * s) ** 2)

    assert hidden.guess_budget(tau, delta, eta_max) >= 8 * estimate(delta)
    guesses = max(Contract(relative, tau, eta_max).most for relative in (True, False))
    selection = math.ceil(8 * math.log(4 * guesses / delta) / (epsilon * s) ** 2)
    fresh_for_each = guesses * (queries * estimate(delta / (2 * queries * guesses)) + selection)
    assert hidden.reduction_budget(queries, tau, eta_max, epsilon, delta) >= 8 * fresh_for_each


def probe_of(**changes):
    problem = Problem.random(5, np.random.default_rng(0), skewed=True)
    chi, setting = TableQuery(0.8 * problem.agrees), Setting(2, 0.1, 0, 0, **changes)
    return GuessProbe(problem, lambda ask: [ask(chi, 0.1), ask(chi, 0.1)], setting)


@given(accuracies, st.sampled_from(["up", "down"]), st.sampled_from(["raises", "keeps asking"]))
def test_the_probe_keeps_an_sq_learners_promise(epsilon, push, temper):
    probe = probe_of(grudging=True, temper=temper)
    target = probe.problem.target
    distribution = FiniteDistribution(probe.problem.points, probe.problem.weights)
    stat = StatOracle(target, distribution, push, max_queries=2, min_tolerance=0.1)
    assert error(probe(stat, epsilon), target, distribution) <= epsilon * SLACK


def test_after_an_illegal_answer_the_probe_does_what_the_handout_warns_of():
    with pytest.raises(LearnerError):
        probe_of(temper="raises")(SimulatedOracle(5, lambda chi, tau: 0), 0.1)
    probe, stat = probe_of(temper="keeps asking"), SimulatedOracle(5, lambda chi, tau: 0)
    distribution = FiniteDistribution(probe.problem.points, probe.problem.weights)
    assert error(probe(stat, 0.1), probe.problem.target, distribution) > probe.setting.epsilon
    assert probe.endless and stat.queries == 2 * ENDLESS


@pytest.mark.parametrize(
    "result",
    [
        "None",
        "0.5",
        "float('nan')",
        "10**400",
        "[]",
        "[0.1]",
        "[1e308, -1e308]",
        "[[0.1], 'a']",
        "np.zeros((2, 2))",
        "args[0]",
        "args[1]",
        "lambda x: np.ones(len(x))",
        "lambda x: x",
        "sqkit.Conjunction([sqkit.Literal(99)])",
        "sqkit.TableConcept(np.ones(1024))",
    ],
)
def test_no_fixed_result_earns_a_mark_or_breaks_a_check(result):
    assignment = catalogue.load("unknown_noise")
    functions = [f"def {task}(*args):\n    return {result}" for task in assignment.task_names]
    source = "\n".join(["import numpy as np", "import sqkit", *functions])
    judge = Judge(KernelEngine(), known_answers.as_work("unknown_noise", source), "seed")
    assert [each.name for each in judge.run(assignment.hidden) if each.passed] == []
