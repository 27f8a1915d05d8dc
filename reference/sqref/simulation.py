"""STAT oracles made of examples, and the reductions for a known noise rate."""

from collections.abc import Callable

from sqkit import (
    Concept,
    ExampleOracle,
    LimitError,
    QueryBatch,
    Sample,
    SimulatedOracle,
    SQLearner,
    validate,
)
from sqkit.arrays import Floats
from sqref import bounds
from sqref.arguments import Promise, example_dimension, limits_of
from sqref.estimates import corrected_means


def oracle_on_samples(
    d: int, limits: Promise, eta: float, sample_for: Callable[[int, float], Sample]
) -> SimulatedOracle:
    """An oracle that answers round r, asked with tau, from `sample_for(r, tau)`.

    A round is one call of `query` or `query_many`. Its queries are fixed before its sample is
    seen, so they may share it. Later ones may depend on that sample, so they need another.
    """
    rounds = 0

    def answer_many(batch: QueryBatch, tau: float) -> Floats:
        nonlocal rounds
        if rounds == limits.rounds:
            raise LimitError(
                f"The learner declared max_rounds = {limits.rounds} and has asked for more. "
                "Each call of query or query_many is one round."
            )
        rounds += 1
        return corrected_means(batch, sample_for(rounds - 1, tau), eta)

    return SimulatedOracle(
        d,
        lambda chi, tau: float(answer_many(QueryBatch([chi]), tau)[0]),
        answer_many=answer_many,
        max_queries=limits.queries,
        min_tolerance=limits.tau or None,
    )


def _simulate(
    examples: ExampleOracle, limits: Promise, delta: float, eta: float
) -> SimulatedOracle:
    delta, eta = validate.fraction(delta, "delta"), validate.noise_rate(eta)

    def fresh(_round: int, tau: float) -> Sample:
        return examples.draw(bounds.noisy_size(tau, delta, eta, limits.queries))

    return oracle_on_samples(example_dimension(examples), limits, eta, fresh)


def simulate(
    examples: ExampleOracle, max_queries: int, delta: float, eta: float = 0.0
) -> SimulatedOracle:
    """A STAT oracle whose answers are all within tolerance with probability at least 1 - delta."""
    most = validate.whole(max_queries, "max_queries")
    return _simulate(examples, Promise(queries=most, rounds=most, tau=0.0), delta, eta)


def pac_from_sq(
    learner: SQLearner, examples: ExampleOracle, epsilon: float, delta: float
) -> Concept:
    """The learner's hypothesis from clean examples: error ≤ epsilon with chance ≥ 1 - delta."""
    return rcn_from_sq(learner, examples, epsilon, delta, 0.0)


def rcn_from_sq(
    learner: SQLearner, examples: ExampleOracle, epsilon: float, delta: float, eta: float
) -> Concept:
    """As `pac_from_sq`, from examples whose labels are flipped at the known rate eta."""
    limits = limits_of(learner, example_dimension(examples), epsilon)
    return learner(_simulate(examples, limits, delta, eta), epsilon)
