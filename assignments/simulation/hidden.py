"""The hidden checks, which carry the points."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

import sqref
from sqkit import (
    Concept,
    Conjunction,
    ExampleOracle,
    FiniteDistribution,
    Literal,
    Rectangle,
    SQLearner,
    StatOracle,
    TableQuery,
    all_points,
    threshold_learner,
)
from sqkit.checking import SAMPLE_USAGE, Answer, Failure, Mistake, diagnosed
from sqkit.checking.adversaries import (
    awkward_cases,
    corner_cases,
    expect_rare_events_seen,
    expect_short_draw_weighed,
)
from sqkit.checking.estimators import (
    expect_enough_examples,
    expect_enough_for_ordinary_values,
    expect_sure_of_a_coin,
    expect_within_tau,
    mistake_on,
    varied_cases,
)
from sqkit.checking.evidence import expect_reliable
from sqkit.checking.expect import on, predictions
from sqkit.checking.probes import require_dimension
from sqkit.checking.usage import SLACK

from .public import (
    claims,
    decompose,
    estimate_noisy_query,
    estimate_query,
    pac_from_sq,
    rcn_from_sq,
)
from .public.claims import CLEAN_QUERY, MOST_QUERIES, NOISY_QUERY, PAC, RCN, Form
from .public.parts import NO_IDENTITY, SPECIAL_PATH, expect_decomposes, expect_one_row
from .public.streaks import expect_enough_at_the_corner

_SWEEPS = (
    [0.3, 0.05, 0.007, 0.001],
    [1e-2, 1e-5, 1e-12, 1e-30],
    [0.25, 0.4, 0.47, 0.49],
    [1, 4, 12, claims.LARGEST_D],
)

_FEW = [1, 4, 12]  # enough to fit an exponent in M, beside the longest run

_REAL_LEARNER = Mistake(
    "fails_real_learner",
    "Run threshold_learner() through your reduction, and compare each of your answers with an "
    "exact StatOracle's.",
)


def budget(tau: float, delta: float, eta: float, queries: int) -> float:
    """The most examples that one call may draw."""
    each = math.log(2 * queries / delta) / (2 * (tau * (1 - 2 * eta)) ** 2)
    return claims.BUDGET * queries * each


def _expect_learns(
    answer: Answer,
    form: Form,
    name: str,
    real: SQLearner,
    target: Concept,
    d: int,
    eta: float,
    rng: Generator,
) -> None:
    epsilon, delta, points = 0.02, 1e-4, all_points(d)
    weights = rng.uniform(1, 3, len(points))
    weights /= weights.sum()

    def learn(stat: StatOracle, accuracy: float) -> Concept:
        require_dimension(stat, d)
        return real(stat, accuracy)

    def trial() -> None:
        # A batch reaches the student's oracle one query at a time, so each query is a round.
        learner = SQLearner(learn, real.max_queries, real.min_tolerance)
        examples = ExampleOracle(target, FiniteDistribution(points, weights), eta, rng)
        noise = f", η = {eta:g}" if eta else ""
        with on(f"d = {d}, ε = {epsilon:g}, δ = {delta:g}{noise}; {name}, the target is {target}."):
            hypothesis = form.reduction(answer)(learner, examples, epsilon, delta, eta)
            error = float(weights @ (predictions(hypothesis, points) != target(points)))
            if error > epsilon * SLACK:
                raise Failure(f"Your hypothesis has error {error:.3f}, which is more than ε.")

    def mistake(_: Failure) -> Mistake | None:
        return mistake_on(form.estimator(answer), next(varied_cases(2, 0.01, eta, rng)), rng)

    with diagnosed(mistake, otherwise=_REAL_LEARNER):
        expect_reliable(answer, trial, delta)


def _expect_real_learners(answer: Answer, form: Form, eta: float, rng: Generator) -> None:
    """One learner that asks all its queries at once, and one that asks each after the last."""
    two = Conjunction(Literal(int(i), bool(rng.integers(2))) for i in rng.permutation(4)[:2])
    _expect_learns(
        answer, form, "a learner of conjunctions", sqref.conjunction_learner(), two, 4, eta, rng
    )
    above = Rectangle([int(rng.integers(20, 44))], [63], bits=6)
    _expect_learns(answer, form, "threshold_learner()", threshold_learner(), above, 6, eta, rng)


@estimate_query.check(points=2)
def estimates_within_tau(answer: Answer, rng: Generator) -> None:
    """Estimates every kind of query within tau, on skewed and on huge domains."""
    claims.expect_estimates(answer, CLEAN_QUERY, [(1, 0.05, 0.0), (4, 0.001, 0.0)], rng)
    claims.expect_large_domain(answer, CLEAN_QUERY, rng)
    claims.expect_everywhere(answer, CLEAN_QUERY, estimate_query.ranges, rng)


@estimate_query.check(points=1)
def draws_enough_for_delta(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for δ near 1/2, and for δ = 10⁻³⁰."""
    expect_enough_examples(answer, CLEAN_QUERY.estimator(answer), [(0.1, 0.0), (0.001, 0.0)], rng)
    expect_enough_at_the_corner(answer, rng)
    expect_sure_of_a_coin(answer, CLEAN_QUERY.estimator(answer), 0.0, rng)
    expect_rare_events_seen(answer, CLEAN_QUERY.estimator(answer), 0.001, rng)
    expect_short_draw_weighed(answer, CLEAN_QUERY.estimator(answer), 0.0, rng)


@estimate_query.check(kind=SAMPLE_USAGE, points=1)
def estimate_within_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget as 1/tau, ln(1/delta) and d grow."""
    claims.expect_sample_budget(answer, CLEAN_QUERY, budget, *_SWEEPS, rng)


@pac_from_sq.check(points=2)
def pac_serves_any_learner(answer: Answer, rng: Generator) -> None:
    """Answers each query within its own tolerance, and returns the learner's hypothesis."""
    claims.expect_estimates(answer, PAC, [(3, 0.005, 0.0)], rng)
    claims.expect_own_tolerances(answer, PAC, 0.0, rng)
    claims.expect_large_domain(answer, PAC, rng)
    claims.expect_everywhere(answer, PAC, pac_from_sq.ranges, rng)


@pac_from_sq.check(points=1)
def pac_fails_at_most_delta(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for δ = 10⁻³⁰, and for hundreds of queries at once."""
    expect_enough_examples(answer, PAC.estimator(answer), [(0.01, 0.0), (0.001, 0.0)], rng)
    claims.expect_enough_in_a_long_run(answer, PAC, 0.0, rng)
    expect_rare_events_seen(answer, PAC.estimator(answer), 0.001, rng)
    expect_sure_of_a_coin(answer, PAC.estimator(answer), 0.0, rng)
    claims.expect_union_bound(answer, PAC, MOST_QUERIES, 0.0, rng)


@pac_from_sq.check(points=1)
def pac_survives_adaptive_queries(answer: Answer, rng: Generator) -> None:
    """Stays right when the learner builds a query from the earlier answers."""
    claims.expect_fresh_samples(answer, PAC, MOST_QUERIES, rng)


@pac_from_sq.check(points=1)
def pac_runs_real_learners(answer: Answer, rng: Generator) -> None:
    """Learns conjunctions and thresholds through real SQ learners."""
    _expect_real_learners(answer, PAC, 0.0, rng)


@pac_from_sq.check(kind=SAMPLE_USAGE, points=1)
def pac_within_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget as M, 1/tau and ln(1/delta) grow."""
    claims.expect_sample_budget(
        answer, PAC, budget, *_SWEEPS[:3], _FEW, rng, most_queries=MOST_QUERIES
    )


@decompose.check(points=2)
def decomposes_every_query(answer: Answer, rng: Generator) -> None:
    """Gives f and g with f + g·y = chi, whether chi returns reals, bools or integers."""
    for d in (1, 5):
        expect_decomposes(answer, varied_cases(d, 0.1, 0.0, rng), rng)
    wide = corner_cases([{"d": claims.LARGEST_D, "tau": 0.1, "delta": 0.1}], rng)
    plain = next(varied_cases(1, 0.1, 0.0, rng))
    faint = TableQuery(0.9 + 3e-6 * np.array([[-1, -1], [1, 1]]))
    barely = replace(plain, chi=faint, about="χ barely depends on the label")
    with diagnosed(SPECIAL_PATH, refining=[NO_IDENTITY]):
        expect_decomposes(answer, [*wide, *awkward_cases(0.1, 0.0, rng), barely], rng)
        expect_decomposes(answer, [plain], rng, copies=2_503)
    expect_one_row(answer, plain)


@estimate_noisy_query.check(points=2)
def recovers_the_clean_value(answer: Answer, rng: Generator) -> None:
    """Estimates the clean value of every kind of query, from no noise up to eta = 0.49."""
    claims.expect_estimates(
        answer, NOISY_QUERY, [(1, 0.05, 0.0), (2, 0.01, 0.2), (4, 0.001, 0.49)], rng
    )
    claims.expect_everywhere(answer, NOISY_QUERY, estimate_noisy_query.ranges, rng)


@estimate_noisy_query.check(points=1)
def needs_no_repeated_points(answer: Answer, rng: Generator) -> None:
    """Corrects for noise on a domain so large that points do not repeat."""
    claims.expect_large_domain(answer, NOISY_QUERY, rng)
    claims.expect_estimates(answer, NOISY_QUERY, [(2, 0.05, 0.1)], rng)


@estimate_noisy_query.check(points=2)
def draws_enough_under_noise(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for δ = 10⁻³⁰, up to η = 0.49."""
    expect_enough_examples(
        answer, NOISY_QUERY.estimator(answer), [(0.1, 0.0), (0.02, 0.25), (0.001, 0.49)], rng
    )
    expect_rare_events_seen(answer, NOISY_QUERY.estimator(answer), 0.001, rng)
    expect_short_draw_weighed(answer, NOISY_QUERY.estimator(answer), 0.1, rng)
    for eta in (0.0, 0.02, 0.45):
        expect_sure_of_a_coin(answer, NOISY_QUERY.estimator(answer), eta, rng)


@estimate_noisy_query.check(kind=SAMPLE_USAGE, points=1)
def noisy_estimate_within_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget as 1/tau, ln(1/delta), d and the noise grow."""
    claims.expect_sample_budget(answer, NOISY_QUERY, budget, *_SWEEPS, rng)


@rcn_from_sq.check(points=2)
def rcn_serves_any_learner(answer: Answer, rng: Generator) -> None:
    """Answers each query within its own tolerance under noise, and returns the hypothesis."""
    claims.expect_estimates(answer, RCN, [(3, 0.005, 0.3)], rng)
    claims.expect_own_tolerances(answer, RCN, 0.45, rng)
    claims.expect_large_domain(answer, RCN, rng)
    claims.expect_everywhere(answer, RCN, rcn_from_sq.ranges, rng)


@rcn_from_sq.check(points=1)
def rcn_fails_at_most_delta(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for δ = 10⁻³⁰, and for hundreds of queries at once."""
    expect_enough_examples(answer, RCN.estimator(answer), [(0.01, 0.0), (0.001, 0.49)], rng)
    claims.expect_enough_in_a_long_run(answer, RCN, 0.49, rng)
    expect_rare_events_seen(answer, RCN.estimator(answer), 0.001, rng)
    expect_sure_of_a_coin(answer, RCN.estimator(answer), 0.3, rng)
    claims.expect_union_bound(answer, RCN, MOST_QUERIES, 0.4, rng)


@rcn_from_sq.check(points=1)
def rcn_survives_adaptive_queries(answer: Answer, rng: Generator) -> None:
    """Stays right when the learner builds a query from the earlier answers."""
    claims.expect_fresh_samples(answer, RCN, MOST_QUERIES, rng)


@rcn_from_sq.check(points=1)
def rcn_runs_real_learners(answer: Answer, rng: Generator) -> None:
    """Learns conjunctions and thresholds through real SQ learners, at noise rate 0.45."""
    _expect_real_learners(answer, RCN, 0.45, rng)


@rcn_from_sq.check(kind=SAMPLE_USAGE, points=1)
def rcn_within_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget as M, 1/tau, ln(1/delta) and the noise grow."""
    claims.expect_sample_budget(
        answer, RCN, budget, *_SWEEPS[:3], _FEW, rng, most_queries=MOST_QUERIES
    )


_FORMS = {
    "estimate_query": CLEAN_QUERY,
    "pac_from_sq": PAC,
    "estimate_noisy_query": NOISY_QUERY,
    "rcn_from_sq": RCN,
}


def _expect_plain_estimate(answer: Answer, rng: Generator) -> None:
    form = _FORMS[answer.task]
    cases = list(varied_cases(2, 0.03, 0.25 * form.noisy, rng))
    expect_within_tau(answer, form.estimator(answer), [cases[0], cases[4]], rng)


@estimate_query.idea
@pac_from_sq.idea
def average(answer: Answer, rng: Generator) -> None:
    """It answers a query with its average over examples."""
    _expect_plain_estimate(answer, rng)


@estimate_noisy_query.idea
@rcn_from_sq.idea
def noise_correction(answer: Answer, rng: Generator) -> None:
    """It undoes the noise in the part of a query that depends on the label."""
    _expect_plain_estimate(answer, rng)
    claims.expect_large_domain(answer, _FORMS[answer.task], rng)


@estimate_query.idea
@pac_from_sq.idea
@estimate_noisy_query.idea
@rcn_from_sq.idea
def enough_examples(answer: Answer, rng: Generator) -> None:
    """It draws the sample that Hoeffding's inequality asks for."""
    form = _FORMS[answer.task]
    expect_enough_for_ordinary_values(answer, form.estimator(answer), 0.43 * form.noisy, rng)


@pac_from_sq.idea
@rcn_from_sq.idea
def union_bound(answer: Answer, rng: Generator) -> None:
    """It shares δ among the queries, by a union bound."""
    form = _FORMS[answer.task]
    claims.expect_union_bound(answer, form, MOST_QUERIES, 0.4 * form.noisy, rng)


@pac_from_sq.idea
@rcn_from_sq.idea
def fresh_samples(answer: Answer, rng: Generator) -> None:
    """It uses fresh examples for a query that may depend on earlier answers."""
    claims.expect_no_reuse(answer, _FORMS[answer.task], MOST_QUERIES, rng)


@decompose.idea
def two_labels(answer: Answer, rng: Generator) -> None:
    """It solves for f and g from the query's values at both labels."""
    expect_decomposes(answer, [next(varied_cases(3, 0.1, 0.0, rng))], rng)
