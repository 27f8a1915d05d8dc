"""Learning axis-parallel rectangles on a grid from statistical queries."""

import numpy as np
from numpy.typing import NDArray

from sqkit import (
    ArgumentError,
    Labels,
    Points,
    Query,
    QueryBatch,
    Rectangle,
    SQLearner,
    StatOracle,
    to_coordinates,
    validate,
)
from sqkit.grid import MAX_BITS
from sqkit.learners import ask
from sqref.arguments import stat_dimension


def bits_per_axis(d: int, k: int) -> int:
    if d % k or d // k > MAX_BITS:
        raise ArgumentError(
            f"A rectangle in {k} dimensions needs d = {k}·bits with bits ≤ {MAX_BITS}, not d = {d}."
        )
    return d // k


def _tau(k: int, epsilon: float) -> float:
    return epsilon / (4 * k)  # each of the 2k faces cuts off at most 2·tau


def _cut_off(depths: NDArray[np.int64], bits: int) -> QueryBatch:
    """For the k low faces, then the k high ones: positive, and within that depth of the edge."""

    def together(x: Points, y: Labels) -> NDArray[np.bool_]:
        z = to_coordinates(x, bits).T
        return np.asarray((np.concatenate([z, 2**bits - 1 - z]) < depths[:, None]) & (y > 0))

    def one(face: int) -> Query:
        return lambda x, y: together(x, y)[face]

    return QueryBatch(map(one, range(len(depths))), together)


def _learn(stat: StatOracle, epsilon: float, k: int) -> Rectangle:
    bits, tau = bits_per_axis(stat_dimension(stat), k), _tau(k, epsilon)
    # A face stops only at a positive point, so the hypothesis lies inside the target.
    depths = np.zeros(2 * k, dtype=np.int64)
    for bit in reversed(range(bits)):
        deeper = depths + 2**bit
        depths = np.where(ask(stat, _cut_off(deeper, bits), tau) <= tau, deeper, depths)
    return Rectangle(depths[:k], 2**bits - 1 - depths[k:], bits)


def rectangle_learner(k: int) -> SQLearner:
    """Bisects all 2k faces at once, on k coordinates of d/k bits: 2d queries in d/k rounds."""
    k = validate.whole(k, "k", least=1)
    return SQLearner(
        lambda stat, epsilon: _learn(stat, epsilon, k),
        max_queries=lambda d, _: 2 * k * bits_per_axis(d, k),
        min_tolerance=lambda _, epsilon: _tau(k, epsilon),
        max_rounds=lambda d, _: bits_per_axis(d, k),
    )
