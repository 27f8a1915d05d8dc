import math

import numpy as np

from sqcourse.authoring import right, wrong


def ratio_and_steps(slack, eta_max):
    ratio = (1 - slack) / (1 + slack)
    return ratio, math.log(1 - 2 * eta_max) / math.log(ratio)


@right
def greedy(tau, eta_max):
    """Each guess is as high as it can be while it serves the lowest rate left."""
    guesses, top = [], 1.0
    while not guesses or top > 1 - 2 * eta_max:
        s = top / (1 + tau / 2)
        guesses.append((1 - s) / 2)
        top = s * (1 - tau / 2)
    return guesses


@right
def as_many_as_allowed(tau, eta_max):
    """An array, exactly at the limit."""
    s = 1 - 2 * eta_max
    return (1 - np.geomspace(1, s, int(2 + 4 / tau * math.log(1 / s)))) / 2


@right
def upwards_from_the_bound(tau, eta_max):
    """A generator that starts at eta_max."""
    s = 1 - 2 * eta_max
    while s < 1:
        yield (1 - s) / 2
        s *= 1 + tau / 2
    yield 0


@right
def unclamped(tau, eta_max):
    """The last guess may lie above eta_max."""
    ratio, steps = ratio_and_steps(tau / 2, eta_max)
    return {(1 - ratio**j) / 2 for j in range(math.ceil(steps) + 1)}


@wrong(caught_by="grid_covers_every_rate", mistake="misses_low_rates", edge=True)
def starts_at_one(tau, eta_max):
    """Counts j from 1, as some notes do."""
    ratio, steps = ratio_and_steps(tau / 2, eta_max)
    return [(1 - ratio**j) / 2 for j in range(1, math.ceil(steps) + 1)]


@wrong(caught_by="grid_covers_every_rate", mistake="misses_high_rates", edge=True)
def rounds_down(tau, eta_max):
    """Truncates the number of steps."""
    ratio, steps = ratio_and_steps(tau / 2, eta_max)
    return [(1 - ratio**j) / 2 for j in range(int(steps) + 1)]


@wrong(caught_by="grid_covers_every_rate", mistake="grid_too_coarse", misses="step_size")
def whole_tau(tau, eta_max):
    """Aims for |s/s' - 1| <= tau."""
    ratio, steps = ratio_and_steps(tau, eta_max)
    return [(1 - ratio**j) / 2 for j in range(math.ceil(steps) + 1)]


@wrong(caught_by="grid_covers_every_rate", mistake="grid_too_coarse", edge=True)
def first_order_ratio(tau, eta_max):
    """Takes 1 - tau for the ratio, which is a little too small."""
    steps = math.ceil(math.log(1 - 2 * eta_max) / math.log(1 - tau))
    return [(1 - (1 - tau) ** j) / 2 for j in range(steps + 1)]


@wrong(caught_by="grid_covers_every_rate", mistake="guess_out_of_range", misses="step_size")
def returns_signals(tau, eta_max):
    """Returns s' in place of the guess."""
    ratio, steps = ratio_and_steps(tau / 2, eta_max)
    return [ratio**j for j in range(math.ceil(steps) + 1)]


@wrong(caught_by="grid_covers_every_rate", mistake="too_coarse_near_half", misses="step_size")
def even_steps_of_tau(tau, eta_max):
    """Evenly spaced, whatever the noise."""
    return np.linspace(0, eta_max, math.ceil(4 * eta_max / tau) + 1)


@wrong(caught_by="grid_is_short", mistake="evenly_spaced", edge=True)
def additive_again(tau, eta_max):
    """Hands in the additive grid."""
    return np.linspace(0, eta_max, math.ceil(2 * eta_max / (tau * (1 - 2 * eta_max))) + 1)


@wrong(caught_by="grid_is_short", mistake="too_fast_in_tau", edge=True)
def tau_squared(tau, eta_max):
    """Carries the square over from the sample size."""
    ratio, steps = ratio_and_steps(tau**2, eta_max)
    return (1 - ratio ** np.arange(math.ceil(steps) + 1)) / 2


@wrong(caught_by="grid_covers_every_rate", mistake="sample_capped", edge=True)
def at_most_three_thousand(tau, eta_max):
    """Guards against a long list."""
    ratio = (1 - tau / 2) / (1 + tau / 2)
    last = math.ceil(math.log(1 - 2 * eta_max) / math.log(ratio))
    return [min((1 - ratio**j) / 2, eta_max) for j in range(last + 1)][:3000]


@wrong(caught_by="grid_covers_every_rate", mistake="keeps_state", edge=True)
def remembers_by_tau(tau, eta_max, known={}):  # noqa: B006
    """Its cache leaves eta_max out of the key."""
    ratio = (1 - tau / 2) / (1 + tau / 2)
    last = math.ceil(math.log(1 - 2 * eta_max) / math.log(ratio))
    return known.setdefault(tau, [min((1 - ratio**j) / 2, eta_max) for j in range(last + 1)])
