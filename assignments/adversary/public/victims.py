"""The programs to break. Each has one flaw."""

import math
from collections.abc import Callable

from sqkit import Conjunction, ExampleOracle, Literal, Query, StatOracle, all_literals

Simulator = Callable[[Query], float]


def harm(literal: Literal) -> Query:
    return lambda x, y: ~literal(x) & (y == 1)


def falsity(literal: Literal) -> Query:
    return lambda x, y: ~literal(x)


def averaging(stat: StatOracle, epsilon: float, repeats: int) -> Conjunction:
    theta = epsilon / (4 * stat.d)
    tau = theta * math.sqrt(repeats)  # averaging shrinks an error by sqrt(repeats)
    kept = []
    for literal in all_literals(stat.d):
        answers = [stat.query(harm(literal), tau) for _ in range(repeats)]
        if sum(answers) / repeats <= theta:
            kept.append(literal)
    return Conjunction(kept)


def loose_tolerance(stat: StatOracle, epsilon: float, share: float) -> Conjunction:
    tau = share * epsilon  # so no literal that is kept does much harm
    kept = []
    for literal in all_literals(stat.d):
        if stat.query(harm(literal), tau) <= tau:
            kept.append(literal)
    return Conjunction(kept)


def conditional(stat: StatOracle, epsilon: float, share: float) -> Conjunction:
    tau = epsilon / (8 * stat.d)
    kept = []
    for literal in all_literals(stat.d):
        false = stat.query(falsity(literal), tau)
        # Keep it if P[positive | it is false] is small.
        if stat.query(harm(literal), tau) <= share * epsilon / stat.d * false:
            kept.append(literal)
    return Conjunction(kept)


def no_union_bound(examples: ExampleOracle, tau: float, delta: float, queries: int) -> Simulator:
    size = math.ceil(math.log(2 / delta) / (2 * tau**2))
    return lambda chi: examples.draw(size).mean(chi)


def reused_sample(examples: ExampleOracle, tau: float, delta: float, queries: int) -> Simulator:
    sample = examples.draw(math.ceil(math.log(2 * queries / delta) / (2 * tau**2)))
    return lambda chi: sample.mean(chi)


def wrong_rate(examples: ExampleOracle, chi: Query, tau: float, guess: float) -> float:
    s = 1 - 2 * guess
    sample = examples.draw(math.ceil(math.log(2 / 0.001) / (2 * (tau * s) ** 2)))
    seen, flipped = sample.mean(chi), sample.mean(lambda x, y: chi(x, -y))
    estimate = (seen + flipped) / 2 + (seen - flipped) / (2 * s)
    return min(max(estimate, 0.0), 1.0)
