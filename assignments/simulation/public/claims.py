"""What the checks expect. Each claim serves the clean and the noisy task."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from sqkit.checking import Answer, missed, probes, scripts
from sqkit.checking import estimators as est
from sqkit.checking.expect import on
from sqkit.checking.problems import Problem
from sqkit.checking.usage import Axis, Use, examples_used, expect_within_budget
from sqkit.examples import ExampleOracle
from sqkit.grid import TableQuery

BUDGET = 64
LARGEST_D = 40  # as the handout prints


@dataclass(frozen=True)
class Form:
    """How a task is called: with a noise rate or without, and with a learner or with one query."""

    noisy: bool
    reduces: bool

    def reduction(self, answer: Answer) -> probes.Reduction:
        return probes.called_as_reduction(answer, self.noisy)

    def estimator(self, answer: Answer) -> est.Estimator:
        if self.reduces:
            return probes.as_estimator(self.reduction(answer))
        return est.called_directly(answer, self.noisy)


CLEAN_QUERY, NOISY_QUERY = Form(noisy=False, reduces=False), Form(noisy=True, reduces=False)
PAC, RCN = Form(noisy=False, reduces=True), Form(noisy=True, reduces=True)


def budget(tau: float, delta: float, eta: float, queries: int = 1) -> float:
    """The most examples that one call may draw."""
    return BUDGET * queries * math.log(4 * queries / delta) / (tau * (1 - 2 * eta)) ** 2


def expect_estimates(
    answer: Answer, form: Form, settings: Iterable[tuple[int, float, float]], rng: Generator
) -> None:
    """Every type of query is estimated within tau, at each (d, tau, eta)."""
    cases = (case for setting in settings for case in est.varied_cases(*setting, rng))
    est.expect_within_tau(answer, form.estimator(answer), cases, rng)


def expect_large_domain(answer: Answer, form: Form, rng: Generator) -> None:
    """The estimate holds where points do not repeat."""
    case = est.large_domain_case(0.25 if form.noisy else 0.0, rng)
    listed = budget(case.tau, case.delta, case.eta)
    est.expect_within_tau(answer, form.estimator(answer), [case] * 2, rng, listed=listed)


def expect_own_tolerances(answer: Answer, form: Form, eta: float, rng: Generator) -> None:
    """Different queries with different tolerances each get their own answer."""
    problem = Problem.random(3, rng, skewed=True)
    cases = [*est.varied_cases(3, 0.1, eta, rng)]
    taus = [0.2, 0.05, 0.002, 0.1, 0.002, 0.002, 0.002, 0.002]
    asked = list(zip([case.chi for case in cases[:4] * 2], taus, strict=True))
    # With epsilon below delta, a learner that is run at delta is not accurate enough.
    run = probes.Run(len(asked), min(taus), 0.005, eta, epsilon=0.004)
    about = "the learner asks with tolerances from 0.2 down to τ"

    def script(ask: scripts.Ask) -> None:
        for chi, tau in asked:
            ask(chi, tau)

    probes.expect_survives(answer, form.reduction(answer), problem, script, run, about, None, rng)


def _expect_fair_coins(answer: Answer, form: Form, run: probes.Run, rng: Generator) -> None:
    problem, about = Problem.random(1, rng), "every query is a fair coin"
    script = scripts.repeating(problem, run.queries, run.tau)
    probes.expect_survives(answer, form.reduction(answer), problem, script, run, about, None, rng)


def expect_union_bound(
    answer: Answer, form: Form, queries: int, eta: float, rng: Generator
) -> None:
    """All of many answers are right at once. A large delta makes the failures easy to count."""
    est.expect_does_the_job(answer, form.estimator(answer), rng)
    _expect_fair_coins(answer, form, probes.Run(queries, 0.02, 0.5, eta), rng)


def expect_tiny_delta_shared(answer: Answer, form: Form, eta: float, rng: Generator) -> None:
    """The smallest delta is shared among several queries, where a share can underflow to 0."""
    queries = 12  # 10^-30 to this power is below the smallest float
    _expect_fair_coins(answer, form, probes.Run(queries, 0.1, est.SMALLEST_DELTA, eta), rng)


def expect_fresh_samples(
    answer: Answer, form: Form, k: int, eta: float, rng: Generator, patience: int = 1
) -> None:
    """A query that is built from the earlier answers is still answered within tau."""
    est.expect_does_the_job(answer, form.estimator(answer), rng)
    problem, run = Problem.random(k, rng), probes.Run(1 << k, 0.01, 0.5, eta)
    probes.expect_survives(
        *(answer, form.reduction(answer), problem, scripts.overfitting(problem, run.tau), run),
        about="the last query is built from the earlier answers",
        blame=lambda miss: probes.REUSES_SAMPLE if miss.number == run.queries else None,
        rng=rng,
        patience=patience,
    )


def expect_sample_budget(
    answer: Answer,
    form: Form,
    taus: Sequence[float],
    deltas: Sequence[float],
    etas: Sequence[float],
    sizes: Sequence[int],
    rng: Generator,
    most_queries: int = 0,
) -> None:
    """Usage stays within the budget as each parameter grows, and when all are extreme at once.

    A reduction also meets one learner with `most_queries` queries.
    """
    est.expect_does_the_job(answer, form.estimator(answer), rng)
    noisy, reduces = form.noisy, form.reduces

    def measure(
        tau: float = 0.1, delta: float = 0.05, eta: float = 0.1 * noisy, d: int = 2, m: int = 0
    ) -> Use:
        problem = Problem.random(1, rng, salt=d - 1)
        run = probes.Run((m or d) if reduces else 1, tau, delta, eta, epsilon=min(2 * tau, 0.5))
        chi = TableQuery(problem.agrees ^ [False, True])

        def call(examples: ExampleOracle) -> Any:
            if not reduces:
                return form.estimator(answer)(examples, est.Case(problem, chi, "", tau, delta, eta))
            script = scripts.repeating(problem, run.queries, tau)
            probe = probes.Probe(problem, script, run.queries, tau, run.epsilon)
            return form.reduction(answer)(probe, examples, run.epsilon, delta, eta)

        instance = f"d = {d}, {run}." if reduces else f"d = {d}, τ = {tau:g}, δ = {delta:g}"
        instance += "" if reduces else f", η = {eta:g}." if noisy else "."
        with on(instance):
            # A run that crashes is a miss, which the checks of correctness judge.
            examples = problem.examples(eta, rng, listed=0)
            used = examples_used(examples, lambda metered: missed(lambda: call(metered)))
        return Use(used, budget(tau, delta, eta, run.queries), instance)

    axes = [
        Axis("tau", "1/τ = 2/ε" if reduces else "1/τ", 2, {1 / t: {"tau": t} for t in taus}),
        Axis("delta", "ln(1/δ)", 1, {-math.log(each): {"delta": each} for each in deltas}),
        Axis("d", "M = d" if reduces else "d", int(reduces), {d: {"d": d} for d in sizes}),
    ]
    if noisy:
        axes.append(Axis("noise", "1/(1 − 2η)", 2, {1 / (1 - 2 * e): {"eta": e} for e in etas}))
    corners = [
        {"tau": min(taus), "delta": min(deltas), "eta": max(etas) * noisy},
        {"tau": 0.5, "delta": 0.5},
    ]
    if most_queries:
        corners.append({"m": most_queries, "d": LARGEST_D, "delta": min(deltas)})
    expect_within_budget(answer, "examples", axes, measure, corners)
