"""Convicts a sample that is only a little too small, by calculating how often it misses.

A few made-up samples show how many heads of a coin make the answer miss. That only chooses the
test. In the test, one draw is steered to such a count, and the miss is weighed by the exact
binomial probability of that count, so the bound on false alarms is that of `evidence`.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from sqkit.arrays import Floats, Points
from sqkit.checking.conversation import Answer
from sqkit.checking.diagnosis import missed
from sqkit.checking.evidence import FALSE_ALARM, convicted_by_weighing
from sqkit.checking.verdicts import Failure
from sqkit.examples import Cells, ExampleOracle, ExampleSource, Sample
from sqkit.grid import all_points
from sqkit.queries import both_labels

__all__ = ["Coin", "convicted_exactly"]

BY_COUNTING = "Counting the samples on which it misses shows that this is more likely than δ."

_LARGEST = 10**12  # beyond this, a float holds a binomial probability too roughly
_PROVABLE = 1.5  # times delta: a rate of misses that a few dozen runs can prove

Trial = Callable[[int, ExampleOracle], object]
"""One run on these examples, in which the coin is estimated this many times."""


class Coin:
    """The event `heads` under the law `true`. Both have a `TableQuery`'s shape."""

    def __init__(self, true: Floats, heads: Points) -> None:
        self.d, self.chance = true.shape[1].bit_length() - 1, float(true[heads].sum())
        x, y = both_labels(all_points(self.d))
        self._sides = [Cells(x, y, (true * side).ravel()) for side in (heads, ~heads)]

    def sample(self, size: int, heads: int, rng: Generator) -> Sample:
        one, other = self._sides[0].draw(heads, rng), self._sides[1].draw(size - heads, rng)
        x, y = np.vstack([one.points, other.points]), np.append(one.labels, other.labels)
        return Sample.unchecked(x, y, np.append(one.counts, other.counts), one.order)

    def log_chance(self, size: int, heads: int) -> float:
        """Of this many heads. It errs only downward, by far more than rounding could raise it."""
        ways = math.lgamma(size + 1) - math.lgamma(heads + 1) - math.lgamma(size - heads + 1)
        each = heads * math.log(self.chance) + (size - heads) * math.log1p(-self.chance)
        return ways + each - 1e-14 * math.lgamma(size + 2)


@dataclass(frozen=True)
class _Tail:
    """The counts of heads from `start` on, upward if `side` is 1 and downward if it is -1."""

    coin: Coin
    size: int
    start: int
    side: int

    @property
    def length(self) -> int:
        return (self.size - self.start if self.side > 0 else self.start) + 1

    @property
    def _fall(self) -> float:
        """About the factor by which each count is less likely than the one before."""
        odds = (self.coin.chance / (1 - self.coin.chance)) ** self.side
        fall = (self.length - 1) / (self.size - self.length + 2) * odds
        return min(max(fall, 0.01), 1 - 1 / math.sqrt(self.size + 1))

    def log_proposed(self, heads: int) -> float:
        """The log of the chance that `propose` gives this count."""
        if (steps := (heads - self.start) * self.side) < 0:
            return -math.inf
        fall = self._fall
        return steps * math.log(fall) + math.log((1 - fall) / (1 - fall**self.length))

    def propose(self, rng: Generator) -> int:
        steps = math.log1p(-rng.random() * (1 - self._fall**self.length)) / math.log(self._fall)
        return self.start + self.side * min(int(steps), self.length - 1)

    @property
    def mass(self) -> float:
        """Roughly the chance of the whole tail."""
        return math.exp(self.coin.log_chance(self.size, self.start) - self.log_proposed(self.start))


class _MadeUp(ExampleSource):
    """Each draw has the expected number of heads, but for the one that `odd` names."""

    def __init__(self, coin: Coin, rng: Generator, odd: tuple[int, int] = (-1, 0)) -> None:
        super().__init__(coin.d)
        self._coin, self._rng, self._odd = coin, rng, odd
        self.sizes: list[int] = []

    def _draw(self, m: int) -> Sample:
        self.sizes.append(m)
        heads = self._odd[1] if self.calls == self._odd[0] else round(m * self._coin.chance)
        return self._coin.sample(m, min(heads, m), self._rng)


class _Steered(ExampleSource):
    """Of the draws whose numbers are in `turns`, one at random falls in one of the `tails`."""

    def __init__(self, tails: list[_Tail], turns: range, rng: Generator) -> None:
        super().__init__(tails[0].coin.d)
        self._coin, self._tails, self._turns, self._rng = tails[0].coin, tails, turns, rng
        self._shares = np.array([tail.mass for tail in tails]) / sum(tail.mass for tail in tails)
        self.log_ratio = 0.0

    def _draw(self, m: int) -> Sample:
        heads = int(self._rng.binomial(m, self._coin.chance))
        if self.calls in self._turns and m == self._tails[0].size:
            hazard = 1 / (len(self._turns) - self._turns.index(self.calls))
            if self._rng.random() < hazard:
                heads = self._tails[self._rng.choice(len(self._tails), p=self._shares)].propose(
                    self._rng
                )
            proposed = self._shares @ np.exp([tail.log_proposed(heads) for tail in self._tails])
            times = proposed and proposed * math.exp(-self._coin.log_chance(m, heads))
            self.log_ratio -= math.log(1 - hazard + hazard * times)
            if proposed:
                self._turns = range(0)
        return self._coin.sample(m, heads, self._rng)


def convicted_exactly(
    answer: Answer, coin: Coin, trial: Trial, delta: float, rng: Generator, queries: int = 1
) -> Failure | None:
    """The last miss, if a run that estimates the coin `queries` times provably misses too often."""
    answer.false_alarm += FALSE_ALARM
    plain, longer = _MadeUp(coin, rng), _MadeUp(coin, rng)
    if missed(partial(trial, 1, plain)) or (queries > 1 and missed(partial(trial, 2, longer))):
        return None
    period = max(longer.calls - plain.calls, 1)

    def misses(number: int, heads: int) -> bool:
        return bool(missed(partial(trial, 1, _MadeUp(coin, rng, (number, heads)))))

    for number, size in enumerate(plain.sizes[:3]):
        if not 0 < size <= _LARGEST:
            continue
        found = (
            _missing_tail(coin, size, side, delta / queries, partial(misses, number))
            for side in (1, -1)
        )
        tails = [tail for tail in found if tail]
        if queries * sum(tail.mass for tail in tails) > _PROVABLE * delta:
            examples = partial(
                _Steered, tails, range(number, number + queries * period, period), rng
            )
            return convicted_by_weighing(examples, partial(trial, queries), delta, 0.9, 4)
    return None


def _missing_tail(
    coin: Coin, size: int, side: int, allowed: float, misses: Callable[[int], bool]
) -> _Tail | None:
    """The counts at which the answer misses, if they hold over half of what is allowed."""
    middle = round(size * coin.chance)
    counts = range(middle + side, size + 1 if side > 0 else -1, side)
    likely = bisect_left(counts, True, key=lambda n: _Tail(coin, size, n, side).mass < allowed / 2)
    if not likely or not misses(counts[likely - 1]):
        return None
    return _Tail(coin, size, counts[bisect_left(counts, True, hi=likely - 1, key=misses)], side)
