"""Where each student stands on an assignment. Exports, feedback and the report all read this."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqcourse.course import cell_ids, desk, files, review
from sqcourse.course.errors import CourseError, Damaged
from sqcourse.course.folder import Course
from sqcourse.course.gradebook import Marks, Student
from sqcourse.course.late import Lateness
from sqcourse.course.records import GRADED, GRADER_ERROR, Record, submission_digest
from sqcourse.course.total import Total, total

MISSING, NOT_GRADED, HELD = "missing", "not_graded", "held"

INTAKE_FORMAT = 1


@dataclass
class Standing:
    """`status` is a record's, or missing, not_graded or held. Only graded work has marks.

    `unmarked` lists the cells that wait for a person: proofs with no mark yet, and marks given by
    hand to work that has changed since. `review` has a sentence on each doubt.
    """

    student: Student
    status: str
    message: str = ""
    record: Record | None = None
    entry: Marks = field(default_factory=Marks)
    handed_in: datetime | None = None
    lateness: Lateness = field(default_factory=Lateness)
    review: list[str] = field(default_factory=list)

    @property
    def unmarked(self) -> list[str]:
        graded = self.status == GRADED
        return [cell for cell, grade in self.entry.grades.items() if graded and grade.needs_manual]

    @property
    def outdated(self) -> list[str]:
        """Of those, the ones whose earlier mark still counts."""
        return [cell for cell in self.unmarked if self.entry.grades[cell].manual is not None]

    @property
    def total(self) -> Total | None:
        return total(self.entry, self.lateness) if self.status == GRADED else None

    @property
    def raw_score(self) -> float | None:
        return self.total.earned if self.total else None

    @property
    def penalty(self) -> float:
        return self.total.penalty if self.total else 0

    @property
    def score(self) -> float | None:
        return self.total.score if self.total else None


def standings(course: Course, assignment: str) -> list[Standing]:
    """Every student in the gradebook or under `submitted`, in order of id."""
    course.assignment(assignment)
    with desk.opened(course.root) as opened:
        students, entries = opened.book.students(), opened.book.entries(assignment)
        dismissed = opened.dismissed(assignment)
    for submitter in course.submitters(assignment):
        students.setdefault(submitter, Student(submitter))
    return [
        standing(course, assignment, students[each], entries.get(each), dismissed)
        for each in sorted(students)
    ]


def standing(
    course: Course,
    assignment: str,
    student: Student,
    entry: Marks | None,
    dismissed: Mapping[tuple[str, str], Collection[str]] | None = None,
) -> Standing:
    """One student's standing. Marks count only while they are for the files now submitted."""
    folder = course.folder("submitted", student.id, assignment)
    if not folder.is_dir():
        return Standing(student, MISSING, "Nothing was handed in.")
    found = Standing(
        student, NOT_GRADED, f"Run `sqcourse grade {assignment}`.", entry=entry or Marks()
    )
    try:
        found.handed_in = course.handed_in(student.id, assignment)
        found.lateness = lateness(course, assignment, student.id, found.entry)
        record = stored_record(course, assignment, student.id)
    except CourseError as problem:
        found.status, found.message, found.review = GRADER_ERROR, str(problem), [str(problem)]
        return found
    if record is None:
        return found
    if why := _stale(course, assignment, student.id, record, found.entry):
        found.message = why
    elif record.status != GRADED or is_saved(record, found.entry):
        found.status, found.message, found.record = record.status, record.message, record
        _add_doubts(course, assignment, found, record)
        settled = (dismissed or {}).get((student.id, record.submission), ())
        found.review = [doubt for doubt in found.review if doubt not in settled]
    return found


def stored_record(course: Course, assignment: str, student: str) -> Record | None:
    """A damaged record is as good as none: `grade` writes it again."""
    with suppress(Damaged):
        return Record.load(course.record_file(student, assignment))
    return None


def _stale(course: Course, name: str, student: str, record: Record, entry: Marks) -> str:
    """Why a record no longer counts, and what to do."""
    assignment, grade = course.assignment(name), f"Run `sqcourse grade {name}`."
    build, points = f"Run `sqcourse build {name}`, and grade.", cell_ids.points(assignment)
    checks = {check.name: check.points for check in assignment.hidden}
    if not record.is_of(submission_digest(course.folder("submitted", student, name))):
        return f"The submission has changed. {grade}"
    if record.status == GRADED:
        if any(points.get(cell) != each.most for cell, each in entry.grades.items()):
            return f"The tasks or points have changed. {build}"
        if checks != {check.name: check.points for check in record.checks}:
            return f"The tasks or points have changed. {grade}"
        if record.settings not in ("", course.settings.digest):
            return f"The seed or the limits have changed. {grade}"
    if record.edition != assignment.source.edition:
        return f"The assignment has been edited. {build}"
    return ""


def _add_doubts(course: Course, name: str, found: Standing, record: Record) -> None:
    assignment, student, grades = course.assignment(name), found.student.id, found.entry.grades
    settled = [cell for cell, grade in grades.items() if grade.manual is not None]
    found.review = record.doubts(settled)
    if record.status != GRADED:
        return
    if found.outdated:
        cells = ", ".join(found.outdated)
        found.review.append(f"The work changed after {cells} was marked. That mark still counts.")
    if lost := review.lost_lateness(course, name, student, _receipt(course, name, student)):
        found.review.append(lost)
    if impossible := review.impossible_marks(found.entry, assignment):
        found.status, found.message = HELD, f"{' '.join(impossible)} Mark that again."
        found.review.insert(0, found.message)
    else:
        found.review += review.generous_marks(found.entry, assignment)


def _receipt(course: Course, assignment: str, student: str) -> dict[str, Any]:
    return files.read_versioned(course.intake_file(student, assignment), INTAKE_FORMAT) or {}


def is_saved(record: Record, entry: Marks | None) -> bool:
    """Whether the gradebook holds exactly this record's scores."""
    grades = entry.grades if entry else {}
    saved = {cell: grade.auto for cell, grade in grades.items()}
    return all(saved.get(cell_ids.hidden(check.name)) == check.score for check in record.checks)


def lateness(course: Course, assignment: str, student: str, entry: Marks) -> Lateness:
    """An extension in `course.toml` comes before one that nbgrader granted."""
    schedule = course.settings.schedules[assignment]
    granted = schedule.due + entry.extension if schedule.due and entry.extension else None
    return course.settings.late.judge(
        course.handed_in(student, assignment),
        bool(_receipt(course, assignment, student).get("flagged_late")),
        schedule.due,
        schedule.extensions.get(student, granted),
    )
