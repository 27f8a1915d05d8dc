"""Small learning problems whose every expectation is known exactly."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from sqkit.arrays import Concept, Floats, Labels, Points
from sqkit.concepts import DNF, Literal
from sqkit.examples import Cells, ExampleOracle, ExampleSource, Sample
from sqkit.grid import TableConcept, TableQuery, all_points
from sqkit.queries import both_labels

__all__ = ["Problem"]


@dataclass(frozen=True)
class Problem:
    """A target and weights on the first k variables. `salt` more variables are uniform noise.

    With `rest`, they always have those values instead, so the mass is where no guess would look.
    If it is `mirrored` too, the columns are in reverse order, and only the last ones vary.
    """

    target: TableConcept
    weights: Floats
    salt: int = 0
    rest: tuple[bool, ...] = ()
    mirrored: bool = False

    @classmethod
    def random(cls, k: int, rng: Generator, *, skewed: bool = False, salt: int = 0) -> Problem:
        """Half of the points are positive. Skewed weights fall by up to 3 from point to point."""
        weights = rng.permutation(3.0 ** -(np.arange(1 << k) % 4 * skewed))
        return cls(TableConcept(rng.permutation(1 << k) % 2), weights / weights.sum(), salt)

    @property
    def k(self) -> int:
        return len(self.weights).bit_length() - 1

    @property
    def d(self) -> int:
        return self.k + self.salt

    @cached_property
    def points(self) -> Points:
        """One point for each row of the target's table."""
        x = np.zeros((len(self.weights), self.d), dtype=np.bool_)
        x[:, : self.k], x[:, self.k :] = all_points(self.k), self.rest or False
        return x[:, ::-1].copy() if self.mirrored else x

    def tucked_away(self, rng: Generator, salt: int = 30) -> Problem:
        """The same, in one random corner of a much larger cube."""
        return replace(self, salt=salt, rest=tuple((rng.random(salt) < 0.5).tolist()))

    def concept(self, true: Points) -> Concept:
        """The concept that is true at these of the problem's points."""
        if not self.mirrored:
            return TableConcept(true)
        varying = range(self.salt, self.d)
        return DNF([Literal(i, point[i]) for i in varying] for point in self.points[true])

    def only_here(self, function: Callable[..., Any], elsewhere: int) -> Callable[..., Any]:
        """A query or a hypothesis that is `function` in that corner, and constant elsewhere."""

        def there(x: Points, *y: Labels) -> Any:
            x = np.asarray(x)[:, :: -1 if self.mirrored else 1]
            return np.where((x[:, self.k :] == self.rest).all(axis=1), function(x, *y), elsewhere)

        there.table = getattr(function, "table", None)  # type: ignore[attr-defined]
        return there

    @cached_property
    def agrees(self) -> Points:
        """In a `TableQuery`'s shape: whether the label is the target's."""
        return np.array([~self.target.table, self.target.table])

    def chances(self, eta: float) -> Floats:
        """The chance of each labelled point, in a `TableQuery`'s shape."""
        return np.where(self.agrees, 1 - eta, eta) * self.weights

    def mean(self, chi: TableQuery, eta: float = 0.0) -> float:
        """The mean of chi when labels are flipped at rate eta."""
        return float(np.vdot(self.chances(eta) if eta else self._clean, chi.table))

    @cached_property
    def _clean(self) -> Floats:
        return self.chances(0.0)

    def examples(self, eta: float, rng: Generator, listed: float = math.inf) -> ExampleOracle:
        """An oracle for the problem. `listed` bounds the examples that get fresh salt."""
        return _Examples(self, eta, rng, listed)


class _Examples(ExampleSource):
    def __init__(self, problem: Problem, eta: float, rng: Generator, listed: float) -> None:
        super().__init__(problem.d)
        self._drawn_from = Cells(*both_labels(problem.points), problem.chances(eta).ravel())
        self._problem, self._rng, self._listed = problem, rng, listed

    def _draw(self, m: int) -> Sample:
        sample, salt = self._drawn_from.draw(m, self._rng), self._problem.salt
        # Past `listed`, the answer has broken its budget already. It gets counted examples with
        # constant salt, so that this one mistake does not cost its marks for correctness as well.
        if not salt or self._problem.rest or self.drawn + m > self._listed:
            return sample
        x, y = sample.rows()
        packed = self._rng.integers(256, size=(m, (salt + 7) // 8), dtype=np.uint8)
        x[:, self._problem.k :] = np.unpackbits(packed, axis=1, count=salt)
        return Sample.unchecked(x, y, np.ones(m, dtype=np.int64), sample.order)
