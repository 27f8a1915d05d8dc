import math

import numpy as np

from sqcourse.authoring import right, wrong


def spaced(step, eta_max):
    return np.linspace(0, eta_max, math.ceil(eta_max / step) + 1)


@right
def midpoints(tau, eta_max):
    """The fewest guesses: the middles of equal cells."""
    count = max(1, math.ceil(2 * eta_max / (tau * (1 - 2 * eta_max))))
    return tuple((j + 0.5) * eta_max / count for j in range(count))


@right
def as_many_as_allowed(tau, eta_max):
    """An array, exactly at the limit."""
    return np.linspace(0, eta_max, int(2 + 4 * eta_max / (tau * (1 - 2 * eta_max))))


@right
def downwards(tau, eta_max):
    """A set, built by a loop from the top."""
    guesses, guess = {0}, eta_max
    while guess > 0:
        guesses.add(guess)
        guess -= tau * (1 - 2 * eta_max) / 2
    return guesses


@right
def past_the_end(tau, eta_max):
    """The last guess may lie above eta_max."""
    step = tau * (1 - 2 * eta_max) / 3
    return (j * step for j in range(math.ceil(eta_max / step) + 1))


@wrong(caught_by="additive_covers_every_rate", mistake="grid_too_coarse", misses="step_size")
def divides_by_the_signal(tau, eta_max):
    """Takes the step tau / (2·s0²) from some slides."""
    return spaced(tau / (2 * (1 - 2 * eta_max) ** 2), eta_max)


@wrong(caught_by="additive_covers_every_rate", mistake="too_coarse_near_half", misses="step_size")
def step_ignores_noise(tau, eta_max):
    """Leaves s0 out of the step."""
    return spaced(tau / 4, eta_max)


@wrong(caught_by="additive_covers_every_rate", mistake="grid_too_coarse", misses="step_size")
def step_in_s(tau, eta_max):
    """Forgets that eta moves half as fast as s."""
    return spaced(tau * (1 - 2 * eta_max), eta_max)


@wrong(caught_by="additive_covers_every_rate", mistake="misses_high_rates", edge=True)
def open_ended(tau, eta_max):
    """Stops up to a whole step short."""
    return np.arange(0, eta_max + 1e-12, tau * (1 - 2 * eta_max) / 2)


@wrong(caught_by="additive_covers_every_rate", mistake="empty_grid", edge=True)
def nothing_without_noise(tau, eta_max):
    """Has no guess when eta_max is 0."""
    return np.arange(0, eta_max, tau * (1 - 2 * eta_max) / 4)


@wrong(caught_by="additive_covers_every_rate", mistake="guess_out_of_range", edge=True)
def up_to_a_half(tau, eta_max):
    """Covers every rate, 1/2 included."""
    return spaced(tau * (1 - 2 * eta_max) / 2, 0.5)


@wrong(caught_by="additive_is_short", mistake="too_fast_in_noise", edge=True)
def signal_squared(tau, eta_max):
    """Takes the safe but needless step tau·s0²/4."""
    return spaced(tau * (1 - 2 * eta_max) ** 2 / 4, eta_max)


@wrong(caught_by="additive_is_short", mistake="grid_too_fine", edge=True)
def halves_twice(tau, eta_max):
    """Halves the reach where it could have doubled it."""
    return spaced(tau * (1 - 2 * eta_max) / 8, eta_max)
