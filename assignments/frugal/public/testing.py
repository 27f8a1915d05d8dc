"""What the checks expect of `passes_test`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from sqkit import Conjunction, ExampleOracle, FiniteDistribution, Literal, all_points
from sqkit.arrays import Floats
from sqkit.checking import Answer, Failure, Mistake, on
from sqkit.checking.evidence import BY_TILTING, convicted_by_tilting, expect_reliable
from sqkit.checking.expect import wrong_type
from sqkit.checking.usage import SLACK, Meter

BUDGET = 8

ACCEPTS_BAD = Mistake(
    "accepts_bad_hypothesis", "How often does a hypothesis with error ε disagree with noisy labels?"
)
REJECTS_GOOD = Mistake(
    "rejects_good_hypothesis",
    "How often does a hypothesis with error ε/4 disagree with noisy labels?",
)
STOPS_EARLY = Mistake(
    "stops_too_early", "You decide on too little evidence. Check both rates, and both thresholds."
)
STOPS_LATE = Mistake(
    "does_not_stop_early",
    "This hypothesis is far from good, and few examples show that. Look at them as they come.",
)
WASTEFUL = Mistake("test_too_long", "Compare your thresholds, and your batches, with the bound.")


@dataclass(frozen=True)
class Suspect:
    """A hypothesis with this error. It `rejects` positives, or else accepts negatives."""

    error: float
    epsilon: float
    delta: float
    eta: float
    rejects: bool = False

    def __str__(self) -> str:
        return (
            f"ε = {self.epsilon:g}, δ = {self.delta:g}, η = {self.eta:g}; the hypothesis has error "
            f"{self.error:.4g}."
        )

    def examples(self, rng: Generator) -> ExampleOracle:
        distribution = FiniteDistribution(all_points(1), [self.error, 1 - self.error])
        target = Conjunction([] if self.rejects else [Literal(0)])
        return ExampleOracle(target, distribution, self.eta, rng)

    def tilts(self, seeming: float) -> tuple[Floats, Floats]:
        """The true chances, and those under which the error seems `seeming` times epsilon."""
        positive, said = np.array([self.rejects, True]), np.array([not self.rejects, True])
        true = np.where([~positive, positive], 1 - self.eta, self.eta) * [
            self.error,
            1 - self.error,
        ]
        rate, other = (
            self.eta + (1 - 2 * self.eta) * e for e in (self.error, seeming * self.epsilon)
        )
        return true, true * np.where([said, ~said], other / rate, (1 - other) / (1 - rate))

    def tested(self, answer: Answer, examples: ExampleOracle) -> bool:
        hypothesis = Conjunction([Literal(0)] if self.rejects else [])
        passes = answer(hypothesis, examples, self.epsilon, self.delta, self.eta)
        if not isinstance(passes, bool):
            raise wrong_type("True or False", passes)
        return passes

    def expect_right(self, answer: Answer, examples: ExampleOracle) -> None:
        passes = self.tested(answer, examples)
        if passes == (self.error >= self.epsilon):
            message = f"From {examples.drawn:,} examples, you return {passes}."
            raise Failure(message, ACCEPTS_BAD if passes else REJECTS_GOOD)


def at_the_edges(epsilon: float, delta: float, eta: float) -> list[Suspect]:
    return [
        Suspect(error, epsilon, delta, eta, rejects)
        for error, rejects in ((epsilon * 1.001, False), (epsilon / 4.004, True))
    ]


def expect_decided(
    answer: Answer, suspects: Iterable[Suspect], rng: Generator, patience: int = 1
) -> None:
    def trial(suspect: Suspect) -> None:
        suspect.expect_right(answer, suspect.examples(rng))

    for suspect in suspects:
        with on(suspect):
            expect_reliable(answer, partial(trial, suspect), suspect.delta, patience)


def expect_sure(answer: Answer, epsilon: float, eta: float, rng: Generator) -> None:
    """Labels that make a hypothesis seem to be on the other side fool the test at most delta."""
    for suspect, seemings in zip(
        at_the_edges(epsilon, 1e-30, eta), ((0.25, 0.55), (1, 0.7)), strict=True
    ):
        for true, tilted in map(suspect.tilts, seemings):
            trial = partial(suspect.expect_right, answer)
            with on(suspect):
                if failure := convicted_by_tilting(answer, true, tilted, trial, 1e-30, rng, 2):
                    is_wrong = failure.mistake in (ACCEPTS_BAD, REJECTS_GOOD)
                    message = f"{failure.message}\nThat is far more likely than δ. {BY_TILTING}"
                    raise Failure(message, STOPS_EARLY) if is_wrong else failure


def expect_short(
    answer: Answer, bound: Callable[..., float], suspects: Iterable[Suspect], rng: Generator
) -> None:
    def trial(suspect: Suspect) -> None:
        most = BUDGET * bound(suspect.epsilon, suspect.delta, suspect.eta)
        most *= suspect.epsilon / max(suspect.error, suspect.epsilon)
        suspect.tested(answer, meter := Meter(suspect.examples(rng)))
        found = f"You draw {meter.asked:,.0f} examples, and may draw {most:,.0f}."
        if meter.asked > most * SLACK:
            raise Failure(found, STOPS_LATE if suspect.error > 4 * suspect.epsilon else WASTEFUL)
        answer.notes[:] = [f"{suspect} {found}"]

    for suspect in suspects:
        with on(suspect):
            expect_reliable(answer, partial(trial, suspect), suspect.delta)
