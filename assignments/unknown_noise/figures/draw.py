"""The handout's figures."""

import numpy as np

from sqcourse.authoring.sketching import BLUE, GREEN, GREY, RED, arrow, box, chart, sheet


def guesses() -> None:
    axes = sheet(2.3)
    for x, text in ((0.5, "guess η′"), (2.25, "run the learner"), (4.35, "compare")):
        axes.text(x, 2.08, text, ha="center", weight="bold")
    for y, guess, outcome in ((1.65, 0.0, "bad"), (1.0, 0.2, "good"), (0.35, 0.4, "bad")):
        box(axes, (0.5, y), f"{guess:.1f}", GREY)
        box(axes, (2.25, y), f"a {outcome} hypothesis", GREEN if outcome == "good" else RED)
        arrow(axes, (0.75, y), (1.4, y))
        arrow(axes, (3.1, y), (3.8, 1 + (y - 1) / 3))
    box(axes, (4.35, 1.0), "keep the\nbest fit to\nnoisy labels")


def grids() -> None:
    axes, eta_max, tau = chart(1.9), 0.45, 0.5
    even = np.linspace(0, eta_max, 19)
    shrinking = (1 - (1 - 2 * eta_max) ** np.linspace(0, 1, 6)) / 2
    for y, grid, reach, name in (
        (1, even, np.full(19, tau * (1 - 2 * eta_max) / 4), "additive_grid"),
        (0, shrinking, tau * (1 - 2 * shrinking) / 4, "noise_grid"),
    ):
        axes.barh(y, 2 * reach, 0.3, grid - reach, color=f"{BLUE}30", edgecolor=f"{BLUE}60")
        axes.plot(grid, [y] * len(grid), "o", color=BLUE, markersize=4, clip_on=False)
        axes.text(0, y + 0.27, f"{name}: {len(grid)} guesses")
    axes.spines["left"].set_visible(False)
    axes.set(xlim=(0, 0.5), ylim=(-0.35, 1.65), yticks=[], xlabel="noise rate")
