"""Guesses of an unknown noise rate, one of which is close enough."""

import math

from sqkit import ArgumentError, validate
from sqref.bounds import signal

MAX_GUESSES = 10**7
"""A longer grid would take gigabytes, and a learner run for each guess would take days."""

_INSIDE = 1 - 1e-6
"""Grids are this much finer than they need be, so that rounding leaves no rate uncovered."""


def _count(length: float, step: float) -> int:
    if length > step * MAX_GUESSES:
        raise ArgumentError(
            f"The grid would have more than {MAX_GUESSES:,} guesses. "
            "Use a larger tau or a smaller eta_max."
        )
    return max(1, math.ceil(length / step)) if length else 1


def additive_grid(tau: float, eta_max: float) -> list[float]:
    """Evenly spaced guesses: every eta in [0, eta_max] is within tau·s₀/4 of one."""
    eta_max = validate.noise_rate(eta_max, "eta_max")
    reach = _INSIDE * validate.tolerance(tau) * signal(eta_max) / 4
    count = _count(eta_max, 2 * reach)
    return [eta_max * (j + 0.5) / count for j in range(count)]


def noise_grid(tau: float, eta_max: float) -> list[float]:
    """Guesses with geometric s′: for every eta in [0, eta_max], one has |s/s′ - 1| ≤ tau/2."""
    eta_max = validate.noise_rate(eta_max, "eta_max")
    slack = _INSIDE * min(validate.tolerance(tau) / 2, 1.0)
    # Guess j serves s from r^(j+1) to r^j, where r = (1 - slack) / (1 + slack) = exp(-step).
    step = 2 * math.atanh(slack)
    count = _count(-math.log(signal(eta_max)), step)
    return [min((1 - math.exp(-j * step) / (1 + slack)) / 2, eta_max) for j in range(count)]
