"""What a `figures/draw.py` needs beside matplotlib. The sizes keep text legible on a phone."""

from __future__ import annotations

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

__all__ = ["BLUE", "GREEN", "GREY", "RED", "WIDTH", "arrow", "box", "chart", "sheet"]

BLUE, RED, GREEN, GREY = "#0b63b6", "#b3261e", "#1a7f37", "#57606a"
WIDTH = 5.0
"""Inches."""

Point = tuple[float, float]


def chart(height: float) -> Axes:
    """A figure with one pair of axes."""
    plt.rcParams["font.size"] = 11
    _, axes = plt.subplots(figsize=(WIDTH, height), layout="constrained")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def sheet(height: float) -> Axes:
    """A blank figure, whose coordinates are inches from its lower left corner."""
    plt.rcParams["font.size"] = 11
    axes = plt.figure(figsize=(WIDTH, height)).add_axes((0, 0, 1, 1))
    axes.set(xlim=(0, WIDTH), ylim=(0, height))
    axes.set_axis_off()
    return axes


def box(axes: Axes, centre: Point, text: str, colour: str = BLUE) -> None:
    frame = {"boxstyle": "round,pad=0.45", "facecolor": f"{colour}18", "edgecolor": colour}
    axes.text(*centre, text, ha="center", va="center", bbox=frame)


def arrow(axes: Axes, start: Point, end: Point, text: str = "", shift: Point = (0, 0.15)) -> None:
    """`text` stands this far from its middle."""
    axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": GREY, "lw": 1.3})
    x, y = ((a + b) / 2 + away for a, b, away in zip(start, end, shift, strict=True))
    axes.text(x, y, text, ha="center", va="center")
