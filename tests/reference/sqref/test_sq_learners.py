"""Each SQ learner meets its guarantee, within its declared limits, whatever the legal answers."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sqref
from sqkit import (
    CNF,
    DNF,
    Conjunction,
    DecisionList,
    ExampleOracle,
    FiniteDistribution,
    LearnerError,
    Literal,
    Parity,
    Rectangle,
    SimulatedOracle,
    StatOracle,
    UniformDistribution,
    all_literals,
    all_points,
    error,
)
from sqkit.oracles import ANSWERS


def literals(d, most):
    return st.lists(st.sampled_from(all_literals(d)), max_size=most)


def ends(k, bits):
    return st.lists(st.integers(0, 2**bits - 1), min_size=k, max_size=k)


def lists(d):
    label = st.sampled_from([1, -1])
    rules = st.lists(st.tuples(st.sampled_from(all_literals(d)), label), max_size=2 * d)
    return st.builds(DecisionList, rules, label)


def conjunctions(d):
    return literals(d, d).map(Conjunction)


CLASSES = {
    "conjunction": (sqref.conjunction_learner(), conjunctions),
    "lecture": (sqref.lecture_conjunction_learner(), conjunctions),
    "2-CNF": (sqref.kcnf_learner(2), lambda d: st.lists(literals(d, 2), max_size=4).map(CNF)),
    "3-term DNF": (sqref.kcnf_learner(3), lambda d: st.lists(literals(d, 3), max_size=3).map(DNF)),
    "decision list": (sqref.decision_list_learner(), lists),
    "threshold": (
        sqref.threshold_learner(),
        lambda d: st.integers(0, 2**d).map(lambda t: Rectangle([t], [2**d - 1], d)),
    ),
    "rectangle": (
        sqref.rectangle_learner(2),
        lambda d: st.builds(Rectangle, ends(2, d // 2), ends(2, d // 2), st.just(d // 2)),
    ),
}
each_class = pytest.mark.parametrize("name", CLASSES)


@st.composite
def problems(draw, name):
    d = 2 * draw(st.integers(1, 3)) if name == "rectangle" else draw(st.integers(1, 6))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    weights = rng.random(2**d) ** draw(st.sampled_from([0, 2, 12]))
    distribution = FiniteDistribution(all_points(d), weights)
    return draw(CLASSES[name][1](d)), distribution, draw(st.floats(0.01, 0.9)), rng


@each_class
@given(data=st.data())
def test_the_guarantee_holds_against_every_oracle(name, data):
    learner = CLASSES[name][0]
    target, distribution, epsilon, rng = data.draw(problems(name))
    d = distribution.d
    most, finest = learner.max_queries(d, epsilon), learner.min_tolerance(d, epsilon)
    for answers in ANSWERS:
        stat = StatOracle(
            target, distribution, answers, rng, max_queries=most, min_tolerance=finest
        )
        assert error(learner(stat, epsilon), target, distribution) <= epsilon


@each_class
@given(data=st.data())
def test_an_oracle_without_batches_gives_the_same_hypothesis(name, data):
    learner = CLASSES[name][0]
    target, distribution, epsilon, _ = data.draw(problems(name))
    # Weights that add exactly, so that the order of a sum cannot break a tie.
    stat = StatOracle(target, UniformDistribution(distribution.d), "down")
    assert learner(SimpleNamespace(d=stat.d, query=stat.query), epsilon) == learner(stat, epsilon)


@each_class
@given(data=st.data(), eta=st.sampled_from([0, 0.2, 0.45]))
def test_each_learner_tolerates_noise_within_its_plan(name, data, eta):
    target, distribution, epsilon, rng = data.draw(problems(name))
    learn = sqref.from_sq(CLASSES[name][0], eta=eta)
    examples = ExampleOracle(target, distribution, eta, rng)
    assert error(learn(examples, epsilon, 1e-6), target, distribution) <= epsilon
    assert examples.drawn <= learn.plan(distribution.d, epsilon, 1e-6).examples


@given(problems("conjunction"), st.sampled_from([0, 0.2, 0.45]))
def test_the_direct_learner_needs_one_sample(problem, eta):
    target, distribution, epsilon, rng = problem
    examples = ExampleOracle(target, distribution, eta, rng)
    hypothesis = sqref.learn_from_one_sample(examples, epsilon, 1e-6, eta)
    assert error(hypothesis, target, distribution) <= epsilon
    assert examples.calls == 1


def star(d, spread):
    """All true, and its d neighbours, which share `spread`."""
    points = np.vstack([np.ones(d, bool), ~np.eye(d, dtype=bool)])
    return FiniteDistribution(points, [1 - spread] + [spread / d] * d)


@pytest.mark.parametrize(("spread", "expected"), [(0.0999, 0.0999), (0.1001, 0)])
def test_the_conjunction_bound_is_tight(spread, expected):
    target, distribution = Conjunction(), star(12, spread)
    hypothesis = sqref.learn_conjunction(StatOracle(target, distribution, "down"), 0.1)
    assert error(hypothesis, target, distribution) == pytest.approx(expected)


def test_one_variable_can_cost_two_literals():
    target, distribution = Conjunction(), UniformDistribution(1)
    hypothesis = sqref.learn_conjunction(StatOracle(target, distribution, "down"), 0.6)
    assert error(hypothesis, target, distribution) == 0


@pytest.mark.parametrize("answers", ANSWERS)
@pytest.mark.parametrize(("times_theta", "included"), [(0.499, False), (1.501, True)])
def test_literals_outside_the_band_are_sorted_rightly(answers, times_theta, included):
    stat = StatOracle(Conjunction([Literal(0)]), star(4, times_theta * 0.1 / 8), answers, rng=0)
    negative = {~Literal(i) for i in range(4)}
    light = {Literal(i) for i in range(4) if included}
    assert sqref.significant_literals(stat, 0.1) == negative | light
    assert sqref.harmful_literals(stat, 0.1) == negative | (light - {Literal(0)})


def test_a_parity_is_no_decision_list():
    with pytest.raises(LearnerError, match="No decision list fits"):
        sqref.decision_list_learner()(StatOracle(Parity([0, 1]), UniformDistribution(3)), 0.1)


@pytest.mark.parametrize("name", ["decision list", "threshold", "rectangle"])
@given(seed=st.integers(0, 2**32))
def test_adaptive_learners_stop_whatever_the_answers(name, seed):
    learner, rng = CLASSES[name][0], np.random.default_rng(seed)
    stat = SimulatedOracle(6, lambda chi, tau: 4 * tau * rng.random())
    try:
        learner(stat, 0.1)
    except LearnerError:
        assert name == "decision list"
    assert stat.queries <= learner.max_queries(6, 0.1)
