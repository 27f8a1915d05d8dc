"""What the checks of `learn_kcnf` expect, and how they tell one mistake from another."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit.checking import Answer, Failure, Mistake, diagnosed, missed
from sqkit.checking.evidence import convicted_by_tilting, expect_reliable
from sqkit.checking.expect import first_doing_the_job, on, shown
from sqkit.checking.usage import (
    Axis,
    Growth,
    Meter,
    Use,
    examples_used,
    expect_within_budget,
    misgrown,
)
from sqkit.concepts import CNF, Formula
from sqkit.distributions import FiniteDistribution
from sqkit.examples import ExampleOracle, ExampleSource, Sample
from sqkit.grid import all_points

from .fitting import WRONG_LABEL
from .formulas import expect_narrow, groups
from .sizes import off_in

BUDGET = 12
MOST_CLAUSES = 11_000
LIMITS = (
    rf"Let $L = (2d)^k$. The checks keep $L \le {MOST_CLAUSES}$, so that you can list every "
    rf"clause. One way to bound the sample gives each of $L$ clauses an equal share of "
    rf"$\varepsilon$ and of $\delta$. One call may draw {BUDGET} times the examples that this "
    "needs; Occam's razor needs far fewer. Draw a few large batches. "
    "The checks' distributions have at most 2,000 points, so a large draw takes no more time. "
    "It may hold billions of examples, so use its stored rows, and do not list its examples."
)
CERTAIN = 1e-13
"""At this delta, a single miss convicts."""

DRAWS_NOTHING = Mistake(
    "draws_nothing", "You drew no example. They are all you know of the target."
)
REJECTS_SEEN = Mistake(
    "rejects_a_positive", "Your hypothesis rejects a positive example that you drew."
)
ACCEPTS_SEEN = Mistake(
    "accepts_a_negative",
    "Your hypothesis accepts a negative example that you drew, so it lacks a clause of the target. "
    "Which clauses do you start from, and which examples remove one?",
)
MISSES_NEGATIONS = Mistake("misses_negations", "None of your clauses has a negated variable.")
TOO_NARROW = Mistake("clauses_too_narrow", "None of your clauses has as many as k literals.")
FEW_VARIABLES = Mistake("fewer_variables_than_k", "Here d < k. Which clauses do you start from?")
TOO_FEW = Mistake(
    "sample_too_small",
    "Your hypothesis fits what you drew, but you drew too few. Check your bound's constant.",
)

_GROWTHS = [
    Growth(off_in("epsilon", "1/ε", too_fast=False), {}, {"epsilon": 0.001}, least=30),
    # A seventh of what that delta costs.
    Growth(off_in("delta", "1/δ", too_fast=False), {}, {"delta": 1e-30}, plus=100),
    Growth(off_in("delta", "1/δ", too_fast=False), {"delta": 1e-25}, {"delta": 1e-30}, plus=1),
    # Twice the variables make 8 times the clauses.
    Growth(off_in("class", "the number of clauses", too_fast=False), {}, {"d": 8}, least=5),
]


def spelt(target: Formula) -> str:
    return {"true": "always true", "(false)": "always false"}.get(str(target)) or shown(target, 70)


@dataclass(frozen=True)
class CnfInstance:
    """A target that some k-CNF equals, a distribution and the parameters of one call."""

    target: Formula
    distribution: FiniteDistribution
    k: int
    epsilon: float
    delta: float = CERTAIN

    def __str__(self) -> str:
        points = len(set(map(bytes, self.distribution.points)))
        return (
            f"d = {self.distribution.d}, k = {self.k}, ε = {self.epsilon:g}, δ = {self.delta:g}; "
            f"the target is {spelt(self.target)}; {points:,} possible points."
        )


def on_the_cube(target: Formula, d: int, k: int) -> CnfInstance:
    """Uniform, with epsilon so small that even a careless sample holds every point."""
    return CnfInstance(target, FiniteDistribution(all_points(d)), k, 0.25 / 2**d)


def scattered(
    d: int, k: int, rng: Generator, epsilon: float = 0.02, delta: float = 0.1
) -> CnfInstance:
    """Each point with k zeros has a clause to itself, so its label must be seen to be known."""
    zeros = list(combinations(range(d), k))
    x = np.ones((len(zeros) + 1, d), dtype=np.bool_)
    x[np.arange(1, len(x))[:, None], zeros] = False
    target = CNF(groups(*(zeros[i] for i in rng.permutation(len(zeros))[: len(zeros) // 8])))
    mass = 2.5 * epsilon  # the rare points weigh a few epsilon, so most must be seen
    weights = [1 - mass] + [mass / len(zeros)] * len(zeros)
    return CnfInstance(target, FiniteDistribution(x, weights), k, epsilon, delta)


EASY = [
    on_the_cube(CNF(groups([0], [~2])), 3, 1),
    on_the_cube(CNF(groups([0, 1], [~0, ~1], [2])), 3, 2),
]


class _Watched(ExampleSource):
    """Remembers which points were drawn."""

    def __init__(self, examples: ExampleOracle) -> None:
        super().__init__(examples.d)
        self._examples, self.seen = examples, set[bytes]()

    def _draw(self, m: int) -> Sample:
        sample = self._examples.draw(m)
        self.seen.update(map(bytes, sample.points))
        return sample


def _run(answer: Answer, instance: CnfInstance, source: ExampleOracle) -> None:
    examples, k = _Watched(source), instance.k
    cnf = expect_narrow(answer(examples, k, instance.epsilon, instance.delta), k, examples.d)
    x, weights = instance.distribution.points, instance.distribution.weights
    truth = instance.target.holds(x)
    wrong = cnf.holds(x) != truth
    if weights @ wrong <= instance.epsilon * (1 + 1e-9):
        return
    unfitted = wrong & np.array([bytes(row) in examples.seen for row in x])
    if not examples.drawn:
        mistake = DRAWS_NOTHING
    elif (unfitted & truth).any():
        mistake = REJECTS_SEEN
    else:
        mistake = _missing_clauses(cnf, k, examples.d) if unfitted.any() else TOO_FEW
    raise Failure(
        f"From {examples.drawn:,} examples, your hypothesis has error {weights @ wrong:.4g}, "
        "which is more than ε.\nIt rejects positive examples of mass "
        f"{weights @ (wrong & truth):.4g}, and accepts "
        f"negative ones of mass {weights @ (wrong & ~truth):.4g}.",
        mistake,
    )


def _missing_clauses(cnf: CNF, k: int, d: int) -> Mistake:
    if d < k:
        return FEW_VARIABLES
    if cnf.clauses and all(each.positive for clause in cnf.clauses for each in clause):
        return MISSES_NEGATIONS
    narrow = cnf.clauses and all(len(clause.literals) < k for clause in cnf.clauses)
    return TOO_NARROW if narrow else ACCEPTS_SEEN


def used_at(
    answer: Answer, rng: Generator, d: int = 4, k: int = 3, epsilon: float = 0.1, delta: float = 0.5
) -> float:
    target, points = CNF(groups([0])), FiniteDistribution(rng.random((24, d)) < 0.5)
    examples = ExampleOracle(target, points, rng=rng)
    return examples_used(examples, lambda meter: answer(meter, k, epsilon, delta))


def draws_at_least(
    answer: Answer, d: int, k: int, epsilon: float, most: int, rng: Generator
) -> bool:
    """Whether it asks for that many examples. They are refused, to spare it the work."""
    points = FiniteDistribution(rng.random((24, d)) < 0.5)
    meter = Meter(ExampleOracle(CNF(groups([0])), points, rng=rng, max_examples=most))
    missed(lambda: answer(meter, k, epsilon, 0.01))
    return meter.asked >= most


def _mistake(answer: Answer, rng: Generator, failure: Failure) -> Mistake | None:
    """A sharper hint, from a few more calls."""
    if failure.mistake == TOO_FEW:
        return misgrown(cache(partial(used_at, answer, rng)), _GROWTHS)
    easy = EASY[0]
    negated = ExampleOracle(lambda x: -easy.target(x), easy.distribution, rng=rng)
    return None if missed(lambda: _run(answer, easy, negated)) else WRONG_LABEL


@contextmanager
def _explaining(answer: Answer, instance: CnfInstance, rng: Generator) -> Iterator[None]:
    vague = [ACCEPTS_SEEN, REJECTS_SEEN, TOO_FEW]
    with diagnosed(partial(_mistake, answer, rng), vague), on(instance):
        yield


def expect_learns(
    answer: Answer, instances: Iterable[CnfInstance], rng: Generator, patience: int = 1
) -> None:
    """The hypothesis is a k-CNF with error at most epsilon, as often as delta demands."""

    def trial(instance: CnfInstance) -> None:
        _run(answer, instance, ExampleOracle(instance.target, instance.distribution, rng=rng))

    for instance in instances:
        with _explaining(answer, instance, rng):
            expect_reliable(answer, partial(trial, instance), instance.delta, patience)


def expect_confident(answer: Answer, epsilon: float, rng: Generator) -> None:
    """A point of mass just above epsilon is missed with probability at most delta."""
    weights = np.array([1.02 * epsilon, 1 - 1.02 * epsilon])
    for target in (CNF(), CNF(groups([0]))):  # they differ only on the rare point
        instance = CnfInstance(
            target, FiniteDistribution(all_points(1), weights), 1, epsilon, 1e-30
        )
        positive = target.holds(all_points(1))
        cells = np.array([~positive, positive])
        trial = partial(_run, answer, instance)
        with _explaining(answer, instance, rng):
            true, tilted = cells * weights, cells * np.array([0.0, 1.0])
            failure = convicted_by_tilting(answer, true, tilted, trial, 1e-30, rng, patience=2)
            if failure and failure.mistake == TOO_FEW:
                raise Failure(
                    f"{failure.message}\nThis sample lacked a point of mass 1.02·ε. With so few "
                    "examples, that happens with probability above δ.",
                    TOO_FEW,
                )
            if failure:
                raise failure


def expect_does_the_job(answer: Answer, rng: Generator) -> None:
    """It learns easy targets, from a sample that grows with the class."""
    with first_doing_the_job():
        expect_learns(answer, [*EASY, scattered(60, 1, rng, delta=1e-3)], rng)


def expect_thrifty(
    answer: Answer,
    budget: Callable[[int, float, float], float],
    sizes: Sequence[int],
    rng: Generator,
    ends: Sequence[Mapping[str, Any]] = (),
) -> None:
    """Few enough examples, from an answer that solves easy instances."""
    expect_does_the_job(answer, rng)

    def measure(d: int = 2, k: int = 2, epsilon: float = 0.1, delta: float = 0.1) -> Use:
        instance, clauses = f"d = {d}, k = {k}, ε = {epsilon:g}, δ = {delta:g}.", (2 * d) ** k
        with on(instance):
            used = used_at(answer, rng, d, k, epsilon, delta)
        return Use(used, budget(clauses, epsilon, delta), instance)

    axes = [
        Axis("d", "d", 2, {d: {"d": d} for d in sizes}),
        Axis("epsilon", "1/ε", 1, {1 / e: {"epsilon": e} for e in (0.1, 0.01, 1e-3, 1e-4)}),
        Axis("delta", "ln(1/δ)", 1, {-math.log(p): {"delta": p} for p in (1e-3, 1e-9, 1e-30)}),
    ]
    least = {"d": 1, "k": 1, "epsilon": 0.5, "delta": 0.5}  # where a floor on the size shows
    corners: list[Mapping[str, Any]] = [
        {"d": 4 * max(sizes), "k": 1},
        {"d": 5, "k": 3},
        least,
        *ends,
    ]
    expect_within_budget(answer, "examples", axes, measure, corners)
