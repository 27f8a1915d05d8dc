"""Plots for the notebooks and the feedback pages. Only this module needs matplotlib."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
from matplotlib.ticker import LogLocator, NullFormatter

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

    from sqkit.checking.verdicts import NumberLine, Sweep

YOURS, BUDGET = "#0b63b6", "#b3261e"


def panels(*titles: str, in_a_row: bool = False) -> list[Axes]:
    """A plot for each title, in a column, which a phone can show. Finish with `show()`."""
    rows, columns = (1, len(titles)) if in_a_row else (len(titles), 1)
    size = (min(5 * columns, 11), 3.1 * rows)
    _, grid = plt.subplots(rows, columns, figsize=size, squeeze=False, layout="constrained")
    for axes, title in zip(grid.flat, titles, strict=True):
        axes.set_title(title, fontsize=10)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    return list(grid.flat)


def show() -> None:
    """Add a legend to each plot that has labels, and draw the figure, or save it if it cannot."""
    figure = plt.gcf()
    for axes in figure.axes:
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize=9)
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() == "log":
                _thin_labels(axis)
    if plt.get_backend().lower() != "agg":
        plt.show()
        return
    # The figure stays open, so that the next one has another number.
    file = f"sqkit-plot-{len(plt.get_fignums())}.png"
    figure.savefig(file, dpi=150)
    print(f"There is no screen to draw on, so the plot is saved as {file}.")


def _thin_labels(axis: Axis) -> None:
    """Label a short logarithmic axis 1, 2, 5, 10. matplotlib's own labels would collide."""
    low, high = sorted(axis.get_view_interval())
    # A range of 2.5 holds one of those ticks; past 100, the powers of ten are enough.
    is_short = 2.5 * low < high < 100 * low and low > 1e-3 and high < 1e4
    if is_short and isinstance(axis.get_major_locator(), LogLocator):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
    if is_short or high > 12 * low:
        axis.set_minor_formatter(NullFormatter())


def show_sweeps(sweeps: Sequence[Sweep]) -> None:
    """Log-log plots of what an answer used against its budget."""
    titles = [f"exponent {round(s.fitted, 2) + 0:.2f}, theorem {s.theorem:g}" for s in sweeps]
    for axes, sweep in zip(panels(*titles, in_a_row=True), sweeps, strict=True):
        axes.loglog(sweep.x, sweep.budget, "--", color=BUDGET, label="budget")
        axes.loglog(sweep.x, [used or 1 for used in sweep.used], "o-", color=YOURS, label="yours")
        axes.set(xlabel=sweep.axis, ylabel=sweep.resource)
    show()


def show_number_line(line: NumberLine) -> None:
    """A failure's picture. Right values are dots, and wrong ones crosses."""
    (axes,) = panels(line.title)
    plt.gcf().set_size_inches(6, 1.3 + 0.45 * len(line.rows))
    for number, (start, end, label) in enumerate(line.zones):
        is_first = label not in [zone[2] for zone in line.zones[:number]]
        axes.axvspan(start, end, color=YOURS, alpha=0.15, lw=0, label=label if is_first else None)
    for row, (_, right, wrong) in enumerate(line.rows):
        axes.plot(right, [row] * len(right), "o", color=YOURS, alpha=0.7, clip_on=False)
        axes.plot(wrong, [row] * len(wrong), "X", color=BUDGET, markersize=10, clip_on=False)
    axes.set_xticks([at for at, _ in line.ticks], [label for _, label in line.ticks])
    axes.set_yticks(range(len(line.rows)), [row[0] for row in line.rows])
    axes.set(xlim=(line.low, line.high), ylim=(len(line.rows) - 0.5, -1.1))
    show()
