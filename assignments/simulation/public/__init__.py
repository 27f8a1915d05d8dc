"""The tasks, and their public checks."""

from numpy.random import Generator

from sqkit.checking import SAMPLE_USAGE, Answer, Task
from sqkit.checking.budgets import Recorded
from sqkit.checking.estimators import expect_enough_examples, varied_cases

from . import claims
from .claims import BUDGET, CLEAN_QUERY, LEARNER, NOISE, NOISY_QUERY, PAC, QUERY, RCN
from .parts import expect_decomposes
from .streaks import expect_enough_at_the_corner

_LEARNERS = (
    " Here $M$ is `learner.max_queries(d, epsilon)`, and $\\tau$ is "
    "`learner.min_tolerance(d, epsilon)`."
)


def _budget(bound: str) -> str:
    return f"One call may draw {BUDGET} times the number of examples that {bound}."


estimate_query = Task("estimate_query", _budget("Hoeffding's inequality needs"), ranges=QUERY)
pac_from_sq = Task(
    "pac_from_sq",
    _budget("Hoeffding's inequality needs for all $M$ queries, with new examples for each")
    + _LEARNERS,
    ranges=QUERY + LEARNER,
)
decompose = Task("decompose", ranges=QUERY[-1:])
estimate_noisy_query = Task(
    "estimate_noisy_query",
    _budget("Hoeffding's inequality needs for a single corrected mean")
    + r" That leaves room to share $\tau$ and $\delta$ between two means.",
    ranges=QUERY + NOISE,
)
rcn_from_sq = Task(
    "rcn_from_sq",
    _budget("Hoeffding's inequality needs for $M$ corrected means, with new examples for each")
    + _LEARNERS,
    ranges=QUERY + NOISE + LEARNER,
)

_LIMIT = Recorded(__file__, "examples")
_SWEEPS = ([0.2, 0.05, 0.01], [0.01, 1e-4, 1e-10], [0.3, 0.4, 0.45], [2, 6, 20])


@estimate_query.check
def clean_estimates(answer: Answer, rng: Generator) -> None:
    """Estimates several kinds of query within tau."""
    claims.expect_estimates(answer, CLEAN_QUERY, [(2, 0.02, 0.0)], rng)


@estimate_query.check
def clean_confidence(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for a tiny delta, and for a large one."""
    expect_enough_examples(answer, CLEAN_QUERY.estimator(answer), [(0.05, 0.0), (0.001, 0.0)], rng)
    expect_enough_at_the_corner(answer, rng)


@estimate_query.check(kind=SAMPLE_USAGE)
def clean_usage(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget."""
    claims.expect_sample_budget(answer, CLEAN_QUERY, _LIMIT, *_SWEEPS, rng)


@pac_from_sq.check
def pac_answers(answer: Answer, rng: Generator) -> None:
    """Answers a learner's queries within their tolerances, and returns its hypothesis."""
    claims.expect_estimates(answer, PAC, [(2, 0.02, 0.0)], rng)
    claims.expect_own_tolerances(answer, PAC, 0.0, rng)


@pac_from_sq.check
def pac_many_queries(answer: Answer, rng: Generator) -> None:
    """Gets all of a learner's 100 queries right at once, and reaches a tiny delta."""
    expect_enough_examples(answer, PAC.estimator(answer), [(0.05, 0.0)], rng)
    claims.expect_union_bound(answer, PAC, 100, 0.0, rng)


@pac_from_sq.check
def pac_adaptive(answer: Answer, rng: Generator) -> None:
    """Answers a query that is built from the earlier answers."""
    claims.expect_fresh_samples(answer, PAC, 128, rng)


@pac_from_sq.check(kind=SAMPLE_USAGE)
def pac_usage(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget."""
    claims.expect_sample_budget(answer, PAC, _LIMIT, *_SWEEPS, rng)


@decompose.check
def parts_add_up(answer: Answer, rng: Generator) -> None:
    """Gives f and g with f + g·y = chi, for several kinds of query."""
    expect_decomposes(answer, varied_cases(2, 0.1, 0.0, rng), rng)


@estimate_noisy_query.check
def noisy_estimates(answer: Answer, rng: Generator) -> None:
    """Estimates the clean value of several kinds of query, on small and huge domains."""
    claims.expect_estimates(answer, NOISY_QUERY, [(2, 0.02, 0.2)], rng)
    claims.expect_large_domain(answer, NOISY_QUERY, rng)


@estimate_noisy_query.check
def noisy_confidence(answer: Answer, rng: Generator) -> None:
    """Draws enough examples for a tiny delta, at noise rates 0.4 and 0.45."""
    expect_enough_examples(answer, NOISY_QUERY.estimator(answer), [(0.05, 0.4), (0.002, 0.45)], rng)


@estimate_noisy_query.check(kind=SAMPLE_USAGE)
def noisy_usage(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget."""
    claims.expect_sample_budget(answer, NOISY_QUERY, _LIMIT, *_SWEEPS, rng)


@rcn_from_sq.check
def rcn_answers(answer: Answer, rng: Generator) -> None:
    """Answers a learner's queries within their tolerances, on small and huge domains."""
    claims.expect_estimates(answer, RCN, [(2, 0.02, 0.2)], rng)
    claims.expect_own_tolerances(answer, RCN, 0.2, rng)
    claims.expect_large_domain(answer, RCN, rng)


@rcn_from_sq.check
def rcn_many_queries(answer: Answer, rng: Generator) -> None:
    """Gets all of a learner's 100 queries right at once under noise, and reaches a tiny delta."""
    expect_enough_examples(answer, RCN.estimator(answer), [(0.05, 0.45)], rng)
    claims.expect_union_bound(answer, RCN, 100, 0.3, rng)


@rcn_from_sq.check
def rcn_adaptive(answer: Answer, rng: Generator) -> None:
    """Answers a query that is built from the earlier answers, under noise."""
    claims.expect_fresh_samples(answer, RCN, 128, rng)


@rcn_from_sq.check(kind=SAMPLE_USAGE)
def rcn_usage(answer: Answer, rng: Generator) -> None:
    """Keeps to the sample budget."""
    claims.expect_sample_budget(answer, RCN, _LIMIT, *_SWEEPS, rng)
