"""One student's marks, by task and by proof."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqcourse.course import cell_ids
from sqcourse.course.assignment import Assignment, Proof
from sqcourse.ledger.facts import Facts, Item, Mark
from sqcourse.policy.grades import Grade, rubric_items
from sqcourse.policy.results import Result
from sqkit.checking.text import by_task
from sqkit.checking.verdicts import CheckResult


@dataclass(frozen=True)
class CheckMark:
    """A check's verdict, and its grade, which a marker may have changed."""

    result: CheckResult
    grade: Grade

    @property
    def is_fine(self) -> bool:
        """Whether it passed, in full, and there is nothing more to say of it."""
        return (
            self.result.passed
            and not self.result.remark
            and self.result.credit is None
            and self.grade.mark == Mark()
        )

    @property
    def finding(self) -> str:
        """The message without its hint, which a page sets apart."""
        return self.result.message.replace(f"\nHint: {self.result.hint}", "")


@dataclass(frozen=True)
class TaskMark:
    """`added` is what a marker gave in the task's own cell, which has no points itself."""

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
    """`text` is empty if the student wrote nothing, and `rubric` unless the mark came from it."""

    proof: Proof
    grade: Grade
    text: str
    rubric: Sequence[Item]

    @property
    def score(self) -> float | None:
        return None if self.grade.is_unmarked else self.grade.score

    @property
    def items(self) -> list[tuple[Item, bool]]:
        """Each with whether it is ticked. A credit that full marks did not need is left out."""
        ticks = self.grade.mark.ticks
        is_full = sum(item.share for item in self.rubric if item.id in ticks) > 1 - 1e-6
        shown = [i for i in self.rubric if i.id in ticks or (i.share > 0 and not is_full)]
        return [(item, item.id in ticks) for item in shown]

    @property
    def clipped(self) -> float:
        """What keeping the mark within the proof's points has added to its items."""
        share = self.grade.mark.adjustment + sum(item.share for item, has in self.items if has)
        return round((self.grade.manual or 0) - share * self.proof.points, 4)


def is_by_rubric(mark: Mark) -> bool:
    return bool(mark.marker) and (bool(mark.ticks) or not mark.adjustment)


def task_marks(result: Result, assignment: Assignment) -> list[TaskMark]:
    """Empty unless the work is graded."""
    if not (result.verdict and result.total):
        return []
    found, checks, grades = [], by_task(result.verdict.checks), result.grades
    for task in assignment.tasks:
        own = grades[cell_ids.self_check(task.name)]
        marks = [CheckMark(each, grades[cell_ids.hidden(each.name)]) for each in checks[task.name]]
        found.append(
            TaskMark(
                task.name, own.cell.worth, task.extra_credit, marks, own.score, own.mark.comment
            )
        )
    return found


def proof_marks(result: Result, assignment: Assignment, facts: Facts) -> list[ProofMark]:
    """Empty unless the work is graded."""
    if not (result.verdict and result.total):
        return []
    found = []
    for proof in assignment.proofs:
        grade, text = result.grades[proof.name], result.verdict.answers[proof.name].text
        items = rubric_items(facts, assignment.name, proof.name) if is_by_rubric(grade.mark) else ()
        found.append(ProofMark(proof, grade, text, items))
    return found


def beyond(result: Result, lost: Mapping[str, float]) -> float:
    """The extra credit that makes full marks, less what is `lost` or waits, add up to the total."""
    if not result.total:
        return 0
    own = sum(step.points for step in result.total.steps if step.is_personal)
    expected = result.rules.max_score - result.unmarked_points - sum(lost.values()) + own
    return round(result.total.score - expected, 4)


def losses(
    tasks: Sequence[TaskMark], proofs: Sequence[ProofMark], settled: Collection[str]
) -> dict[str, float]:
    """The points lost in each part that lost any. A waiver, a drop and extra credit lose none."""
    lost = {}
    for task in tasks:
        counted = [check.grade for check in task.checks if check.grade.cell.id not in settled]
        if not task.extra_credit:
            lost[task.name] = sum(each.cell.points - each.score for each in counted) - task.added
    for each in proofs:
        if each.score is not None and each.proof.name not in settled:
            lost[each.proof.name] = each.proof.points - each.score
    return {name: round(points, 4) for name, points in lost.items() if round(points, 4) > 0}
