"""Families of queries and learners. Each convicts one wrong assumption, in every task that it fits.

A long run is costly, so a short one first looks at how the answer draws. That chooses the
instance, and never the verdict.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, Protocol

import numpy as np
from numpy.random import Generator

from sqkit.checking import estimators as est
from sqkit.checking import probes, scripts
from sqkit.checking.conversation import Answer
from sqkit.checking.diagnosis import diagnosed, missed
from sqkit.checking.estimator_mistakes import UNEXPLAINED
from sqkit.checking.estimators import SMALLEST_DELTA, Case, Estimator
from sqkit.checking.evidence import TOO_OFTEN, convicted_by_tilting, outweighs
from sqkit.checking.exact import BY_COUNTING, Coin, convicted_exactly
from sqkit.checking.odd_inputs import every_type
from sqkit.checking.probes import Miss, Reduction, Run
from sqkit.checking.problems import Problem
from sqkit.checking.scripts import Ask, Script
from sqkit.checking.usage import Tally
from sqkit.checking.values import AsFunction
from sqkit.checking.verdicts import Failure, Mistake
from sqkit.examples import ExampleOracle
from sqkit.grid import TableConcept, TableQuery

__all__ = [
    "KnownRate",
    "awkward_cases",
    "corner_cases",
    "expect_fresh_samples",
    "expect_own_tolerances",
    "expect_rare_events_seen",
    "expect_union_bound",
    "used_by_long_run",
]

TRUSTS_A_GLIMPSE = Mistake(
    "trusts_a_small_sample",
    "A small sample can lack a rare event altogether. Does your sample's size, or your result, "
    "rest on one?",
)

EQUAL_WEIGHTS = Mistake(
    "short_draw_counts_in_full",
    "Here your last draw is far smaller than the others. Does each count by its size?",
)

MIXES_UP_QUERIES = Mistake(
    "mixes_up_queries",
    "That is the value of an earlier query. Does your code keep anything from one to the next?",
)

Blame = Callable[[Miss], Mistake | None]


def corner_cases(ends: Iterable[Mapping[str, Any]], rng: Generator) -> Iterator[Case]:
    """At each of these values of tau, delta, d and perhaps eta, a query that noise moves far."""
    for corner in ends:
        problem = Problem.random(1, rng, skewed=True, salt=corner["d"] - 1)
        chi, about = TableQuery(problem.agrees * [0.9, 0.8]), "χ depends on the label"
        yield Case(problem, chi, about, corner["tau"], corner["delta"], corner.get("eta", 0.0))


def awkward_cases(tau: float, eta: float, rng: Generator) -> Iterator[Case]:
    """What an estimator may wrongly rule out: one point, one label, an odd type, a repeat."""
    problem = Problem.random(2, rng, skewed=True)
    positive = TableQuery(np.array([[False] * 4, [True] * 4]))
    for label in (1, -1):  # one query twice, so that nothing may be left over from a call
        same = replace(problem, target=TableConcept([label] * 4))
        yield Case(same, positive, f"χ(x, y) is y == 1, and c is always {label:+d}", tau, eta=eta)
    alone = replace(problem, weights=np.eye(4)[rng.integers(4)])
    yield Case(alone, est.lopsided(problem, rng), "only one point is ever drawn", tau, eta=eta)
    for table in every_type(problem.agrees ^ (np.arange(4) == 0)):
        yield Case(
            problem, TableQuery(table), f"χ returns values of type {table.dtype}", tau, eta=eta
        )
    quarters = TableQuery(np.where(problem.agrees, 0.75, 0.25).astype(np.float32))
    yield Case(problem, quarters, "χ returns fractions of type float32", tau, eta=eta)
    corner = problem.tucked_away(rng)
    hidden: Any = corner.only_here(est.lopsided(problem, rng), 0)
    yield Case(corner, hidden, "χ is 0 but on four points, which have all the mass", tau, eta=eta)
    far = replace(problem.tucked_away(rng, salt=38), mirrored=True)
    hidden = far.only_here(est.lopsided(problem, rng), 0)
    yield Case(far, hidden, "the points differ only in the last two variables", tau, eta=eta)
    for high in (True, False):
        plain = AsFunction(est.lopsided(problem, rng, high).table)
        yield Case(
            problem, plain, "χ is a plain function, one of two from the same def", tau, eta=eta
        )
    for steps in (81, 87):  # here, rounding to any coarse step costs nearly all of it
        rate = 0.01 * (steps + 0.01)
        halfway = Problem(TableConcept([1, -1]), np.array([rate, 1 - rate]))
        yield Case(
            halfway,
            TableQuery(np.array([[0, 0], [1, 1]])),
            "χ(x, y) is y == 1",
            0.01,
            eta=eta,
            delta=est.CERTAIN,
        )
    if eta:
        wide = Problem.random(9, rng)
        once = TableQuery(wide.agrees & (np.arange(512) // 8 == rng.integers(36, 56)))
        about = "χ depends on the label at eight points of 512"
        yield from [Case(wide, once, about, tau, est.CERTAIN, eta)] * 2
        about = "χ depends on the label, and the noise rate is not a round number"
        yield Case(problem, est.lopsided(problem, rng), about, tau, eta=0.48549)
        # Left in, noise of nearly tau makes every other run miss.
        chi, about = TableQuery(problem.agrees), "χ is 1 if the label is right, and 0 if not"
        for faint in (3 * tau, *[0.9999 * tau] * 10):
            yield Case(problem, chi, about, tau, est.CERTAIN, min(faint, eta))


def expect_rare_events_seen(
    answer: Answer, estimator: Estimator, tau: float, rng: Generator
) -> None:
    """No small sample is trusted, though each of them happens to lack an event."""
    for number, rare in enumerate((1.5 * tau, 5 * tau, 0.05, 0.2)):
        problem = Problem(TableConcept([1, -1]), np.array([rare, 1 - rare]))
        event = np.array([[True, False]] * 2) ^ bool(number % 2)
        about = f"χ is {1 - number % 2} on an event of probability {rare:g}, and only there"
        case = Case(problem, TableQuery(event), about, tau, SMALLEST_DELTA)
        true, trial = problem.chances(0), partial(est.expect_close, estimator, case)
        tilted = true * [0, 1] / (1 - rare)
        failure = convicted_by_tilting(answer, true, tilted, trial, case.delta, rng, patience=5)
        if failure and failure.mistake:
            raise failure
        if failure:
            usually_right = not missed(partial(trial, problem.examples(0, rng)))
            raise Failure(
                f"{failure.message}\n{TOO_OFTEN}",
                est.mistake_on(estimator, case, rng)
                or (TRUSTS_A_GLIMPSE if usually_right else None),
            )


def expect_short_draw_weighed(
    answer: Answer, estimator: Estimator, eta: float, rng: Generator
) -> None:
    """An answer that draws in pieces is right at a tau for which its last piece is tiny."""
    problem = Problem.random(1, rng)
    case = Case(problem, scripts.coin(problem), "χ is a fair coin", 0.001, 1e-6, eta)
    examples = Tally(problem.examples(eta, rng))
    missed(partial(estimator, examples, case))
    sizes = examples.sizes
    if len(sizes) < 2 or not 0 < sizes[-1] < sizes[0]:
        return
    tau = case.tau * math.sqrt(sum(sizes) / (sizes[0] + 20))
    if tau <= 0.5:
        with diagnosed(EQUAL_WEIGHTS, refining=[UNEXPLAINED]):
            est.expect_within_tau(answer, estimator, [replace(case, tau=tau)] * 2, rng)


class Harness(Protocol):
    """Puts probe learners to one kind of reduction."""

    @property
    def answer(self) -> Answer: ...

    def watch(self, problem: Problem, script: Script, run: Run, examples: ExampleOracle) -> None:
        """Call the reduction once, and fail unless it gets a good hypothesis out of the probe."""

    def survives(
        self, problem: Problem, script: Script, run: Run, about: str, blame: Blame, patience: int
    ) -> None:
        """The reduction gets a good hypothesis out of the probe, with probability 1 - delta."""


@dataclass(frozen=True)
class KnownRate:
    """The harness for a reduction that runs its learner once."""

    answer: Answer
    reduction: Reduction
    rng: Generator

    def watch(self, problem: Problem, script: Script, run: Run, examples: ExampleOracle) -> None:
        probe = probes.Probe(problem, script, run.queries, run.tau, run.epsilon)
        if not probe.succeeded(self.reduction(probe, examples, run.epsilon, run.delta, run.eta)):
            raise Failure(str(probe.miss))

    def survives(
        self, problem: Problem, script: Script, run: Run, about: str, blame: Blame, patience: int
    ) -> None:
        args = (problem, script, run, about, blame, self.rng, patience)
        probes.expect_survives(self.answer, self.reduction, *args)


def _twice(
    harness: Harness, problem: Problem, chi: TableQuery, run: Run, rng: Generator
) -> tuple[int, bool]:
    """The most examples drawn for a query that is asked again, and whether its answer repeats."""
    examples, drawn, repeats = problem.examples(run.eta, rng), [0], [False]

    def script(ask: Ask) -> None:
        first, before = ask(chi, run.tau), examples.drawn
        repeats.append(ask(chi, run.tau) == first)
        drawn.append(examples.drawn - before)

    missed(lambda: harness.watch(problem, script, run, examples))
    return max(drawn), any(repeats)


def expect_own_tolerances(harness: Harness, run: Run, rng: Generator) -> None:
    """Each query gets its own tolerance, even one that has just been asked with a coarser one."""
    cases = [*est.varied_cases(3, 0.1, run.eta, rng)]
    first = ((0, 0.4), (1, 0.05), (0, 4.9 * run.tau), (2, run.tau), (3, 0.4))
    asked = [(cases[n].chi, tau) for n, tau in first]
    asked += [(cases[n].chi, run.tau) for n in (3, 0, 1, 2)]
    asked += [(AsFunction(cases[n].chi.table), run.tau) for n in (0, 4)]

    def script(ask: Ask) -> None:
        for chi, tau in asked:
            ask(chi, tau)

    def blame(miss: Miss) -> Mistake | None:
        earlier = (cases[0].problem.mean(chi) for chi, _ in asked[: miss.number - 1])
        is_old = any(abs(miss.answer - v) <= run.tau < abs(miss.value - v) for v in earlier)
        return MIXES_UP_QUERIES if is_old and abs(miss.answer - miss.value) > 0.1 else None

    about = (
        "the learner asks with tolerances from 0.4 down to τ, asks some queries twice, "
        "and makes the last two with the same def"
    )
    run = replace(run, queries=len(asked))
    harness.survives(cases[0].problem, script, run, about, blame, 2)

    corner = cases[0].problem.tucked_away(rng)
    alike: list[Any] = [corner.only_here(cases[n].chi, 0) for n in (0, 5)]
    harness.survives(
        corner,
        lambda ask: ask.each(alike, run.tau),
        run,
        "the learner asks two queries that differ only on the points that have all the mass",
        lambda miss: MIXES_UP_QUERIES if miss.number == 2 else None,
        1,
    )


def expect_union_bound(harness: Harness, run: Run, blame: Blame, rng: Generator) -> None:
    """All of many answers are right at once. A large delta makes the failures easy to count."""
    problem = Problem.random(3, rng)
    coin, true = scripts.coin(problem), problem.chances(run.eta)
    tilted = true * (1 + 2 * run.tau * (1 - 2 * run.eta) * np.where(coin.table, 1, -1))
    many, few = (
        _twice(harness, problem, coin, replace(run, queries=n), rng)[0] for n in (run.queries, 2)
    )
    about = "every query is a fair coin"

    def by_repeating() -> None:
        is_ample = many > few and outweighs(many, true, tilted, run.delta / run.queries)
        halves = (rng.permutation(8) < 4 for _ in range(20 if is_ample else run.queries))
        coins = [TableQuery(problem.agrees ^ half) for half in halves]
        patience = 1 if is_ample else 2
        harness.survives(problem, lambda ask: ask.each(coins, run.tau), run, about, blame, patience)
        # A share of delta that falls exponentially with M underflows here.
        script, tiny = scripts.repeating(problem, 2, run.tau), replace(run, delta=SMALLEST_DELTA)
        harness.survives(problem, script, tiny, about, blame, 1)

    def by_counting() -> None:
        for delta in (1e-6, SMALLEST_DELTA, 0.1):
            surer = replace(run, delta=delta)

            def trial(asked: int, examples: ExampleOracle, surer: Run = surer) -> None:
                harness.watch(problem, scripts.repeating(problem, asked, run.tau), surer, examples)

            tossed = Coin(true, coin.table)
            if failure := convicted_exactly(harness.answer, tossed, trial, delta, rng, run.queries):
                mistake = probes.WEAK_ANSWERS if many > few else probes.NO_UNION_BOUND
                raise Failure(f"{surer}; {about}.\n{failure.message}\n{BY_COUNTING}", mistake)

    # Part of a union bound fails too rarely for repetition to show it soon.
    for test in (by_counting, by_repeating) if many > few else (by_repeating, by_counting):
        test()


def expect_fresh_samples(harness: Harness, run: Run, rng: Generator) -> None:
    """A query that is built from the earlier answers is still answered within tau."""
    small, sizes = Problem.random(2, rng), rng.uniform(0.1, 0.4, 4)
    for uses_label in (True, False):
        table = 0.5 + sizes * (np.where(small.agrees, 1, -1) if uses_label else np.ones((2, 1)))
        drawn, repeats = _twice(harness, small, TableQuery(table), run, rng)
        is_fresh = not repeats and drawn * run.tau**2 >= 1
        if is_fresh:
            _expect_no_overfit(harness, replace(run, queries=8, delta=0.01), uses_label, rng)
            continue
        # A small delta convicts in a few runs. A large one has the smallest samples.
        served = _served_by_one_draw(harness, small, run, rng)
        counts = {1 << (each.bit_length() - 1) for each in (served, run.queries) if each >= 8}
        for size, delta in product(sorted(counts), (0.01, 0.5)):
            _expect_no_overfit(harness, replace(run, queries=size, delta=delta), uses_label, rng)


def _served_by_one_draw(harness: Harness, problem: Problem, run: Run, rng: Generator) -> int:
    """How many of a run's first queries are answered before another example is drawn."""
    examples, served = problem.examples(run.eta, rng), [1]

    def script(ask: Ask) -> None:
        ask(scripts.coin(problem), run.tau)
        drawn, asked = examples.drawn, 1
        while asked < run.queries and examples.drawn == drawn:
            ask(TableQuery(rng.uniform(0.4, 0.6, problem.agrees.shape)), run.tau)
            asked += 1
        served.append(asked - (examples.drawn > drawn))

    missed(lambda: harness.watch(problem, script, run, examples))
    return max(served)


def _expect_no_overfit(harness: Harness, run: Run, uses_label: bool, rng: Generator) -> None:
    problem = Problem.random(run.queries.bit_length() - 1, rng)
    script = scripts.overfitting(problem, run.tau, uses_label)
    about = "the last query is built from the earlier answers"
    harness.survives(problem, script, run, about, partial(_reuse, run), 1)


def _reuse(run: Run, miss: Miss) -> Mistake | None:
    return probes.REUSES_SAMPLE if miss.number == run.queries else None


def used_by_long_run(used: Callable[[int], float], queries: int, budget: float) -> float:
    """`used(n)` runs a learner that declares `queries` and asks n. All are asked only if the first
    few cost too much, or ever more.
    """
    few, more = used(3), used(6)
    return used(queries) if few * queries / 3 > budget or more > 2 * few else more
