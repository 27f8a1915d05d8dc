"""The claims about learning a parity under noise."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit.checking import Answer, Failure, Mistake, Range, diagnosed, first_mistake, missed
from sqkit.checking.evidence import convicted_by_tilting, expect_reliable
from sqkit.checking.expect import first_doing_the_job, on
from sqkit.checking.mistakes import BAD_ARGUMENT, CRASH, WRONG_TYPE
from sqkit.checking.usage import Axis, Use, expect_within_budget
from sqkit.concepts import Parity
from sqkit.examples import ExampleOracle

from .examples import (
    GENEROSITY,
    MOST_EXAMPLES,
    TINY_DELTA,
    Uniform,
    examples_asked,
    expect_target,
)
from .systems import expect_parity, random_parity

RANGES = (
    Range("a", "a", 1, 4),
    Range("b", "b", 1, 8),
    Range("eta", r"\eta", 0.0, 0.4),
    Range("delta", r"\delta", TINY_DELTA, 0.1),
)
LIMITS = (
    rf"The checks use only combinations with $n \le {MOST_EXAMPLES // GENEROSITY}$, for the $n$ "
    rf"derived above. One call may draw at most ${GENEROSITY}n$ examples, which leaves room for a "
    "new sample for each block. A sample smaller than $n$ is right only if it still keeps to "
    r"$\delta$. Below $2n/3$, one check measures how often you fail, so your code must run "
    "about 130 times, with $b = 8$, within that check's time limit."
)

WRONG_DECODING = Mistake(
    "wrong_decoding",
    "This fails with one block and no flipped label. Look at the sign of your votes, and at which "
    "bit is which variable.",
)
WRONG_CANCELLING = Mistake(
    "wrong_cancelling",
    "One block works, but several fail even with no flipped label. Is each combined row still "
    "labelled by the target, and does each block's result go to its own variables?",
)
IGNORES_COUNTS = Mistake(
    "ignores_counts",
    "You are right when no row is stored with a count. A stored row stands for sample.counts "
    "examples, and sample.rows() lists them all.",
)
TOO_FEW = Mistake(
    "sample_too_small",
    "You draw fewer than n examples. What does each round do to the number of rows and to their "
    "signal, and where does δ enter?",
)
TRUSTS_LABELS = Mistake(
    "trusts_single_labels",
    "You are right when no label is flipped, and you draw enough. Any one label may be wrong: "
    "does every row get a vote?",
)


@dataclass(frozen=True)
class Blocks:
    """a blocks of b variables."""

    a: int
    b: int
    eta: float
    delta: float

    @property
    def d(self) -> int:
        return self.a * self.b

    @property
    def n(self) -> int:
        """The sample size that the handout prints."""
        beta = (1 - 2 * self.eta) ** (1 << (self.a - 1))
        votes = math.ceil(4 * math.log(self.a * 2**self.b / self.delta) / beta**2)
        return (votes + (1 << self.b)) << (self.a - 1)

    def run(self, answer: Answer, examples: ExampleOracle) -> Any:
        if GENEROSITY * self.n > MOST_EXAMPLES:
            raise ValueError("The setting is outside the printed limits.")
        return answer(examples, self.a, self.delta, self.eta)

    def describe(self) -> str:
        return f"a = {self.a}, b = {self.b}, η = {self.eta:g}, δ = {self.delta:g}."


def _learn(answer: Answer, setting: Blocks, examples: Uniform) -> None:
    def call(oracle: ExampleOracle) -> Any:
        found = setting.run(answer, oracle)
        if found is None:
            raise Failure("It should return a Parity, but returned None.")
        return found

    expect_target(call, examples, lambda: None)


def _mistake(answer: Answer, setting: Blocks, failed: Uniform, rng: Generator) -> Mistake:
    def learn(setting: Blocks, eta: float = 0.0, *also: Parity) -> None:
        """On a target that no reversal or shift of the variables leaves alone, and on others."""
        d = setting.d
        for target in (Parity([d - 1]), *also, *(random_parity(d, rng) for _ in range(5))):
            _learn(answer, setting, Uniform(target, d, eta, rng, listed=True))

    rungs = enumerate([WRONG_DECODING, WRONG_CANCELLING, WRONG_CANCELLING], start=1)
    ladder = [(partial(learn, Blocks(a, 4, 0.1, 1e-6)), mistake) for a, mistake in rungs]
    if mistake := first_mistake(ladder, (None, CRASH, BAD_ARGUMENT, WRONG_TYPE)):
        return mistake
    if failed.drawn < setting.n:
        return TOO_FEW
    if setting.a > 1 and missed(lambda: learn(Blocks(4, 8, 0.0, 0.01))):  # most groups are tiny
        return WRONG_CANCELLING
    counted = failed.drawn >= 2**setting.d
    if counted and not missed(lambda: learn(setting, setting.eta, failed.target)):
        return IGNORES_COUNTS
    return TRUSTS_LABELS


def expect_learnt(
    answer: Answer,
    settings: Iterable[Blocks],
    runs: int,
    rng: Generator,
    target: Parity | None = None,
) -> None:
    """Random targets, or else `target`, are found, except as often as delta allows."""
    for setting in settings:
        with on(setting.describe()):
            _expect_learnt(answer, setting, runs, rng, target)


def _expect_learnt(
    answer: Answer,
    setting: Blocks,
    runs: int,
    rng: Generator,
    target: Parity | None = None,
    rival: float | None = None,
) -> None:
    used: list[Uniform] = []

    def trial() -> None:
        parity = random_parity(setting.d, rng) if target is None else target
        used[:] = [Uniform(parity, setting.d, setting.eta, rng)]
        _learn(answer, setting, used[0])

    with diagnosed(lambda _: _mistake(answer, setting, used[0], rng)):
        expect_reliable(answer, trial, setting.delta, runs, rival)


def expect_confident(answer: Answer, rng: Generator) -> None:
    """With one variable and a tiny delta, the sample is large enough to outvote bad luck."""
    for target in (Parity([0, 2]), Parity([1, 2, 3])):  # so that no constant passes
        expect_learnt(answer, [Blocks(1, 4, 0.2, 1e-6)], 3, rng, target)
    _expect_outvotes(answer, 0.2, 0.55, rng)
    _expect_outvotes(answer, 0.4, 0.505, rng)  # the handout's n has least slack at high noise


def expect_savings_safe(answer: Answer, setting: Blocks, rng: Generator) -> None:
    """An answer that draws far fewer than n is run often enough to show misses in 1 run of 7."""
    examples = Uniform(random_parity(setting.d, rng), setting.d, setting.eta, rng)
    with on(setting.describe()):
        missed(lambda: _learn(answer, setting, examples))
        runs = 64 if examples.drawn < 2 / 3 * setting.n else 1
        _expect_learnt(answer, setting, runs, rng, rival=1 / 7)


def _expect_outvotes(answer: Answer, eta: float, lean: float, rng: Generator) -> None:
    setting, target = Blocks(1, 1, eta, TINY_DELTA), Parity([0])
    # Rows are labels and columns are points. Only the point 1 tells the two parities apart, and
    # under the tilt its labels lean slightly the wrong way.
    true = np.array([[1 - eta, eta], [eta, 1 - eta]]) / 2
    tilted = np.array([[1 - eta, lean], [eta, 1 - lean]]) / 2

    def trial(examples: ExampleOracle) -> None:
        if expect_parity(setting.run(answer, examples), 1) != target:
            raise Failure(
                f"The target is x0. From {examples.drawn:,} examples, you can return the wrong "
                "parity, and runs with unlucky labels prove that this is more likely than δ.",
                TOO_FEW if examples.drawn < setting.n else TRUSTS_LABELS,
            )

    with on(setting.describe()):
        failure = convicted_by_tilting(answer, true, tilted, trial, setting.delta, rng)
        if failure:
            raise failure


def expect_few_examples(answer: Answer, corners: Sequence[Blocks], rng: Generator) -> None:
    """The budget is kept, by an answer that learns easy targets."""
    easy = Blocks(2, 6, 0.02, 0.001)
    with first_doing_the_job():
        expect_learnt(answer, [easy], 2, rng)

    def measure(setting: Blocks) -> Use:
        examples = Uniform(random_parity(setting.d, rng), setting.d, setting.eta, rng)
        budget = GENEROSITY * setting.n
        used = examples_asked(lambda oracle: setting.run(answer, oracle), examples, budget)
        return Use(used, budget, setting.describe())

    base = Blocks(2, 2, 0.1, 0.1)
    noisier = {1 / (1 - 2 * eta): {"setting": replace(base, eta=eta)} for eta in (0, 0.2, 0.35)}
    surer = {-math.log(p): {"setting": replace(base, delta=p)} for p in (0.1, 1e-6, TINY_DELTA)}
    axes = [Axis("s", "1/s", 4, noisier), Axis("delta", "ln(1/δ)", 1, surer)]
    expect_within_budget(answer, "examples", axes, measure, [{"setting": c} for c in corners])
