"""The hidden checks, which carry the points."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
from numpy.random import Generator

from sqkit import Conjunction, FiniteDistribution, Literal, Sample, all_points
from sqkit.checking import SAMPLE_USAGE, Answer, Failure, corners, on
from sqkit.checking.conjunction_worlds import NOT_SURE, decoy, expect_sure, odd_worlds, stars
from sqkit.checking.evidence import BY_TILTING, convicted_by_tilting
from sqkit.checking.expect import first_doing_the_job
from sqkit.checking.guarantees import World, expect_accurate, expect_learns

from .public import (
    ladder,
    learn_from_one_sample,
    learn_frugally,
    learn_with_search,
    learners,
    passes_test,
    testing,
)
from .public.learners import NEVER, ONE_SAMPLE, directly
from .public.testing import Suspect, at_the_edges

_ENDS = corners(learn_from_one_sample.ranges, pairs=True)


def one_sample(d: int, epsilon: float, delta: float, eta: float) -> float:
    """B: Hoeffding's bound for 2d estimates, each within epsilon / (4d)."""
    return math.log(4 * d / delta) / (2 * (epsilon / (4 * d) * (1 - 2 * eta)) ** 2)


def test(epsilon: float, delta: float, eta: float) -> float:
    """m: Hoeffding's bound for one estimate, within s·epsilon/4."""
    return 8 * math.log(2 / delta) / (epsilon * (1 - 2 * eta)) ** 2


def _one_at_each_end(rng: Generator) -> Iterator[World]:
    for number, end in enumerate(_ENDS):
        yield list(stars(**end, rng=rng))[number % 4]


@learn_from_one_sample.check(points=2)
def learns_under_noise(answer: Answer, rng: Generator) -> None:
    """Learns odd targets, and those where many literals each matter a little."""
    worlds = [*odd_worlds(rng), *stars(20, 0.1, 1e-9, 0.4, rng), *stars(1, 0.3, 1e-9, 0.2, rng)]
    worlds += [*_one_at_each_end(rng), *stars(60, 0.01, 1e-9, 0.45, rng)]
    learners.expect_one_sample_learns(answer, worlds, rng)
    expect_learns(
        answer, directly(answer), islice(stars(60, 0.1, 1e-3, 0.4, rng), 2, 4), rng, patience=10
    )


@learn_from_one_sample.check(points=1)
def one_sample_is_sure(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for δ = 10⁻³⁰."""
    with first_doing_the_job():
        learners.expect_one_sample_learns(answer, stars(3, 0.1, 0.01, 0.2, rng), rng)
    for eta in (0.2, 0.45):
        expect_sure(answer, directly(answer), eta, rng)


@learn_from_one_sample.check(kind=SAMPLE_USAGE, points=2)
def one_sample_within_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget as d, 1/epsilon and the noise grow."""
    learners.expect_one_sample_budget(answer, one_sample, _ENDS, rng)


@passes_test.check(points=2)
def decides_at_the_edges(answer: Answer, rng: Generator) -> None:
    """Rejects every error from epsilon up, and accepts every error up to epsilon/4."""
    testing.expect_decided(answer, at_the_edges(0.1, 1e-3, 0.3), rng, patience=3)
    for eta in (0, 0.25):
        plain = [Suspect(error, 0.2, 1e-9, eta, not eta) for error in (0, 0.201, 0.6, 1)]
        testing.expect_decided(answer, plain, rng)
    for end in corners(passes_test.ranges, pairs=True):
        testing.expect_decided(answer, at_the_edges(**end), rng)
    testing.expect_decided(answer, at_the_edges(0.01, 1e-30, 0.45), rng, patience=10)


@passes_test.check(points=1)
def test_is_sure(answer: Answer, rng: Generator) -> None:
    """Waits for enough evidence at δ = 10⁻³⁰, before it accepts and before it rejects."""
    with first_doing_the_job():
        testing.expect_decided(answer, at_the_edges(0.2, 0.01, 0.1), rng)
    testing.expect_sure(answer, 0.25, 0.35, rng)


@passes_test.check(kind=SAMPLE_USAGE, points=3)
def test_stops_early(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget, which is small for a hypothesis that is far from good."""
    with first_doing_the_job():
        testing.expect_decided(answer, at_the_edges(0.2, 0.01, 0.1), rng)
    ends = corners(passes_test.ranges, pairs=True)
    far = [Suspect(1.0, **end) for end in [*ends, {"epsilon": 0.01, "delta": 0.1, "eta": 0.4}]]
    near = [*at_the_edges(0.3, 0.1, 0.0), *at_the_edges(0.01, 0.01, 0.45)]
    testing.expect_short(answer, test, [*far, *near], rng)


def _expect_no_overfit(answer: Answer, rng: Generator) -> None:
    """Of all the bad choices of ten literals, the search returns the one that fits best."""

    def search(sample: Sample) -> Conjunction:
        votes = (sample.counts * sample.labels) @ ~sample.points
        return Conjunction(map(Literal, np.argsort(votes)[:10]))

    star = FiniteDistribution(~np.eye(61, 60, dtype=np.bool_), [0.01] * 60 + [0.4])
    world = World("the search overfits its sample", Conjunction(), star, 0.099, 0.1, 0.4)
    expect_learns(answer, directly(answer, search), [world], rng)


@learn_with_search.check(points=3)
def trusts_no_search(answer: Answer, rng: Generator) -> None:
    """Keeps its guarantee when the search is always wrong, by a little or by a lot."""
    learners.expect_search_distrusted(answer, stars(3, 0.2, 1e-3, 0.3, rng), rng)
    for world in _one_at_each_end(rng):
        good = directly(answer, lambda sample, target=world.target: target)  # type: ignore[misc]
        expect_learns(answer, good, [world], rng)
    expect_sure(answer, directly(answer, lambda sample: NEVER), 0.3, rng, [0.028, 0.03, 0.06])
    # Many rounds, each with the whole of a large delta, would let one bad result through.
    learners.expect_search_distrusted(answer, islice(stars(60, 0.05, 0.1, 0.3, rng), 1), rng)
    _expect_no_overfit(answer, rng)
    suspect = Suspect(0.202, 0.2, 1e-30, 0.3)
    distribution = FiniteDistribution(all_points(1), [0.202, 0.798])
    world = World(
        "the search returns true", Conjunction([Literal(0)]), distribution, 0.2, 1e-30, 0.3
    )
    trial = partial(expect_accurate, directly(answer, lambda sample: Conjunction()), world)
    with on(world):
        if failure := convicted_by_tilting(answer, *suspect.tilts(0.2), trial, 1e-30, rng, 2):
            raise Failure(f"{failure.message}\n{BY_TILTING}", failure.mistake or NOT_SURE)


@learn_with_search.check(kind=SAMPLE_USAGE, points=3)
def uses_the_search(answer: Answer, rng: Generator) -> None:
    """Keeps to the budget, whether the search needs few examples, needs many, or never succeeds."""
    with first_doing_the_job():
        learners.expect_search_distrusted(answer, islice(stars(2, 0.2, 0.01, 0.1, rng), 1), rng)
    for d, epsilon, delta, eta in (
        (60, 0.3, 0.1, 0.0),
        (60, 0.01, 1e-3, 0.45),
        (3, 0.2, 1e-3, 0.2),
    ):
        world, most = (
            next(stars(d, epsilon, delta, eta, rng)),
            4 * ONE_SAMPLE * one_sample(d, epsilon, delta, eta),
        )
        learners.expect_search_used(answer, world, test(epsilon, delta, eta), most, rng)


@learn_frugally.check(points=3)
def is_frugal_and_right(answer: Answer, rng: Generator) -> None:
    """Keeps the guarantee on hard instances. Each of the three tiers then earns a third."""
    worlds = [*odd_worlds(rng), *stars(60, 0.01, 1e-6, 0.45, rng), *_one_at_each_end(rng)]
    worlds += [decoy(0.01, 0.01, 0.45), decoy(0.1, 1e-9, 0.1), decoy(0.1, 0.05, 0.4, 20)]
    expect_learns(answer, directly(answer), worlds, rng)
    expect_sure(answer, directly(answer), 0.3, rng, [0.06, 0.11])
    ladder.climb(answer, rng)


@learn_from_one_sample.idea
def corrected_harms(answer: Answer, rng: Generator) -> None:
    """It corrects each harm for the noise, and allows for d small harms that add up."""
    learners.expect_one_sample_learns(answer, stars(12, 0.1, 1e-3, 0.3, rng), rng)


@learn_from_one_sample.idea
def confidence(answer: Answer, rng: Generator) -> None:
    """Its sample is large enough for δ."""
    expect_sure(answer, directly(answer), 0.2, rng)


@passes_test.idea
def noisy_rates(answer: Answer, rng: Generator) -> None:
    """It compares the disagreement with the two rates that noise gives."""
    testing.expect_decided(answer, at_the_edges(0.1, 1e-3, 0.3), rng, patience=3)


@passes_test.idea
def enough_evidence(answer: Answer, rng: Generator) -> None:
    """It waits for as much evidence as δ needs."""
    testing.expect_sure(answer, 0.25, 0.35, rng)


@learn_with_search.idea
def tests_and_falls_back(answer: Answer, rng: Generator) -> None:
    """It tests each result, and falls back on a learner with a proof."""
    learners.expect_search_distrusted(answer, stars(3, 0.2, 1e-3, 0.3, rng), rng)
