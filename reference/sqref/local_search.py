"""A quick search for a conjunction that fits a noisy sample. It promises nothing.

A row's vote is its count times its label, so the best conjunction accepts the most votes.
"""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from sqkit import Conjunction, Points, Sample, all_literals
from sqkit.arrays import Floats

_VALUES_AT_ONCE = 4_000_000


def sums_where_false(x: Points, weights: Floats) -> Floats:
    """For each literal in `all_literals` order, the weight of the rows that falsify it."""
    true, step = np.zeros(x.shape[1]), max(1, _VALUES_AT_ONCE // x.shape[1])
    for start in range(0, len(x), step):
        true += weights[start : start + step] @ x[start : start + step]
    return np.stack([weights.sum() - true, true], axis=1).ravel()


def _false(x: Points, literal: int) -> NDArray[np.bool_]:
    return x[:, literal // 2] if literal % 2 else ~x[:, literal // 2]


def _best_prefix(x: Points, votes: Floats) -> list[int]:
    """Of the literals in order of how surely they reject only negatives, the best first few."""
    spread = np.sqrt(sums_where_false(x, abs(votes)) + 1)
    share = (sums_where_false(x, votes) + spread) / spread**2
    order, accepted, totals = np.argsort(share).tolist(), np.ones(len(x), bool), [votes.sum()]
    for literal in order:
        accepted &= ~_false(x, literal)
        totals.append(votes @ accepted)
        if not accepted.any():
            break
    return list(order[: int(np.argmax(totals))])


def _climb(x: Points, votes: Floats, start: list[int]) -> tuple[float, NDArray[np.bool_]]:
    """Add or drop the literal that gains most, for at most 4d steps."""
    kept, refusals = np.zeros(2 * x.shape[1], dtype=np.bool_), np.zeros(len(x), dtype=np.int32)
    for literal in start:
        kept[literal] = True
        refusals += _false(x, literal)
    for _ in range(2 * len(kept)):
        accepted, barely = refusals == 0, refusals == 1
        gains = np.where(
            kept,
            sums_where_false(x[barely], votes[barely]),
            -sums_where_false(x[accepted], votes[accepted]),
        )
        literal = int(gains.argmax())
        if gains[literal] < 0.5:
            break
        kept[literal] = not kept[literal]
        refusals += (1 if kept[literal] else -1) * _false(x, literal)
    return float(votes[refusals == 0].sum()), kept


def fewest_disagreements(sample: Sample) -> Conjunction:
    """The better of two local optima: from the empty conjunction, and from the safest literals."""
    x, votes = sample.points, (sample.counts * sample.labels).astype(np.float64)
    climbs = (_climb(x, votes, start) for start in ([], _best_prefix(x, votes)))
    _, kept = max(climbs, key=lambda climb: climb[0])
    return Conjunction(compress(all_literals(x.shape[1]), kept))
