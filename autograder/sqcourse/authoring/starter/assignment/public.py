"""The tasks, and the checks that students run. Students receive this file: keep answers out."""

from numpy.random import Generator

from sqkit import Conjunction, Literal, ProductDistribution, StatOracle
from sqkit.checking import Answer, Failure, Mistake, Task, expect_number, on

positive_rate = Task("positive_rate", limits=r"One query, and $0.001 \le \tau \le 0.1$.")

OFF = Mistake("off_by_more_than_tau", "How far may the oracle's answer be from the truth?")


def expect_rate(answer: Answer, rate: float, tau: float, answers: str) -> None:
    stat = StatOracle(
        Conjunction([Literal(0)]), ProductDistribution([rate]), answers, max_queries=1
    )
    with on(f"P[c(x) = +1] = {rate:.4f} and τ = {tau:g}. The oracle's answers: {answers}."):
        found = expect_number(answer(stat, tau))
        if abs(found - rate) > tau:
            raise Failure(f"You return {found:.4f}, which is off by more than τ.", OFF)


@positive_rate.check
def with_exact_answers(answer: Answer, rng: Generator) -> None:
    """Finds the rate from exact answers."""
    for rate in (0.25, 0.6):
        expect_rate(answer, rate, 0.01, "exact")
