"""One hand-in under the rules: whether it has a mark, and what a person should look at in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from sqcourse.course.rules import PROOF, TASK, Rules
from sqcourse.course.submissions import TIME_ADVICE
from sqcourse.ledger.facts import ASSUMED, Facts, HandIn
from sqcourse.ledger.verdicts import GRADED, GRADER_ERROR, Verdict
from sqcourse.policy.grades import Grade, grades_of
from sqcourse.policy.lateness import Lateness
from sqcourse.policy.total import Total

MISSING, NOT_GRADED, HELD, EXCUSED = "missing", "not_graded", "held", "excused"

_ROUNDING = 1e-4


class Attempt(Struct):
    """`student` handed it in. It has `grades` once it has been graded under any rules.

    It has a `total` only while its status is graded.
    """

    student: str
    number: str
    hand_in: HandIn
    verdict: Verdict | None
    status: str = NOT_GRADED
    message: str = ""
    grades: dict[str, Grade] = {}
    lateness: Lateness = Lateness()
    total: Total | None = None

    def waiting(self, rules: Rules) -> list[Grade]:
        """Proofs with no mark yet, and marks that are to be confirmed."""
        found = [each for each in self.grades.values() if each.is_unmarked or each.mark.outdated]
        settled = rules.settled if found else ()
        return [each for each in found if each.cell.id not in settled]


def assess(facts: Facts, name: str, rules: Rules, team: Sequence[str], attempt: Attempt) -> None:
    """Give it its grades and its status."""
    verdict, hand_in = attempt.verdict, attempt.hand_in
    advice = f"Run `sqcourse grade {name}`."
    if verdict and verdict.status == GRADED:
        attempt.grades = grades_of(verdict, rules, facts, name, team)
    if hand_in.unclear_time:
        file = f"submitted/{attempt.student}/{name}/timestamp.txt"
        attempt.status = GRADER_ERROR
        attempt.message = f"{file} holds no clear time: {hand_in.unclear_time}. {TIME_ADVICE}"
    elif not verdict:
        attempt.message = (
            advice if attempt.number == "1" else f"The submission has changed. {advice}"
        )
    elif verdict.status == GRADED and verdict.stamp != rules.stamp:
        attempt.message = f"The checks, the points, the seed or the limits have changed. {advice}"
    elif impossible := _impossible_marks(attempt, rules):
        attempt.status, attempt.message = HELD, f"{' '.join(impossible)} Mark that again."
    else:
        attempt.status, attempt.message = verdict.status, verdict.message


def _marked_parts(attempt: Attempt) -> dict[str, tuple[float, float]]:
    """The score and the points of each task or proof that has an odd kind of mark by hand."""
    grades, found = attempt.grades.values(), {}
    for part in {g.cell.part for g in grades if g.mark.extra_credit or _adjusts_a_task(g)}:
        own = [grade for grade in grades if grade.cell.part == part]
        found[part] = sum(each.score for each in own), sum(each.cell.points for each in own)
    return dict(sorted(found.items()))


def _adjusts_a_task(grade: Grade) -> bool:
    return grade.cell.kind == TASK and bool(grade.manual)


def _impossible_marks(attempt: Attempt, rules: Rules) -> list[str]:
    """A sentence for each mark by hand that no work could earn."""
    found = []
    whole = sum(cell.points for cell in rules.cells if not cell.is_extra_credit)
    for cell, grade in attempt.grades.items():
        least, most = (-whole, whole) if grade.cell.kind == TASK else (0, grade.cell.points)
        if grade.manual is not None and not least <= grade.manual <= most + _ROUNDING:
            found.append(f"{cell} is marked {grade.manual:g} out of {most:g}.")
        if not -whole <= (extra := grade.mark.extra_credit) <= whole:
            found.append(f"{cell} has {extra:g} of extra credit, out of {whole:g}.")
    parts = _marked_parts(attempt).items()
    return found or [
        f"{part} adds up to {sum_:g}." for part, (sum_, _) in parts if sum_ < -_ROUNDING
    ]


def doubts(attempt: Attempt, rules: Rules, earlier: Sequence[Attempt]) -> Iterator[str]:
    """A sentence for each thing that a person should look at."""
    if attempt.status not in (GRADED, NOT_GRADED):
        yield attempt.message
    if not attempt.verdict or attempt.status not in (GRADED, HELD):
        return
    marked = [cell for cell, grade in attempt.grades.items() if grade.manual is not None]
    unset = attempt.verdict.answers.keys() - attempt.grades.keys()
    yield from attempt.verdict.doubts({*marked, *unset, *rules.settled})
    if attempt.hand_in.source == ASSUMED and rules.needs_times:
        yield "This was collected with no sure time. Collect it again, with --times or a worksheet."
    if outdated := [each.cell.id for each in attempt.waiting(rules) if each.mark.outdated]:
        yield f"The work changed after {', '.join(outdated)} was marked. That mark still counts."
    overridden = {
        cell: None
        for each in earlier
        for cell, grade in each.grades.items()
        if grade.cell.kind != PROOF and grade.manual is not None and cell not in marked
    }
    if overridden:
        cells = ", ".join(overridden)
        yield f"The code changed after {cells} was marked by hand. That mark no longer counts."
    for part, (score, most) in _marked_parts(attempt).items():
        if attempt.status == GRADED and score > 2 * most + _ROUNDING:
            yield f"{part} has {score:g} out of {most:g}, with extra credit. That counts."
