"""The example oracle, clean or noisy, and the counted samples that it returns."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sqkit import validate
from sqkit.arrays import Concept, Floats, Labels, Points, Seed
from sqkit.distributions import Distribution, require_distribution
from sqkit.errors import ArgumentError, LimitError, SampleTooLarge
from sqkit.queries import labels_of, values_of

MAX_EXAMPLES = 10**15
"""The most in one draw. Counts up to here are exact in a float."""

MAX_LISTED_BYTES = 400_000_000
"""The most memory that a sample may take as actual rows, at d + 16 bytes each."""


def _require_listable(m: int, d: int, advice: str) -> None:
    most = MAX_LISTED_BYTES // (d + 16)
    if m > most:
        raise SampleTooLarge(f"{m:.3g} rows are too many to list (at most {most:,}). {advice}")


class Sample:
    """`size` examples, stored as rows with the number of times that each was drawn.

    The stored rows are in no meaningful order, and the same row may be stored twice.
    `order` seeds the order in which `rows` lists the examples.
    """

    def __init__(
        self, points: ArrayLike, labels: ArrayLike, counts: ArrayLike | None = None, order: int = 0
    ) -> None:
        self.points: Points = validate.points(points, "points")
        n = len(self.points)
        y, times = (
            np.asarray(labels),
            np.ones(n, np.int64) if counts is None else np.asarray(counts),
        )
        if y.shape != (n,) or y.dtype.kind not in "iuf" or (abs(y) != 1).any():
            raise ArgumentError(f"labels must hold +1 or -1 for each of the {n} points.")
        if times.shape != (n,) or times.dtype.kind not in "iu" or (times < 0).any():
            raise ArgumentError(f"counts must hold a whole number for each of the {n} points.")
        self.labels: Labels = y.astype(np.int64, copy=False)
        self.counts: NDArray[np.int64] = times.astype(np.int64, copy=False)
        self.size = int(self.counts.sum())
        self.order = validate.whole(order, "order")

    @classmethod
    def unchecked(cls, x: Points, y: Labels, counts: NDArray[np.int64], order: int) -> Sample:
        """A sample of arrays that are known to be well formed, as an oracle's are."""
        sample = cls.__new__(cls)
        sample.points, sample.labels, sample.counts, sample.order = x, y, counts, order
        sample.size = int(np.add.reduce(counts))
        return sample

    def mean(self, fn: Callable[[Points, Labels], Any]) -> float:
        """The mean of `fn(x, y)` over all `size` examples. Its values may be any numbers."""
        if not self.size:
            raise ArgumentError("An empty sample has no mean. Draw at least one example.")
        values = values_of(fn, "The function given to mean", self.points, self.labels)
        return float(values.astype(np.float64, copy=False).dot(self.counts) / self.size)

    def rows(self) -> tuple[Points, Labels]:
        """All `size` examples as (x, y), in the random order of independent draws."""
        advice = "Use sample.mean(fn), or weight sample.points and .labels by sample.counts."
        _require_listable(self.size, self.points.shape[1], advice)
        index = np.repeat(np.arange(len(self.counts)), self.counts)
        np.random.default_rng(self.order).shuffle(index)
        return self.points[index], self.labels[index]

    def __iter__(self) -> Any:
        raise ArgumentError(
            "A Sample cannot be unpacked or looped over. Use sample.mean(fn), or sample.points, "
            ".labels and .counts, or x, y = sample.rows()."
        )

    def __repr__(self) -> str:
        return f"a sample of {self.size:,} examples, stored in {len(self.counts):,} rows"


class Cells:
    """A distribution on labelled points, which one multinomial draw turns into a sample."""

    def __init__(self, x: Points, y: Labels, probabilities: Floats) -> None:
        # numpy gives the last cell whatever rounding leaves over, so that must be the heaviest.
        index = np.flatnonzero(probabilities > 0)
        heaviest = int(probabilities[index].argmax())
        index[[heaviest, -1]] = index[[-1, heaviest]]
        self.x, self.y = x[index], y[index]
        self.probabilities = probabilities[index] / probabilities.sum()

    def draw(self, m: int, rng: np.random.Generator) -> Sample:
        """m independent examples, in time that does not grow with m."""
        counts = rng.multinomial(m, self.probabilities)
        seen = counts.nonzero()[0]
        order = int(rng.random() * 2**53)
        return Sample.unchecked(self.x.take(seen, axis=0), self.y[seen], counts[seen], order)


class ExampleOracle:
    """Draws x from `distribution`, labels it by `concept`, and flips the label with chance `eta`.

    `drawn` and `calls` record its use. With `max_examples`, drawing more in all is an error.
    """

    def __init__(
        self,
        concept: Concept,
        distribution: Distribution,
        eta: float = 0.0,
        rng: Seed = None,
        *,
        max_examples: int | None = None,
    ) -> None:
        self._concept, self._distribution = concept, require_distribution(distribution)
        self._eta, self._rng = validate.noise_rate(eta), np.random.default_rng(rng)
        labels_of(concept, np.zeros((2, distribution.d), dtype=np.bool_))
        self._open(distribution.d, max_examples)

    def _open(self, d: int, max_examples: int | None = None) -> None:
        self.d, self.drawn, self.calls = d, 0, 0
        self._most = None if max_examples is None else validate.whole(max_examples, "max_examples")

    def draw(self, m: float) -> Sample:
        """m new independent examples. m may be a whole float, and at most 10^15."""
        size = validate.whole(m, "The sample size m")
        if size > MAX_EXAMPLES:
            raise SampleTooLarge(
                f"One draw holds at most 10^15 examples, and you asked for {min(size, 10**300):.3g}"
                ". Check how your sample size depends on each parameter."
            )
        if self._most is not None and self.drawn + size > self._most:
            raise LimitError(
                f"This oracle gives {self._most:,} examples in all. You have drawn "
                f"{self.drawn:,} and asked for {size:,} more."
            )
        sample = self._draw(size)
        self.drawn += size
        self.calls += 1
        return sample

    def _draw(self, m: int) -> Sample:
        support = self._distribution.support_size
        if support is not None and m >= support:
            return self._cells.draw(m, self._rng)
        _require_listable(m, self.d, "Use a FiniteDistribution, whose samples are counted.")
        x = self._distribution.rows(m, self._rng)
        y = labels_of(self._concept, x) if m else np.ones(0, dtype=np.int64)
        if self._eta:
            y[self._rng.random(m) < self._eta] *= -1
        return Sample.unchecked(x, y, np.ones(m, dtype=np.int64), int(self._rng.random() * 2**53))

    @cached_property
    def _cells(self) -> Cells:
        listed = self._distribution.listed()
        x, y = listed.points, labels_of(self._concept, listed.points)
        chances = np.concatenate([listed.weights * (1 - self._eta), listed.weights * self._eta])
        return Cells(np.concatenate([x, x]), np.concatenate([y, -y]), chances)

    def __repr__(self) -> str:
        return f"an example oracle with d = {self.d} that has given {self.drawn:,} examples"


class ExampleSource(ExampleOracle):
    """The base of an example oracle with a law of its own. A subclass writes `_draw(m)`."""

    def __init__(self, d: int, *, max_examples: int | None = None) -> None:
        self._open(d, max_examples)
