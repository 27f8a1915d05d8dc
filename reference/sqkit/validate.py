"""Checks on arguments, shared by the oracles and the reference library."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from sqkit.arrays import Points
from sqkit.errors import ArgumentError

_BOOL = np.dtype(np.bool_)


def real(value: Any, name: str) -> float:
    """`value` as a finite float. Takes numpy scalars and arrays of no dimension."""
    if type(value) is float and math.isfinite(value):
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ArgumentError(f"{name} must be one number, not a {type(value).__name__}.")
    number: Any = value
    if not abs(number) < 1e308:  # also true of NaN, and of an int too large for a float
        raise ArgumentError(
            f"{name} must be a finite number. Look for a division by 0, or the logarithm or "
            "square root of a negative number."
        )
    return float(number)


def whole(value: Any, name: str, least: int = 0) -> int:
    """`value` as an int. Takes a whole float, as `np.ceil` returns."""
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, Integral):
            value = real(value, name)
            if not value.is_integer():
                raise ArgumentError(
                    f"{name} must be a whole number, not {value:g}. Round it up with math.ceil."
                )
        value = int(value)
    if value < least:
        raise ArgumentError(f"{name} must be at least {least}, not {max(value, -(10**18))}.")
    return int(value)


def tolerance(value: Any, name: str = "tau") -> float:
    """A tolerance: any positive number."""
    if type(value) is float and 0 < value < 1e308:
        return value
    tau = real(value, name)
    if tau <= 0:
        raise ArgumentError(
            f"{name} must be positive, not {tau:g}. No oracle answers exactly: "
            "choose the largest error that your argument can bear."
        )
    return tau


def fraction(value: Any, name: str) -> float:
    """An accuracy or a failure probability: strictly between 0 and 1."""
    number = real(value, name)
    if not 0 < number < 1:
        raise ArgumentError(f"{name} must be strictly between 0 and 1, not {number:g}.")
    return number


def noise_rate(value: Any, name: str = "eta") -> float:
    """A probability of flipping a label: at least 0 and below 1/2."""
    eta = real(value, name)
    if not 0 <= eta < 0.5:
        raise ArgumentError(
            f"{name} must be at least 0 and below 1/2, not {eta:g}. It is the probability that a "
            "label is flipped, and at 1/2 the labels say nothing about the concept."
        )
    return eta


def points(value: Any, name: str = "x") -> Points:
    """`value` as a bool array of shape (n, d). Takes 0s and 1s too."""
    if type(value) is np.ndarray and value.dtype is _BOOL and value.ndim == 2:
        return value
    try:
        x = np.asarray(value)
    except ValueError:
        raise ArgumentError(f"The rows of {name} must all have the same length.") from None
    if x.ndim != 2:
        raise ArgumentError(
            f"{name} must have shape (n, d), one example a row, not {x.shape}. "
            "For a single row, pass row[None, :]."
        )
    if x.dtype != np.bool_:
        if x.dtype.kind not in "iuf" or not ((x == 0) | (x == 1)).all():
            raise ArgumentError(
                f"{name} must hold bools, or 0s and 1s. Convert ±1 points with from_slides."
            )
        x = x.astype(np.bool_)
    return x


def items(value: Any, kind: type, name: str) -> list[Any]:
    """The members of an iterable, each of which must be a `kind`."""
    if not hasattr(value, "__iter__"):
        raise ArgumentError(
            f"{name} must be a list or a set, not one {type(value).__name__}. Put it in [ ]."
        )
    members = list(value)
    for member in members:
        if not isinstance(member, kind):
            raise ArgumentError(
                f"Each of {name} must be a {kind.__name__}, not a {type(member).__name__}."
            )
    return members
