"""The code behind the handout's experiment. It is given the student's function."""

from typing import Any

from sqkit.checking.attacks import played

from . import victims


def error_against_d(break_loose_tolerance: Any, epsilon: float, share: float) -> None:
    from sqkit import plots

    def error_at(d: int, way: Any = None) -> float:
        target, distribution, theirs = break_loose_tolerance(d, epsilon, share)
        attack = target, distribution, way or theirs
        return played(
            lambda stat, e: victims.loose_tolerance(stat, e, share), attack, d, epsilon
        ).error

    sizes = [d for d in range(3, 31) if d * share >= 0.6]
    (axes,) = plots.panels(f"The learner's error under your attack, share = {share:g}")
    axes.plot(sizes, [error_at(d) for d in sizes], "o-", label="with your answers")
    axes.plot(sizes, [error_at(d, "exact") for d in sizes], "s-", label="with exact answers")
    axes.axhline(epsilon, color="black", linestyle="--", label="ε")
    axes.set(xlabel="d", ylabel="error")
    plots.show()
