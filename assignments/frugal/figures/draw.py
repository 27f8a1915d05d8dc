"""The handout's figures."""

import numpy as np

from sqcourse.authoring.sketching import BLUE, GREEN, GREY, RED, arrow, box, chart, sheet


def walks() -> None:
    axes, rng = chart(2.8), np.random.default_rng(4)
    steps, line = np.log([0.595 / 0.58, 0.405 / 0.42]), np.log(20)
    for error, colour in ((0.0, GREEN), (0.1, BLUE), (0.5, RED)):
        walk = np.cumsum(steps[(rng.random(20_000) < 0.4 + 0.2 * error).astype(int)])
        axes.plot(
            walk[: np.argmax(abs(walk) >= line) + 1], color=colour, lw=1, label=f"error {error:g}"
        )
    axes.hlines([line, -line], 0, 1, GREY, "--", transform=axes.get_yaxis_transform())
    axes.set_yticks([-line, 0, line], ["reject", "0", "accept"])
    axes.set(xlabel="examples, at ε = 0.1 and η = 0.4", ylabel="ln L")
    axes.legend(frameon=False, fontsize=9, loc="center right")


def loop() -> None:
    axes = sheet(2.2)
    box(axes, (0.6, 1.6), "search")
    box(axes, (2.5, 1.6), "test on\nnew examples")
    box(axes, (4.45, 1.6), "return", GREEN)
    box(axes, (1.2, 0.4), "enlarge the sample", GREY)
    box(axes, (4.1, 0.4), "fall back", RED)
    arrow(axes, (1.0, 1.6), (1.85, 1.6), "h")
    arrow(axes, (3.15, 1.6), (4.05, 1.6), "passes")
    arrow(axes, (2.3, 1.25), (1.7, 0.65), "fails", (0.35, 0))
    arrow(axes, (0.6, 0.65), (0.6, 1.35))
    arrow(axes, (2.05, 0.4), (3.65, 0.4), "too large")
    arrow(axes, (4.3, 0.65), (4.45, 1.35))
