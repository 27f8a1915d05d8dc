"""The hidden checks, which carry the points."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from numpy.random import Generator

from sqkit.checking import (
    QUERY_LIMITS,
    SAMPLE_USAGE,
    Answer,
    Failure,
    Mistake,
    Task,
    corners,
    diagnosed,
    expect_number,
    missed,
)
from sqkit.checking import estimators as est

from .public import (
    additive_grid,
    estimate_with_guess,
    grids,
    guess,
    noise_grid,
    rcn_from_sq_unknown_noise,
    reduction,
    select_hypothesis,
    selection,
    true_error,
)
from .public.error import Observed, expect_true_errors
from .public.outcomes import NO_GOOD_RUN, ONE_GUESS, UNCAUGHT
from .public.probe import Setting, Temper

_ACCURACIES = [0.3, 0.05, 0.007, 0.001]
_DELTAS = [1e-2, 1e-5, 1e-12, 1e-30]
_RATES = [0.25, 0.4, 0.47, 0.49]

# Low noise comes first, so that a wrong constant is told apart from a missing factor of s.
_GRIDS = [(0.05, 0.05), (0.2, 0.2), (0.1, 0.4), (0.5, 0.49), (0.1, 0.49), (0.001, 0.15)]
_TINY_GRIDS = [(0.1, 0.0), (0.5, 0.01), (0.001, 1e-4)]


def guess_budget(tau: float, delta: float, rate: float) -> float:
    return guess.BUDGET * _hoeffding(tau * (1 - 2 * rate), delta)


def selection_budget(count: int, epsilon: float, delta: float, eta_max: float) -> float:
    return selection.BUDGET * count * _to_select(count, epsilon, delta, eta_max)


def reduction_budget(
    queries: int, tau: float, eta_max: float, epsilon: float, delta: float
) -> float:
    guesses = reduction.most_guesses(tau, eta_max)
    each = _hoeffding(tau * (1 - 2 * eta_max), delta / (2 * guesses * queries))
    choice = _to_select(guesses, epsilon / 2, delta / 2, eta_max)
    return guesses * (reduction.FOR_QUERIES * queries * each + reduction.FOR_SELECTION * choice)


def _hoeffding(accuracy: float, delta: float) -> float:
    return math.log(2 / delta) / (2 * accuracy**2)


def _to_select(count: float, epsilon: float, delta: float, eta_max: float) -> float:
    return _hoeffding(epsilon * (1 - 2 * eta_max) / 2, delta / count)


def _if_passes(without_errors: Callable[[], None], _: Failure) -> Mistake | None:
    return None if missed(without_errors) else UNCAUGHT


def _grid_settings(task: Task, rng: Generator) -> list[tuple[float, float]]:
    """Beside the round corners, one near the hardest whose steps no rounding leaves alone."""
    ends = [(end["tau"], end["eta_max"]) for end in corners(task.ranges)]
    uneven = round(rng.uniform(0.0025, 0.003), 6), round(rng.uniform(0.485, 0.49), 5)
    return [*_GRIDS, *_TINY_GRIDS, *grids.random_settings(40, rng), *ends, uneven]


def observed(eta: float, error: float) -> Observed:
    def disagreement(error: float) -> float:
        """A mistake shows unless its label is flipped, and a right prediction only if it is."""
        return error * (1 - eta) + (1 - error) * eta

    return Observed(eta, error, disagreement(error), disagreement(disagreement(error)))


@estimate_with_guess.check(points=2)
def estimates_from_a_close_guess(answer: Answer, rng: Generator) -> None:
    """Estimates every kind of query within tau, with the guess as far off as it may be."""
    settings = [(2, 0.01, 0.2), (1, 0.05, 0.0), (1, 0.2, 0.04), (4, 0.001, 0.49)]
    guess.expect_estimates(answer, settings, rng)
    guess.expect_large_domain(answer, rng)
    guess.expect_everywhere(answer, estimate_with_guess.ranges, rng)


@estimate_with_guess.check(points=2)
def draws_enough_for_the_guess(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for δ = 10⁻³⁰, with exact and inexact guesses."""
    guess.expect_enough_examples(answer, [(0.1, 0.0), (0.02, 0.25), (0.001, 0.49)], rng)


@estimate_with_guess.check(kind=SAMPLE_USAGE, points=1)
def guess_within_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget as 1/tau, ln(1/delta), d and the guess grow."""
    guess.expect_sample_budget(answer, guess_budget, _ACCURACIES, _DELTAS, _RATES, rng)


@additive_grid.check(points=1)
def additive_covers_every_rate(answer: Answer, rng: Generator) -> None:
    """Has a guess within tau·s₀/4 of every rate from 0 to eta_max."""
    grids.expect_covers(answer, _grid_settings(additive_grid, rng), relative=False)


@additive_grid.check(kind=QUERY_LIMITS, points=1)
def additive_is_short(answer: Answer, rng: Generator) -> None:
    """Keeps to the limit on guesses as 1/tau and eta_max grow."""
    grids.expect_few_guesses(answer, _ACCURACIES, _RATES, relative=False)


@noise_grid.check(points=2)
def grid_covers_every_rate(answer: Answer, rng: Generator) -> None:
    """Has a guess with |s/s′ − 1| ≤ tau/2 for every rate from 0 to eta_max."""
    grids.expect_covers(answer, _grid_settings(noise_grid, rng), relative=True)


@noise_grid.check(kind=QUERY_LIMITS, points=1)
def grid_is_short(answer: Answer, rng: Generator) -> None:
    """Keeps to the limit on guesses as 1/tau and eta_max grow."""
    grids.expect_few_guesses(answer, _ACCURACIES, _RATES, relative=True)


@true_error.check(points=1)
def inverts_the_noise(answer: Answer, rng: Generator) -> None:
    """Recovers every error from 0 to 1, from no noise up to eta = 0.49."""
    rates = [0.1, 0.0, 0.49, round(rng.uniform(0.15, 0.45), 3)]
    errors = [
        0.0,
        0.25,
        0.5,
        0.50001,
        0.9,
        2e-4,
        2e-6,
        1 - 2e-6,
        *rng.random(3).round(5).tolist(),
        1.0,
    ]
    cases = (observed(eta, error) for eta in rates for error in [*errors, -eta / 2, 1 + eta / 2])
    expect_true_errors(answer, cases)
    for end in corners(true_error.ranges):
        seen, eta = end["disagreement"], end["eta"]
        expect_true_errors(
            answer, [observed(eta, (seen - eta) / (1 - 2 * eta))._replace(seen=seen)]
        )


@select_hypothesis.check(points=2)
def chooses_near_the_best(answer: Answer, rng: Generator) -> None:
    """Chooses within epsilon of the best, good or bad, for any noise rate up to eta_max."""
    selection.expect_near_best(answer, rng)
    selection.expect_near_best_at_scale(answer, rng)
    selection.expect_near_best_everywhere(answer, select_hypothesis.ranges, rng)


@select_hypothesis.check(points=1)
def draws_enough_to_choose(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for δ = 10⁻³⁰, up to η = 0.49."""
    selection.expect_enough_examples(answer, [(0.1, 0.0), (0.02, 0.25), (0.001, 0.49)], rng)
    selection.expect_sure_among_many(answer, 200, rng)
    selection.expect_rare_gap_seen(answer, rng)


@select_hypothesis.check(kind=SAMPLE_USAGE, points=1)
def selection_within_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget as K, 1/epsilon, ln(1/delta) and eta_max grow."""
    selection.expect_sample_budget(
        answer, selection_budget, _ACCURACIES, _DELTAS, _RATES, [2, 8, 30, 100], rng
    )


@rcn_from_sq_unknown_noise.check(points=2)
def learns_at_any_rate(answer: Answer, rng: Generator) -> None:
    """Learns at any noise rate from 0 to eta_max, on small and on huge domains."""
    coarse = [Setting(2, 0.1, eta, 0.4) for eta in (round(rng.uniform(0.2, 0.3), 3), 0, 0.4)]
    reduction.expect_learns(answer, [*coarse, Setting(3, 0.3, 0.485, 0.49)], rng)
    reduction.expect_no_gap(answer, 0.06, 0.49, 0.5, rng)
    reduction.expect_no_gap(answer, 0.005, 0.04, 0.1, rng)
    reduction.expect_learns_everywhere(answer, rcn_from_sq_unknown_noise.ranges, rng)
    reduction.expect_learns(answer, [Setting(1, 0.2, 0.25, 0.25, 0.1, 0.05)], rng, salt=30)
    reduction.expect_learns_thresholds(answer, 4, 0.25, rng)
    # A grid for this learner's tolerance at epsilon is far too coarse.
    reduction.expect_no_gap(answer, 0.03, 0.2, 0.2, rng, elastic=True)


@rcn_from_sq_unknown_noise.check(points=1)
def survives_wrong_guesses(answer: Answer, rng: Generator) -> None:
    """Handles a learner that raises an error, or keeps asking, after an illegal answer."""
    settings = [
        *(Setting(2, 0.15, eta, 0.4, temper="raises") for eta in (0.3, 0.0)),
        *(Setting(2, 0.15, eta, 0.4, temper="keeps asking") for eta in (0.3, 0.0)),
        Setting(2, 0.15, 0.2, 0.2, epsilon=0.01, temper="keeps asking", elastic=True),
    ]
    reduction.expect_learns(answer, settings, rng)
    for eta in (0.35, 0.05):
        calm = Setting(2, 0.08, eta, 0.4)
        without_errors = partial(reduction.expect_learns, answer, [calm], rng)
        with diagnosed(partial(_if_passes, without_errors), [NO_GOOD_RUN, ONE_GUESS]):
            reduction.expect_learns(answer, [replace(calm, temper="varies")], rng)


@rcn_from_sq_unknown_noise.check(points=1)
def leaves_room_to_select(answer: Answer, rng: Generator) -> None:
    """Stays within epsilon when the learner is only as accurate as it is asked to be."""
    tiny = [Setting(1, tau, eta, 0.45, epsilon=0.001) for tau, eta in ((0.2, 0.35), (0.25, 0.45))]
    reduction.expect_room_to_select(answer, [Setting(1, 0.1, 0.25, 0.4), *tiny], rng)
    reduction.expect_sure_selection(answer, rng)


@rcn_from_sq_unknown_noise.check(points=1)
def fails_at_most_delta(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for δ = 10⁻³⁰, and for hundreds of queries at once."""
    reduction.expect_confidence(answer, reduction.MOST_QUERIES, rng)


@rcn_from_sq_unknown_noise.check(points=1)
def survives_adaptive_queries(answer: Answer, rng: Generator) -> None:
    """Stays right when the learner builds a query from the earlier answers."""
    reduction.expect_fresh_samples(answer, rng)


@rcn_from_sq_unknown_noise.check(kind=SAMPLE_USAGE, points=1)
def reduction_within_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget as M, 1/tau, 1/epsilon, ln(1/delta) and eta_max grow."""
    sweeps = ([0.4, 0.1, 0.02], [0.3, 0.02, 0.001], _DELTAS, [0.25, 0.4, 0.48], [1, 5, 20])
    reduction.expect_sample_budget(answer, reduction_budget, *sweeps, rng)


@estimate_with_guess.idea
def noise_correction(answer: Answer, rng: Generator) -> None:
    """It undoes the noise as if the guess were the rate."""
    cases = list(est.varied_cases(2, 0.03, 0.25, rng))
    est.expect_within_tau(answer, est.called_directly(answer, True), [cases[0], cases[4]], rng)
    guess.expect_large_domain(answer, rng)


@estimate_with_guess.idea
def enough_examples(answer: Answer, rng: Generator) -> None:
    """It draws enough examples, with a share of τ set aside for the error of the guess."""
    est.expect_enough_for_ordinary_values(answer, est.called_directly(answer, True), 0.43, rng)
    guess.expect_room_for_the_guess(answer, 0.05, 0.35, rng)


@additive_grid.idea
@noise_grid.idea
def step_size(answer: Answer, rng: Generator) -> None:
    """Its steps are as short as closeness needs, at low noise and at high."""
    grids.expect_spaced(answer, relative=answer.task == "noise_grid")


@true_error.idea
def two_ways_to_disagree(answer: Answer, rng: Generator) -> None:
    """It counts both ways to disagree with a noisy label."""
    for case in (observed(0.2, 0.1), observed(0.35, 0.3)):
        assert abs(expect_number(answer(case.seen, case.eta)) - case.error) < 0.01, "It is off."


@select_hypothesis.idea
def fewest_disagreements(answer: Answer, rng: Generator) -> None:
    """It prefers the hypothesis that disagrees least with noisy labels."""
    selection.expect_compares(answer, rng)


@select_hypothesis.idea
def enough_to_choose(answer: Answer, rng: Generator) -> None:
    """It draws enough examples for a gap that noise has shrunk, and for every rival."""
    selection.expect_enough_examples(answer, [(0.1, 0.35)], rng)
    selection.expect_sure_among_many(answer, 200, rng)


@rcn_from_sq_unknown_noise.idea
def guess_and_select(answer: Answer, rng: Generator) -> None:
    """It runs the learner for each guess of a fine grid, and selects among the results."""
    rates = (0.27, 0.04, 0.38)
    reduction.expect_learns(answer, [Setting(2, 0.1, eta, 0.4) for eta in rates], rng)
    reduction.expect_no_gap(answer, 0.005, 0.04, 0.1, rng)
    reduction.expect_no_gap(answer, 0.06, 0.48, 0.5, rng)
    reduction.expect_learns(answer, [Setting(1, 0.2, 0.25, 0.25, 0.1, 0.05)], rng, salt=30)


@rcn_from_sq_unknown_noise.idea
def enough_for_delta(answer: Answer, rng: Generator) -> None:
    """It answers each query from the sample that Hoeffding's inequality asks for."""
    est.expect_enough_for_ordinary_values(answer, reduction.as_estimator(answer, rng), 0.0, rng)


@rcn_from_sq_unknown_noise.idea
def wrong_guesses(answer: Answer, rng: Generator) -> None:
    """It expects the learner to break its promises when a guess is wrong."""
    tempers: list[Temper] = ["raises", "keeps asking"]
    reduction.expect_learns(answer, [Setting(2, 0.15, 0.3, 0.4, temper=t) for t in tempers], rng)


@rcn_from_sq_unknown_noise.idea
def shares_of_epsilon(answer: Answer, rng: Generator) -> None:
    """It shares ε between learning and selection, and selects as closely as that needs."""
    reduction.expect_room_to_select(answer, [Setting(1, 0.1, 0.25, 0.4)], rng)
    reduction.expect_sure_selection(answer, rng)


@rcn_from_sq_unknown_noise.idea
def union_bound(answer: Answer, rng: Generator) -> None:
    """It shares δ among the queries, by a union bound."""
    reduction.expect_union_bound(answer, reduction.MOST_QUERIES, rng)


@rcn_from_sq_unknown_noise.idea
def fresh_samples(answer: Answer, rng: Generator) -> None:
    """It uses fresh examples for a query that may depend on earlier answers."""
    reduction.expect_no_reuse(answer, rng)
