"""What the checks of `simulation` expect. Each claim serves the clean and the noisy task."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit.checking import Answer, Failure, Mistake, probes
from sqkit.checking import estimators as est
from sqkit.checking.estimator_mistakes import BOOL_ARITHMETIC, UNEXPLAINED
from sqkit.checking.evidence import missed
from sqkit.checking.expect import is_function, kind_of, on, wrong_type
from sqkit.checking.mistakes import CRASH, WRONG_TYPE
from sqkit.checking.problems import Problem
from sqkit.checking.usage import Axis, Use, examples_used, expect_within_budget
from sqkit.errors import QueryError
from sqkit.examples import ExampleOracle
from sqkit.grid import TableQuery
from sqkit.queries import values_of

BUDGET = 64

SWAPPED = Mistake("parts_swapped", "You return the two parts in the wrong order.")
G_NEGATED = Mistake("g_negated", "Your parts give χ with the labels exchanged. Try them at y = +1.")
NOT_HALVED = Mistake(
    "part_doubled", "A part is twice what it should be. Try a constant χ, and χ = [y = 1]."
)
REAL_LEARNER = Mistake(
    "fails_real_learner",
    "Run threshold_learner() through your reduction, and compare each of your answers with an "
    "exact StatOracle's.",
)
NO_IDENTITY = Mistake(
    "not_a_decomposition", "Write the identity at y = +1 and at y = -1, and solve."
)


def is_noisy(answer: Answer) -> bool:
    return answer.task in ("estimate_noisy_query", "rcn_from_sq")


def reduction_of(answer: Answer) -> probes.Reduction:
    return probes.called_as_reduction(answer, is_noisy(answer))


def estimator_of(answer: Answer) -> est.Estimator:
    if answer.task.endswith("_from_sq"):
        return probes.as_estimator(reduction_of(answer))
    return est.called_directly(answer, is_noisy(answer))


def budget(tau: float, delta: float, eta: float, queries: int = 1) -> float:
    """The most examples that one call may draw."""
    return BUDGET * queries * math.log(4 * queries / delta) / (tau * (1 - 2 * eta)) ** 2


def expect_estimates(
    answer: Answer, settings: Iterable[tuple[int, float, float]], rng: Generator
) -> None:
    """Every type of query is estimated within tau, at each (d, tau, eta)."""
    cases = (case for setting in settings for case in est.varied_cases(*setting, rng))
    est.expect_within_tau(answer, estimator_of(answer), cases, rng)


def mistake_in_answers(answer: Answer, eta: float, rng: Generator) -> Mistake:
    """Why a reduction that is already convicted failed a real learner, as probes see it."""

    def probe() -> None:
        expect_estimates(answer, [(2, 0.005, eta)], rng)
        expect_own_tolerances(answer, eta, rng)

    failure = missed(probe)
    return (failure and failure.mistake) or REAL_LEARNER


def expect_large_domain(answer: Answer, rng: Generator) -> None:
    """The estimate holds where points do not repeat."""
    case = est.large_domain_case(0.25 if is_noisy(answer) else 0.0, rng)
    listed = budget(case.tau, case.delta, case.eta)
    est.expect_within_tau(answer, estimator_of(answer), [case] * 2, rng, listed=listed)


def expect_own_tolerances(answer: Answer, eta: float, rng: Generator) -> None:
    """Different queries with different tolerances each get their own answer."""
    problem = Problem.random(3, rng, skewed=True)
    cases = [*est.varied_cases(3, 0.1, eta, rng)]
    taus = [0.2, 0.05, 0.002, 0.1, 0.002, 0.002, 0.002, 0.002]
    asked = list(zip([case.chi for case in cases[:4] * 2], taus, strict=True))
    # With epsilon below delta, a learner that is run at delta is not accurate enough.
    run = probes.Run(len(asked), min(taus), 0.005, eta, epsilon=0.004)
    probes.expect_survives(
        *(answer, reduction_of(answer), problem, lambda ask: [ask(*each) for each in asked], run),
        about="the learner asks with tolerances from 0.2 down to τ",
        blame=lambda miss: probes.ONE_TOLERANCE if miss.tau < taus[0] else UNEXPLAINED,
        rng=rng,
    )


def expect_union_bound(answer: Answer, queries: int, eta: float, rng: Generator) -> None:
    """All of many answers are right at once. A large delta makes the failures easy to count."""
    est.expect_does_the_job(answer, estimator_of(answer), rng)
    problem, run = Problem.random(1, rng), probes.Run(queries, 0.02, 0.5, eta)
    probes.expect_survives(
        *(answer, reduction_of(answer), problem, probes.repeating(problem, queries, run.tau), run),
        about="every query is a fair coin",
        blame=lambda miss: probes.shortfall(reduction_of(answer), problem, run, rng),
        rng=rng,
    )


def expect_fresh_samples(answer: Answer, k: int, eta: float, rng: Generator) -> None:
    """A query that is built from the earlier answers is still answered within tau."""
    est.expect_does_the_job(answer, estimator_of(answer), rng)
    problem, run = Problem.random(k, rng), probes.Run(1 << k, 0.01, 0.5, eta)
    probes.expect_survives(
        *(answer, reduction_of(answer), problem, probes.overfitting(problem, run.tau), run),
        about="the last query is built from the earlier answers",
        blame=lambda miss: (
            probes.REUSES_SAMPLE
            if miss.number == run.queries
            else probes.shortfall(reduction_of(answer), problem, run, rng)
        ),
        rng=rng,
    )


def expect_sample_budget(
    answer: Answer,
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
    est.expect_does_the_job(answer, estimator_of(answer), rng)
    noisy, reduces = is_noisy(answer), answer.task.endswith("_from_sq")

    def measure(
        tau: float = 0.1, delta: float = 0.05, eta: float = 0.1 * noisy, d: int = 2, m: int = 0
    ) -> Use:
        problem = Problem.random(1, rng, salt=d - 1)
        run = probes.Run((m or d) if reduces else 1, tau, delta, eta, epsilon=min(2 * tau, 0.5))
        chi = TableQuery(problem.agrees ^ [False, True])

        def call(examples: ExampleOracle) -> Any:
            if not reduces:
                return estimator_of(answer)(examples, est.Case(problem, chi, "", tau, delta, eta))
            script = probes.repeating(problem, run.queries, tau)
            probe = probes.Probe(problem, script, run.queries, tau, run.epsilon)
            return reduction_of(answer)(probe, examples, run.epsilon, delta, eta)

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
        corners.append({"m": most_queries, "delta": min(deltas)})
    expect_within_budget(answer, "examples", axes, measure, corners)


def expect_decomposes(answer: Answer, cases: Iterable[est.Case], rng: Generator) -> None:
    """f + g·y gives chi back, at every point and both labels, on any rows."""
    works_for_reals = False
    for case in cases:
        index = rng.integers(len(case.problem.points), size=3 * len(case.problem.points))
        index[: len(case.problem.points)] = rng.permutation(len(case.problem.points))
        x, chi = case.problem.points[index], case.chi.table[:, index].astype(np.float64)
        bools = works_for_reals and case.chi.table.dtype == np.bool_
        with on(f"d = {case.problem.d}; {case.about}."):
            try:
                f, g = _parts(answer(case.chi), x)
            except Failure as failure:
                if bools and failure.mistake is CRASH:
                    failure.mistake = BOOL_ARITHMETIC
                raise
            wrong = np.argwhere(~np.isclose([f - g, f + g], chi, rtol=0, atol=1e-6))
            for side, row in wrong[:1]:
                point, y = "".join(map(str, x[row].astype(int))), 2 * side - 1
                raise Failure(
                    f"At x = {point} and y = {y:+d}, χ is {chi[side, row]:.4g}. You have "
                    f"f = {f[row]:.4g} and g = {g[row]:.4g}, which give {f[row] + g[row] * y:.4g}.",
                    BOOL_ARITHMETIC if bools else _split_mistake(f, g, chi),
                )
        works_for_reals |= case.chi.table.dtype == np.float64


def _parts(pair: Any, x: Any) -> list[Any]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise wrong_type("a pair (f, g)", pair)
    for name, part in zip("fg", pair, strict=True):
        if not is_function(part):
            raise Failure(f"{name} should be a function, but is {kind_of(part)}.", WRONG_TYPE)
    try:
        return [values_of(p, n, x).astype(np.float64) for n, p in zip("fg", pair, strict=True)]
    except (QueryError, TypeError) as problem:
        raise Failure(str(problem), WRONG_TYPE) from None


def _split_mistake(f: Any, g: Any, chi: Any) -> Mistake:
    mended = [(g, f, SWAPPED), (f, -g, G_NEGATED)]
    mended += [(f / a, g / b, NOT_HALVED) for a, b in ((1, 2), (2, 1), (2, 2))]
    return next((m for f, g, m in mended if np.allclose([f - g, f + g], chi)), NO_IDENTITY)
