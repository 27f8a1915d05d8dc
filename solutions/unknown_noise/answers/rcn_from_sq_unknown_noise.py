import math
from contextlib import suppress
from functools import partial

import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import LearnerError, LimitError, SimulatedOracle

from ..model import (
    additive_grid,
    estimate_with_guess,
    noise_grid,
    select_hypothesis,
)


def limits(learner, examples, epsilon):
    return learner.max_queries(examples.d, epsilon), learner.min_tolerance(examples.d, epsilon)


def oracle(examples, delta, guess, **caps):
    answer = partial(estimate_with_guess, examples, delta=delta, guess=guess)
    return SimulatedOracle(examples.d, answer, **caps)


def runs(learner, epsilon, oracles, caught=(LearnerError, LimitError)):
    hypotheses = []
    for stat in oracles:
        with suppress(*caught):
            hypotheses.append(learner(stat, epsilon))
    return hypotheses


def candidates(learner, examples, epsilon, delta, guesses):
    most = learner.max_queries(examples.d, epsilon)
    oracles = (oracle(examples, delta / most, guess, max_queries=most) for guess in guesses)
    return runs(learner, epsilon, oracles)


def denoised(sample, chi, guess):
    flipped = sample.mean(lambda x, y: chi(x, -y))
    return ((1 - guess) * sample.mean(chi) - guess * flipped) / (1 - 2 * guess)


def with_samples(learner, examples, epsilon, delta, eta_max, sample_for):
    """The reduction, with each answer taken from `sample_for(guess)`."""
    most, tau = limits(learner, examples, epsilon / 2)
    oracles = (
        SimulatedOracle(
            examples.d, lambda chi, _, g=g: denoised(sample_for(g), chi, g), max_queries=most
        )
        for g in noise_grid(tau, eta_max)
    )
    found = runs(learner, epsilon / 2, oracles)
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


def hoeffding(tau, delta, guess):
    return math.ceil(math.log(2 / delta) / (2 * (tau * (1 - 2 * guess)) ** 2))


@right
def additive_with_thirds(learner, examples, epsilon, delta, eta_max):
    """The additive grid, another split of epsilon, and a needless union bound over guesses."""
    guesses = additive_grid(learner.min_tolerance(examples.d, 2 * epsilon / 3), eta_max)
    found = candidates(learner, examples, 2 * epsilon / 3, delta / (2 * len(guesses)), guesses)
    return select_hypothesis(found, examples, epsilon / 3, delta / 2, eta_max)


@right
def shared_rounds(learner, examples, epsilon, delta, eta_max):
    """An oracle class of its own. The i-th query of every run is answered from the i-th sample."""
    most, tau = limits(learner, examples, epsilon / 2)
    m = hoeffding(tau / 2, delta / (2 * most), eta_max)
    samples = [examples.draw(m) for _ in range(most)]

    class Oracle:
        def __init__(self, guess):
            self.d, self.guess, self.left = examples.d, guess, list(samples)

        def query(self, chi, tau):
            return denoised(self.left.pop(), chi, self.guess)

    guesses = noise_grid(min(2 * tau, 0.5), eta_max)[::-1]
    found = runs(learner, epsilon / 2, map(Oracle, guesses), caught=[Exception])
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


@right
def lavish(learner, examples, epsilon, delta, eta_max):
    """The longest additive grid, a loose cap, and most of the budget."""
    (most, tau), s = limits(learner, examples, epsilon / 2), 1 - 2 * eta_max
    guesses = np.linspace(0, eta_max, int(2 + 4 * eta_max / (tau * s)))
    m = int(128 * math.log(8 * most / delta) / (tau * s) ** 2)
    oracles = (
        SimulatedOracle(
            examples.d,
            lambda chi, _, g=g: denoised(examples.draw(m), chi, g),
            max_queries=2 * most,
        )
        for g in guesses
    )
    found = runs(learner, epsilon / 2, oracles)
    return select_hypothesis(found, examples, epsilon / 8, delta / 2, eta_max)


@right
def as_many_guesses_as_the_budget_assumes(learner, examples, epsilon, delta, eta_max):
    """Spreads the handout's G guesses evenly, even when eta_max is 0. It is the slowest way."""
    tau = learner.min_tolerance(examples.d, epsilon / 2)
    guesses = np.linspace(0, eta_max, int(2 + 4 / (tau * (1 - 2 * eta_max))))
    found = candidates(learner, examples, epsilon / 2, delta / 2, guesses)
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


@wrong(caught_by="learns_at_any_rate", mistake="tries_one_guess", misses="guess_and_select")
def assumes_the_bound(learner, examples, epsilon, delta, eta_max):
    """Takes eta_max for the rate."""
    most = learner.max_queries(examples.d, epsilon)
    return learner(oracle(examples, delta / most, eta_max), epsilon)


@wrong(caught_by="learns_at_any_rate", mistake="tries_one_guess", misses="guess_and_select")
def first_run_that_ends(learner, examples, epsilon, delta, eta_max):
    """Trusts any run that does not fail."""
    most, tau = limits(learner, examples, epsilon)
    for guess in noise_grid(tau, eta_max):
        with suppress(LearnerError, LimitError):
            return learner(oracle(examples, delta / most, guess, max_queries=most), epsilon)


@wrong(caught_by="learns_at_any_rate", mistake="discards_the_good_run", misses="guess_and_select")
def keeps_the_last(learner, examples, epsilon, delta, eta_max):
    """Does not select."""
    guesses = noise_grid(learner.min_tolerance(examples.d, epsilon), eta_max)
    return candidates(learner, examples, epsilon, delta, guesses)[-1]


@wrong(caught_by="learns_at_any_rate", mistake="no_good_run", misses="guess_and_select")
def whole_percentages(learner, examples, epsilon, delta, eta_max):
    """Uses one grid for every tolerance."""
    guesses = [*np.arange(0, eta_max, 0.01), eta_max]
    found = candidates(learner, examples, epsilon / 2, delta / 2, guesses)
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


@wrong(caught_by="learns_at_any_rate", mistake="no_good_run", misses="guess_and_select")
def grid_from_epsilon(learner, examples, epsilon, delta, eta_max):
    """Builds the grid for epsilon in place of the learner's tolerance."""
    guesses = noise_grid(max(epsilon, 0.05), eta_max)  # the floor only keeps this answer quick
    found = candidates(learner, examples, epsilon / 2, delta / 2, guesses)
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


@wrong(caught_by="learns_at_any_rate", mistake="no_good_run", misses="guess_and_select")
def late_binding(learner, examples, epsilon, delta, eta_max):
    """Builds every oracle first, so that all of them see the last guess."""
    most, tau = limits(learner, examples, epsilon / 2)
    oracles = []
    for guess in noise_grid(tau, eta_max):

        def answer(chi, tau):
            return estimate_with_guess(examples, chi, tau, delta / (2 * most), guess)  # noqa: B023

        oracles.append(SimulatedOracle(examples.d, answer, max_queries=most))
    found = runs(learner, epsilon / 2, oracles)
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


@wrong(caught_by="learns_at_any_rate", mistake="wrong_limits", edge=True)
def limits_at_epsilon(learner, examples, epsilon, delta, eta_max):
    """Holds the learner to its limits for epsilon, but runs it at epsilon / 2."""
    most, tau = limits(learner, examples, epsilon)
    oracles = (
        oracle(examples, delta / (2 * most), guess, max_queries=most, min_tolerance=tau)
        for guess in noise_grid(tau, eta_max)
    )
    found = runs(learner, epsilon / 2, oracles)
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


@wrong(caught_by="learns_at_any_rate", mistake="never_runs_learner", misses="guess_and_select")
def memorises(learner, examples, epsilon, delta, eta_max):
    """Labels each point by its own votes, and never runs the learner."""
    sample = examples.draw(hoeffding(epsilon / 2, delta, eta_max))
    votes = {}
    for point, vote in zip(sample.points, sample.labels * sample.counts, strict=True):
        votes[point.tobytes()] = votes.get(point.tobytes(), 0) + vote
    return lambda x: np.array([1 if votes.get(row.tobytes(), 0) > 0 else -1 for row in x])


@wrong(caught_by="survives_wrong_guesses", mistake="one_bad_run_ends_all", misses="wrong_guesses")
def catches_nothing(learner, examples, epsilon, delta, eta_max):
    """Lets the first failed run end the search."""
    most, tau = limits(learner, examples, epsilon / 2)
    found = [
        learner(oracle(examples, delta / (2 * most), guess, max_queries=most), epsilon / 2)
        for guess in noise_grid(tau, eta_max)
    ]
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


@wrong(
    caught_by="survives_wrong_guesses", mistake="never_stops_the_learner", misses="wrong_guesses"
)
def no_cap(learner, examples, epsilon, delta, eta_max):
    """Trusts the learner to keep to its limit."""
    most, tau = limits(learner, examples, epsilon / 2)
    oracles = (oracle(examples, delta / (2 * most), guess) for guess in noise_grid(tau, eta_max))
    found = runs(learner, epsilon / 2, oracles)
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


@wrong(
    caught_by="leaves_room_to_select", mistake="no_room_for_selection", misses="shares_of_epsilon"
)
def whole_epsilon_twice(learner, examples, epsilon, delta, eta_max):
    """Gives all of epsilon to the learner, and again to the selection."""
    guesses = noise_grid(learner.min_tolerance(examples.d, epsilon), eta_max)
    found = candidates(learner, examples, epsilon, delta / 2, guesses)
    return select_hypothesis(found, examples, epsilon, delta / 2, eta_max)


@wrong(
    caught_by="leaves_room_to_select", mistake="discards_the_good_run", misses="shares_of_epsilon"
)
def small_test_set(learner, examples, epsilon, delta, eta_max):
    """Selects on 200 examples, whatever epsilon is."""
    guesses = noise_grid(learner.min_tolerance(examples.d, epsilon / 2), eta_max)
    found, sample = candidates(learner, examples, epsilon / 2, delta, guesses), examples.draw(200)
    return min(found, key=lambda h: sample.mean(lambda x, y: h(x) != y))


@wrong(caught_by="fails_at_most_delta", mistake="run_not_sure_enough", misses="union_bound")
def delta_for_each_query(learner, examples, epsilon, delta, eta_max):
    """Lets every query fail with probability delta."""
    tau = learner.min_tolerance(examples.d, epsilon / 2)
    return with_samples(
        *(learner, examples, epsilon, delta, eta_max),
        lambda guess: examples.draw(hoeffding(tau, delta, guess)),
    )


@wrong(caught_by="fails_at_most_delta", mistake="too_few_for_delta", misses="enough_for_delta")
def fixed_confidence(learner, examples, epsilon, delta, eta_max):
    """Always aims for 95% in the learner's runs."""
    most, tau = limits(learner, examples, epsilon / 2)
    return with_samples(
        *(learner, examples, epsilon, delta, eta_max),
        lambda guess: examples.draw(hoeffding(0.75 * tau, 0.05 / most, guess)),
    )


@wrong(caught_by="survives_adaptive_queries", mistake="reuses_sample", misses="fresh_samples")
def one_sample_for_all(learner, examples, epsilon, delta, eta_max):
    """Shares one sample among the queries, and not only among the guesses."""
    most, tau = limits(learner, examples, epsilon / 2)
    sample = examples.draw(hoeffding(0.75 * tau, delta / (2 * most), eta_max))
    return with_samples(learner, examples, epsilon, delta, eta_max, lambda guess: sample)


@wrong(caught_by="reduction_within_budget", mistake="too_fast_in_queries", edge=True)
def splits_tau(learner, examples, epsilon, delta, eta_max):
    """Divides the tolerance among the queries, as if their errors added up."""
    most, tau = limits(learner, examples, epsilon / 2)
    return with_samples(
        *(learner, examples, epsilon, delta, eta_max),
        lambda guess: examples.draw(hoeffding(tau / (4 * most), delta / (2 * most), guess)),
    )


@wrong(caught_by="reduction_within_budget", mistake="too_fast_in_delta", misses="enough_for_delta")
def chebyshev(learner, examples, epsilon, delta, eta_max):
    """Pays 1/delta in place of its logarithm."""
    most, tau = limits(learner, examples, epsilon / 2)
    return with_samples(
        *(learner, examples, epsilon, delta, eta_max),
        lambda guess: examples.draw(math.ceil(most / (delta * (tau * (1 - 2 * guess)) ** 2))),
    )


@wrong(caught_by="learns_at_any_rate", mistake="no_good_run", edge=True)
def grid_for_the_whole_epsilon(learner, examples, epsilon, delta, eta_max):
    """Builds the grid from the tolerance at epsilon, but runs the learner at epsilon / 2."""
    guesses = noise_grid(learner.min_tolerance(examples.d, epsilon), eta_max)
    found = candidates(learner, examples, epsilon / 2, delta / 2, guesses)
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


def split(learner, examples, epsilon, delta, eta_max, most, each, accuracy):
    """The reduction, with a given cap, share of delta for a query, and accuracy for the learner."""
    guesses = noise_grid(learner.min_tolerance(examples.d, epsilon / 2), eta_max)
    oracles = (oracle(examples, each, guess, max_queries=most) for guess in guesses)
    found = runs(learner, accuracy, oracles)
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)


@wrong(caught_by="learns_at_any_rate", mistake="wrong_limits", edge=True)
def cap_for_the_whole_epsilon(learner, examples, epsilon, delta, eta_max):
    """Takes M at epsilon, but runs the learner at epsilon / 2."""
    most = learner.max_queries(examples.d, epsilon)
    return split(learner, examples, epsilon, delta, eta_max, most, delta / (2 * most), epsilon / 2)


@wrong(caught_by="learns_at_any_rate", mistake="wrong_limits", edge=True)
def runs_at_a_third(learner, examples, epsilon, delta, eta_max):
    """Takes the limits at epsilon / 2, but runs the learner at epsilon / 3."""
    most = learner.max_queries(examples.d, epsilon / 2)
    return split(learner, examples, epsilon, delta, eta_max, most, delta / (2 * most), epsilon / 3)


@wrong(caught_by="survives_wrong_guesses", mistake="never_stops_the_learner", edge=True)
def cap_for_epsilon_squared(learner, examples, epsilon, delta, eta_max):
    """Takes M at epsilon squared, which can be any number of times too large."""
    most = learner.max_queries(examples.d, epsilon**2)
    return split(learner, examples, epsilon, delta, eta_max, most, delta / (2 * most), epsilon / 2)


@wrong(caught_by="fails_at_most_delta", mistake="crash", misses="union_bound")
def halves_delta_m_times(learner, examples, epsilon, delta, eta_max):
    """Divides delta by 2^M, which no float survives."""
    most = learner.max_queries(examples.d, epsilon / 2)
    return split(learner, examples, epsilon, delta, eta_max, most, delta / 2**most, epsilon / 2)


@wrong(
    caught_by="leaves_room_to_select", mistake="discards_the_good_run", misses="shares_of_epsilon"
)
def selects_within_the_whole_epsilon(learner, examples, epsilon, delta, eta_max):
    """Gives half of epsilon to the learner, and all of it to the selection."""
    guesses = noise_grid(learner.min_tolerance(examples.d, epsilon / 2), eta_max)
    found = candidates(learner, examples, epsilon / 2, delta / 2, guesses)
    return select_hypothesis(found, examples, epsilon, delta / 2, eta_max)


@wrong(caught_by="learns_at_any_rate", mistake="no_good_run", misses="guess_and_select")
def grid_as_fine_as_epsilon(learner, examples, epsilon, delta, eta_max):
    """Too coarse for a learner whose tolerance is far below epsilon."""
    guesses = noise_grid(max(epsilon / 2, 0.05), eta_max)
    found = candidates(learner, examples, epsilon / 2, delta / 2, guesses)
    return select_hypothesis(found, examples, epsilon / 2, delta / 2, eta_max)
