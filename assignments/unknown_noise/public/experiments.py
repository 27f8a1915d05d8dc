"""The code behind the handout's experiment. It is given the student's functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from sqkit import (
    ExampleOracle,
    Rectangle,
    SimulatedOracle,
    UniformDistribution,
    error,
    threshold_learner,
)


def error_against_guess(
    estimate_with_guess: Any,
    additive_grid: Any,
    noise_grid: Any,
    epsilon: float,
    rates: Sequence[float],
    d: int,
) -> None:
    from sqkit import plots

    learner, uniform = threshold_learner(), UniformDistribution(d)
    target = Rectangle([2**d // 2], [2**d - 1], bits=d)

    def error_with(guess: float, eta: float) -> float:
        examples = ExampleOracle(target, uniform, eta, rng=0)
        stat = SimulatedOracle(
            d, lambda chi, tau: estimate_with_guess(examples, chi, tau, 0.001, guess)
        )
        return error(learner(stat, epsilon), target, uniform)

    guesses, bounds = np.linspace(0, 0.49, 99), 0.5 - np.geomspace(0.4, 0.01, 12)
    tau = learner.min_tolerance(d, epsilon)
    curves = {eta: [error_with(guess, eta) for guess in guesses] for eta in rates}
    sizes = {
        grid.__name__: [len(list(grid(tau, eta_max))) for eta_max in bounds]
        for grid in (additive_grid, noise_grid)
    }
    left, right = plots.panels("Error against the guessed rate", f"Grid sizes, τ = {tau:g}")
    for eta, errors in curves.items():
        (line,) = left.plot(guesses, errors, label=f"η = {eta}")
        left.axvline(eta, color=line.get_color(), linestyle=":")
    left.axhline(epsilon, color="black", linestyle="--", label="ε")
    left.set(xlabel="the guess η′", ylabel="error", ylim=(-0.02, 0.75))
    for name, lengths in sizes.items():
        right.loglog(1 / (1 - 2 * bounds), lengths, "o-", label=name)
    right.set(xlabel="1/s₀", ylabel="guesses")
    plots.show()
