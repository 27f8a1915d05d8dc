"""The code behind the handout's experiment. It is given the student's functions."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from sqkit import (
    Conjunction,
    FiniteDistribution,
    Literal,
    Query,
    SimulatedOracle,
    StatOracle,
    error,
)


def error_against_tolerance(learn_conjunction: Any, d: int, epsilon: float) -> None:
    from sqkit import plots

    points = np.vstack([np.ones(d, dtype=bool), ~np.eye(d, dtype=bool)])
    targets = [Conjunction([]), Conjunction(Literal(i) for i in range(d))]

    def cheating(real: StatOracle, tolerance: float, chi: Query, tau: float) -> float:
        return real.query(chi, tolerance)

    def worst_error(tolerance: float, push: str) -> float:
        errors = []
        for mass in np.geomspace(epsilon / 20, 0.9, 12):
            star = FiniteDistribution(points, [1 - mass] + [mass / d] * d)
            for target in targets:
                real = StatOracle(target, star, push)
                cheat = SimulatedOracle(d, partial(cheating, real, tolerance))
                errors.append(error(learn_conjunction(cheat, epsilon), target, star))
        return max(errors)

    # A tolerance above the heavy point's mass would hide that point, and lower the error again.
    tolerances = np.geomspace(1e-4, 0.05, 14)
    curves = {push: [worst_error(t, push) for t in tolerances] for push in ["up", "down"]}
    (axes,) = plots.panels(f"Error against tolerance, d = {d}")
    for push, errors in curves.items():
        axes.semilogx(tolerances, errors, "o-", label=f"answers pushed {push}")
    axes.axhline(epsilon, color="black", linestyle="--", label="ε")
    axes.axvline(epsilon / (8 * d), color="grey", linestyle=":", label="θ")
    axes.set(xlabel="the oracle's real tolerance", ylabel="worst error")
    plots.show()
