"""What the checks expect. Each claim serves the clean and the noisy task."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from sqkit.checking import Answer, Range, adversaries, corners, missed, probes, scripts
from sqkit.checking import estimators as est
from sqkit.checking.expect import on
from sqkit.checking.problems import Problem
from sqkit.checking.usage import Axis, Use, examples_used, expect_within_budget
from sqkit.examples import ExampleOracle
from sqkit.grid import TableQuery

BUDGET = 200
LARGEST_D, MOST_QUERIES = 40, 600

QUERY = (
    Range("tau", r"\tau", 0.001, 0.5),
    Range("delta", r"\delta", 1e-30, 0.5),
    Range("d", "d", 1, LARGEST_D),
)
NOISE = (Range("eta", r"\eta", 0.0, 0.49),)
LEARNER = (Range("epsilon", r"\varepsilon", 0.001, 0.5), Range("M", "M", 1, MOST_QUERIES))


@dataclass(frozen=True)
class Form:
    """How a task is called: with a noise rate or without, and with a learner or with one query."""

    noisy: bool
    reduces: bool

    def reduction(self, answer: Answer) -> probes.Reduction:
        return probes.called_as_reduction(answer, self.noisy)

    def harness(self, answer: Answer, rng: Generator) -> adversaries.KnownRate:
        return adversaries.KnownRate(answer, self.reduction(answer), rng)

    def estimator(self, answer: Answer) -> est.Estimator:
        if self.reduces:
            return probes.as_estimator(self.reduction(answer))
        return est.called_directly(answer, self.noisy)


CLEAN_QUERY, NOISY_QUERY = Form(noisy=False, reduces=False), Form(noisy=True, reduces=False)
PAC, RCN = Form(noisy=False, reduces=True), Form(noisy=True, reduces=True)


def expect_estimates(
    answer: Answer, form: Form, settings: Iterable[tuple[int, float, float]], rng: Generator
) -> None:
    """Every type of query is estimated within tau, at each (d, tau, eta)."""
    cases = (case for setting in settings for case in est.varied_cases(*setting, rng))
    est.expect_within_tau(answer, form.estimator(answer), cases, rng)


def expect_large_domain(answer: Answer, form: Form, rng: Generator) -> None:
    """The estimate holds where points do not repeat."""
    cases = est.listed_cases(0.25 if form.noisy else 0.0, rng)
    listed = 120_000 if form.noisy else 30_000  # just above the budget
    est.expect_within_tau(answer, form.estimator(answer), cases, rng, listed=listed)


def expect_everywhere(answer: Answer, form: Form, ranges: Sequence[Range], rng: Generator) -> None:
    """The estimate holds on awkward queries, and wherever two ends of the ranges meet."""
    estimator, ends = form.estimator(answer), corners(ranges, pairs=form.reduces)
    awkward = adversaries.awkward_cases(0.001, 0.2 * form.noisy, rng)
    est.expect_within_tau(answer, estimator, awkward, rng)
    for end, case in zip(ends, adversaries.corner_cases(ends, rng), strict=True):
        if form.reduces:
            reduction = form.reduction(answer)
            estimator = probes.as_estimator(reduction, end["epsilon"], end["M"])
        est.expect_within_tau(answer, estimator, [case], rng, listed=0)


def expect_own_tolerances(answer: Answer, form: Form, eta: float, rng: Generator) -> None:
    # With epsilon below delta, a learner that is run at delta is not accurate enough.
    run = probes.Run(8, 0.001, 0.005, eta, epsilon=0.004)
    adversaries.expect_own_tolerances(form.harness(answer, rng), run, rng)


def expect_enough_in_a_long_run(answer: Answer, form: Form, eta: float, rng: Generator) -> None:
    """Where the whole run needs the most examples, its first query still gets enough."""
    estimator = probes.as_estimator(form.reduction(answer), queries=MOST_QUERIES)
    est.expect_enough_for_a_coin(answer, estimator, 0.001, eta, rng)


def expect_union_bound(
    answer: Answer, form: Form, queries: int, eta: float, rng: Generator
) -> None:
    run = probes.Run(queries, 0.02, 0.5, eta)
    adversaries.expect_union_bound(form.harness(answer, rng), run, lambda miss: None, rng)


def expect_fresh_samples(answer: Answer, form: Form, queries: int, rng: Generator) -> None:
    est.expect_does_the_job(answer, form.estimator(answer), rng, form.noisy)
    expect_no_reuse(answer, form, queries, rng)


def expect_no_reuse(answer: Answer, form: Form, queries: int, rng: Generator) -> None:
    # Reuse shows as well at any rate. A tiny one halves the rows that a slow answer must visit.
    run = probes.Run(queries, 0.01, 0.5, 1e-6 * form.noisy)
    adversaries.expect_fresh_samples(form.harness(answer, rng), run, rng)


def expect_sample_budget(
    answer: Answer,
    form: Form,
    budget: Callable[[float, float, float, int], float],
    taus: Sequence[float],
    deltas: Sequence[float],
    etas: Sequence[float],
    sizes: Sequence[int],
    rng: Generator,
    most_queries: int = 0,
) -> None:
    """Usage stays within the budget as each parameter grows, and when all are extreme at once.

    `budget` takes tau, delta, eta and M. A reduction also meets a learner with `most_queries`.
    """
    est.expect_does_the_job(answer, form.estimator(answer), rng, form.noisy)
    noisy, reduces = form.noisy, form.reduces

    def measure(
        tau: float = 0.1,
        delta: float = 0.05,
        eta: float = 0.1 * noisy,
        d: int = 2,
        m: int = 0,
        epsilon: float = 0.5,
    ) -> Use:
        problem = Problem.random(1, rng, salt=d - 1)
        run = probes.Run((m or d) if reduces else 1, tau, delta, eta, min(2 * tau, epsilon))
        chi = TableQuery(problem.agrees ^ [False, True])

        def call(asks: int, examples: ExampleOracle) -> Any:
            if not reduces:
                return form.estimator(answer)(examples, est.Case(problem, chi, "", tau, delta, eta))
            script = scripts.repeating(problem, asks, tau)
            probe = probes.Probe(problem, script, run.queries, tau, run.epsilon)
            return form.reduction(answer)(probe, examples, run.epsilon, delta, eta)

        instance = f"d = {d}, {run}." if reduces else f"d = {d}, τ = {tau:g}, δ = {delta:g}"
        instance += "" if reduces else f", η = {eta:g}." if noisy else "."
        most = budget(tau, delta, eta, run.queries)

        def used(asks: int) -> float:
            # A run that crashes is a miss, which the checks of correctness judge.
            examples = problem.examples(eta, rng, listed=0)
            return examples_used(examples, lambda metered: missed(lambda: call(asks, metered)))

        with on(instance):
            found = adversaries.used_by_long_run(used, m, most) if m > 6 else used(run.queries)
        return Use(found, most, instance)

    axes = [
        Axis("tau", "1/τ = 2/ε" if reduces else "1/τ", 2, {1 / t: {"tau": t} for t in taus}),
        Axis("delta", "ln(1/δ)", 1, {-math.log(each): {"delta": each} for each in deltas}),
        Axis("d", "M = d" if reduces else "d", int(reduces), {d: {"d": d} for d in sizes}),
    ]
    if noisy:
        axes.append(Axis("noise", "1/(1 − 2η)", 2, {1 / (1 - 2 * e): {"eta": e} for e in etas}))
    easiest = {"tau": 0.5, "delta": 0.5, "d": LARGEST_D}
    ends = [*corners([*QUERY, *NOISE * noisy], pairs=True), easiest]
    ends = [end | {"m": 1} for end in ends]
    if most_queries:
        ends += [{"epsilon": 0.001}]
        ends += [
            {"m": most_queries, "d": LARGEST_D, "delta": delta} for delta in (0.5, min(deltas))
        ]
    expect_within_budget(answer, "examples", axes, measure, ends)
