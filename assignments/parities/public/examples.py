"""Runs a learner of parities on uniform examples, and the claims about learning without noise."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit import validate
from sqkit.checking import Answer, Failure, Mistake, Range, missed
from sqkit.checking.evidence import FALSE_ALARM, convicted_by_weighing, expect_reliable
from sqkit.checking.expect import first_doing_the_job, on
from sqkit.checking.mistakes import FAR_TOO_MANY
from sqkit.checking.usage import Axis, Use, expect_within_budget
from sqkit.checking.verdicts import Crash
from sqkit.concepts import Parity
from sqkit.distributions import UniformDistribution
from sqkit.errors import LimitError
from sqkit.examples import ExampleOracle, Sample
from sqkit.grid import all_points

from .systems import MOST_VARIABLES, expect_parity, random_parity, spelt

GENEROSITY = 8
SPARE = 64
"""Drawing until only one parity fits passes the budget with probability below 2^-SPARE."""

MOST_EXAMPLES = 400_000
"""Above every budget here. A wide sample is listed row by row, so its size needs a bound."""

TINY_DELTA = 1e-30
RANGES = (Range("d", "d", 1, MOST_VARIABLES), Range("delta", r"\delta", TINY_DELTA, 0.1))
LIMITS = (
    f"Every call may draw {GENEROSITY} times the number of examples that leave only the target, "
    f"by the bound that you prove above, and {SPARE} more."
)

NO_EXAMPLES = Mistake("draws_nothing", "You drew no example. All you know comes from examples.")
TOO_FEW = Mistake(
    "sample_too_small",
    "How likely is one wrong parity to fit all of your examples, and how many wrong ones are "
    "there? The total must be at most δ.",
)
WASTES_EXAMPLES = Mistake(
    "wastes_examples",
    "You drew enough examples to settle the target. Does your parity fit every one of them?",
)
EACH_ALONE = Mistake(
    "draws_used_apart",
    "How likely is each of your draws to leave two parities? Together they might have left one.",
)
TOO_MANY = Mistake(
    "constant_too_large",
    "It grows no faster than it should with d alone, or with δ alone. Look at the constant in "
    "front, and at how you combine the two.",
)
SOMETIMES_TOO_MANY = Mistake(
    "sometimes_too_many",
    "Your use changes from run to run, and the budget holds on every run. Do you discard examples?",
)

Learn = Callable[[ExampleOracle, float], Any]
"""Calls a learner with examples and delta."""


class Uniform(ExampleOracle):
    """Uniform examples, with `asked` counting refused requests too.

    With `listed`, no row is ever counted twice.
    The first `blanks` rows have an even number of 1s among the variables `blank`.
    """

    def __init__(
        self, target: Parity, d: int, eta: float, rng: Generator, *, listed: bool = False
    ) -> None:
        super().__init__(target, UniformDistribution(d), eta, rng)
        self.target, self.asked, self._listed = target, 0.0, listed
        self.blank, self.blanks = [0], 0

    def draw(self, m: float) -> Sample:
        self.asked += min(validate.whole(m, "The sample size m"), 10**300)
        if self.asked > MOST_EXAMPLES:
            raise LimitError(f"The checks give at most {MOST_EXAMPLES:,} examples in one call.")
        return super().draw(m)

    def _draw(self, m: int) -> Sample:
        unlucky = min(m, max(self.blanks - self.drawn, 0))
        if not unlucky and not self._listed:
            return super()._draw(m)
        x = self._distribution.rows(m, self._rng)
        x[:unlucky, self.blank[0]] = x[:unlucky, self.blank[1:]].sum(axis=1) % 2
        y = self.target(x) * np.where(self._rng.random(m) < self._eta, -1, 1)
        return Sample(x, y, order=int(self._rng.integers(2**53)))


def expect_target(
    call: Callable[[ExampleOracle], Any], examples: Uniform, slip: Callable[[], Mistake | None]
) -> None:
    """`call` returns the oracle's target. `slip` names the mistake behind another parity."""
    try:
        found = expect_parity(call(examples), examples.d)
    except Crash:
        if examples.asked <= MOST_EXAMPLES:
            raise
        message = f"You ask for {examples.asked:.3g} examples, which is far over the budget."
        raise Failure(message, FAR_TOO_MANY) from None
    if found != examples.target:
        raise Failure(
            f"The target is {spelt(examples.target)}. From {examples.drawn:,} examples, you "
            f"return {spelt(found)}.",
            slip() if examples.drawn else NO_EXAMPLES,
        )


def examples_asked(call: Callable[[ExampleOracle], Any], examples: Uniform, budget: float) -> float:
    """How many examples `call` asks for. A failure is left to the checks of correctness."""
    if budget > MOST_EXAMPLES:
        raise ValueError("The budget is more than the oracle gives.")
    missed(lambda: call(examples))
    return examples.asked


def _learn(learn: Learn, examples: Uniform, delta: float) -> None:
    def slip() -> Mistake:
        return TOO_FEW if examples.drawn < examples.d - math.log2(delta) else WASTES_EXAMPLES

    expect_target(lambda oracle: learn(oracle, delta), examples, slip)


def expect_learnt(answer: Answer, d: int, delta: float, runs: int, rng: Generator) -> None:
    """Random targets are found, except as often as delta allows."""

    def trial() -> None:
        _learn(answer, Uniform(random_parity(d, rng), d, 0.0, rng), delta)

    with on(f"d = {d}, δ = {delta:g}."):
        expect_reliable(answer, trial, delta, runs)


def expect_learnt_when_unlucky(
    answer: Answer, d: int, spare: int, runs: int, rng: Generator, learn: Learn | None = None
) -> None:
    """The target is found even if a second parity fits the first n = d + `spare` examples.

    A random non-empty set of variables has an even sum on those rows. If it is the only such set,
    the rows are 2^n/(2^d - 1) times as likely as uniform ones, which bounds the rise in a right
    answer's chance of a miss. There is another set with probability below 2^-spare.
    """
    allowed = TINY_DELTA * 2 ** (d + spare) / (2**d - 1) + 2.0**-spare

    def trial() -> None:
        examples = Uniform(random_parity(d, rng), d, 0.0, rng)
        examples.blank, examples.blanks = [], d + spare
        while not examples.blank:
            examples.blank = sorted(random_parity(d, rng).indices)
        _learn(learn or answer, examples, TINY_DELTA)

    with on(
        f"d = {d}, δ = {TINY_DELTA:g}. By bad luck, two parities fit the first {d + spare} "
        "examples. That is rare, but far more likely than δ."
    ):
        expect_reliable(answer, trial, allowed, runs)


class _ShortOfRank(Uniform):
    """In each draw, a random non-empty set of variables has an even sum on every row.

    m rows with 2^k - 1 such sets are (2^k - 1)·2^m/(2^d - 1) times as likely as uniform ones.
    """

    log_ratio = 0.0

    def _draw(self, m: int) -> Sample:
        if self.log_ratio - (m - self.d) * math.log(2) < math.log(TINY_DELTA):
            self.blanks = 0
            return super()._draw(m)
        self.blank, self.blanks = [], self.drawn + m
        while not self.blank:
            self.blank = sorted(random_parity(self.d, self._rng).indices)
        sample = super()._draw(m)
        even = (sample.points.astype(int) @ all_points(self.d)[1:].T % 2 == 0).all(axis=0).sum()
        self.log_ratio += math.log((2**self.d - 1) / even) - m * math.log(2)
        return sample


def expect_learnt_from_short_draws(answer: Answer, d: int, rng: Generator) -> None:
    """The target is found even if no single draw settles it, while that is likelier than delta."""
    answer.false_alarm += FALSE_ALARM

    def fresh() -> _ShortOfRank:
        return _ShortOfRank(random_parity(d, rng), d, 0.0, rng)

    def trial(examples: _ShortOfRank) -> None:
        expect_target(lambda oracle: answer(oracle, TINY_DELTA), examples, lambda: EACH_ALONE)

    with on(f"d = {d}, δ = {TINY_DELTA:g}. By bad luck, no one draw settles the target."):
        if failure := convicted_by_weighing(fresh, trial, TINY_DELTA, 0.5, 6):
            raise failure


def expect_few_examples(
    answer: Answer, sizes: Sequence[int], deltas: Sequence[float], rng: Generator
) -> None:
    """The budget is kept, by an answer that learns easy targets."""
    with first_doing_the_job():
        # A large delta forgives a sample that is a little small, which costs its marks elsewhere.
        expect_learnt(answer, 8, 0.1, 2, rng)

    def measure(d: int, delta: float) -> Use:
        budget = GENEROSITY * (d - math.log2(delta)) + SPARE
        examples = Uniform(random_parity(d, rng), d, 0.0, rng)
        used = examples_asked(lambda oracle: answer(oracle, delta), examples, budget)
        return Use(used, budget, f"d = {d}, δ = {delta:g}.")

    axes = [
        Axis("d", "d", 1, {d: {"d": d, "delta": 0.1} for d in sizes}),
        Axis("delta", "ln(1/δ)", 1, {-math.log(p): {"d": 2, "delta": p} for p in deltas}),
    ]
    hardest = {"d": max(sizes), "delta": min(deltas)}
    ends = [hardest, {"d": 1, "delta": 0.1}]
    # The budget holds on every run, so a use that jumps from run to run is tried many times.
    uses = [measure(30, 0.1).used for _ in range(5)]
    jumps = max(uses) - min(uses) >= 25
    ends += [{"d": max(sizes), "delta": 0.1}] * (100 if jumps else 0)
    mistake = SOMETIMES_TOO_MANY if jumps else TOO_MANY
    expect_within_budget(answer, "examples", axes, measure, ends, mistake)
