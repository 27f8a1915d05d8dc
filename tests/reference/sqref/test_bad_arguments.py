"""Each bad argument to sqkit or sqref gets a message that says how to mend it."""

import re

import numpy as np
import pytest

import sqkit as kit
import sqref as ref

FIRST, CUBE, X = kit.Conjunction([kit.Literal(0)]), kit.UniformDistribution(3), kit.all_points(3)
STAT, EXAMPLES = kit.StatOracle(FIRST, CUBE), kit.ExampleOracle(FIRST, CUBE)
LEARNER = ref.conjunction_learner()


def chi(x, y):
    return y > 0


KIT = [
    (lambda: STAT.query(chi, 0), "tau must be positive"),
    (lambda: STAT.query(chi, float("nan")), "finite number"),
    (lambda: STAT.query(chi, "0.1"), "one number, not a str"),
    (lambda: STAT.query(0.5, 0.1), "must be a function"),
    (lambda: STAT.query(lambda x: x[:, 0], 0.1), "two arguments, x and y"),
    (lambda: STAT.query(lambda x, y: x, 0.1), "returned shape (16, 3)"),
    (lambda: STAT.query(lambda x, y: x[0], 0.1), "Write x[:, i]"),
    (lambda: STAT.query(lambda x, y: 1 if y == 1 else 0, 0.1), "written for one row"),
    (lambda: STAT.query(lambda x, y: y, 0.1), "run from -1 to 1"),
    (lambda: STAT.query(lambda x, y: y * np.nan, 0.1), "NaN"),
    (lambda: STAT.query(lambda x, y: None, 0.1), "not a NoneType"),
    (lambda: STAT.query_many(chi, 0.1), "Put it in [ ]"),
    (lambda: STAT.query_many(kit.QueryBatch([chi], chi), 0.1), "shape (1, 16)"),
    (lambda: STAT.correlation(lambda x: 2.0 * x[:, 0], 0.1), "values in [-1, 1]"),
    (lambda: kit.StatOracle(FIRST, CUBE, "worst"), "one of exact"),
    (lambda: kit.StatOracle(FIRST, X), "FiniteDistribution(points)"),
    (lambda: kit.StatOracle(kit.Literal(0), CUBE), "Conjunction([literal])"),
    (lambda: kit.StatOracle(FIRST, kit.UniformDistribution(21)), "support listed"),
    (lambda: kit.SimulatedOracle(3, 0.5), "function of (chi, tau)"),
    (lambda: kit.SimulatedOracle(3, lambda chi, tau: None).query(chi, 1), "not a NoneType"),
    (lambda: kit.ExampleOracle(FIRST, CUBE, 0.5), "below 1/2"),
    (lambda: EXAMPLES.draw(10.5), "math.ceil"),
    (lambda: EXAMPLES.draw(-1), "at least 0"),
    (lambda: EXAMPLES.draw(10**15 + 1), "at most 10^15"),
    (lambda: EXAMPLES.draw(10**12).rows(), "sample.mean(fn)"),
    (lambda: EXAMPLES.draw(0).mean(chi), "empty sample"),
    (lambda: list(EXAMPLES.draw(2)), "cannot be unpacked"),
    (lambda: kit.ExampleOracle(FIRST, kit.UniformDistribution(40)).draw(1e9), "FiniteDistribution"),
    (lambda: kit.Sample(X, np.zeros(8)), "+1 or -1"),
    (lambda: kit.Sample(X, np.ones(8), -np.ones(8, int)), "counts must"),
    (lambda: kit.FiniteDistribution(X, [1, 2]), "shape (8,)"),
    (lambda: kit.FiniteDistribution(X, np.zeros(8)), "not all 0"),
    (lambda: kit.FiniteDistribution([[1, -1]]), "from_slides"),
    (lambda: kit.FiniteDistribution([[1], [0, 1]]), "same length"),
    (lambda: kit.ProductDistribution([1.5]), "in [0, 1]"),
    (lambda: FIRST(X[0]), "row[None, :]"),
    (lambda: kit.Literal(3)(X), "columns 0 to 2"),
    (lambda: kit.Literal(0, -1), "True or False"),
    (lambda: kit.Conjunction([0]), "must be a Literal"),
    (lambda: kit.DecisionList([(kit.Literal(0), 0)]), "+1 or -1"),
    (lambda: kit.Parity([True, False]), "flatnonzero"),
    (lambda: kit.Rectangle([0], [1, 2], 2), "one number per coordinate"),
    (lambda: kit.to_coordinates(X, 2), "multiple of 2"),
    (lambda: kit.all_points(23), "d ≤ 22"),
    (lambda: kit.TableConcept([1, 1, 1]), "(2^k,)"),
    (lambda: kit.from_slides([0, 1]), "-1 (true)"),
    (lambda: kit.SQLearner(max, 4, 0.1), "function of (d, epsilon)"),
    (lambda: LEARNER(EXAMPLES, 0.1), "SimulatedOracle"),
    (lambda: kit.threshold_learner()(kit.SimulatedOracle(63, max), 0.1), "d ≤ 62"),
]

REF = [
    (lambda: ref.learn_conjunction(EXAMPLES, 0.1), "Expected a STAT oracle"),
    (lambda: ref.harmful_literals(STAT, 1), "epsilon must be strictly between"),
    (lambda: ref.decompose(3), "chi must be a function"),
    (lambda: ref.estimate_query(STAT, chi, 0.1, 0.1), "Expected an example oracle"),
    (lambda: ref.estimate_query(EXAMPLES, chi, 0.1, 0), "delta must"),
    (lambda: ref.estimate_query(EXAMPLES, chi, 1e-200, 0.1), "larger tau"),
    (lambda: ref.estimate_noisy_query(EXAMPLES, lambda x, y: y, 0.1, 0.1, 0.1), "[0, 1]"),
    (lambda: ref.estimate_with_guess(EXAMPLES, chi, 0.1, 0.1, 0.5), "guess must"),
    (lambda: ref.pac_from_sq(ref.conjunction_learner, EXAMPLES, 0.1, 0.1), "Call a factory"),
    (lambda: ref.rcn_from_sq(LEARNER, EXAMPLES, 0.1, 0.1, -0.1), "eta must"),
    (lambda: ref.rcn_from_sq_unknown_noise(LEARNER, EXAMPLES, 0.1, 0.1, 0.5), "eta_max must"),
    (lambda: ref.from_sq(LEARNER, eta_max=0.1)(EXAMPLES, 0.1, 0.1, progress="on"), "progress"),
    (lambda: ref.noise_grid(1e-12, 0.4), "10,000,000 guesses"),
    (lambda: ref.additive_grid(-1, 0.4), "tau must be positive"),
    (lambda: ref.true_error(1.2, 0.1), "a probability"),
    (lambda: ref.select_hypothesis([], EXAMPLES, 0.1, 0.1, 0.1), "at least one"),
    (lambda: ref.select_hypothesis(FIRST, EXAMPLES, 0.1, 0.1, 0.1), "Put it in [ ]"),
    (lambda: ref.from_sq(LEARNER, eta=0.1, eta_max=0.2), "not both"),
    (lambda: ref.rectangle_learner(2)(STAT, 0.1), "d = 2·bits"),
    (lambda: ref.kcnf_learner(0), "k must be at least 1"),
    (lambda: ref.kcnf_learner(5)(kit.SimulatedOracle(100, max), 0.1), "smaller k"),
]


@pytest.mark.parametrize(("call", "advice"), KIT + REF, ids=[advice for _, advice in KIT + REF])
def test_the_message_says_how_to_mend_it(call, advice):
    with pytest.raises(kit.ArgumentError, match=re.escape(advice)):
        call()
