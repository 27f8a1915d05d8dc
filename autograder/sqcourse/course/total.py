"""The one function that turns a submission's marks into its total."""

from __future__ import annotations

from dataclasses import dataclass

from sqcourse.course.gradebook import Marks
from sqcourse.course.late import Lateness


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


def total(marks: Marks, lateness: Lateness) -> Total:
    earned, steps = round(sum(grade.score for grade in marks.grades.values()), 4), []
    if lateness.reason:
        cost = "There is no penalty."
        if percent := round(lateness.percent, 4):
            points = f"{earned:.10g} point{'s' * (earned != 1)}"
            cost = f"That costs {percent:.10g}% of the {points} earned."
        penalty = round(max(earned, 0) * lateness.percent / 100, 4)
        steps.append(Step("late", f"{lateness.reason} {cost}", -penalty))
    return Total(earned, tuple(steps))
