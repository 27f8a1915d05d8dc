"""Examples drawn to learn a conjunction under noise: the lecture's method against sqref's.

Every count is read from the example oracle after a real run.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

import sqref
from sqkit import (
    Concept,
    Conjunction,
    ExampleOracle,
    FiniteDistribution,
    Literal,
    ProductDistribution,
    Query,
    SimulatedOracle,
    error,
)
from sqref import bounds


@dataclass(frozen=True)
class Setting:
    d: int = 20
    epsilon: float = 0.1
    delta: float = 0.05
    eta: float = 0.4


Method = Callable[[ExampleOracle, Setting], Concept]


def lecture(examples: ExampleOracle, at: Setting) -> Concept:
    """Significant and harmful literals, with fresh samples for f and for g·y of each query."""
    learner = sqref.lecture_conjunction_learner()
    parts = 2 * learner.max_queries(at.d, at.epsilon)

    def answer(chi: Query, tau: float) -> float:
        f, g = sqref.decompose(chi)
        first = examples.draw(bounds.clean_size(tau / 2, at.delta, parts))
        second = examples.draw(bounds.noisy_size(tau / 2, at.delta, at.eta, parts))
        correlation = second.mean(lambda x, y: g(x) * y) / bounds.signal(at.eta)
        return first.mean(lambda x, y: f(x)) + correlation

    return learner(SimulatedOracle(at.d, answer), at.epsilon)


def known(examples: ExampleOracle, at: Setting) -> Concept:
    return sqref.from_sq(sqref.conjunction_learner(), eta=at.eta)(examples, at.epsilon, at.delta)


def unknown(examples: ExampleOracle, at: Setting) -> Concept:
    learn = sqref.from_sq(sqref.conjunction_learner(), eta_max=at.eta)
    return learn(examples, at.epsilon, at.delta)


def run(method: Method, at: Setting, seed: int = 0) -> tuple[int, float]:
    """Examples drawn and exact error, on 256 points whose weights span orders of magnitude."""
    rng = np.random.default_rng(seed)
    points = ProductDistribution(np.full(at.d, 0.85)).rows(256, rng)
    distribution = FiniteDistribution(points, rng.random(256) ** 8)
    target = Conjunction(map(Literal, range(4)))
    examples = ExampleOracle(target, distribution, at.eta, rng)
    hypothesis = method(examples, at)
    return examples.drawn, error(hypothesis, target, distribution)


def compare(at: Setting, seeds: int = 20) -> bool:
    print(f"{at}, {seeds} problems")
    drawn, accurate = {}, True
    for method in (lecture, known, unknown):
        start = time.process_time()
        counts, errors = zip(*(run(method, at, seed) for seed in range(seeds)), strict=True)
        drawn[method], accurate = max(counts), accurate and max(errors) <= at.epsilon
        print(
            f"{method.__name__:8} {drawn[method]:9.3g} examples, "
            f"{drawn[lecture] / drawn[method]:7,.0f} times fewer, worst error {max(errors):.4f}, "
            f"{1e3 * (time.process_time() - start) / seeds:.1f} ms of CPU"
        )
    return accurate and drawn[lecture] >= 1000 * drawn[known]


def exponents(base: Setting) -> bool:
    # Name, its values, the setting for a value, and the theorems' exponents: lecture, then sqref.
    sweeps: list[tuple[str, list[float], Callable[[float], Setting], tuple[int, int]]] = [
        ("d", [8, 20, 50, 125], lambda v: replace(base, d=int(v)), (3, 2)),
        ("1/epsilon", [3, 10, 100, 1000], lambda v: replace(base, epsilon=1 / v), (2, 2)),
        ("1/s", [5, 20, 100, 500], lambda v: replace(base, eta=(1 - 1 / v) / 2), (2, 2)),
        ("ln(1/delta)", [70, 150, 300, 700], lambda v: replace(base, delta=np.exp(-v)), (1, 1)),
    ]
    print("\nFitted exponents (the theorem's, without its logarithm)")
    close = True
    for name, values, setting, theorems in sweeps:
        print(f"{name:12}", end="")
        for method, theorem in zip((lecture, known), theorems, strict=True):
            counts = [run(method, setting(value))[0] for value in values]
            slope = np.polyfit(np.log(values), np.log(counts), 1)[0]
            print(f"  {method.__name__} {slope:.2f} ({theorem})", end="")
            close &= bool(abs(slope - theorem) < 0.2)  # the factor ln(d/delta) adds about 0.13
        print()
    return close


if __name__ == "__main__":
    sys.exit(0 if all([compare(Setting()), exponents(Setting())]) else 1)
