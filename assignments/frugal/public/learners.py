"""What the checks expect of the three learners."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.random import Generator

from sqkit import Conjunction, ExampleOracle, Literal, Sample
from sqkit.checking import Answer, Failure, Mistake, expect_type, missed, on, usage
from sqkit.checking.conjunction_worlds import stars
from sqkit.checking.evidence import expect_reliable
from sqkit.checking.expect import first_doing_the_job, shown
from sqkit.checking.guarantees import Learn, World, expect_accurate, expect_learns
from sqkit.checking.usage import SLACK, Axis, Growth, Meter, Use, too_slow

NEVER = Conjunction([Literal(0), ~Literal(0)])
ONE_SAMPLE, SEARCH, TESTS = 10, 10, 200
"""The multiples in the budgets."""

NOT_CORRECTED = Mistake(
    "noise_not_corrected",
    "Your code is right here on clean examples. Check its correction for noise, its use of the "
    "counts, and the room that its threshold leaves.",
)
HARMS_ADD_UP = Mistake(
    "small_harms_add_up", "Each literal that you keep does little harm. How many can there be?"
)
UNTESTED = Mistake(
    "trusts_the_search", "You return what the search gave you, though its error is above ε."
)
IGNORES_SEARCH = Mistake(
    "search_not_given_enough", "The search never got a sample of n examples. Does yours grow?"
)
WASTES_SEARCH = Mistake(
    "good_result_wasted",
    "The search did return a good hypothesis. How many examples did you draw before, and after?",
)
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
    usual: dict[str, Any] = {"d": 4, "epsilon": 0.1, "delta": 0.1, "eta": 0.1}
    world = next(stars(**usual | changes, rng=rng))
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


def expect_one_sample_budget(
    answer: Answer, bound: Callable[..., float], ends: Iterable[Any], rng: Generator
) -> None:
    learn = directly(answer)
    with first_doing_the_job():
        expect_learns(answer, learn, stars(3, 0.1, 0.01, 0.2, rng), rng)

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


def _spent(answer: Answer, world: World, needs: float, rng: Generator) -> list[tuple[float, float]]:
    """The size of each search's sample and the examples drawn by then, and last the total."""
    meter, record = Meter(world.examples(rng)), list[tuple[float, float]]()

    def search(sample: Sample) -> Any:
        record.append((sample.size, meter.asked))
        return world.target if sample.size >= needs else NEVER

    directly(answer, search)(meter, world)
    return [*record, (math.inf, meter.asked)]


def expect_search_used(answer: Answer, world: World, m: float, most: float, rng: Generator) -> None:
    """Within `most` if the search never succeeds, and within the budget at the worst n."""

    def trial(needs: float) -> None:
        record = _spent(answer, world, needs, rng)
        used, limit = record[-1][1], min(SEARCH * needs, most) + TESTS * m
        needing = f"needs n = {needs:,.0f} examples" if needs < math.inf else "never succeeds"
        found = f"The search {needing}. You draw {used:,.0f} examples, and may draw {limit:,.0f}."
        if used > limit * SLACK:
            has_succeeded = any(size >= needs for size, _ in record[:-1])
            raise Failure(
                found,
                WASTES_SEARCH if has_succeeded else IGNORES_SEARCH if needs < math.inf else None,
            )
        answer.notes[:] = [found]

    pilot: list[tuple[float, float]] = []
    with on(world):
        missed(lambda: pilot.extend(_spent(answer, world, math.inf, rng)))
        # The worst n is just above the size of one search's sample, so that it waits for the next.
        waits = zip([0, *(size for size, _ in pilot)], pilot, strict=False)
        worst = max(
            ((used / (SEARCH * n + TESTS * m), n + 1) for n, (_, used) in waits), default=(0, 1)
        )
        for needs in (math.inf, worst[1]):
            expect_reliable(answer, partial(trial, needs), world.delta)
