"""What an author writes, taken apart and vetted: model answers, known answers and templates.

`right` and `wrong` mark the known answers in `solutions/NAME/answers/TASK.py`.
"""

from collections.abc import Callable
from typing import TypeVar

__all__ = ["right", "wrong"]

F = TypeVar("F")


def right(function: F) -> F:
    """An answer that meets the printed contract, and so must earn full marks."""
    return function


def wrong(
    *, caught_by: str, mistake: str | None = None, misses: str | None = None, edge: bool = False
) -> Callable[[F], F]:
    """An answer that the hidden check `caught_by` must fail, with the hint named `mistake`.

    One that `misses` an idea must lose at least half of its task. One that slips only at an `edge`,
    or is only over a limit, must keep at least half.
    """
    return right
