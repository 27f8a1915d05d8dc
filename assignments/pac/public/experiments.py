"""The code behind the handout's experiments. It is given the student's functions."""

from __future__ import annotations

from time import process_time
from timeit import repeat
from typing import Any

import numpy as np

from sqkit import (
    DNF,
    Concept,
    Conjunction,
    Distribution,
    ExampleOracle,
    FiniteDistribution,
    Literal,
    Rectangle,
    Sample,
    UniformDistribution,
    error,
)
from sqkit.dnf_search import search_three_term_dnf


def one_flipped_label(eliminate: Any, tightest_rectangle: Any, runs: int, bits: int) -> None:
    from sqkit import plots

    rng, cube = np.random.default_rng(0), UniformDistribution(2 * bits)
    term = Conjunction([Literal(0), ~Literal(3), Literal(7)])
    box = Rectangle([2**bits // 4] * 2, [5 * 2**bits // 8] * 2, bits)
    learners = [(term, eliminate), (box, lambda sample: tightest_rectangle(sample, bits))]

    def clean_and_flipped(target: Concept, m: int) -> tuple[Sample, Sample]:
        x, y = ExampleOracle(target, cube, rng=rng).draw(m).rows()
        spoilt = y.copy()
        spoilt[rng.choice(np.flatnonzero(y == -1))] = 1
        return Sample(x, y), Sample(x, spoilt)

    sizes = [20, 50, 100, 300, 1000, 3000, 10000]
    panels = plots.panels("Elimination", "The tightest rectangle")
    for axes, (target, learn) in zip(panels, learners, strict=True):
        errors = [
            [[error(learn(s), target, cube) for s in clean_and_flipped(target, m)] for m in sizes]
            for _ in range(runs)
        ]
        clean, flipped = np.mean(errors, axis=0).T
        axes.semilogx(sizes, clean, "o-", label="every label right")
        axes.semilogx(sizes, flipped, "o-", label="one label flipped")
        axes.set(xlabel="examples", ylabel="mean error")
    plots.show()


def proper_against_improper(
    learn_kcnf: Any, three_term_sizes: Any, epsilon: float, delta: float, runs: int
) -> None:
    from sqkit import plots

    rng = np.random.default_rng(0)
    target = DNF([[Literal(i), ~Literal(i + 1)] for i in (0, 2, 4)])

    def proper(distribution: Distribution) -> Any:
        m = three_term_sizes(distribution.d, epsilon, delta)[0]
        return search_three_term_dnf(ExampleOracle(target, distribution, rng=rng).draw(m))

    def improper(distribution: Distribution) -> Any:
        return learn_kcnf(ExampleOracle(target, distribution, rng=rng), 3, epsilon, delta)

    def seconds(learn: Any, d: int) -> float:
        cube = UniformDistribution(d)
        return min(repeat(lambda: learn(cube), timer=process_time, repeat=runs, number=1))

    def errors_from(m: int) -> list[float]:
        cube = UniformDistribution(9)
        few = ExampleOracle(target, cube, rng=rng).draw(m)
        found = search_three_term_dnf(few), improper(FiniteDistribution(few.points))
        return [error(each, target, cube) for each in found]

    small, large, sizes = range(6, 13), range(6, 41, 2), [15, 30, 60, 120, 240, 480]
    errors = np.mean([[errors_from(m) for m in sizes] for _ in range(runs)], axis=0)
    time, bound, measured = plots.panels("Time", "Occam's sample size", "Measured error, d = 9")
    for i, learn in enumerate([proper, improper]):
        name = learn.__name__
        time.semilogy(small, [seconds(learn, d) for d in small], "o-", label=name)
        bound.semilogy(large, [three_term_sizes(d, epsilon, delta)[i] for d in large], label=name)
        measured.semilogx(sizes, errors[:, i], "o-", label=name)
    time.set(xlabel="d", ylabel="seconds")
    bound.set(xlabel="d", ylabel="examples")
    measured.set(xlabel="examples", ylabel="mean error")
    plots.show()
