"""For learners from examples: whether they keep their guarantee, and how few examples they take."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from numpy.random import Generator

from sqkit.arrays import Concept
from sqkit.checking.conversation import Answer
from sqkit.checking.diagnosis import diagnosed, missed
from sqkit.checking.evidence import expect_reliable
from sqkit.checking.expect import on, predictions, shown
from sqkit.checking.usage import SLACK
from sqkit.checking.verdicts import Failure, Mistake
from sqkit.distributions import Distribution
from sqkit.examples import ExampleOracle

__all__ = ["Learn", "World", "expect_accurate", "expect_learns", "tiers_reached"]


@dataclass(frozen=True)
class World:
    """All that one call of a learner depends on. `about` says what is special in it."""

    about: str
    target: Concept
    distribution: Distribution
    epsilon: float
    delta: float
    eta: float = 0.0

    def examples(self, rng: Generator) -> ExampleOracle:
        return ExampleOracle(self.target, self.distribution, self.eta, rng)

    def __str__(self) -> str:
        return (
            f"d = {self.distribution.d}, ε = {self.epsilon:g}, δ = {self.delta:g}, "
            f"η = {self.eta:g}; {self.about}."
        )


Learn = Callable[[ExampleOracle, World], Any]
"""Calls the student's learner, and returns its hypothesis."""


def expect_accurate(learn: Learn, world: World, examples: ExampleOracle) -> None:
    """One run has error at most epsilon."""
    hypothesis, listed = learn(examples, world), world.distribution.listed()
    gaps = predictions(hypothesis, listed.points) - world.target(listed.points)
    rejected, accepted = float(listed.weights @ (gaps < 0)), float(listed.weights @ (gaps > 0))
    if rejected + accepted > world.epsilon * SLACK:
        raise Failure(
            f"From {examples.drawn:,} examples, your hypothesis ({shown(hypothesis, 50)}) has "
            f"error {rejected + accepted:.4g}.\nIt rejects positive examples of mass "
            f"{rejected:.4g}, and accepts negative ones of mass {accepted:.4g}."
        )


def expect_learns(
    answer: Answer,
    learn: Learn,
    worlds: Iterable[World],
    rng: Generator,
    blame: Callable[[World], Mistake | None] = lambda world: None,
    patience: int = 1,
) -> None:
    """In each world, the error is at most epsilon as often as delta demands."""

    def trial(world: World) -> None:
        expect_accurate(learn, world, world.examples(rng))

    def mistake(world: World, _: Failure) -> Mistake | None:
        return blame(world)

    for world in worlds:
        with diagnosed(partial(mistake, world)), on(world):
            expect_reliable(answer, partial(trial, world), world.delta, patience)


def tiers_reached(
    answer: Answer, learn: Learn, worlds: Sequence[World], tiers: Sequence[float], rng: Generator
) -> tuple[int, dict[str, list[int]]]:
    """How many tiers of examples it stays within, and what it drew in each world's runs.

    A tier is lost only on proof that in some world, over a quarter of the runs are above it.
    """
    runs: dict[str, list[int]] = {world.about: [] for world in worlds}

    def within(tier: float, world: World, numbers: Iterator[int]) -> None:
        sizes = runs[world.about]
        if (number := next(numbers)) >= len(sizes):  # the tiers share their runs
            learn(examples := world.examples(rng), world)
            sizes.append(examples.drawn)
        assert sizes[min(number, len(sizes) - 1)] <= tier

    for place, tier in enumerate(sorted(tiers)):
        trials = (partial(within, tier, world, count()) for world in worlds)
        if not any(missed(partial(expect_reliable, answer, each, 0.25, 2)) for each in trials):
            return len(tiers) - place, runs
    return 0, runs
