"""Progress through a long grid of guesses."""

import sys
from collections.abc import Callable

from sqkit import ArgumentError

Progress = bool | Callable[[int, int], object]


def _show(done: int, total: int) -> None:
    percent = 100 * done // total
    if done == 1 or percent > 100 * (done - 1) // total:  # at most 101 writes, however long
        end = "\n" if done == total else ""
        print(f"\rguess {done:,} of {total:,} ({percent}%)", end=end, file=sys.stderr, flush=True)


def reporter(progress: Progress) -> Callable[[int, int], object]:
    """The function to call with (runs done, runs in all) after each run."""
    if callable(progress):
        return progress
    if not isinstance(progress, bool):
        raise ArgumentError("progress must be True, False or a function of (done, total).")
    return _show if progress else lambda done, total: None
