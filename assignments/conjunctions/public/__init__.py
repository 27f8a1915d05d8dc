"""The tasks, and their public checks."""

from numpy.random import Generator

from sqkit.checking import QUERY_LIMITS, Answer, Task

from .claims import (
    LIMITS,
    RANGES,
    expect_accurate,
    expect_harmful,
    expect_significant,
    expect_within_limits,
)
from .instances import Stars, plain_instance

significant_literals = Task("significant_literals", LIMITS, ranges=RANGES)
harmful_literals = Task("harmful_literals", LIMITS, ranges=RANGES)
learn_conjunction = Task("learn_conjunction", LIMITS, ranges=RANGES)


@significant_literals.check
def significant_with_exact_answers(answer: Answer, rng: Generator) -> None:
    """Finds the significant literals of a small instance, given exact answers."""
    expect_significant(answer, [plain_instance()], ["exact"], rng)


@significant_literals.check
def significant_with_pushed_answers(answer: Answer, rng: Generator) -> None:
    """Respects the band when every answer is too high, or too low."""
    expect_significant(answer, [Stars(3, rng).band_edges(0.1)], ["up", "down"], rng)


@significant_literals.check(kind=QUERY_LIMITS)
def significant_on_a_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the limits on queries and tolerance."""
    expect_within_limits(answer, expect_significant, [2, 6, 20], [0.3, 0.1, 0.01], rng)


@harmful_literals.check
def harmful_with_exact_answers(answer: Answer, rng: Generator) -> None:
    """Finds the harmful literals of a small instance, given exact answers."""
    expect_harmful(answer, [plain_instance()], ["exact"], rng)


@harmful_literals.check
def harmful_with_pushed_answers(answer: Answer, rng: Generator) -> None:
    """Respects the band when every answer is too high, or too low."""
    expect_harmful(answer, [Stars(3, rng).band_edges(0.1)], ["up", "down"], rng)


@harmful_literals.check(kind=QUERY_LIMITS)
def harmful_on_a_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the limits on queries and tolerance."""
    expect_within_limits(answer, expect_harmful, [2, 6, 20], [0.3, 0.1, 0.01], rng)


@learn_conjunction.check
def learns_with_exact_answers(answer: Answer, rng: Generator) -> None:
    """Learns small targets, given exact answers."""
    stars = Stars(4, rng)
    instances = [plain_instance(), *(stars.skewed(size, 0.1) for size in (0, 2, 4))]
    expect_accurate(answer, instances, ["exact"], rng)


@learn_conjunction.check
def learns_with_pushed_answers(answer: Answer, rng: Generator) -> None:
    """Stays within epsilon when many literals each matter a little, and answers are pushed."""
    stars = Stars(12, rng)
    instances = [stars.spread(in_target, 0.1) for in_target in (False, True)]
    expect_accurate(answer, instances, ["up", "down"], rng)


@learn_conjunction.check(kind=QUERY_LIMITS)
def learns_on_a_budget(answer: Answer, rng: Generator) -> None:
    """Keeps to the limits on queries and tolerance."""
    expect_within_limits(answer, expect_accurate, [2, 6, 20], [0.3, 0.1, 0.01], rng)
