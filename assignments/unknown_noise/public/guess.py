"""What the checks expect of an estimate from a guessed noise rate."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from numpy.random import Generator

from sqkit.checking import Answer, Failure, Mistake, Range, adversaries, corners, diagnosed
from sqkit.checking import estimators as est
from sqkit.checking.estimator_mistakes import REPEATED_POINTS
from sqkit.checking.evidence import BY_TILTING, convicted_by_tilting
from sqkit.checking.expect import on
from sqkit.checking.problems import Problem
from sqkit.checking.usage import SLACK, Axis, Use, examples_used, expect_within_budget
from sqkit.examples import MAX_EXAMPLES, ExampleOracle
from sqkit.grid import TableQuery

BUDGET = 400

NO_ROOM_FOR_GUESS = Mistake(
    "no_room_for_the_guess",
    "Your sample is large enough for an exact guess. An inexact one shifts your estimate: how much "
    "of τ does that leave for sampling error?",
)


def _estimator(answer: Answer) -> est.Estimator:
    return est.called_directly(answer, with_rate=True)


def _rate(guess: float, ratio: float) -> float:
    """The noise rate at which s/s′ is `ratio`, or 0 if that would be negative."""
    return max((1 - ratio * (1 - 2 * guess)) / 2, 0.0)


def _at_the_edge(case: est.Case, side: int) -> est.Case:
    """`case` with its rate as the guess, and the true rate as far off as the contract allows."""
    eta = _rate(case.eta, 1 + side * case.tau / (2 * SLACK))
    about = f"s/s′ = {(1 - 2 * eta) / (1 - 2 * case.eta):.6g}; {case.about}"
    return replace(case, eta=eta, told=case.eta, about=about)


def expect_estimates(
    answer: Answer, settings: Iterable[tuple[int, float, float]], rng: Generator
) -> None:
    """At each (d, tau, guess), every type of query is within tau, for guesses high and low."""
    cases = (
        _at_the_edge(case, side)
        for setting in settings
        for case in est.varied_cases(*setting, rng)
        for side in (-1, 1)
    )
    est.expect_within_tau(answer, _estimator(answer), cases, rng)


def expect_everywhere(answer: Answer, ranges: Sequence[Range], rng: Generator) -> None:
    """The same on awkward queries, and at each corner of the ranges."""
    ends = [end | {"eta": end["guess"]} for end in corners(ranges)]
    cases = [*adversaries.awkward_cases(0.001, 0.2, rng), *adversaries.corner_cases(ends, rng)]
    edged = (_at_the_edge(case, (-1) ** number) for number, case in enumerate(cases, 1))
    est.expect_within_tau(answer, _estimator(answer), edged, rng, listed=0)


def expect_large_domain(answer: Answer, rng: Generator) -> None:
    """The estimate holds where points do not repeat."""
    cases = [_at_the_edge(case, 1) for case in est.listed_cases(0.25, rng)]
    listed = 200_000  # just above the budget
    est.expect_within_tau(
        answer, _estimator(answer), cases, rng, listed=listed, otherwise=REPEATED_POINTS
    )


def expect_enough_examples(
    answer: Answer, settings: Sequence[tuple[float, float]], rng: Generator
) -> None:
    """At each (tau, guess), misses are as rare as delta = 10^-30, for exact and inexact guesses."""
    est.expect_enough_examples(answer, _estimator(answer), settings, rng)
    for tau, guess in settings:
        if guess:
            expect_room_for_the_guess(answer, tau, guess, rng)
    adversaries.expect_rare_events_seen(answer, _estimator(answer), 0.001, rng)
    adversaries.expect_short_draw_weighed(answer, _estimator(answer), 0.1, rng)
    for eta in (0.0, 0.45):
        est.expect_sure_of_a_coin(answer, _estimator(answer), eta, rng)


def expect_room_for_the_guess(answer: Answer, tau: float, guess: float, rng: Generator) -> None:
    # No query depends more on the label than this one, so none is shifted more by the guess.
    problem, about = Problem.random(1, rng), "χ is 1 if the label is right, and 0 if not"
    exact = est.Case(problem, TableQuery(problem.agrees), about, tau, est.SMALLEST_DELTA, guess)
    case, estimate = _at_the_edge(exact, -1), _estimator(answer)

    def trial(examples: ExampleOracle) -> None:
        with on(str(case)):
            if abs(estimate(examples, case) - case.value) > tau * SLACK:
                raise Failure(
                    f"From {examples.drawn:,} examples, your estimate misses by over τ far more "
                    f"often than δ. {BY_TILTING}",
                    NO_ROOM_FOR_GUESS,
                )

    with on(str(case)):
        used = examples_used(problem.examples(case.eta, rng), lambda each: estimate(each, case))
    if used > MAX_EXAMPLES:
        return  # not too few, at any rate: the check of usage deals with it
    # With this many flips, the estimate lands just outside tau a little more than half the time.
    true, tilted = problem.chances(case.eta), problem.chances(_rate(guess, 1 - 2.06 * tau))
    if failure := convicted_by_tilting(answer, true, tilted, trial, case.delta, rng):
        # It may be wrong for an exact guess too.
        with diagnosed(lambda _: est.mistake_on(estimate, exact, rng), [NO_ROOM_FOR_GUESS]):
            raise failure


def expect_sample_budget(
    answer: Answer,
    budget: Callable[[float, float, float], float],
    taus: Sequence[float],
    deltas: Sequence[float],
    guesses: Sequence[float],
    rng: Generator,
) -> None:
    """Usage stays within the budget as each parameter grows, and when all are extreme at once."""
    estimate = _estimator(answer)
    est.expect_does_the_job(answer, estimate, rng, noisy=True)

    def measure(tau: float = 0.1, delta: float = 0.05, guess: float = 0.1, d: int = 2) -> Use:
        problem = Problem.random(1, rng, salt=d - 1)
        case = est.Case(problem, TableQuery(problem.agrees ^ [False, True]), "", tau, delta, guess)
        instance = f"d = {d}, τ = {tau:g}, δ = {delta:g}, η′ = {guess:g}."
        with on(instance):
            examples = problem.examples(guess, rng, listed=0)
            used = examples_used(examples, lambda each: estimate(each, case))
        return Use(used, budget(tau, delta, guess), instance)

    axes = [
        Axis("tau", "1/τ", 2, {1 / tau: {"tau": tau} for tau in taus}),
        Axis("delta", "ln(1/δ)", 1, {-math.log(each): {"delta": each} for each in deltas}),
        Axis("noise", "1/(1 − 2η′)", 2, {1 / (1 - 2 * each): {"guess": each} for each in guesses}),
        Axis("d", "d", 0, {d: {"d": d} for d in (1, 6, 40)}),
    ]
    hardest = {"tau": min(taus), "delta": min(deltas), "guess": max(guesses)}
    easiest = {"tau": 0.5, "delta": 0.5, "guess": 0.0, "d": 40}
    expect_within_budget(answer, "examples", axes, measure, [hardest, easiest])
