"""The hidden checks, which carry the points."""

import math
from collections.abc import Iterable
from typing import Any

from numpy.random import Generator

from sqkit import Conjunction, Literal, StatOracle, all_literals
from sqkit.checking import Answer, Failure, Task, corners
from sqkit.checking.attacks import Victim

from .public import (
    break_averaging,
    break_conditional,
    break_loose_tolerance,
    break_no_union_bound,
    break_reused_sample,
    break_wrong_rate,
    claims,
    convict,
)
from .public.claims import by_threshold
from .public.victims import falsity, harm

FORGIVEN = 2
"""Flawed learners that may go free at no cost."""

_right = by_threshold(0.5, 0.5)
_FALSE = Conjunction([Literal(0), ~Literal(0)])


def _inside(task: Task, rng: Generator) -> dict[str, Any]:
    """A value from each range: whole if both ends are, and else uniform in its logarithm."""
    return {
        each.name: int(rng.integers(each.low, each.high + 1))  # type: ignore[call-overload]
        if isinstance(each.low, int)
        else math.exp(rng.uniform(math.log(each.low), math.log(each.high)))
        for each in task.ranges
    }


def _everywhere(task: Task, rng: Generator) -> list[dict[str, Any]]:
    return [_inside(task, rng), _inside(task, rng), *corners(task.ranges, pairs=True)]


@break_averaging.check(points=2)
def breaks_averaging(answer: Answer, rng: Generator) -> None:
    """Forces an error above epsilon, for every d and every number of repeats."""
    claims.expect_learner_broken(answer, _everywhere(break_averaging, rng))


@break_loose_tolerance.check(points=3)
def breaks_the_loose_tolerance(answer: Answer, rng: Generator) -> None:
    """Forces an error above epsilon, whether d is large or only just large enough."""
    sizes = rng.integers(4, 30, 2).tolist()
    barely = [{"d": d, "epsilon": rng.uniform(0.01, 0.3), "share": 0.6001 / d} for d in sizes]
    ends = corners(break_loose_tolerance.ranges, lambda d, share, **_: d * share >= 0.6)
    claims.expect_learner_broken(answer, [*barely, *ends])


@break_conditional.check(points=3)
def breaks_the_conditional(answer: Answer, rng: Generator) -> None:
    """Forces an error above epsilon, for every d, epsilon and share."""
    hardest = [{"d": d, "epsilon": 0.3, "share": 1} for d in (4, 16)]
    claims.expect_learner_broken(answer, [*_everywhere(break_conditional, rng), *hardest])


@break_no_union_bound.check(points=2)
def exposes_the_union_bound(answer: Answer, rng: Generator) -> None:
    """Gets an answer that is off by more than tau in 3 runs of 4, for every d, tau and delta."""
    deltas = 0.1, 0.2, 0.2, rng.uniform(0.17, 0.2)
    ends = zip(corners(break_no_union_bound.ranges), deltas, strict=True)
    settings = [end | {"delta": p, "queries": math.ceil(30 / p)} for end, p in ends]
    claims.expect_simulator_broken(answer, settings, rng)


@break_reused_sample.check(points=4)
def overfits_the_sample(answer: Answer, rng: Generator) -> None:
    """Gets an answer that is off by more than tau in 3 runs of 4, for every d, tau and delta."""
    deltas = 0.05, 0.05, rng.uniform(0.05, 0.2), 0.05
    ends = zip(corners(break_reused_sample.ranges), deltas, strict=True)
    settings = [end | {"delta": p, "queries": 2 << end["d"]} for end, p in ends]
    claims.expect_simulator_broken(answer, settings, rng)


@break_wrong_rate.check(points=3)
def exploits_the_wrong_rate(answer: Answer, rng: Generator) -> None:
    """Gets an estimate that is off by more than tau in 3 runs of 4, for a high or a low guess."""
    claims.expect_rate_exploited(answer, _everywhere(break_wrong_rate, rng)[1:], rng)


def _skipping(variable: int) -> Victim:
    return by_threshold(0.5, 0.5, lambda d: (e for e in all_literals(d) if e.index != variable % d))


def _with_shortcut(label: int, tau: float) -> Victim:
    """Returns a constant if this label seems rare. It is right if tau is counted, as when < 0."""

    def learn(stat: StatOracle, epsilon: float) -> Any:
        limit = epsilon * (1 + min(tau, 0))
        if stat.query(lambda x, y: y == label, abs(tau) * epsilon) <= limit:
            return _FALSE if label == 1 else Conjunction()
        return _right(stat, epsilon)

    return learn


def _one_sign_each(stat: StatOracle, epsilon: float) -> Conjunction:
    kept: Iterable[Literal] = _right(stat, epsilon)  # type: ignore[assignment]
    return Conjunction({each.index: each for each in kept}.values())


def _at_most_five(stat: StatOracle, epsilon: float) -> Conjunction:
    return Conjunction(list(_right(stat, epsilon))[:5])  # type: ignore[call-overload]


def _ignores_labels(stat: StatOracle, epsilon: float) -> Conjunction:
    tau = epsilon / (4 * stat.d)
    return Conjunction(e for e in all_literals(stat.d) if stat.query(falsity(e), tau) <= tau)


def _by_significance(spread: bool) -> Victim:
    """Drops literals that are rarely false. It is right if it shares epsilon among them."""

    def learn(stat: StatOracle, epsilon: float) -> Conjunction:
        tau = epsilon / (8 * stat.d)
        rare = tau if spread else epsilon / 3
        harmless = (each for each in all_literals(stat.d) if stat.query(harm(each), tau) <= tau)
        return Conjunction(each for each in harmless if stat.query(falsity(each), tau) > rare)

    return learn


def _flawed(rng: Generator) -> dict[str, Victim]:
    """By where its flaw shows, which is all that a student is told."""
    return {
        "lets small harms add up": by_threshold(0.5, rng.uniform(1.5, 3)),
        "forgets that an answer may be too low": by_threshold(tau := rng.uniform(0.8, 0.95), tau),
        "forgets that an answer may be too high": by_threshold(0.25, rng.uniform(0.1, 0.24)),
        "lets small losses add up": _by_significance(spread=False),
        "does not look at the labels": _ignores_labels,
        "lacks the negated literals": by_threshold(0.5, 0.5, lambda d: map(Literal, range(d))),
        "overlooks the last variable": _skipping(-1),
        "overlooks one variable": _skipping(int(rng.integers(5))),
        "keeps only a few literals": _at_most_five,
        "gives up when few examples are positive": _with_shortcut(1, rng.uniform(0.3, 0.5)),
        "gives up when few examples are negative": _with_shortcut(-1, rng.uniform(0.3, 0.5)),
        "cannot return a contradiction": _one_sign_each,
    }


@convict.check(points=2)
def accuses_no_right_learner(answer: Answer, rng: Generator) -> None:
    """Convicts a learner with a plain flaw, and returns None for right learners."""
    claims.expect_convicted(answer, by_threshold(4, 2), "has two of this week's flaws", 8, 0.1, rng)
    right = [_by_significance(spread=True), _right, _with_shortcut(1, -0.5), _right]
    for victim, end in zip(right, corners(convict.ranges), strict=True):
        claims.expect_acquitted(answer, victim, end["d"], end["epsilon"], rng)


@convict.check(points=5)
def convicts_unseen_flaws(answer: Answer, rng: Generator) -> None:
    """Convicts flawed learners. Each earns a tenth, so 10 of the 12 earn full marks."""
    flawed, free = _flawed(rng), []
    for about, victim in flawed.items():
        outcome = claims.verdict(answer, victim, **_inside(convict, rng), rng=rng)
        if outcome and outcome.is_broken:
            answer.picture = answer.picture or outcome.picture
        else:
            free.append(about)
    found = f"You convict {len(flawed) - len(free)} of {len(flawed)} flawed learners."
    if len(free) == len(flawed):
        raise Failure(found, claims.NO_CONVICTION)
    answer.notes += [found, *(f"One that goes free {about}." for about in free)]
    answer.share = min((len(flawed) - len(free)) / (len(flawed) - FORGIVEN), 1)


@break_averaging.idea
def errors_need_not_cancel(answer: Answer, rng: Generator) -> None:
    """It shows that an oracle's errors need not cancel."""
    claims.expect_learner_broken(answer, [{"d": 4, "ε": 0.05, "repeats": 9}])


@break_loose_tolerance.idea
def harms_add_up(answer: Answer, rng: Generator) -> None:
    """It spreads the error over many literals, and uses the tolerance to hide each."""
    claims.expect_learner_broken(answer, [{"d": 9, "ε": 0.05, "share": 0.1}])


@break_conditional.idea
def rare_events_have_no_ratio(answer: Answer, rng: Generator) -> None:
    """It makes the event that is conditioned on so rare that the tolerance swamps the ratio."""
    claims.expect_learner_broken(answer, [{"d": 6, "ε": 0.05, "share": 0.4}])


@break_no_union_bound.idea
def many_chances(answer: Answer, rng: Generator) -> None:
    """It asks many queries whose estimates vary widely."""
    claims.expect_simulator_broken(answer, [{"d": 2, "τ": 0.02, "δ": 0.2, "queries": 150}], rng)


@break_reused_sample.idea
def adaptivity(answer: Answer, rng: Generator) -> None:
    """It builds a query from the earlier answers."""
    claims.expect_simulator_broken(answer, [{"d": 7, "τ": 0.02, "δ": 0.2, "queries": 256}], rng)


@break_wrong_rate.idea
def bias_is_in_the_label(answer: Answer, rng: Generator) -> None:
    """It makes the query's value depend strongly on the label."""
    claims.expect_rate_exploited(answer, [{"τ": 0.02, "η": 0.3}], rng, sides=[-1])
