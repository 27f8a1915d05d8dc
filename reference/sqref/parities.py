"""Learning parities from uniform examples: by elimination, and under noise by BKW."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sqkit import (
    ArgumentError,
    ExampleOracle,
    LearnerError,
    Parity,
    Sample,
    SampleTooLarge,
    to_coordinates,
    validate,
)
from sqkit.examples import MAX_EXAMPLES
from sqkit.fourier import nth_parity, walsh_hadamard
from sqref.arguments import example_dimension
from sqref.bounds import signal

MAX_BLOCK = 22
"""Decoding a block takes a table of 2^b votes."""


def solve_parity(x: ArrayLike, y: ArrayLike) -> Parity | None:
    """A parity that fits every labelled row, or None if there is none."""
    sample = Sample(validate.points(x), y)
    # An equation is one int: bit 0 is its right-hand side, and bit i + 1 is variable i.
    packed = np.packbits(np.column_stack([sample.labels > 0, sample.points]), 1, bitorder="little")
    pivots: dict[int, int] = {}
    for row in packed:
        equation = int.from_bytes(row.tobytes(), "little")
        while (top := equation.bit_length() - 1) in pivots:
            equation ^= pivots[top]
        if equation == 1:
            return None
        if equation:
            pivots[top] = equation
    solution = 1  # with the right-hand side included, a true equation has an even sum
    for top in sorted(pivots):
        solution |= ((pivots[top] & solution).bit_count() & 1) << top
    return Parity(top - 1 for top in pivots if solution >> top & 1)


def parity_size(d: int, delta: float) -> int:
    """d + log₂(1/delta): each wrong parity fits a uniform example with probability 1/2."""
    return validate.whole(d, "d", least=1) + math.ceil(
        -math.log2(validate.fraction(delta, "delta"))
    )


def learn_parity(examples: ExampleOracle, delta: float) -> Parity:
    """The target, with probability ≥ 1 - delta, from clean uniform examples."""
    size = parity_size(example_dimension(examples), delta)
    sample = examples.draw(size)
    parity = solve_parity(sample.points, sample.labels)
    if parity is None:
        raise LearnerError(
            "No parity fits the examples. If they are noisy, use learn_noisy_parity."
        )
    return parity


def bkw_size(a: int, b: int, delta: float, eta: float) -> int:
    """2^(a-1)·(⌈4·ln(a·2^b/delta)/β²⌉ + 2^b), where β = s^(2^(a-1)), for a blocks of b bits."""
    a, b = validate.whole(a, "a", least=1), validate.whole(b, "b", least=1)
    delta, s = validate.fraction(delta, "delta"), signal(eta)
    too_large = SampleTooLarge("BKW would need over 10^15 examples. Change the number of blocks.")
    if a + b > MAX_EXAMPLES.bit_length():
        raise too_large
    beta = s ** (1 << (a - 1))
    # A wrong block gets as many of m votes as the right one with chance ≤ exp(-m·β²/4).
    evidence = 4 * (math.log(a << b) - math.log(delta))
    if evidence > beta**2 * (MAX_EXAMPLES >> (a - 1)):
        raise too_large
    # A round halves the rows, after losing at most one for each value of the block.
    return (math.ceil(evidence / beta**2) + (1 << b)) << (a - 1)


def _cancel(rows: NDArray[np.int64], block: int) -> NDArray[np.int64]:
    """The sums of disjoint pairs of rows that agree on `block`. Their noise is independent."""
    rows = rows[np.argsort(rows[:, block], kind="stable")]
    keys = rows[:, block]
    seconds = np.flatnonzero((np.arange(len(keys)) - np.searchsorted(keys, keys)) & 1)
    return rows[seconds - 1] ^ rows[seconds]


def learn_noisy_parity(examples: ExampleOracle, a: int, delta: float, eta: float) -> Parity:
    """The target, with probability ≥ 1 - delta, from uniform examples with noise at most eta.

    This is the algorithm of Blum, Kalai and Wasserman, on a blocks that share one sample.
    """
    d, a = example_dimension(examples), validate.whole(a, "a", least=1)
    b, spare = divmod(d, a)
    if spare or b > MAX_BLOCK:
        raise ArgumentError(f"a must split d = {d} into equal blocks of at most {MAX_BLOCK} bits.")
    x, y = examples.draw(bkw_size(a, b, delta, eta)).rows()
    drawn = np.column_stack([to_coordinates(x, b), y > 0])
    variables = []
    for kept in range(a):
        rows = drawn
        for block in range(a):
            if block != kept:
                rows = _cancel(rows, block)
        votes = np.bincount(rows[:, kept], weights=1 - 2 * rows[:, a], minlength=1 << b)
        best = nth_parity(int(walsh_hadamard(votes).argmax()), b)
        variables += [kept * b + i for i in best.indices]
    return Parity(variables)
