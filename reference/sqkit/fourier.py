"""The Walsh–Hadamard transform, which compares a function with all 2^d parities at once."""

import numpy as np
from numpy.typing import ArrayLike

from sqkit import validate
from sqkit.arrays import Floats
from sqkit.concepts import Parity
from sqkit.errors import ArgumentError


def walsh_hadamard(values: ArrayLike) -> Floats:
    """Entry s is the sum over x of values[x]·(-1)^(how many 1s x and s share), in d·2^d steps.

    `values` has one number for each row of `all_points(d)`. Nothing is divided by 2^d.
    """
    advice = "walsh_hadamard takes 2^d finite numbers, one for each row of all_points(d)"
    try:
        given = np.asarray(values)
    except ValueError:
        raise ArgumentError(f"{advice}.") from None
    if given.ndim != 1 or given.size.bit_count() != 1:
        raise ArgumentError(f"{advice}, not shape {given.shape}.")
    if given.dtype.kind not in "biuf" or not np.isfinite(given).all():
        raise ArgumentError(f"{advice}.")
    sums = given.astype(np.float64)
    # Each pass transforms the lowest bit and moves it to the top, so d passes restore the order.
    for _ in range(given.size.bit_length() - 1):
        even, odd = sums[0::2], sums[1::2]
        sums = np.concatenate([even + odd, even - odd])
    return sums


def nth_parity(s: int, d: int) -> Parity:
    """The parity of entry s of a transform: its variables are the 1s of `all_points(d)[s]`."""
    s, d = validate.whole(s, "s"), validate.whole(d, "d", least=1)
    if s.bit_length() > d:
        raise ArgumentError(f"The parities of {d} variables are numbered from 0 to 2^{d} - 1.")
    return Parity(d - 1 - bit for bit in range(s.bit_length()) if s >> bit & 1)


def most_ruled_out(tau: float) -> int:
    """B = ⌈1/(4·tau²)⌉ - 1: by Parseval, no query rules out more parities than this."""
    top, bottom = validate.tolerance(tau).as_integer_ratio()
    return (bottom**2 - 1) // (4 * top**2)
