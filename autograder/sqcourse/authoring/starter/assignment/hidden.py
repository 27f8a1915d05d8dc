"""The checks that carry the points. `rng` comes from the course's private seed."""

from numpy.random import Generator

from sqkit.checking import Answer

from .public import expect_rate, positive_rate


@positive_rate.check(points=2)
def with_pushed_answers(answer: Answer, rng: Generator) -> None:
    """Stays within tau however the oracle errs."""
    for tau in (0.001, 0.1):
        expect_rate(answer, rng.uniform(0.1, 0.4), tau, "up")
        expect_rate(answer, rng.uniform(0.6, 0.9), tau, "down")
