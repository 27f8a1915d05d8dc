"""Stores one submission's results. The record goes last, so a rerun redoes a write that was cut."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from sqcourse.course import cell_ids, files, gradebook, standing
from sqcourse.course.errors import CourseError
from sqcourse.course.folder import Course
from sqcourse.course.gradebook import Gradebook, Marks
from sqcourse.course.records import GRADED, GRADER_ERROR, Record
from sqcourse.course.total import total
from sqkit.reading.choose import BOOKKEEPING


def require_built(course: Course, assignment: str) -> None:
    """Refuse to grade against a gradebook whose cells or points are not the settings'."""
    wanted = cell_ids.points(course.assignment(assignment))
    with gradebook.opened(course.root) as book:
        if book.points(assignment) != wanted:
            raise CourseError(
                f"The gradebook does not have the tasks and points that course.toml gives "
                f"{assignment}. Run `sqcourse build {assignment}`: it keeps existing grades."
            )


def previous_record(course: Course, assignment: str, student: str) -> Record | None:
    """The stored record, unless it is damaged."""
    with suppress(CourseError):
        return Record.load(course.record_file(student, assignment))
    return None


def is_current(
    course: Course, assignment: str, student: str, entry: Marks | None, submission: str, grader: str
) -> bool:
    """Whether everything stored for a student is complete, and is for these files and checks."""
    record = previous_record(course, assignment, student)
    if not record or (record.submission, record.grader) != (submission, grader):
        return False
    if record.status != GRADED:
        return record.status != GRADER_ERROR
    graded, submitted = (course.folder(s, student, assignment) for s in ("autograded", "submitted"))
    return (
        standing.is_saved(record, entry)
        and (graded / f"{assignment}.ipynb").is_file()
        and all(_small(graded / name) == _small(submitted / name) for name in BOOKKEEPING)
    )


def _small(path: Path) -> bytes | None:
    if not path.is_file() or path.is_symlink():
        return None
    with path.open("rb") as file:
        return file.read(1000)


def store(
    course: Course, assignment: str, student: str, record: Record, notebook: str | None
) -> str:
    """Write the notebook, the gradebook and the record. Ungraded work loses old scores.

    Returns how the automatic marks changed, if the work itself did not.
    """
    before = previous_record(course, assignment, student)
    try:
        handed_in = course.handed_in(student, assignment)
    except CourseError as problem:
        handed_in, notebook = None, None
        record.status, record.message, record.checks = GRADER_ERROR, str(problem), []
    scores = _scores(course, assignment, record) if notebook else {}
    folder = course.folder("autograded", student, assignment)
    files.remove(folder)
    if before and (before.submission, before.checks) != (record.submission, record.checks):
        files.remove(course.folder("feedback", student, assignment))  # it describes the old marks
    with gradebook.opened(course.root) as book:
        if notebook or book.entries(assignment, student):
            book.save(assignment, student, handed_in, scores, _changed(before, record))
            update_penalty(course, assignment, student, book)
        else:
            book.add_students([gradebook.Student(student)])
    if notebook:
        for name in BOOKKEEPING:
            if (
                content := _small(course.folder("submitted", student, assignment) / name)
            ) is not None:
                files.write(folder / name, content)
        files.write(folder / f"{assignment}.ipynb", notebook)
    record.save(course.record_file(student, assignment))
    return record.change_since(before)


def _scores(course: Course, assignment: str, record: Record) -> dict[str, float | None]:
    configured = course.assignment(assignment)
    scores: dict[str, float | None] = {cell_ids.self_check(t): 0 for t in configured.task_names}
    scores |= {cell_ids.hidden(check.name): check.score for check in record.checks}
    blank = (proof.name for proof in configured.proofs if proof.name not in record.proofs)
    return scores | {cell_ids.proof(name): 0 for name in blank}


def _changed(before: Record | None, record: Record) -> list[str]:
    """The cells whose marks by hand, if they have any, were given to other work."""
    if before is None or before.submission == record.submission:
        return []
    proofs = before.proofs.keys() | record.proofs.keys()
    return [
        *(cell_ids.proof(p) for p in proofs if before.proofs.get(p) != record.proofs.get(p)),
        *(cell_ids.hidden(check.name) for check in record.checks),
    ]


def update_penalty(course: Course, assignment: str, student: str, book: Gradebook) -> None:
    """Bring the gradebook's late penalty in line with the policy and the marks so far."""
    entry = book.entries(assignment, student).get(student)
    if entry:
        with suppress(CourseError):  # a damaged timestamp is reported with the student's status
            lateness = standing.lateness(course, assignment, student, entry)
            book.set_penalty(assignment, student, total(entry, lateness).penalty)
