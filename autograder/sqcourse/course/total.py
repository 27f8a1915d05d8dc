"""The one function that turns a submission's marks into its total."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from sqcourse.course.gradebook import Marks
from sqcourse.course.late import Lateness
from sqcourse.course.thoughts import Adjustment, Portion


@dataclass(frozen=True)
class Step:
    """A change to the points earned, and the sentence that tells the student why."""

    name: str
    why: str
    points: float


@dataclass(frozen=True)
class Total:
    """`earned` is for the code and the proofs, with every mark that was given by hand."""

    earned: float
    steps: tuple[Step, ...]

    @property
    def penalty(self) -> float:
        return 0 - sum(step.points for step in self.steps if step.name == "late")

    @property
    def score(self) -> float:
        return round(self.earned + sum(step.points for step in self.steps), 4)


@dataclass(frozen=True)
class Terms:
    """What else bears on one student's total. `remarks` say whose work, and which, was marked."""

    waived: Sequence[Portion] = ()
    dropped: Sequence[Portion] = ()
    adjustment: Adjustment | None = None
    remarks: Sequence[Step] = ()

    @property
    def settled(self) -> set[str]:
        """The cells whose marks no longer matter."""
        return {cell for part in (*self.waived, *self.dropped) for cell in part.cells}


def total(marks: Marks, lateness: Lateness, terms: Terms = Terms()) -> Total:
    """In order: what was earned, drops, waivers, the late penalty, and an adjustment."""
    scores = {cell: grade.score for cell, grade in marks.grades.items()}
    earned, steps = round(sum(scores.values()), 4), list(terms.remarks)
    for part in terms.dropped:
        lost = sum(scores.pop(cell, 0) for cell in part.cells)
        steps.append(Step("drop", f"{part.label} is left out, for everyone.", round(0 - lost, 4)))
    for part in terms.waived:
        extra = {c: marks.grades[c].extra_credit or 0 for c in part.cells if c in scores}
        full = {cell: part.cells[cell] + more for cell, more in extra.items()}
        gain = max(sum(full[cell] - scores[cell] for cell in full), 0)
        scores |= full if gain else {}
        steps.append(Step("waive", f"{part.label} is waived: everyone earns it.", round(gain, 4)))
    if lateness.reason:
        base, cost = Total(earned, tuple(steps)).score, "There is no penalty."
        if percent := round(lateness.percent, 4):
            points = f"{base:.10g} point{'s' * (base != 1)}"
            cost = f"That costs {percent:.10g}% of the {points} earned."
        penalty = round(max(base, 0) * lateness.percent / 100, 4)
        steps.append(Step("late", f"{lateness.reason} {cost}", -penalty))
    if adjustment := terms.adjustment:
        points_now = max(adjustment.points, -max(Total(earned, tuple(steps)).score, 0))
        floor = " A total does not go below 0." * (points_now != adjustment.points)
        steps.append(
            Step("adjust", f"Adjusted by the instructor: {adjustment.reason}{floor}", points_now)
        )
    return Total(earned, tuple(steps))
