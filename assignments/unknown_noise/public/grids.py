"""What the checks expect of a grid. Coverage is decided exactly."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sqkit.arrays import Floats
from sqkit.checking import Answer, Failure, Mistake, NumberLine, diagnosed
from sqkit.checking.expect import expect_items, expect_number, first_doing_the_job, on
from sqkit.checking.usage import SLACK, Axis, Use, expect_within_budget, too_fast

SPARE, DENSITY = 2, 4
"""A grid may hold SPARE guesses, and DENSITY/tau more for each unit of its length."""

EMPTY = Mistake("empty_grid", "Even η_max = 0 needs a guess. How many steps does your loop take?")
NOT_A_RATE = Mistake(
    "guess_out_of_range", "Return noise rates η′, not values of 1 − 2η′, and mind both ends."
)
MISSES_START = Mistake("misses_low_rates", "The lowest rates have no guess. Where do you start?")
MISSES_END = Mistake(
    "misses_high_rates", "The highest rates have no guess. Where do you stop, and how do you round?"
)
TOO_COARSE = Mistake(
    "grid_too_coarse",
    "Neighbouring guesses leave a gap. Write down the interval of rates that one guess serves.",
)
COARSE_WHEN_NOISY = Mistake(
    "too_coarse_near_half",
    "Your steps are fine at low noise. A guess must be closer when the noise is nearer ½.",
)
ROUNDED = Mistake("rounds_guesses", "Your guesses are rounded, and that opens gaps between them.")
TOO_FINE = Mistake("grid_too_fine", "Count your steps. How long are they, and where do they end?")
EVENLY_SPACED = Mistake(
    "evenly_spaced", "Your guesses are evenly spaced. At low noise one guess serves far more rates."
)


@dataclass(frozen=True)
class Contract:
    """One call of a grid task. `relative` is true for `noise_grid`."""

    relative: bool
    tau: float
    eta_max: float

    def __str__(self) -> str:
        return f"τ = {self.tau:g}, η_max = {self.eta_max:g}."

    @property
    def most(self) -> float:
        s = 1 - 2 * self.eta_max
        return SPARE + DENSITY / self.tau * (-math.log(s) if self.relative else self.eta_max / s)

    def reach(self, guesses: Floats) -> Floats:
        """How far from each guess a rate may be."""
        scale = guesses if self.relative else np.full(len(guesses), self.eta_max)
        return self.tau * (1 - 2 * scale) / 4

    def gaps(self, guesses: Floats, leeway: float) -> Floats:
        """The intervals of [0, eta_max] that no guess serves, as rows. `guesses` is sorted."""
        reach = leeway * self.reach(guesses)
        starts = np.concatenate([[-np.inf], guesses + reach])
        ends = np.concatenate([guesses - reach, [np.inf]])
        real = (starts < ends) & (ends > 0) & (starts < self.eta_max)
        return np.column_stack([starts, ends])[real]

    def shortfall(self, eta: float, guesses: Floats) -> str:
        """How far the best guess is from serving `eta`."""
        guess = guesses[np.argmin(abs(guesses - eta) / self.reach(guesses))]
        start = f"No guess is close to η = {eta:.6g}. The best is {guess:.6g}, with"
        if self.relative:
            off = abs((1 - 2 * eta) / (1 - 2 * guess) - 1)
            return f"{start} |s/s′ − 1| = {off:.4g}, above τ/2 = {self.tau / 2:.4g}."
        allowed = self.reach(guesses)[0]
        return f"{start} |η − η′| = {abs(eta - guess):.4g}, above τ·s₀/4 = {allowed:.4g}."

    def picture(self, eta: float, guesses: Floats) -> NumberLine:
        """The guesses nearest to a rate that none of them serves."""
        at, reach = int(np.searchsorted(guesses, eta)), self.reach(guesses)
        near = slice(max(at - 3, 0), at + 3)
        starts, ends = (guesses - reach)[near].tolist(), (guesses + reach)[near].tolist()
        margin = max(float(reach[near].max()), 1e-9)
        low = max(min(starts[0], eta) - margin, 0)
        high = min(max(ends[-1], eta) + margin, 0.5)
        return NumberLine(
            "Your grid near a rate that no guess serves",
            *(low, high),
            ticks=[(each, f"{each:.4g}") for each in (low, (low + high) / 2, high)],
            zones=[(*ends, "rates that a guess serves") for ends in zip(starts, ends, strict=True)],
            rows=[("your guesses", guesses[near].tolist(), []), ("uncovered η", [], [eta])],
        )


def _guesses(answer: Answer, contract: Contract) -> Floats:
    items = expect_items(answer(contract.tau, contract.eta_max), "a list of guesses")
    if {*map(type, items)} == {float} and np.isfinite(items).all():  # a grid may be long
        return np.sort(items)
    return np.sort(np.array([expect_number(item) for item in items], dtype=np.float64))


def _mistake(contract: Contract, gaps: Floats, guesses: Floats, fine_so_far: bool) -> Mistake:
    between = gaps[np.isfinite(gaps).all(axis=1)]
    if not len(between):
        return MISSES_START if gaps[0, 0] == -np.inf else MISSES_END
    for places in range(4, 10):
        if (guesses.round(places) == guesses).all() and np.diff(between).max() <= 10**-places:
            return ROUNDED
    later = between[0, 0] > guesses[1] if contract.relative else fine_so_far
    return COARSE_WHEN_NOISY if later else TOO_COARSE


def expect_covers(
    answer: Answer, settings: Iterable[tuple[float, float]], *, relative: bool
) -> None:
    """At each (tau, eta_max), all guesses are noise rates, and every rate has one close to it."""
    fine_so_far = False
    for setting in settings:
        contract = Contract(relative, *setting)
        with on(str(contract)):
            guesses = _guesses(answer, contract)
            if not len(guesses):
                raise Failure("Your grid is empty.", EMPTY)
            for stray in guesses[(guesses < 0) | (guesses >= 0.5)][:1]:
                raise Failure(f"Your guess {stray:.6g} is not in [0, ½).", NOT_A_RATE)
            gaps = contract.gaps(guesses, SLACK)
            if len(gaps):
                eta = float(np.clip(gaps[0].mean(), 0, contract.eta_max))
                mistake = _mistake(contract, gaps, guesses, fine_so_far)
                picture = contract.picture(eta, guesses)
                raise Failure(contract.shortfall(eta, guesses), mistake, picture)
        fine_so_far |= len(guesses) > 2


def expect_spaced(answer: Answer, *, relative: bool) -> None:
    """The steps are about right at low and at high noise, whatever happens at the two ends."""
    for setting in ((0.05, 0.15), (0.1, 0.45)):
        contract = Contract(relative, *setting)
        guesses = _guesses(answer, contract)
        guesses = guesses[(guesses >= 0) & (guesses < 0.5)]
        inner = np.isfinite(contract.gaps(guesses, 1.2)).all(axis=1)
        assert not inner.any() and not len(contract.gaps(guesses, 5)), "Its steps are too long."


def random_settings(count: int, rng: Generator) -> list[tuple[float, float]]:
    """Settings at which the last step ends at all sorts of distances from eta_max."""
    pairs = np.column_stack([rng.uniform(0.05, 0.5, count), np.sort(rng.uniform(0, 0.45, count))])
    return [(round(tau, 2), round(eta_max, 3)) for tau, eta_max in pairs.tolist()]


def expect_few_guesses(
    answer: Answer, taus: Sequence[float], rates: Sequence[float], *, relative: bool
) -> None:
    """The grid keeps to its size as 1/tau and the noise grow."""
    easy = Contract(relative, 0.01, 0.1)
    with first_doing_the_job(), on(str(easy)):
        guesses = _guesses(answer, easy)
        # This much leeway forgives a wrong factor or a lost end, but no fixed handful of guesses.
        if len(gaps := easy.gaps(guesses[(guesses >= 0) & (guesses < 0.5)], leeway=5)):
            low, high = np.clip(gaps[0], 0, easy.eta_max)
            raise Failure(f"No guess is near the rates from {low:.4g} to {high:.4g}.", TOO_COARSE)
    steps = np.diff(guesses[:-1])
    even = relative and len(steps) > 1 and np.allclose(steps, steps[0], rtol=1e-6, atol=0)

    def measure(tau: float = 0.2, eta_max: float = 0.2) -> Use:
        contract = Contract(relative, tau, eta_max)
        with on(str(contract)):
            return Use(len(_guesses(answer, contract)), contract.most, str(contract))

    def length(eta_max: float) -> float:
        return (Contract(relative, 1, eta_max).most - SPARE) / DENSITY

    label = "ln(1/s₀)" if relative else "η_max/s₀"
    axes = [
        Axis("tau", "1/τ", 1, {1 / tau: {"tau": tau} for tau in taus}),
        Axis("noise", label, 1, {length(each): {"eta_max": each} for each in rates}),
    ]
    corners = [{"eta_max": 0.0}, {"tau": 0.5, "eta_max": 0.01}, {"tau": 0.01, "eta_max": 0.001}]
    corners += [{"tau": tau, "eta_max": max(rates)} for tau in (0.5, 0.01)]
    with diagnosed(EVENLY_SPACED, refining=[too_fast(axes[1])] if even else []):
        expect_within_budget(answer, "guesses", axes, measure, corners, TOO_FINE)
