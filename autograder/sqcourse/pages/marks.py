"""One student's marks, by task and by proof. Every figure is the gradebook's."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqcourse.course import cell_ids
from sqcourse.course.assignment import Assignment, Proof
from sqcourse.course.gradebook import Grade
from sqcourse.course.standing import Standing
from sqkit.checking.text import by_task
from sqkit.checking.verdicts import CheckResult

_NO_GRADE = Grade(auto=None, manual=None, extra_credit=None, needs_manual=True)


@dataclass(frozen=True)
class CheckMark:
    """A check's verdict, and its grade, which a marker may have changed."""

    result: CheckResult
    grade: Grade

    @property
    def is_fine(self) -> bool:
        """Whether it passed, and no marker has anything to say of it."""
        return self.result.passed and self.grade.manual is None and not self.grade.extra_credit

    @property
    def finding(self) -> str:
        """The message without its hint, which a page sets apart."""
        return self.result.message.removesuffix(f"\nHint: {self.result.hint}")


@dataclass(frozen=True)
class TaskMark:
    """`added` is what a marker gave in the task's self-check cell, which has no points itself."""

    name: str
    points: float
    extra_credit: bool
    checks: list[CheckMark]
    added: float
    comment: str

    @property
    def score(self) -> float:
        return round(sum(check.grade.score for check in self.checks) + self.added, 4)


@dataclass(frozen=True)
class ProofMark:
    """`text` is empty if the student wrote nothing."""

    proof: Proof
    grade: Grade
    text: str
    comment: str

    @property
    def score(self) -> float | None:
        """None until it has a mark."""
        waits = self.grade.manual is None and self.grade.auto is None
        return None if waits else self.grade.score


def task_marks(standing: Standing, assignment: Assignment) -> list[TaskMark]:
    """Empty unless the work is graded."""
    if standing.record is None or standing.score is None:
        return []
    results, grades = by_task(standing.record.checks), standing.entry.grades
    return [
        TaskMark(
            task.name,
            assignment.points(task.name),
            task.extra_credit,
            [CheckMark(each, grades[cell_ids.hidden(each.name)]) for each in results[task.name]],
            grades.get(cell_ids.self_check(task.name), _NO_GRADE).score,
            standing.entry.comments.get(cell_ids.answer(task.name), ""),
        )
        for task in assignment.tasks
    ]


def proof_marks(standing: Standing, assignment: Assignment) -> list[ProofMark]:
    """Empty unless the work is graded."""
    if standing.record is None or standing.score is None:
        return []
    return [
        ProofMark(
            proof,
            standing.entry.grades.get(cell_ids.proof(proof.name), _NO_GRADE),
            standing.record.proofs.get(proof.name, ""),
            standing.entry.comments.get(cell_ids.proof(proof.name), ""),
        )
        for proof in assignment.proofs
    ]


def losses(
    tasks: Sequence[TaskMark], proofs: Sequence[ProofMark], settled: Collection[str]
) -> dict[str, float]:
    """The points lost in each part that lost any. A waiver, a drop and extra credit lose none."""
    lost = {
        task.name: sum(
            check.result.points - check.grade.score
            for check in task.checks
            if cell_ids.hidden(check.result.name) not in settled
        )
        - task.added
        for task in tasks
        if not task.extra_credit
    }
    for each in proofs:
        if each.score is not None and cell_ids.proof(each.proof.name) not in settled:
            lost[each.proof.name] = each.proof.points - each.score
    return {name: round(points, 4) for name, points in lost.items() if round(points, 4) > 0}
