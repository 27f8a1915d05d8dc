"""The handout's figures."""

from sqcourse.authoring.sketching import BLUE, GREEN, GREY, RED, arrow, box, chart, sheet


def pipeline() -> None:
    axes = sheet(2.1)
    box(axes, (0.55, 1.5), "noisy\nexamples", RED)
    box(axes, (2.2, 1.5), "your oracle:\naverage,\nthen correct")
    box(axes, (4.45, 1.5), "any SQ\nlearner", GREY)
    box(axes, (4.35, 0.3), "hypothesis", GREEN)
    arrow(axes, (1.02, 1.5), (1.62, 1.5))
    arrow(axes, (4.02, 1.62), (2.8, 1.62), "query χ, τ")
    arrow(axes, (2.8, 1.38), (4.02, 1.38), "answer", (0, -0.16))
    axes.text(3.4, 0.85, "up to M times", ha="center", color=GREY)
    arrow(axes, (4.45, 1.22), (4.45, 0.48))


def pulled() -> None:
    axes = chart(2.9)
    for clean in (0, 0.25, 0.75, 1):
        is_ours = clean == 0.25
        axes.plot([0, 0.5], [clean, 0.5], color=BLUE if is_ours else f"{GREY}80", lw=1 + is_ours)
    axes.plot([0, 0.2], [0.25, 0.35], "o", color=BLUE, clip_on=False)
    axes.annotate(
        "clean 0.25\nreads 0.35", (0.2, 0.35), (0.27, 0.03), arrowprops={"arrowstyle": "-"}
    )
    axes.set(xlabel="noise rate η", ylabel="share of positive labels", xlim=(0, 0.5), ylim=(0, 1))
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1])
