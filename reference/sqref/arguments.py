"""Checks on the oracles and learners that the library is handed. Look-alikes are welcome."""

from dataclasses import dataclass
from typing import Any

from sqkit import ArgumentError, validate


def _require(value: Any, what: str, parts: tuple[str, ...], advice: str) -> None:
    for part in parts:
        if not hasattr(value, part):
            raise ArgumentError(
                f"Expected {what}, but this {type(value).__name__} has no `{part}`. {advice}"
            )


def stat_dimension(stat: Any) -> int:
    """`stat.d`, if `stat` is a STAT oracle."""
    advice = "Pass a StatOracle, or learn from examples with pac_from_sq or rcn_from_sq."
    _require(stat, "a STAT oracle", ("query", "d"), advice)
    return validate.whole(stat.d, "stat.d", least=1)


def example_dimension(examples: Any) -> int:
    """`examples.d`, if `examples` is an example oracle."""
    _require(examples, "an example oracle", ("draw", "d"), "Pass an ExampleOracle.")
    return validate.whole(examples.d, "examples.d", least=1)


def require_learner(learner: Any) -> None:
    """Refuse anything that lacks an SQ learner's parts."""
    advice = (
        "Call a factory, as in conjunction_learner(), or wrap your own function as "
        "SQLearner(learn, max_queries, min_tolerance)."
    )
    _require(learner, "an SQ learner", ("max_queries", "min_tolerance", "__call__"), advice)


@dataclass(frozen=True)
class Promise:
    """What a learner promises of one run."""

    queries: int
    rounds: int
    tau: float


def limits_of(learner: Any, d: int, epsilon: float) -> Promise:
    """The limits that `learner` declares. Without `max_rounds`, each query is its own round."""
    require_learner(learner)
    d, epsilon = validate.whole(d, "d", least=1), validate.fraction(epsilon, "epsilon")
    queries = rounds = validate.whole(learner.max_queries(d, epsilon), "max_queries")
    if hasattr(learner, "max_rounds"):
        rounds = min(queries, validate.whole(learner.max_rounds(d, epsilon), "max_rounds"))
    tau = validate.tolerance(learner.min_tolerance(d, epsilon), "min_tolerance")
    return Promise(queries, rounds, tau)
