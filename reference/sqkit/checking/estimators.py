"""Checks for anything that estimates a query from examples, a reduction included."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from sqkit.checking import estimator_mistakes as diagnose
from sqkit.checking.conversation import Answer
from sqkit.checking.diagnosis import diagnosed, missed
from sqkit.checking.evidence import BY_TILTING, convicted_by_tilting, expect_reliable, outweighs
from sqkit.checking.exact import BY_COUNTING, Coin, convicted_exactly
from sqkit.checking.expect import expect_number, first_doing_the_job, on
from sqkit.checking.mistakes import CRASH, FAR_TOO_MANY
from sqkit.checking.problems import Problem
from sqkit.checking.usage import SLACK, examples_used
from sqkit.checking.verdicts import Failure, Mistake, NumberLine
from sqkit.examples import MAX_EXAMPLES, ExampleOracle
from sqkit.grid import TableConcept, TableQuery

__all__ = [
    "Case",
    "called_directly",
    "expect_enough_examples",
    "expect_sure_of_a_coin",
    "expect_within_tau",
    "varied_cases",
]

SMALLEST_DELTA = 1e-30
CERTAIN = 1e-13  # a single miss convicts

# Without noise and with it: too few examples for a fair coin in `_mistake`, whatever the method.
_TOO_FEW = (1.7e6, 4.8e6)


@dataclass(frozen=True)
class Case:
    """One query to estimate. Labels are flipped at rate `eta`; the answer is told `told`."""

    problem: Problem
    chi: TableQuery
    about: str
    tau: float
    delta: float = 1e-3
    eta: float = 0.0
    told: float | None = None

    @property
    def value(self) -> float:
        return self.problem.mean(self.chi)

    @property
    def rate(self) -> float:
        """The noise rate that the answer is given."""
        return self.eta if self.told is None else self.told

    def __str__(self) -> str:
        noise = f", η = {self.eta:.7g}" if self.eta or self.rate else ""
        noise += f" (your guess is {self.rate:.7g})" if self.rate != self.eta else ""
        return f"d = {self.problem.d}, τ = {self.tau:g}, δ = {self.delta:g}{noise}; {self.about}."


Estimator = Callable[[ExampleOracle, Case], float]
"""Puts a case to the student's code, and returns the estimate that it made."""


def called_directly(answer: Answer, with_rate: bool) -> Estimator:
    """For a task that takes (examples, chi, tau, delta), and then perhaps a noise rate."""

    def estimate(examples: ExampleOracle, case: Case) -> float:
        rate = (case.rate,) if with_rate else ()
        return expect_number(answer(examples, case.chi, case.tau, case.delta, *rate))

    return estimate


def lopsided(problem: Problem, rng: Generator, high: bool = True) -> TableQuery:
    """A query whose clean mean, noisy mean and every miscorrected mean are far apart.

    Its clean mean stays away from 0 and 1, where clipping would hide a wrong correction.
    """
    wobble = 0.1 * (problem.weights / problem.weights.max()) + rng.uniform(0, 0.01)
    table = np.where(problem.agrees, 0.57, 0.2) + wobble
    return TableQuery(table if high else 1 - table)


def varied_cases(k: int, tau: float, eta: float, rng: Generator) -> Iterator[Case]:
    """Queries of every type: real or bool, using the label, the point, both or neither."""
    problem = Problem.random(k, rng, skewed=True)
    n = 1 << k
    heavy = problem.weights == problem.weights.max()
    for about, table in [
        ("χ takes real values and depends on the label", lopsided(problem, rng).table),
        ("χ returns bools and ignores the label", np.array([heavy, heavy])),
        ("χ(x, y) is y == 1", np.array([[False] * n, [True] * n])),
        ("χ returns bools and depends on x and y", problem.agrees ^ ~heavy),
        ("χ takes real values and depends on the label", lopsided(problem, rng, high=False).table),
        ("χ is the constant 1", np.ones((2, n), dtype=np.int64)),
    ]:
        yield Case(problem, TableQuery(table), about, tau, eta=eta)


def expect_close(
    estimator: Estimator,
    case: Case,
    examples: ExampleOracle,
    leeway: float = SLACK,
    so_far: list[float] | None = None,
) -> None:
    """One estimate is within tau. `so_far` gathers those of all runs, for the picture."""
    estimates = [] if so_far is None else so_far
    with on(str(case)):
        estimate = estimator(examples, case)
        estimates.append(estimate)
        if abs(estimate - case.value) > case.tau * leeway:
            raise Failure(
                f"The true value is {case.value:.4f}. Your estimate, from {examples.drawn:,} "
                f"examples, is {estimate:.4f}: off by more than τ.",
                picture=_around_the_truth(case, estimates),
            )


def _around_the_truth(case: Case, estimates: list[float]) -> NumberLine:
    value, tau = case.value, case.tau
    reach = max(2 * tau, min(1.2 * max(abs(each - value) for each in estimates), 1.5))
    near = [each for each in estimates if abs(each - value) <= tau * SLACK]
    return NumberLine(
        "Your estimate in each run, around the true value",
        *(value - reach, value + reach),
        ticks=[(each, f"{each:.4f}") for each in (value - reach, value, value + reach)],
        zones=[(value - tau, value + tau, "within τ of the true value")],
        rows=[("your estimates", near, [each for each in estimates if each not in near])],
    )


def expect_within_tau(
    answer: Answer,
    estimator: Estimator,
    cases: Iterable[Case],
    rng: Generator,
    *,
    listed: float = math.inf,
    otherwise: Mistake | None = None,
) -> None:
    """Each estimate is within tau, with probability 1 - delta.

    `listed` goes to `Problem.examples`. `otherwise` is the mistake when nothing else explains it.
    """
    for case in cases:
        so_far: list[float] = []

        def trial(case: Case = case, so_far: list[float] = so_far) -> None:
            try:
                examples = case.problem.examples(case.eta, rng, listed)
                expect_close(estimator, case, examples, so_far=so_far)
            except Failure as failure:
                # Chebyshev's bound is right, and cannot be drawn at a tiny delta.
                if failure.mistake != FAR_TOO_MANY or case.delta > CERTAIN:
                    raise

        with _explained(estimator, case, rng, otherwise):
            expect_reliable(answer, trial, case.delta)


def _explained(
    estimator: Estimator, case: Case, rng: Generator, otherwise: Mistake | None = None
) -> AbstractContextManager[None]:
    def mistake(failure: Failure) -> Mistake | None:
        if failure.mistake is None:
            return mistake_on(estimator, case, rng, otherwise)
        return diagnose.BOOL_ARITHMETIC if _trips_on_bools(estimator, case, rng) else None

    return diagnosed(mistake, (None, CRASH), diagnose.UNEXPLAINED)


def _misses(estimator: Estimator, case: Case, runs: int, rng: Generator) -> int:
    def trial() -> None:
        expect_close(estimator, case, case.problem.examples(case.eta, rng, listed=0))

    return sum(missed(trial) is not None for _ in range(runs))


def _trips_on_bools(estimator: Estimator, case: Case, rng: Generator) -> bool:
    """Whether the answer fails on this query outright, but not on the same one in floats."""
    if case.chi.table.dtype.kind not in "bu":
        return False
    floats = replace(case, chi=TableQuery(case.chi.table.astype(np.float64)))
    return _misses(estimator, case, 4, rng) == 4 and not _misses(estimator, floats, 4, rng)


def mistake_on(
    estimator: Estimator, case: Case, rng: Generator, otherwise: Mistake | None = None
) -> Mistake | None:
    """A bias or a sample that is too small, if further cases like this one show either."""
    found: list[Mistake | None] = []
    further = missed(lambda: found.append(_mistake(estimator, case, rng, otherwise)))
    if further:
        return further.mistake if type(further) is Failure else None
    return found[0]


def _mistake(
    estimator: Estimator, case: Case, rng: Generator, otherwise: Mistake | None
) -> Mistake | None:
    problem = Problem.random(2, rng, skewed=True)
    sharp = Case(problem, lopsided(problem, rng), "", 0.002, 1e-9, 0.2 if case.rate else 0.0)

    def used(**changes: float) -> float:
        changed = replace(sharp, **changes)  # type: ignore[arg-type]
        return examples_used(problem.examples(changed.eta, rng), partial(_call, estimator, changed))

    def bias(eta: float) -> Mistake | None:
        estimate = estimator(problem.examples(eta, rng), replace(sharp, eta=eta))
        return diagnose.of_estimate(estimate, problem, sharp.chi, eta, used(eta=eta))

    if biased := bias(sharp.eta) or bias(case.eta):
        return biased
    if case.problem.rest:
        small = Problem(case.problem.target, case.problem.weights)
        if _misses(estimator, replace(case, problem=small, chi=TableQuery(case.chi.table)), 4, rng):
            return None
        return diagnose.LOSES_VARIABLES if case.problem.mirrored else diagnose.PROBES_ELSEWHERE
    unsalted = replace(case, problem=replace(case.problem, salt=0))
    if case.problem.salt and case.tau > 0.1 and _misses(estimator, unsalted, 20, rng) < 2:
        return diagnose.REPEATED_POINTS if case.problem.salt > 1 else diagnose.EQUAL_ROWS
    if slow := diagnose.of_sample_size(used, noisy=bool(case.rate)):
        return slow
    if _trips_on_bools(estimator, case, rng):
        return diagnose.BOOL_ARITHMETIC
    examples = case.problem.examples(case.eta, rng, listed=0)
    estimate = estimator(examples, replace(case, tau=sharp.tau, delta=sharp.delta))
    if not otherwise and diagnose.is_biased(estimate, case.value, case.eta, examples.drawn):
        return diagnose.BIASED
    return otherwise or (diagnose.SMALL_CONSTANT if used() < _TOO_FEW[bool(case.rate)] else None)


def _call(estimator: Estimator, case: Case, examples: ExampleOracle) -> float:
    return estimator(examples, case)


def expect_does_the_job(
    answer: Answer, estimator: Estimator, rng: Generator, noisy: bool = False
) -> None:
    """Roughly right, which a constant or a token sample is not. If `noisy`, it undoes noise too."""
    problem = Problem.random(2, rng)
    cases = [
        (Case(problem, lopsided(problem, rng, high), "χ takes real values", 0.02), 4.0)
        for high in (True, False)
    ]
    if noisy:
        event = TableQuery(problem.agrees & (np.arange(4) > 0))
        cases.append((Case(problem, event, "χ returns bools", 0.01, eta=0.3), 4.0))
        cases.append((large_domain_case(0.25, rng), 1.1))
    for case, leeway in cases:

        def trial(case: Case = case, leeway: float = leeway) -> None:
            expect_close(estimator, case, case.problem.examples(case.eta, rng, 10**5), leeway)

        with first_doing_the_job(), _explained(estimator, case, rng):
            expect_reliable(answer, trial, case.delta)


def expect_enough_examples(
    answer: Answer, estimator: Estimator, settings: Iterable[tuple[float, float]], rng: Generator
) -> None:
    """For each (tau, eta), the estimate misses no more often than delta = 10^-30."""
    settings = list(settings)
    expect_does_the_job(answer, estimator, rng, noisy=any(eta for _, eta in settings))
    for tau, eta in settings:
        expect_enough_for_a_coin(answer, estimator, tau, eta, rng)


def expect_enough_for_a_coin(
    answer: Answer, estimator: Estimator, tau: float, eta: float, rng: Generator
) -> None:
    """The same for one setting. A fair coin is the query that needs the most examples."""
    problem = Problem.random(2, rng)
    half = rng.permutation(4) < 2
    # Noise hides only the first kind.
    coins = [("χ is a fair coin that depends on the label", problem.agrees ^ half, 1 - 2 * eta)]
    if eta:
        coins.append(("χ is a fair coin that ignores the label", np.array([half, half]), 1.0))
    for about, coin, signal in coins:
        case = Case(problem, TableQuery(coin), about, tau, SMALLEST_DELTA, eta)
        _expect_no_conviction(answer, estimator, case, signal, rng)


def expect_enough_for_ordinary_values(
    answer: Answer, estimator: Estimator, eta: float, rng: Generator
) -> None:
    """The same for a coin, at a tolerance that no cap or rounding is likely to touch."""
    problem = Problem.random(2, rng)
    coin = TableQuery(1.0 * (problem.agrees ^ (rng.permutation(4) < 2)))
    case = Case(problem, coin, "χ is a fair coin", 0.05, SMALLEST_DELTA, eta)
    _expect_no_conviction(answer, estimator, case, 1 - 2 * eta, rng)
    if eta:
        unlabelled = TableQuery(1.0 * np.tile(rng.permutation(4) < 2, (2, 1)))
        _expect_no_conviction(answer, estimator, replace(case, chi=unlabelled), 1, rng)


def _expect_no_conviction(
    answer: Answer, estimator: Estimator, case: Case, signal: float, rng: Generator
) -> None:
    true = case.problem.chances(case.eta)
    with on(str(case)):
        used = examples_used(case.problem.examples(case.eta, rng), partial(_call, estimator, case))
    if used > MAX_EXAMPLES:
        return  # not too few, at any rate: the check of usage deals with it
    # The estimate then lands just outside tau a little more than half the time.
    lean = 2 * case.tau * signal * 1.03 * (1 if rng.random() < 0.5 else -1)
    tilted = true * (1 + lean * np.where(case.chi.table, 1, -1))
    trial = partial(expect_close, estimator, case)
    failure = convicted_by_tilting(answer, true, tilted, trial, case.delta, rng)
    if failure and failure.mistake:
        raise failure
    if failure:
        enough = outweighs(used, true, tilted, case.delta)
        otherwise = diagnose.ONE_SMALL_SAMPLE if enough else diagnose.SMALL_CONSTANT
        raise Failure(
            f"{case}\nFrom {used:,.0f} examples, your estimate misses by over τ far more often "
            f"than δ. {BY_TILTING}",
            mistake_on(estimator, case, rng, otherwise) or diagnose.UNEXPLAINED,
        )


def expect_sure_of_a_coin(
    answer: Answer, estimator: Estimator, eta: float, rng: Generator, finest: float = 0.001
) -> None:
    """By exact calculation, a coin is missed no more often than delta.

    A fair one is just beside a round number, where rounding the estimate costs the most. Noise
    also blurs a coin that is just over tau from 0 or 1, where an estimate may be moved to the end.
    """
    label, point = ("y == 1", [[False] * 2, [True] * 2]), ("x0 == 0", [[True, False]] * 2)
    fine, low, high = max(finest, 0.03), 0.5 - 1e-7, 0.5 + 1e-7
    fair = [
        (finest, SMALLEST_DELTA, low),
        (finest, 0.01, high),
        (fine, 1e-9, low),
        (0.3, 1e-4, high),
    ]
    coins = [(label, *setting) for setting in fair]
    if eta:
        coins += [(point, *setting) for setting in fair]
        coins += [(label, fine, SMALLEST_DELTA, end) for end in (1.01 * fine, 1 - 1.01 * fine)]
    for (about, table), tau, delta, chance in coins:
        problem = Problem(TableConcept([1, -1]), np.array([chance, 1 - chance]))
        case = Case(problem, TableQuery(table), f"χ(x, y) is {about}", tau, delta, eta)
        coin = Coin(problem.chances(eta), case.chi.table)
        trial = partial(_once, estimator, case)
        if failure := convicted_exactly(answer, coin, trial, delta, rng):
            raise Failure(
                f"{failure.message}\n{BY_COUNTING}",
                failure.mistake or mistake_on(estimator, case, rng) or diagnose.JUST_SHORT,
            )


def _once(estimator: Estimator, case: Case, _times: int, examples: ExampleOracle) -> None:
    expect_close(estimator, case, examples)


def large_domain_case(eta: float, rng: Generator, d: int = 32) -> Case:
    """A domain on which almost no point is drawn twice."""
    problem = Problem.random(2, rng, salt=d - 2)
    chi = TableQuery(np.where(problem.agrees, 0.85, 0.05))
    return Case(problem, chi, "almost every example is a new point", 0.15, 0.01, eta)


def listed_cases(eta: float, rng: Generator) -> list[Case]:
    """Samples that store one row for each example: on huge domains, and with many equal rows."""
    problem = Problem(TableConcept([1, -1]), np.array([0.9, 0.1]), salt=1)
    heavy = TableQuery([[1.0, 0.0]] * 2)
    repeats = Case(problem, heavy, "the sample stores the same row many times", 0.15, 0.01, eta)
    return [large_domain_case(eta, rng), large_domain_case(eta, rng, d=16), repeats]
