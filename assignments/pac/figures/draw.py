"""The handout's figures."""

import numpy as np
from matplotlib.patches import Ellipse, Rectangle

from sqcourse.authoring.sketching import BLUE, GREY, RED, arrow, sheet


def fit() -> None:
    axes, (left, bottom, width, height) = sheet(2.5), (0.7, 0.35, 2.3, 1.75)
    points = np.random.default_rng(21).uniform((0.1, 0.1), (3.55, 2.4), (46, 2))
    from_edge = abs(points - (left + width / 2, bottom + height / 2)) - (width / 2, height / 2)
    points = points[abs(from_edge.max(axis=1) + 0.04) > 0.14]  # so that the frame can be seen
    inside = ((points > (left, bottom)) & (points < (left + width, bottom + height))).all(axis=1)
    low, high = points[inside].min(axis=0), points[inside].max(axis=0)
    axes.add_patch(Rectangle((left, bottom), width, height, fc=f"{RED}30", ec="black", ls="--"))
    axes.add_patch(Rectangle(tuple(low), *(high - low), fc="white", ec=BLUE, lw=2))
    axes.plot(*points[inside].T, "P", color=BLUE, markersize=7)
    axes.plot(*points[~inside].T, "_", color=GREY, markersize=8, markeredgewidth=2)
    for y, text, end in (
        (2.15, "the target", (left + width, bottom + height)),
        (1.3, "a rule that fits\nevery example", (high[0], 1.3)),
        (0.45, "where that\nrule is wrong", (left + width - 0.1, bottom + 0.06)),
    ):
        axes.text(3.72, y, text, va="center")
        arrow(axes, (3.68, y), end)


def strips() -> None:
    axes = sheet(2.6)
    for x, y, width, height in (
        *((0.3, 0.2, 0.5, 2.1), (3.0, 0.2, 0.3, 2.1)),
        *((0.3, 0.2, 3.0, 0.3), (0.3, 1.85, 3.0, 0.45)),
    ):
        axes.add_patch(Rectangle((x, y), width, height, fc=f"{RED}28", lw=0))
    axes.add_patch(Rectangle((0.3, 0.2), 3.0, 2.1, fill=False, ls="--"))
    axes.add_patch(Rectangle((0.6, 0.38), 2.55, 1.67, fill=False, ec=BLUE, lw=2))
    xs, ys = (0.6, 1.5, 3.15, 2.2, 1.3, 2.4, 1.8), (1.1, 2.05, 1.45, 0.38, 0.8, 1.2, 1.5)
    axes.plot(xs, ys, "P", color=BLUE, markersize=8)
    for y, text, x in (
        (2.3, "the target", 3.3),
        (1.65, "one of\n2k strips", 3.2),
        (0.8, "h", 3.15),
    ):
        axes.text(3.8, y, text, va="center")
        arrow(axes, (3.75, y), (x, y))


def larger_class() -> None:
    axes = sheet(2.1)
    axes.add_patch(Ellipse((2.5, 1.05), 4.9, 2.0, fc=f"{BLUE}14", ec=BLUE))
    axes.add_patch(Ellipse((1.4, 1.05), 2.2, 1.2, fc="white", ec=RED))
    for x, name, cost, colour in (
        (1.4, "3-term DNF", "few hypotheses,\nhard to search", RED),
        (3.6, "3-CNF", "many hypotheses,\neasy to search", BLUE),
    ):
        axes.text(x, 1.25, name, ha="center", color=colour, weight="bold")
        axes.text(x, 1.15, cost, ha="center", va="top")
