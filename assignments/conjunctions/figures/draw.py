"""The handout's figures."""

from matplotlib.patches import Ellipse, Rectangle

from sqcourse.authoring.sketching import BLUE, GREEN, GREY, RED, arrow, box, sheet


def oracle() -> None:
    axes = sheet(2.2)
    box(axes, (0.65, 1.65), "your\nlearner")
    box(axes, (4.3, 1.65), "the\noracle", RED)
    arrow(axes, (1.15, 1.75), (3.85, 1.75), "What is the average of χ?")
    arrow(axes, (3.85, 1.5), (1.15, 1.5), "About v.", (0, -0.17))
    axes.add_patch(Rectangle((1.4, 0.45), 2.2, 0.3, fc=f"{BLUE}28", lw=0))
    axes.plot([0.3, 4.7], [0.6, 0.6], color=GREY)
    axes.plot([2.5], [0.6], "|", color="black", markersize=18, markeredgewidth=2)
    axes.plot([3.35], [0.6], "o", color=RED)
    axes.text(3.35, 0.8, "v", ha="center", color=RED)
    for x, text in ((1.4, "−τ"), (2.5, "the true average"), (3.6, "+τ")):
        axes.text(x, 0.2, text, ha="center")


def band() -> None:
    axes = sheet(1.6)
    for left, width, text, colour in (
        (0.2, 1.0, "must be\nleft out", RED),
        (1.2, 2.0, "the band:\neither is right", GREY),
        (3.2, 1.6, "must be\nin your set", GREEN),
    ):
        axes.add_patch(Rectangle((left, 0.65), width, 0.8, fc=f"{colour}24", lw=0))
        axes.text(left + width / 2, 1.05, text, ha="center", va="center")
    arrow(axes, (0.17, 0.65), (4.92, 0.65))
    for x, text in ((0.2, "0"), (1.2, "θ/2"), (2.2, "θ"), (3.2, "3θ/2")):
        axes.plot([x], [0.65], "|", color="black", markersize=10)
        axes.text(x, 0.38, text, ha="center")
    axes.text(4.9, 0.1, "the literal's probability, p₀ or p₀₁", ha="right", color=GREY)


def two_errors() -> None:
    axes = sheet(2.5)
    target, hypothesis = (
        Ellipse((x, 1.45), 2.9, 1.5, fc=f"{colour}40", ec=colour, lw=2)
        for x, colour in ((2.1, RED), (2.9, BLUE))
    )
    both = Ellipse((2.9, 1.45), 2.87, 1.47, fc="white", lw=0)
    for patch in (target, hypothesis, both):
        axes.add_patch(patch)
    both.set_clip_path(target)
    axes.text(2.5, 1.45, "c and h\nare both true", ha="center", va="center")
    axes.text(1.2, 2.25, "c is true", ha="center", color=RED)
    axes.text(3.8, 2.25, "h is true", ha="center", color=BLUE)
    for x, end, text in (
        (1.2, 1.05, "rejected positives:\nh has an extra literal"),
        (3.8, 3.95, "accepted negatives:\nh lacks a literal of c"),
    ):
        axes.text(x, 0.3, text, ha="center", va="center")
        arrow(axes, (end, 0.55), (end, 1.4))
