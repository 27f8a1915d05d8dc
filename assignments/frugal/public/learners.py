"""What the checks expect of the three learners."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit import Conjunction, ExampleOracle, FiniteDistribution, Literal, Sample, all_points
from sqkit.checking import Answer, Failure, Mistake, expect_type, missed, on, usage
from sqkit.checking.evidence import BY_TILTING, convicted_by_tilting, expect_reliable
from sqkit.checking.expect import first_doing_the_job, shown
from sqkit.checking.guarantees import Learn, World, expect_accurate, expect_learns
from sqkit.checking.usage import SLACK, Axis, Growth, Meter, Use, too_slow

from .worlds import hard

ONE_SAMPLE, SEARCH, TESTS = 10, 10, 200
"""The multiples in the budgets."""

NOT_CORRECTED = Mistake(
    "noise_not_corrected",
    "Your code is right here on clean examples. What does noise do to a harm?",
)
HARMS_ADD_UP = Mistake(
    "small_harms_add_up", "Each literal that you keep does little harm. How many can there be?"
)
UNTESTED = Mistake(
    "trusts_the_search", "You return what the search gave you, though its error is above ε."
)
NOT_SURE = Mistake("too_few_for_delta", "Check how each sample's size grows as δ shrinks.")
IGNORES_SEARCH = Mistake(
    "search_not_given_enough", "The search never got a sample of n examples. Does yours grow?"
)
WASTES_SEARCH = Mistake(
    "good_result_wasted",
    "The search did return a good hypothesis. How many examples did you draw before, and after?",
)
_HARMS = (0.007, 0.014, 0.028, 0.055, 0.11)  # just above each likely threshold
_GROWTHS = [
    Growth(too_slow("d", "d"), {}, {"d": 40}, 10),
    Growth(too_slow("epsilon", "1/ε"), {}, {"epsilon": 0.01}, 7),
    Growth(too_slow("noise", "1/(1 − 2η)"), {}, {"eta": 0.45}, 30),
    Growth(too_slow("delta", "ln(1/δ)"), {}, {"delta": 1e-30}, 3),
]


def directly(answer: Answer, *search: Callable[[Sample], Any]) -> Learn:
    def learn(examples: ExampleOracle, world: World) -> Conjunction:
        found = answer(*search, examples, world.epsilon, world.delta, world.eta)
        return expect_type(found, Conjunction)

    return learn


def _used(learn: Learn, rng: Generator, **changes: Any) -> float:
    world = next(hard(**{"d": 4, "epsilon": 0.1, "delta": 0.1, "eta": 0.1} | changes, rng=rng))
    return usage.examples_used(world.examples(rng), lambda examples: learn(examples, world))


def expect_one_sample_learns(answer: Answer, worlds: Iterable[World], rng: Generator) -> None:
    learn = directly(answer)

    def passes(world: World) -> bool:
        return not any(
            missed(lambda: expect_accurate(learn, world, world.examples(rng))) for _ in range(4)
        )

    def blame(world: World) -> Mistake | None:
        clean = replace(world, eta=0.0)
        if world.target == Conjunction() and not passes(clean):
            finer = replace(clean, epsilon=world.epsilon / world.distribution.d)
            return HARMS_ADD_UP if passes(finer) else None
        slow = usage.misgrown(partial(_used, learn, rng), _GROWTHS)
        return slow or (NOT_CORRECTED if world.eta and passes(clean) else None)

    expect_learns(answer, learn, worlds, rng, blame)


def expect_sure(
    answer: Answer, learn: Learn, eta: float, rng: Generator, harms: Iterable[float] = _HARMS
) -> None:
    """Unlucky labels give the target's one literal these `harms`, and mislead at most delta."""
    weights, s = np.array([0.85, 0.15]), 1 - 2 * eta
    distribution = FiniteDistribution(all_points(1), weights)
    world = World("the target is x0", Conjunction([Literal(0)]), distribution, 0.1, 1e-30, eta)
    true = np.array([[1 - eta, eta], [eta, 1 - eta]]) * weights
    for seeming in harms:
        tilted = true + s * seeming * np.array([[-1, 0], [1, 0]])
        with on(world):
            trial = partial(expect_accurate, learn, world)
            if failure := convicted_by_tilting(answer, true, tilted, trial, 1e-30, rng, 2):
                message = f"{failure.message}\nThat is far more likely than δ. {BY_TILTING}"
                raise Failure(message, failure.mistake or NOT_SURE)


def expect_one_sample_budget(
    answer: Answer, bound: Callable[..., float], ends: Iterable[Any], rng: Generator
) -> None:
    learn = directly(answer)
    with first_doing_the_job():
        expect_learns(answer, learn, hard(3, 0.1, 0.01, 0.2, rng), rng)

    def measure(d: int = 4, epsilon: float = 0.1, delta: float = 0.1, eta: float = 0.1) -> Use:
        instance = f"d = {d}, ε = {epsilon:g}, δ = {delta:g}, η = {eta:g}."
        with on(instance):
            used = _used(learn, rng, d=d, epsilon=epsilon, delta=delta, eta=eta)
        return Use(used, ONE_SAMPLE * bound(d, epsilon, delta, eta), instance)

    axes = [
        Axis("d", "d", 2, {d: {"d": d} for d in (2, 10, 60)}),
        Axis("epsilon", "1/ε", 2, {1 / e: {"epsilon": e} for e in (0.3, 0.01)}),
        Axis("noise", "1/(1 − 2η)", 2, {1 / (1 - 2 * e): {"eta": e} for e in (0.0, 0.45)}),
    ]
    usage.expect_within_budget(answer, "examples", axes, measure, list(ends))


def expect_search_distrusted(answer: Answer, worlds: Iterable[World], rng: Generator) -> None:
    """The search keeps returning one hypothesis, whose error is above epsilon."""
    for world in worlds:
        centre = world.distribution.listed().points[0]
        full = Conjunction(map(Literal, range(len(centre)), centre))
        bad = Conjunction() if world.target == full else full
        learn = directly(answer, lambda sample, bad=bad: bad)  # type: ignore[misc]

        def blame(world: World, learn: Learn = learn, bad: Conjunction = bad) -> Mistake | None:
            return UNTESTED if learn(world.examples(rng), world) == bad else None

        misled = replace(
            world, about=f"{world.about}, and the search always returns {shown(bad, 30)}"
        )
        expect_learns(answer, learn, [misled], rng, blame=blame)


def expect_search_used(
    answer: Answer, world: World, needs: float, most: float, rng: Generator
) -> None:
    """The search is right once it has `needs` examples. The call may draw `most`."""
    given: list[int] = []

    def search(sample: Sample) -> Any:
        given.append(sample.size)
        return world.target if sample.size >= needs else Conjunction([Literal(0), ~Literal(0)])

    def trial() -> None:
        given.clear()
        meter = Meter(world.examples(rng))
        directly(answer, search)(meter, world)
        found = f"You draw {meter.asked:,.0f} examples, and may draw {most:,.0f}."
        if meter.asked > most * SLACK:
            mistake = WASTES_SEARCH if max(given, default=-1) >= needs else IGNORES_SEARCH
            raise Failure(found, mistake if needs < math.inf else None)
        answer.notes[:] = [found]

    succeeds = f"needs n = {needs:,.0f} examples" if needs < math.inf else "never succeeds"
    with on(f"{world} The search {succeeds}."):
        expect_reliable(answer, trial, world.delta)
