import itertools
import math

import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import SimulatedOracle, SQLearner

from ..model import decompose, estimate_noisy_query, pac_from_sq


def noisy_size(tau, delta, eta):
    return math.ceil(math.log(2 / delta) / (2 * (tau * (1 - 2 * eta)) ** 2))


def denoised(sample, chi, eta):
    f, g = decompose(chi)
    return sample.mean(lambda x, y: f(x) + g(x) * y / (1 - 2 * eta))


def run(learner, examples, epsilon, answer):
    return learner(SimulatedOracle(examples.d, answer), epsilon)


def limits(learner, examples, epsilon):
    return learner.max_queries(examples.d, epsilon), learner.min_tolerance(examples.d, epsilon)


@right
def tightest_with_own_oracle(learner, examples, epsilon, delta, eta):
    """One sample a query at the smallest Hoeffding size, in an oracle that does not clip."""
    each = delta / learner.max_queries(examples.d, epsilon)

    class Oracle:
        def __init__(self):
            self.d = examples.d

        def query(self, chi, tau):
            return np.float64(denoised(examples.draw(noisy_size(tau, each, eta)), chi, eta))

    return learner(Oracle(), epsilon)


@right
def never_asks_for_m(learner, examples, epsilon, delta, eta):
    """Query j gets delta / (j (j + 1)), and those add up to delta."""
    shares = (delta / (j * (j + 1)) for j in itertools.count(1))

    def answer(chi, tau):
        return estimate_noisy_query(examples, chi, tau, next(shares), eta)

    return run(learner, examples, epsilon, answer)


@right
def the_whole_budget_in_advance(learner, examples, epsilon, delta, eta):
    """Draws all that it may, as M samples, before the learner starts."""
    most, tau = limits(learner, examples, epsilon)
    m = int(64 * math.log(4 * most / delta) / (tau * (1 - 2 * eta)) ** 2)
    batches = [examples.draw(m) for _ in range(most)]
    return run(learner, examples, epsilon, lambda chi, _: denoised(batches.pop(), chi, eta))


@right
def through_the_clean_reduction(learner, examples, epsilon, delta, eta):
    """Turns the learner into one whose queries are about the noisy examples."""
    s = 1 - 2 * eta

    def learn(noisy, accuracy):
        def answer(chi, tau):
            f, g = decompose(chi)
            return (noisy.query(lambda x, y: s * f(x) + g(x) * y + eta, tau * s) - eta) / s

        return run(learner, examples, accuracy, answer)

    adapted = SQLearner(learn, learner.max_queries, lambda d, e: s * learner.min_tolerance(d, e))
    return pac_from_sq(adapted, examples, epsilon, delta)


@wrong(caught_by="rcn_runs_real_learners", mistake="tracks_noisy_mean", misses="noise_correction")
def ignores_the_noise(learner, examples, epsilon, delta, eta):
    """Takes SQ learners to tolerate noise as they are."""
    return pac_from_sq(learner, examples, epsilon, delta)


@wrong(caught_by="rcn_serves_any_learner", mistake="wrong_noise_factor", misses="noise_correction")
def halves_eta(learner, examples, epsilon, delta, eta):
    """Divides by 1 - eta."""
    each = delta / learner.max_queries(examples.d, epsilon)

    def answer(chi, tau):
        return denoised(examples.draw(noisy_size(tau, each, eta)), chi, eta / 2)

    return run(learner, examples, epsilon, answer)


@wrong(caught_by="rcn_fails_at_most_delta", mistake="no_union_bound", misses="union_bound")
def no_union_bound(learner, examples, epsilon, delta, eta):
    """Gives each query all of delta."""

    def answer(chi, tau):
        return denoised(examples.draw(noisy_size(tau, delta, eta)), chi, eta)

    return run(learner, examples, epsilon, answer)


@wrong(caught_by="rcn_fails_at_most_delta", mistake="too_few_for_noise", misses="enough_examples")
def clean_size(learner, examples, epsilon, delta, eta):
    """Corrects each answer, but has no s in the size."""
    each = delta / learner.max_queries(examples.d, epsilon)

    def answer(chi, tau):
        return denoised(examples.draw(noisy_size(tau / 2, each, 0)), chi, eta)

    return run(learner, examples, epsilon, answer)


@wrong(caught_by="rcn_survives_adaptive_queries", mistake="reuses_sample", misses="fresh_samples")
def one_sample(learner, examples, epsilon, delta, eta):
    """The lecture's size with a union bound, for a sample that all the queries share."""
    most, tau = limits(learner, examples, epsilon)
    sample = examples.draw(noisy_size(tau / 2, delta / (2 * most), eta))
    return run(learner, examples, epsilon, lambda chi, _: denoised(sample, chi, eta))


@wrong(caught_by="rcn_serves_any_learner", mistake="wrong_epsilon", misses="union_bound")
def learner_run_at_delta(learner, examples, epsilon, delta, eta):
    """Passes delta where epsilon belongs."""
    each = delta / learner.max_queries(examples.d, epsilon)

    def answer(chi, tau):
        return estimate_noisy_query(examples, chi, tau, each, eta)

    return run(learner, examples, delta, answer)


@wrong(caught_by="rcn_serves_any_learner", mistake="wrong_epsilon", misses="noise_correction")
def adds_eta_to_epsilon(learner, examples, epsilon, delta, eta):
    """Aims at the disagreement with the noisy labels."""
    each = delta / learner.max_queries(examples.d, epsilon)

    def answer(chi, tau):
        return estimate_noisy_query(examples, chi, tau, each, eta)

    return run(learner, examples, eta + (1 - 2 * eta) * epsilon, answer)


@wrong(
    caught_by="rcn_serves_any_learner", mistake="needs_repeated_points", misses="noise_correction"
)
def majority_vote(learner, examples, epsilon, delta, eta):
    """Cleans each sample by a vote at each point."""
    each = delta / learner.max_queries(examples.d, epsilon)

    def answer(chi, tau):
        sample = examples.draw(4 * noisy_size(tau, each, eta))
        points, which = np.unique(sample.points, axis=0, return_inverse=True)
        votes = np.bincount(which.ravel(), sample.labels * sample.counts)
        weights = np.bincount(which.ravel(), sample.counts)
        return np.average(chi(points, np.where(votes >= 0, 1, -1)), weights=weights)

    return run(learner, examples, epsilon, answer)


@wrong(caught_by="rcn_within_budget", mistake="too_fast_in_noise", edge=True)
def shrinks_tau_twice(learner, examples, epsilon, delta, eta):
    """Accurate, but scales tau by s before an estimator that does so itself."""
    each = delta / learner.max_queries(examples.d, epsilon)

    def answer(chi, tau):
        return estimate_noisy_query(examples, chi, tau * (1 - 2 * eta), each, eta)

    return run(learner, examples, epsilon, answer)


@wrong(caught_by="rcn_fails_at_most_delta", mistake="crash", misses="union_bound")
def delta_to_the_power_m(learner, examples, epsilon, delta, eta):
    """Raises delta to the power M, which underflows to 0."""
    each = delta ** learner.max_queries(examples.d, epsilon)

    def answer(chi, tau):
        return estimate_noisy_query(examples, chi, tau, each, eta)

    return run(learner, examples, epsilon, answer)


@wrong(caught_by="rcn_survives_adaptive_queries", mistake="reuses_sample", misses="fresh_samples")
def keeps_the_unlabelled_sample(learner, examples, epsilon, delta, eta):
    """Only the part that depends on the label gets new examples."""
    each = delta / (2 * learner.max_queries(examples.d, epsilon))
    kept = examples.draw(noisy_size(learner.min_tolerance(examples.d, epsilon) / 2, each, 0))

    def answer(chi, tau):
        f, g = decompose(chi)
        new = examples.draw(noisy_size(tau / 2, each, eta))
        return kept.mean(lambda x, y: f(x)) + new.mean(lambda x, y: g(x) * y) / (1 - 2 * eta)

    return run(learner, examples, epsilon, answer)


@wrong(caught_by="rcn_fails_at_most_delta", mistake="sample_capped", edge=True)
def caps_the_whole_run(learner, examples, epsilon, delta, eta):
    """Shares at most 10^12 examples among the queries."""
    most, _ = limits(learner, examples, epsilon)

    def answer(chi, tau):
        size = min(noisy_size(tau, delta / most, eta), 10**12 // most)
        return denoised(examples.draw(size), chi, eta)

    return run(learner, examples, epsilon, answer)


@wrong(caught_by="rcn_fails_at_most_delta", mistake="not_sure_enough", edge=True)
def small_values_are_zero(learner, examples, epsilon, delta, eta):
    """Answers 0 for an estimate under tau/2, with no tolerance set aside for that."""
    most, _ = limits(learner, examples, epsilon)

    def answer(chi, tau):
        value = denoised(examples.draw(noisy_size(tau, delta / most, eta)), chi, eta)
        return value if value >= tau / 2 else 0.0

    return run(learner, examples, epsilon, answer)


@wrong(caught_by="rcn_serves_any_learner", mistake="mixes_up_queries", edge=True)
def knows_a_query_by_random_points(learner, examples, epsilon, delta, eta):
    """Takes two queries for one if they agree on 256 uniform points."""
    most, _ = limits(learner, examples, epsilon)
    x, ones = np.random.default_rng(1).random((256, examples.d)) < 0.5, np.ones(256, dtype=int)
    known = {}

    def answer(chi, tau):
        key = (tau, *chi(x, ones), *chi(x, -ones))
        if key not in known:
            known[key] = denoised(examples.draw(noisy_size(tau, delta / most, eta)), chi, eta)
        return known[key]

    return run(learner, examples, epsilon, answer)


@wrong(caught_by="rcn_serves_any_learner", edge=True)
def one_size_for_close_tolerances(learner, examples, epsilon, delta, eta):
    """Looks sample sizes up by tau to two decimals."""
    most, _ = limits(learner, examples, epsilon)
    sizes = {}

    def answer(chi, tau):
        size = sizes.setdefault(round(tau, 2), noisy_size(tau, delta / most, eta))
        return denoised(examples.draw(size), chi, eta)

    return run(learner, examples, epsilon, answer)
