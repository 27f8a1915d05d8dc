"""What checks ask of a result: presence and type first, then shape, then value."""

import math
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import numpy as np

from sqkit.arrays import Labels, Points
from sqkit.checking import mistakes
from sqkit.checking.conversation import Foreign
from sqkit.checking.diagnosis import failing
from sqkit.checking.own_types import shared_class
from sqkit.checking.verdicts import Crash, Failure
from sqkit.errors import ArgumentError
from sqkit.queries import labels_of

T = TypeVar("T")


def kind_of(value: Any) -> str:
    """What a result is, for a message."""
    if value is None:
        return "None"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    name = value.kind if isinstance(value, Foreign) else type(value).__name__
    return f"{'an' if name[:1].lower() in 'aeiou' else 'a'} {name}"


def shown(value: object, most: int = 120) -> str:
    """`value` as text, cut short."""
    text = str(value)
    return text if len(text) <= most else f"{text[:most]}…"


def wrong_type(promised: str, value: Any) -> Failure:
    """The failure for a result of the wrong type."""
    return Failure(
        f"It should return {promised}, but returned {kind_of(value)}.", mistakes.WRONG_TYPE
    )


def expect_type(value: Any, kind: type[T]) -> T:
    """`value`, if it is of this class: one of the kit's, or a frozen dataclass of `public`."""
    if isinstance(value, Foreign) and value.kind == kind.__name__:
        if not (shared_class(kind) or kind.__module__.startswith("sqkit.")):
            raise TypeError(f"To cross, {value.kind} must be a @dataclass(frozen=True) in public.")
        message = f"Your {value.kind} is a class of your own. Use the one that you were given."
        raise Failure(message, mistakes.WRONG_TYPE)
    if not isinstance(value, kind):
        raise wrong_type(f"a {kind.__name__}", value)
    return value


def expect_number(value: Any) -> float:
    """`value` as a finite float. A bool is not a number here."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise wrong_type("one number", value)
    if not math.isfinite(value):
        raise Failure(f"It should return a finite number, not {value}.", mistakes.WRONG_TYPE)
    return float(value)


def expect_items(value: Any, what: str) -> list[Any]:
    """The members of a list, tuple, set or one-dimensional array."""
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return list(value.tolist())
    if not isinstance(value, list | tuple | set):
        raise wrong_type(what, value)
    return list(value)


def is_function(value: Any) -> bool:
    """Whether a result can be called."""
    return value.is_callable if isinstance(value, Foreign) else callable(value)


def predictions(hypothesis: Any, x: Points) -> Labels:
    """A returned hypothesis's labels for x."""
    if not is_function(hypothesis):
        raise wrong_type("a hypothesis", hypothesis)
    try:
        return labels_of(hypothesis, x)
    except (ArgumentError, TypeError) as problem:
        raise Failure(f"Your hypothesis cannot be used. {problem}", mistakes.WRONG_TYPE) from None


def on(instance: object) -> AbstractContextManager[None]:
    """Begin the message of any failure inside with the instance that it happened on, as text."""

    def amend(failure: Failure) -> None:
        unwritten = isinstance(failure, Crash) and failure.kind == "NotImplementedError"
        if not unwritten and failure.mistake != mistakes.MISSING:
            failure.message = f"{instance}\n{failure.message}"

    return failing(amend)


def first_doing_the_job() -> AbstractContextManager[None]:
    """Around the easy instances that an answer must solve before it earns a limit's marks."""

    def amend(failure: Failure) -> None:
        if type(failure) is Failure and failure.mistake != mistakes.MISSING:
            why = "These marks need an answer that solves easy cases."
            failure.message = f"{why}\n{failure.message}"

    return failing(amend)
