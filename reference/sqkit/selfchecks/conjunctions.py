"""The tasks of `conjunctions`, and their public checks."""

from numpy.random import Generator

from sqkit.checking import QUERY_LIMITS, Answer, Task, check
from sqkit.selfchecks.conjunctions_claims import (
    LIMITS,
    expect_accurate,
    expect_band,
    expect_within_limits,
)
from sqkit.selfchecks.conjunctions_instances import Stars, plain_instance

TASKS = [
    Task("significant_literals", LIMITS),
    Task("harmful_literals", LIMITS),
    Task("learn_conjunction", LIMITS),
]


@check(task="significant_literals")
def significant_with_exact_answers(answer: Answer, rng: Generator) -> None:
    """Finds the significant literals of a small instance, given exact answers."""
    expect_band(answer, [plain_instance()], ["exact"], rng)


@check(task="significant_literals")
def significant_with_pushed_answers(answer: Answer, rng: Generator) -> None:
    """Respects the band when every answer is too high, or too low."""
    expect_band(answer, [Stars(3, rng).band_edges(0.1)], ["up", "down"], rng)


@check(task="significant_literals", kind=QUERY_LIMITS)
def significant_on_a_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the limits on queries and tolerance."""
    expect_within_limits(answer, [2, 6, 20], [0.3, 0.1, 0.01], rng)


@check(task="harmful_literals")
def harmful_with_exact_answers(answer: Answer, rng: Generator) -> None:
    """Finds the harmful literals of a small instance, given exact answers."""
    expect_band(answer, [plain_instance()], ["exact"], rng)


@check(task="harmful_literals")
def harmful_with_pushed_answers(answer: Answer, rng: Generator) -> None:
    """Respects the band when every answer is too high, or too low."""
    expect_band(answer, [Stars(3, rng).band_edges(0.1)], ["up", "down"], rng)


@check(task="harmful_literals", kind=QUERY_LIMITS)
def harmful_on_a_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the limits on queries and tolerance."""
    expect_within_limits(answer, [2, 6, 20], [0.3, 0.1, 0.01], rng)


@check(task="learn_conjunction")
def learns_with_exact_answers(answer: Answer, rng: Generator) -> None:
    """Learns small targets, given exact answers."""
    stars = Stars(4, rng)
    instances = [plain_instance(), *(stars.skewed(size, 0.1) for size in (0, 2, 4))]
    expect_accurate(answer, instances, ["exact"], rng)


@check(task="learn_conjunction")
def learns_with_pushed_answers(answer: Answer, rng: Generator) -> None:
    """Stays within epsilon when many literals each matter a little, and answers are pushed."""
    stars = Stars(12, rng)
    instances = [stars.spread(in_target, 0.1) for in_target in (False, True)]
    expect_accurate(answer, instances, ["up", "down"], rng)


@check(task="learn_conjunction", kind=QUERY_LIMITS)
def learns_on_a_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the limits on queries and tolerance."""
    expect_within_limits(answer, [2, 6, 20], [0.3, 0.1, 0.01], rng)
