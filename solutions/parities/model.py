import math
from collections.abc import Callable

import numpy as np

from sqkit import ExampleOracle, Labels, Parity, Points, Query, all_points, to_coordinates
from sqkit.fourier import nth_parity, walsh_hadamard


def solve_parity(x: Points, y: Labels) -> Parity | None:
    """A parity that gives row i of x the label y[i], for every i. None if there is none.

    x has shape (n, d), and y holds n labels, each +1 or -1. If several parities
    fit, any of them will do.
    """
    ### BEGIN SOLUTION
    d = x.shape[1]
    rows = np.column_stack([x, y == 1])
    pivots = []
    for column in range(d):
        top = len(pivots)
        candidates = top + np.flatnonzero(rows[top:, column])
        if len(candidates) == 0:
            continue  # a free variable, which we leave out of the parity
        rows[[top, candidates[0]]] = rows[[candidates[0], top]]
        others = rows[:, column].copy()
        others[top] = False
        rows[others] ^= rows[top]
        pivots.append(column)
    if rows[len(pivots) :, d].any():  # an equation that reads 0 = 1
        return None
    return Parity(column for row, column in enumerate(pivots) if rows[row, d])
    ### END SOLUTION


def learn_parity(examples: ExampleOracle, delta: float) -> Parity:
    """The target parity itself, with probability at least 1 - delta.

    The points are uniform, and no label is flipped.
    """
    ### BEGIN SOLUTION
    # Each of fewer than 2^d wrong parities fits m examples with probability 2^-m.
    sample = examples.draw(examples.d + math.ceil(math.log2(1 / delta)))
    return solve_parity(sample.points, sample.labels)
    ### END SOLUTION


def count_ruled_out(chi: Query, d: int, tau: float) -> int:
    """How many of the 2^d parities give chi a value more than tau from its blind value.

    The points are uniform. The blind value is the mean of chi when the label
    is a fair coin.
    """
    ### BEGIN SOLUTION
    x, ones = all_points(d), np.ones(2**d, dtype=int)
    g = (np.asarray(chi(x, ones), dtype=float) - chi(x, -ones)) / 2
    gaps = np.abs(walsh_hadamard(g)) / 2**d
    return int((gaps > tau).sum())
    ### END SOLUTION


def parity_adversary(d: int) -> tuple[Callable, Callable]:
    """Two functions, (answer, name_target), that play one game against an SQ learner.

    answer(chi, tau) replies to each query in turn. Then name_target(hypothesis)
    returns a Parity for which every reply was within its tau, and on which the
    hypothesis has error at least 1/4. The points are uniform.
    """
    ### BEGIN SOLUTION
    x, ones = all_points(d), np.ones(2**d, dtype=int)
    survives = np.ones(2**d, dtype=bool)

    def answer(chi, tau):
        positive = np.asarray(chi(x, ones), dtype=float)
        negative = np.asarray(chi(x, -ones), dtype=float)
        gaps = np.abs(walsh_hadamard((positive - negative) / 2)) / 2**d
        survives[gaps > tau] = False
        return (positive + negative).mean() / 2

    def name_target(hypothesis):
        # A parity is +1 where the transform's sign is -1, so a large entry means a large error.
        errors = (1 + walsh_hadamard(hypothesis(x)) / 2**d) / 2
        return nth_parity(np.argmax(np.where(survives, errors, -1)), d)

    return answer, name_target
    ### END SOLUTION


def learn_noisy_parity(examples: ExampleOracle, a: int, delta: float, eta: float) -> Parity:
    """The target parity itself, with probability at least 1 - delta, from noisy examples.

    The points are uniform, and each label is flipped with probability eta.
    examples.d is a multiple of a, the number of blocks.
    """
    ### BEGIN SOLUTION
    b = examples.d // a
    beta = (1 - 2 * eta) ** (2 ** (a - 1))
    n = 2 ** (a - 1) * (math.ceil(4 * math.log(a * 2**b / delta) / beta**2) + 2**b)
    x, y = examples.draw(n).rows()
    all_blocks = to_coordinates(x, b)
    variables = []
    for kept in range(a):
        blocks, odd = all_blocks, y == 1
        for cancelled in set(range(a)) - {kept}:
            # Sort by the block. Within each group, pair places 0 and 1, 2 and 3, and so on.
            order = np.argsort(blocks[:, cancelled], kind="stable")
            keys = blocks[order, cancelled]
            places = np.arange(len(keys)) - np.searchsorted(keys, keys)
            ends = np.flatnonzero(places % 2 == 1)
            first, second = order[ends - 1], order[ends]
            blocks, odd = blocks[first] ^ blocks[second], odd[first] ^ odd[second]
        votes = np.bincount(blocks[:, kept], weights=np.where(odd, -1, 1), minlength=2**b)
        best = nth_parity(np.argmax(walsh_hadamard(votes)), b)
        variables += [kept * b + i for i in best.indices]
    return Parity(variables)
    ### END SOLUTION
