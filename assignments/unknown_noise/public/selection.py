"""What the checks expect of a choice among hypotheses."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from sqkit.checking import Answer, Failure, Mistake, Range, corners, diagnosed
from sqkit.checking import estimator_mistakes as diagnose
from sqkit.checking.adversaries import TRUSTS_A_GLIMPSE
from sqkit.checking.estimators import SMALLEST_DELTA
from sqkit.checking.evidence import (
    BY_TILTING,
    TOO_OFTEN,
    convicted_by_tilting,
    expect_reliable,
    outweighs,
)
from sqkit.checking.expect import first_doing_the_job, on, predictions
from sqkit.checking.usage import Axis, Growth, Use, examples_used, expect_within_budget, misgrown
from sqkit.examples import MAX_EXAMPLES

from .choices import (
    OVERLOOKS,
    Shortlist,
    at_corner,
    crowd,
    easy,
    nested,
    opposites,
    staircases,
    varied,
)

BUDGET = 50
_MOST_LISTED = 130_000  # just above the budget, on the one huge domain

PICKS_WORST = Mistake("picks_the_worst", "You prefer the worse hypothesis. Check the comparison.")
NOT_THE_BEST = Mistake(
    "misses_a_small_gap", "Try these values yourself, and print what you compare."
)
SLOW_IN_EPSILON = Mistake(
    "too_few_for_epsilon", "Your sample grows too slowly as ε shrinks. See Hoeffding."
)
SLOW_IN_NOISE = Mistake(
    "too_few_for_eta_max",
    "Your sample grows too slowly as η_max nears ½. What does noise do to a gap of ε?",
)
IGNORES_K = Mistake(
    "no_union_bound", "Your sample is the same for any K, but each rival has a chance to be lucky."
)
LOOKS_ELSEWHERE = Mistake(
    "judges_by_other_points",
    "These hypotheses differ only where the distribution has its mass. Compare them on examples.",
)
SMALL_STEPS = Mistake(
    "takes_near_for_equal",
    "Each hypothesis here is close to its neighbour. Do you ever treat two close ones as equal?",
)
WASTES_SAMPLE = Mistake(
    "misreads_the_sample",
    "In all you draw enough examples, so look at how you use them. Is each hypothesis compared "
    "with the others, and on how many examples?",
)


def _expect_near_best(
    answer: Answer, choices: Iterable[tuple[Shortlist, Mistake]], rng: Generator, few: bool = False
) -> None:
    for choice, mistake in choices:

        def trial(choice: Shortlist = choice) -> None:
            choice.trial(
                answer, choice.problem.examples(choice.eta, rng, 0 if few else _MOST_LISTED)
            )

        with diagnosed(lambda _: _blunder(answer, rng), otherwise=mistake):
            expect_reliable(answer, trial, choice.delta)


def _blunder(answer: Answer, rng: Generator) -> Mistake | None:
    """What two plain choices reveal."""
    drawn = misses = 0
    for errors in ([0.9, 0.0, 0.5], [0.5, 0.0, 0.9]):
        choice = nested(errors, rng)
        examples = choice.problem.examples(0.0, rng)
        labels = predictions(choice.put(answer, examples), choice.problem.points)
        misses += ((labels > 0) != choice.problem.target.table) @ choice.problem.weights > 0.8
        drawn += examples.drawn
    return diagnose.NO_EXAMPLES if not drawn else PICKS_WORST if misses == 2 else None


def expect_compares(answer: Answer, rng: Generator) -> None:
    """The best of three is chosen, wherever it stands, under a noise rate below the bound."""
    lists = (nested(np.roll([0.05, 0.3, 0.45], best).tolist(), rng) for best in range(3))
    _expect_near_best(answer, ((replace(c, eta_max=0.3), OVERLOOKS) for c in lists), rng)


def expect_near_best(answer: Answer, rng: Generator) -> None:
    """The choice is near the best wherever it stands, however good it is, whatever the noise."""
    _expect_near_best(answer, varied(rng), rng)


def expect_near_best_at_scale(answer: Answer, rng: Generator) -> None:
    """The same among many hypotheses, and on a domain where points do not repeat."""
    many = nested(rng.permutation([0.1] + [0.21, 0.3, 0.6] * 20).tolist(), rng)
    huge = replace(nested([0.6, 0.1, 0.45], rng, salt=29), epsilon=0.3)
    _expect_near_best(answer, [(many, OVERLOOKS), (huge, diagnose.REPEATED_POINTS)], rng)
    _expect_near_best(answer, ((each, SMALL_STEPS) for each in staircases(rng)), rng)
    plain = nested([0.6, 0.1, 0.45], rng)
    hidden = replace(plain, problem=plain.problem.tucked_away(rng))
    _expect_near_best(answer, [(hidden, LOOKS_ELSEWHERE)], rng)


def expect_sure_among_many(answer: Answer, count: int, rng: Generator) -> None:
    """No rival of many is lucky too often. The long runs are spared an answer that allows for K."""
    few, many = (_use(answer, rng, k, 0.1, 0.5, 0.0).used for k in (2, count))
    if many < 2 * few:
        choice = crowd(count, rng)
        with diagnosed(IGNORES_K if many <= few else diagnose.SMALL_CONSTANT):
            expect_reliable(
                answer, lambda: choice.trial(answer, choice.problem.examples(0, rng)), 0.5, 7, 0.8
            )


def expect_rare_gap_seen(answer: Answer, rng: Generator) -> None:
    """No small sample is trusted, though the hypotheses agree on all of it."""
    for errors in ([0.0015, 0.0], [0.0, 0.0015]):
        choice = replace(nested(errors, rng), epsilon=0.001, delta=SMALLEST_DELTA)
        true = choice.problem.chances(choice.eta)
        tilted = true * ~choice.wrong.any(axis=0)
        trial = partial(choice.trial, answer)
        failure = convicted_by_tilting(
            answer, true, tilted / tilted.sum(), trial, choice.delta, rng, patience=5
        )
        if failure:
            raise Failure(f"{failure.message}\n{TOO_OFTEN}", failure.mistake or TRUSTS_A_GLIMPSE)


def expect_near_best_everywhere(answer: Answer, ranges: Sequence[Range], rng: Generator) -> None:
    """The same wherever two ends of the ranges meet, and where all are hardest."""
    ends = corners(ranges, pairs=True)
    ends += corners(
        ranges, lambda **e: e["epsilon"] < 0.5 and e["delta"] < 0.5 and e["eta_max"] > 0
    )[-1:]
    choices = [at_corner(end, eta, rng) for end in ends for eta in sorted({0.0, end["eta_max"]})]
    # Counts of disagreements that are far apart, and too large for 32 bits.
    spread = nested([0.8, 0.6, 0.4, 0.2, 0.0, 0.1, 0.3], rng)
    choices.append(replace(spread, epsilon=0.001, delta=SMALLEST_DELTA, eta=0.49, eta_max=0.49))
    _expect_near_best(answer, ((choice, NOT_THE_BEST) for choice in choices), rng, few=True)


def _use(
    answer: Answer,
    rng: Generator,
    count: int = 2,
    epsilon: float = 0.1,
    delta: float = 0.05,
    eta_max: float = 0.1,
    budget: Callable[[int, float, float, float], float] = lambda *_: math.inf,
) -> Use:
    pair = opposites(epsilon, rng)
    choice = Shortlist(
        pair.problem, np.resize(pair.wrong, (count, 2)), epsilon, delta, *[eta_max] * 2
    )
    with on(str(choice)):
        used = examples_used(choice.problem.examples(eta_max, rng), partial(choice.put, answer))
    return Use(used, budget(count, epsilon, delta, eta_max), str(choice))


def _why_too_few(answer: Answer, rng: Generator) -> Mistake:
    # The theorem's sample grows 100, 3 and 25 times. Lower-order terms may hide some of that.
    growths = [
        Growth(SLOW_IN_EPSILON, {"epsilon": 0.1}, {"epsilon": 0.01}, 100**0.7),
        Growth(diagnose.SLOW_IN_DELTA, {"delta": 1e-10}, {"delta": 1e-30}, 3**0.7),
        Growth(SLOW_IN_NOISE, {"eta_max": 0.45}, {"eta_max": 0.49}, 25**0.7),
    ]
    slow = misgrown(lambda **changes: _use(answer, rng, **changes).used, growths)
    return slow or diagnose.SMALL_CONSTANT


def expect_enough_examples(
    answer: Answer, settings: Iterable[tuple[float, float]], rng: Generator
) -> None:
    """At each (epsilon, eta), a choice between opposites fails no more often than 10^-30."""
    with first_doing_the_job():
        _expect_near_best(answer, easy(rng), rng)
    for epsilon, eta in settings:
        used = _use(answer, rng, 2, epsilon, SMALLEST_DELTA, eta).used
        if used > MAX_EXAMPLES:
            continue  # not too few, at any rate: the check of usage deals with it
        choice = replace(opposites(epsilon, rng), delta=SMALLEST_DELTA, eta=eta, eta_max=eta)
        true = choice.problem.chances(eta)
        for_worse = choice.problem.agrees ^ choice.wrong[0]
        share = true[for_worse].sum()
        lean = 0.5 + 0.05 * (0.5 - share)  # the worse one now wins a little more than half the time
        tilted = true * np.where(for_worse, lean / share, (1 - lean) / (1 - share))
        trial = partial(choice.trial, answer)
        failure = convicted_by_tilting(answer, true, tilted, trial, choice.delta, rng)
        if failure and failure.mistake:
            raise failure
        if failure:
            enough = outweighs(used, true, tilted, choice.delta)
            raise Failure(
                f"{choice}\nFrom {used:,.0f} examples, you choose the worse one far more often "
                f"than δ. {BY_TILTING}",
                WASTES_SAMPLE if enough else _why_too_few(answer, rng),
            )


def expect_sample_budget(
    answer: Answer,
    budget: Callable[[int, float, float, float], float],
    epsilons: Sequence[float],
    deltas: Sequence[float],
    rates: Sequence[float],
    counts: Sequence[int],
    rng: Generator,
) -> None:
    """Usage stays within the budget as each parameter grows, and when all are extreme at once."""
    with first_doing_the_job():
        _expect_near_best(answer, easy(rng), rng)
    axes = [
        Axis("epsilon", "1/ε", 2, {1 / each: {"epsilon": each} for each in epsilons}),
        Axis("delta", "ln(1/δ)", 1, {-math.log(each): {"delta": each} for each in deltas}),
        Axis("noise", "1/s₀", 2, {1 / (1 - 2 * each): {"eta_max": each} for each in rates}),
        Axis("hypotheses", "ln K", 1, {math.log(count): {"count": count} for count in counts}),
    ]
    hardest = {"epsilon": min(epsilons), "delta": min(deltas), "eta_max": max(rates)}
    easiest = {"count": 1, "epsilon": 0.5, "delta": 0.5, "eta_max": 0.0}
    expect_within_budget(
        answer, "examples", axes, partial(_use, answer, rng, budget=budget), [hardest, easiest]
    )
