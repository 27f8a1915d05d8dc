"""The handout's figures."""

import numpy as np

from sqcourse.authoring.sketching import BLUE, GREEN, GREY, RED, arrow, box, chart, sheet


def game() -> None:
    axes = sheet(2.5)
    box(axes, (0.6, 1.75), "you", RED)
    box(axes, (4.25, 1.75), "a flawed\nlearner")
    box(axes, (2.4, 0.45), "the referee: is each answer legal?\nIs the error above ε?", GREEN)
    arrow(axes, (3.7, 1.95), (1.0, 1.95), "the true value of a query, and τ")
    arrow(axes, (1.0, 1.6), (3.7, 1.6), "any answer within τ", (0, -0.17))
    arrow(axes, (0.6, 1.45), (1.0, 0.85), "target, D", (-0.42, -0.08))
    arrow(axes, (4.25, 1.35), (3.8, 0.85), "hypothesis", (0.5, -0.05))


def chances() -> None:
    axes, counts = chart(2.6), np.arange(301)
    for miss, colour in ((0.02, RED), (0.005, BLUE), (0.0003, GREEN)):
        label = f"each misses with {miss:g}"
        axes.plot(counts, 1 - (1 - miss) ** counts, color=colour, label=label)
    axes.axhline(0.1, color=GREY, linestyle="--")
    axes.text(150, 0.12, "δ", color=GREY)
    axes.set(xlabel="queries, each with a fresh sample", ylabel="P[some answer misses]")
    axes.legend(frameon=False, fontsize=9, loc="center right", bbox_to_anchor=(1, 0.35))
