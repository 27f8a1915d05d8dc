"""The rubric items behind each proof's marks, for a student's feedback and for the report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from sqcourse.course import Course, desk
from sqcourse.course.assignment import Proof
from sqcourse.course.desk import Item, Tally
from sqcourse.course.standing import Standing


@dataclass(frozen=True)
class Rubric:
    """One proof's items, and how each student's answer was marked by them."""

    proof: Proof
    items: list[Item]
    sheets: dict[str, Tally]

    def sheet(self, standing: Standing) -> Tally | None:
        """None unless the mark that counts came from the items."""
        sheet, grade = (
            self.sheets.get(standing.holder),
            standing.entry.grades.get(self.proof.name),
        )
        if not (
            sheet
            and grade
            and self.items
            and sheet.explains(grade.manual, self.items, self.proof.points)
        ):
            return None
        return sheet if sheet.ticks or not sheet.adjustment else None

    def mean(self, graded: Sequence[Standing]) -> tuple[float, int] | None:
        """Of the marks by hand so far, and how many there are."""
        grades = {each.holder: each.entry.grades[self.proof.name] for each in graded}.values()
        scores = [grade.score for grade in grades if grade.manual is not None]
        return (fmean(scores), len(scores)) if scores else None

    def missed(self, graded: Sequence[Standing]) -> list[tuple[Item, int, int]]:
        """Each item that cost someone, most often first: how many it cost, and out of how many."""
        sheets = {each.holder: sheet for each in graded if (sheet := self.sheet(each))}.values()
        counts = [
            (
                item,
                sum((item.id in sheet.ticks) == (item.share < 0) for sheet in sheets),
                len(sheets),
            )
            for item in self.items
            if item.share
        ]
        return sorted((each for each in counts if each[1]), key=lambda each: -each[1])


def rubrics(course: Course, name: str, student: str | None = None) -> dict[str, Rubric]:
    with desk.opened(course.root) as opened:
        return {
            proof.name: Rubric(
                proof,
                opened.items(name, proof.name),
                opened.sheets(name, proof.name, student=student),
            )
            for proof in course.assignment(name).proofs
        }
