"""The handout's figures."""

import numpy as np
from matplotlib.patches import Rectangle

from sqcourse.authoring.sketching import BLUE, GREY, RED, chart, sheet
from sqkit import Parity, all_points
from sqkit.fourier import nth_parity


def ruled_out() -> None:
    axes, order = sheet(1.95), np.random.default_rng(2).permutation(64)
    for asked, left in enumerate((0.1, 1.35, 2.6, 3.85)):
        for rank, number in enumerate(order):
            x, y = left + 0.07 + 0.13 * (number % 8), 0.5 + 0.13 * (number // 8)
            is_out = rank < 3 * asked
            axes.plot(x, y, "x" if is_out else "o", color=RED if is_out else BLUE, ms=5, mew=1.5)
        axes.text(left + 0.52, 1.62, f"{asked} quer{'y' if asked == 1 else 'ies'}", ha="center")
        axes.text(left + 0.52, 0.15, f"{64 - 3 * asked} left", ha="center")


def agreement() -> None:
    axes, points = sheet(1.8), all_points(4)
    axes.text(3.17, 1.55, "one column for each point; blue is +1", ha="center")
    one, other = Parity([0, 1, 2])(points), Parity([0, 1, 2, 3])(points)
    for y, text, shaded, colour in (
        (1.15, "x₀⊕x₁⊕x₂", one == 1, BLUE),
        (0.75, "x₀⊕x₁⊕x₂⊕x₃", other == 1, BLUE),
        (0.15, "they differ", one != other, RED),
    ):
        axes.text(1.35, y + 0.12, text, ha="right", va="center")
        for column, is_shaded in enumerate(shaded):
            fill = colour if is_shaded else "white"
            axes.add_patch(Rectangle((1.45 + 0.215 * column, y), 0.215, 0.25, fc=fill, ec=GREY))


def gaps() -> None:
    axes, x, tau, blind = chart(2.7), all_points(3), 0.1, 0.375
    parities = [nth_parity(number, 3) for number in range(8)]
    axes.axhspan(blind - tau, blind + tau, color=f"{BLUE}20", lw=0)
    axes.axhline(blind, color=GREY, linestyle="--")
    for number, parity in enumerate(parities):
        value = np.where(parity(x) == 1, x[:, 0] & x[:, 1], ~x[:, 2]).mean()
        is_out = abs(value - blind) > tau
        axes.plot(number, value, "X" if is_out else "o", color=RED if is_out else BLUE, ms=9)
    names = ["{" + ",".join(map(str, sorted(each.indices))) + "}" for each in parities]
    axes.set_xticks(range(8), names, fontsize=9)
    axes.set_yticks([blind - tau, blind, blind + tau], ["−τ", "blind\nvalue", "+τ"])
    axes.set(xlabel="the target's variables, S", ylabel="the query's value")
