"""The code behind the handout's experiment. It is given the student's function."""

from functools import partial
from typing import Any

from sqkit.checking.attacks import played

from . import victims


def error_against_d(break_loose_tolerance: Any, epsilon: float, share: float) -> None:
    from sqkit import plots

    def error_at(d: int, way: Any = None) -> float:
        try:
            target, distribution, theirs = break_loose_tolerance(d, epsilon, share)
        except ValueError:  # below the task's range
            return float("nan")
        attack = target, distribution, way or theirs
        victim = partial(victims.loose_tolerance, share=share)
        return played(victim, attack, d, epsilon).error

    sizes = range(3, 31)
    (axes,) = plots.panels(f"The learner's error under your attack, share = {share:g}")
    axes.plot(sizes, [error_at(d) for d in sizes], "o-", label="with your answers")
    axes.plot(sizes, [error_at(d, "exact") for d in sizes], "s-", label="with exact answers")
    axes.axhline(epsilon, color="black", linestyle="--", label="ε")
    axes.set(xlabel="d", ylabel="error")
    plots.show()
