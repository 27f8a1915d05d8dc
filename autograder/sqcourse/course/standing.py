"""Where each student stands on an assignment. Exports, feedback and the report all read this."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from sqcourse.course import cell_ids, files, gradebook
from sqcourse.course.errors import CourseError
from sqcourse.course.folder import Course
from sqcourse.course.gradebook import Marks, Student
from sqcourse.course.late import Lateness
from sqcourse.course.records import GRADED, GRADER_ERROR, Record, read_submission
from sqcourse.course.total import Total, total

MISSING, NOT_GRADED = "missing", "not_graded"

INTAKE_FORMAT = 1


@dataclass
class Standing:
    """`status` is a record's, or missing, or not_graded. Only graded work has marks.

    `unmarked` lists the cells that wait for a person: proofs with no mark yet, and marks given by
    hand to work that has changed since.
    """

    student: Student
    status: str
    message: str = ""
    record: Record | None = None
    entry: Marks = field(default_factory=Marks)
    handed_in: datetime | None = None
    lateness: Lateness = field(default_factory=Lateness)

    @property
    def unmarked(self) -> list[str]:
        graded = self.status == GRADED
        return [cell for cell, grade in self.entry.grades.items() if graded and grade.needs_manual]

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
    with gradebook.opened(course.root) as book:
        students, entries = book.students(), book.entries(assignment)
    for submitter in course.submitters(assignment):
        students.setdefault(submitter, Student(submitter))
    return [
        standing(course, assignment, students[each], entries.get(each)) for each in sorted(students)
    ]


def standing(course: Course, assignment: str, student: Student, entry: Marks | None) -> Standing:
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
        record = Record.load(course.record_file(student.id, assignment))
    except CourseError as problem:
        found.status, found.message = GRADER_ERROR, str(problem)
        return found
    if record is None:
        return found
    configured = course.assignment(assignment)
    points = {check.name: check.points for check in configured.hidden}
    if record.submission != read_submission(folder)[1]:
        found.message = f"The submission has changed. {found.message}"
    elif record.status == GRADED and points != {c.name: c.points for c in record.checks}:
        found.message = f"The tasks or points have changed. {found.message}"
    elif record.edition != configured.source.edition:
        found.message = (
            f"The assignment has been edited. Run `sqcourse build {assignment}`, and grade."
        )
    elif record.status != GRADED or is_saved(record, found.entry):
        found.status, found.message, found.record = record.status, record.message, record
    return found


def is_saved(record: Record, entry: Marks | None) -> bool:
    """Whether the gradebook holds exactly this record's scores."""
    grades = entry.grades if entry else {}
    saved = {cell: grade.auto for cell, grade in grades.items()}
    return all(saved.get(cell_ids.hidden(check.name)) == check.score for check in record.checks)


def lateness(course: Course, assignment: str, student: str, entry: Marks) -> Lateness:
    """An extension in `course.toml` comes before one that nbgrader granted."""
    schedule = course.settings.schedules[assignment]
    granted = schedule.due + entry.extension if schedule.due and entry.extension else None
    intake = files.read_versioned(course.intake_file(student, assignment), INTAKE_FORMAT) or {}
    return course.settings.late.judge(
        course.handed_in(student, assignment),
        bool(intake.get("flagged_late")),
        schedule.due,
        schedule.extensions.get(student, granted),
    )
