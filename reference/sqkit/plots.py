"""Plots for the notebooks and the feedback pages. Only this module needs matplotlib."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
from matplotlib.ticker import NullFormatter

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from sqkit.checking.verdicts import Sweep

YOURS, BUDGET = "#0b63b6", "#b3261e"


def panels(*titles: str) -> list[Axes]:
    """A row of plots in the course's style, one for each title. Finish with `show()`."""
    size = (min(5.2 * len(titles), 11), 3.6 if len(titles) < 3 else 2.9)
    _, grid = plt.subplots(1, len(titles), figsize=size, squeeze=False, layout="constrained")
    for axes, title in zip(grid[0], titles, strict=True):
        axes.set_title(title, fontsize=10)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    return list(grid[0])


def show() -> None:
    """Add a legend to each plot that has labels, and draw the figure."""
    for axes in plt.gcf().axes:
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize=8)
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            if axis.get_scale() == "log" and high > 12 * low:
                axis.set_minor_formatter(NullFormatter())
    plt.show()


def show_sweeps(sweeps: Sequence[Sweep]) -> None:
    """Log-log plots of what an answer used against its budget."""
    titles = [f"exponent {round(s.fitted, 2) + 0:.2f}, theorem {s.theorem:g}" for s in sweeps]
    for axes, sweep in zip(panels(*titles), sweeps, strict=True):
        axes.loglog(sweep.x, sweep.budget, "--", color=BUDGET, label="budget")
        axes.loglog(sweep.x, [used or 1 for used in sweep.used], "o-", color=YOURS, label="yours")
        axes.set(xlabel=sweep.axis, ylabel=sweep.resource)
    show()
