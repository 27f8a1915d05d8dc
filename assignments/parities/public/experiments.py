"""The code behind the handout's experiment. It is given the student's functions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sqkit import (
    Parity,
    PointFunction,
    SimulatedOracle,
    StatOracle,
    UniformDistribution,
    correlational,
)
from sqkit.fourier import nth_parity


def queries_against_d(parity_adversary: Any, sizes: Sequence[int], tau: float) -> None:
    from sqkit import plots

    def queries_needed(stat: StatOracle) -> int:
        def stands_out(phi: PointFunction) -> bool:
            return abs(stat.query(correlational(phi), tau) - 0.5) > tau

        def spread(parity: Parity) -> PointFunction:
            return lambda x: parity(x) * (-1) ** ((x[:, -4] & x[:, -3]) ^ (x[:, -2] & x[:, -1]))

        def search(numbers: range, test: Callable[[Parity], PointFunction]) -> int:
            """The last candidate needs no query."""
            found = (s for s in numbers[:-1] if stands_out(test(nth_parity(s, stat.d))))
            return next(found, numbers[-1])

        first = search(range(0, 2**stat.d, 16), spread)
        search(range(first, first + 16), lambda parity: parity)
        return stat.queries

    def honest(d: int) -> float:
        targets = [nth_parity(s, d) for s in np.random.default_rng(d).integers(2**d, size=8)]
        return sum(queries_needed(StatOracle(c, UniformDistribution(d))) for c in targets) / 8

    forced = [queries_needed(SimulatedOracle(d, parity_adversary(d)[0])) for d in sizes]
    most = math.ceil(1 / (4 * tau**2)) - 1
    (axes,) = plots.panels(f"Queries forced against d, τ = {tau}")
    axes.semilogy(sizes, forced, "o-", label="against your adversary")
    axes.semilogy(sizes, [honest(d) for d in sizes], "s-", label="against an honest oracle (mean)")
    bound = [math.ceil((2**d - 1) / most) for d in sizes]
    axes.semilogy(sizes, bound, "k--", label="lower bound for every learner")
    axes.semilogy(sizes, [d + 7 for d in sizes], ":", label="examples for elimination, δ = 0.01")
    axes.set(xlabel="d", ylabel="queries")
    plots.show()
