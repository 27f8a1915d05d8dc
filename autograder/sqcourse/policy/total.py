"""The one function that turns a hand-in's grades into its total."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct

from sqcourse.course.phrases import counted
from sqcourse.course.rules import Adjustment, Rules
from sqcourse.policy.grades import Grade
from sqcourse.policy.lateness import Lateness


class Step(Struct, frozen=True):
    """A change to the points earned, and the sentence that tells the student why."""

    name: str
    why: str
    points: float = 0

    @property
    def is_personal(self) -> bool:
        """Whether it is this student's alone, and not their group's or everyone's."""
        return self.name in ("late", "adjust")


class Total(Struct):
    """`earned` is for the code and the proofs, with every mark that was given by hand."""

    earned: float
    steps: list[Step]

    @property
    def penalty(self) -> float:
        return 0 - sum(step.points for step in self.steps if step.name == "late")

    @property
    def score(self) -> float:
        return round(self.earned + sum(step.points for step in self.steps), 4)


def add_up(
    grades: Mapping[str, Grade], rules: Rules, lateness: Lateness, adjustment: Adjustment | None
) -> Total:
    """In order: what was earned, drops, waivers, the late penalty, and an adjustment."""
    scores = {cell: grade.score for cell, grade in grades.items()}
    total = Total(round(sum(scores.values()), 4), [])
    for part in rules.dropped:
        lost = round(sum(scores.pop(cell, 0) for cell in part.cells), 4)
        total.steps.append(Step("drop", f"{part.label} is left out, for everyone.", 0 - lost))
    for part in rules.waived:
        kept = [grades[cell] for cell in part.cells if cell in scores]
        full = {each.cell.id: each.cell.points + each.mark.extra_credit for each in kept}
        gain = round(max(sum(full[cell] - scores[cell] for cell in full), 0), 4)
        if gain:
            scores |= full
        total.steps.append(Step("waive", f"{part.label} is waived: everyone earns it.", gain))
    if lateness.reason:
        cost = "There is no penalty."
        if percent := round(lateness.percent, 4):
            cost = f"That costs {percent:.10g}% of the {counted(total.score, 'point')} earned."
        penalty = round(max(total.score, 0) * lateness.percent / 100, 4)
        total.steps.append(Step("late", f"{lateness.reason} {cost}", -penalty))
    if adjustment:
        points = max(adjustment.points, -max(total.score, 0))
        why = f"Adjusted by the instructor: {adjustment.reason}"
        if points != adjustment.points:
            why += " A total does not go below 0."
        total.steps.append(Step("adjust", why, points))
    return total
