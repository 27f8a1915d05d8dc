"""Verdicts on randomised answers, with a proved bound on false alarms.

Each test bets against the contract. If the answer is right, every bet has mean at most 1 whatever
came before, so by Ville's inequality the product of the bets ever reaches 1/FALSE_ALARM with
probability at most FALSE_ALARM. Only that convicts.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np

from sqkit.arrays import Floats
from sqkit.checking.conversation import Answer
from sqkit.checking.diagnosis import judged, missed
from sqkit.checking.verdicts import Failure
from sqkit.examples import Cells, ExampleOracle, ExampleSource, Sample
from sqkit.grid import TableQuery, all_points
from sqkit.queries import both_labels

__all__ = ["FALSE_ALARM", "convicted_by_tilting", "expect_reliable"]

FALSE_ALARM = 1e-12
MAX_RUNS = 400
BY_TILTING = "The check proves this by drawing rare samples and weighing how rare they are."
TOO_OFTEN = f"That happens far more often than δ. {BY_TILTING}"

_CONVICTION = -math.log(FALSE_ALARM)


class Weighed(Protocol):
    """Examples from another law than the true one. `log_ratio` is ln(true / other) of all drawn."""

    log_ratio: float


def expect_reliable(
    answer: Answer,
    trial: Callable[[], object],
    delta: float,
    patience: int = 1,
    rival: float | None = None,
) -> None:
    """Fail if `trial`, a fresh run that fails as a check does, misses more often than delta.

    It passes after `patience` clean runs, and needs more of them for each miss on the way.
    `rival` is the rate of misses that the bets are tuned to. A low one gets more runs.
    """
    answer.false_alarm += FALSE_ALARM
    rival = rival or (0.5 if delta < 0.1 else 0.95)
    if not 0 <= delta < rival < 1 or patience < 1:
        raise ValueError(f"expect_reliable needs 0 ≤ delta < {rival:g} < 1, and patience ≥ 1.")
    delta = max(delta, 1e-300)
    on_miss, on_hit = math.log(rival / delta), math.log((1 - rival) / (1 - delta))
    misses = 0
    for runs in range(1, round(MAX_RUNS * max(1, 0.5 / rival)) + 1):
        failure = missed(lambda: judged(trial))
        misses += failure is not None
        evidence = misses * on_miss + (runs - misses) * on_hit
        if failure and evidence >= _CONVICTION:
            if runs > 1 and type(failure) is Failure:
                failure.message += (
                    f"\nIt failed {misses} of {runs} runs, which is far more often than is allowed."
                )
            raise failure
        if evidence <= patience * on_hit:
            return


def _divergence(true: Floats, tilted: Floats) -> float:
    """How much one tilted example lowers the log of the likelihood ratio, on average."""
    drawn = tilted > 0
    return float(tilted[drawn] @ np.log(tilted[drawn] / true[drawn]))


def outweighs(size: float, true: Floats, tilted: Floats, delta: float) -> bool:
    """Whether one sample this large is too large to be convicted by this tilt."""
    return size * _divergence(true, tilted) >= -math.log(delta)


class TiltedOracle(ExampleSource):
    """Draws from `tilted` in place of `true`, and keeps the log of the likelihood ratio.

    Both give the chance of each labelled point in shape (2, 2^d), as a `TableQuery` does.
    A draw that would lower the log ratio by more than `afford`, on average, is not tilted. That
    choice is made before the draw, so the ratio still has mean 1.
    """

    def __init__(
        self, true: Floats, tilted: Floats, rng: np.random.Generator, afford: float = math.inf
    ) -> None:
        d = true.shape[1].bit_length() - 1
        super().__init__(d)
        ratio = np.divide(true, tilted, out=np.ones_like(true), where=tilted > 0)
        self._log_ratios = TableQuery(np.log(ratio))
        self._cost_each = _divergence(true, tilted)
        self._true, self._tilted = (
            Cells(*both_labels(all_points(d)), chances.ravel()) for chances in (true, tilted)
        )
        self._rng, self._afford = rng, afford
        self.log_ratio = 0.0

    def _draw(self, m: int) -> Sample:
        if m * self._cost_each > self._afford:
            return self._true.draw(m, self._rng)
        sample = self._tilted.draw(m, self._rng)
        self.log_ratio += float(self._log_ratios(sample.points, sample.labels) @ sample.counts)
        return sample


def convicted_by_tilting(
    answer: Answer,
    true: Floats,
    tilted: Floats,
    trial: Callable[[ExampleOracle], object],
    delta: float,
    rng: np.random.Generator,
    patience: int = 16,
) -> Failure | None:
    """The last miss, if `trial` provably misses more often than delta on examples from `true`.

    Examples come from `tilted`, which makes misses common, so a miss is no fault in itself. But
    with L the likelihood ratio, L·1[miss]/delta has mean at most 1 for every right answer.

    A miss that is rarer than delta proves nothing, so draws too large to tilt at that price are
    left alone. A large draw then cannot hide a small one beside it.
    """
    # The bound holds only for two true laws.
    laws = all(law.min() >= 0 and abs(law.sum() - 1) < 1e-12 for law in (true, tilted))
    if not laws or true.shape != tilted.shape or (tilted[true == 0] > 0).any():
        raise ValueError(
            "true and tilted must each hold chances that add up to 1, in shape (2, 2^d), and "
            "tilted must be 0 wherever true is."
        )
    answer.false_alarm += FALSE_ALARM
    examples = partial(TiltedOracle, true, tilted, rng, afford=-math.log(delta))
    return convicted_by_weighing(examples, trial, delta, 0.5, patience)


def convicted_by_weighing(
    fresh: Callable[[], Weighed],
    trial: Callable[[Any], object],
    delta: float,
    bet: float,
    patience: int,
) -> Failure | None:
    """Stakes the share `bet` on each run, until `patience` runs' worth is lost."""
    evidence, kept = 0.0, math.log(1 - bet)
    for _ in range(MAX_RUNS):
        examples = fresh()
        failure = missed(partial(judged, trial, examples))
        if not failure and not examples.log_ratio:  # no draw was small enough to be tilted
            break
        won = math.log(bet) + examples.log_ratio - math.log(delta) if failure else -math.inf
        evidence += float(np.logaddexp(kept, won))
        if evidence >= _CONVICTION:
            return failure
        if evidence <= patience * kept + 1e-6:
            break
    return None
