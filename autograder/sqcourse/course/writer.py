"""Stores one submission's results. The record goes last, so a rerun redoes a write that was cut."""

from __future__ import annotations

import json
import shutil
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqcourse.course import cell_ids, exchange, files, gradebook, hand_ins, papers, standing
from sqcourse.course.assignment import Assignment
from sqcourse.course.errors import CourseError
from sqcourse.course.folder import Course
from sqcourse.course.gradebook import Gradebook, Marks
from sqcourse.course.records import GRADED, GRADER_ERROR, Record
from sqcourse.course.thoughts import Thoughts
from sqcourse.course.total import total


def require_built(course: Course, assignment: str) -> None:
    """Refuse to grade against a gradebook whose cells or points are not the settings'."""
    wanted = cell_ids.points(course.assignment(assignment))
    with gradebook.opened(course.root) as book:
        if book.points(assignment) != wanted:
            raise CourseError(
                f"The gradebook does not have the tasks and points that course.toml gives "
                f"{assignment}. Run `sqcourse build {assignment}`: it keeps existing grades."
            )


def reweigh(course: Course, name: str) -> None:
    """Give the gradebook the settings' points, in one step. Marks by hand keep their share."""
    assignment = course.assignment(name)
    new = cell_ids.points(assignment)
    with gradebook.opened(course.root) as book:
        old = book.points(name)
        for cells in cell_ids.parts(assignment).values() if old.keys() == new.keys() else ():
            was, now = (sum(points[cell] for cell in cells) for points in (old, new))
            for cell in cells if any(old[cell] != new[cell] for cell in cells) else ():
                # A self-check's cell has no points, and a mark there adjusts the whole task.
                factor = new[cell] / old[cell] if old[cell] else now / was
                book.reweigh(name, cell, new[cell], factor)


def is_current(
    course: Course, assignment: str, student: str, entry: Marks | None, submission: str, grader: str
) -> bool:
    """Whether everything stored for a student is complete, and is for these files and checks."""
    record = standing.stored_record(course, assignment, student)
    if not record or (record.submission, record.grader) != (submission, grader):
        return False
    if any(map(is_installed, record.lacked)):
        return False
    if record.status != GRADED:
        return record.status != GRADER_ERROR
    graded = course.folder("autograded", student, assignment)
    bookkeeping = exchange.delivery(course, assignment, student).bookkeeping
    return (
        standing.is_saved(record, entry)
        and (graded / f"{assignment}.ipynb").is_file()
        and all(_holds(graded / name, content) for name, content in bookkeeping.items())
    )


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def is_installed(package: str) -> bool:
    try:
        return find_spec(package) is not None
    except (ImportError, ValueError):
        return False


def store(
    course: Course, assignment: str, student: str, record: Record, notebook: str | None
) -> str:
    """Write the notebook, the gradebook and the record. Ungraded work loses old scores.

    Returns how the automatic marks changed, if the work itself did not.
    """
    before = standing.stored_record(course, assignment, student)
    try:
        handed_in = course.handed_in(student, assignment)
    except CourseError as problem:
        handed_in, notebook = None, None
        record.status, record.message, record.checks = GRADER_ERROR, str(problem), []
    scores = _scores(course, assignment, record) if notebook else {}
    folder = course.folder("autograded", student, assignment)
    record.settings, record.handed_in = (
        course.settings.digest,
        handed_in.isoformat() if handed_in else "",
    )
    with suppress(CourseError):  # a damaged receipt is reported with the student's status
        record.flagged = bool(standing.receipt(course, assignment, student).get("flagged_late"))
    if before:
        changed = _changed(before, record)
    else:
        changed = _changed_cells(
            folder / f"{assignment}.ipynb", notebook, course.assignment(assignment)
        )
    if not before or not before.is_of(record.submission) or before.checks != record.checks:
        files.remove(course.folder("feedback", student, assignment))  # it describes the old marks
    with gradebook.opened(course.root) as book:
        book.db.execute("BEGIN IMMEDIATE")  # a marker may be at work on this student
        entry = book.entries(assignment, student).get(student)
        if before and entry:
            record.earlier = _as_marked(before, entry, changed)
            if before.status == GRADED and not before.is_of(record.submission):
                hand_ins.archive(course, assignment, student, before, entry)
        if notebook or entry:
            book.save(assignment, student, handed_in, scores, changed)
            update_penalty(course, assignment, student, book)
        else:
            book.add_students([gradebook.Student(student)])
    files.remove(folder)
    if notebook:
        # `nbgrader generate_feedback` copies these to where `release_feedback` needs them.
        for name, content in exchange.delivery(course, assignment, student).bookkeeping.items():
            files.write(folder / name, content)
        for name, copy in papers.copies(record.papers).items():
            with suppress(FileNotFoundError):  # the files have changed, and will be graded again
                original = course.folder("submitted", student, assignment) / name
                (folder / copy).parent.mkdir(exist_ok=True)
                shutil.copyfile(original, folder / copy)
        files.write(folder / f"{assignment}.ipynb", notebook)
    record.save(course.record_file(student, assignment))
    return record.change_since(before)


def _scores(course: Course, assignment: str, record: Record) -> dict[str, float | None]:
    configured = course.assignment(assignment)
    scores: dict[str, float | None] = {cell_ids.self_check(t): 0 for t in configured.task_names}
    scores |= {cell_ids.hidden(check.name): check.score for check in record.checks}
    waiting = record.proofs.keys() | record.elsewhere.keys()
    blank = (proof.name for proof in configured.proofs if proof.name not in waiting)
    return scores | {cell_ids.proof(name): 0 for name in blank}


def _changed(before: Record, record: Record) -> list[str]:
    """The cells whose marks by hand, if they have any, were given to other work."""
    was, now = (each.submission.partition("+")[2] for each in (before, record))
    new_papers = was not in ("", now) and bool(before.papers or record.papers)
    if before.is_of(record.submission):
        # An upgrade may find more of a proof than its marker saw.
        words = [{p: len(t.split()) for p, t in r.proofs.items()} for r in (before, record)]
        grown = [p for p, count in words[1].items() if count > words[0].get(p, 0)]
        return [cell_ids.proof(p) for p in grown if before.status == GRADED]
    proofs = {*before.proofs, *record.proofs, *before.elsewhere, *record.elsewhere}
    return [
        *(
            cell_ids.proof(p)
            for p in proofs
            if new_papers or before.proofs.get(p) != record.proofs.get(p)
        ),
        *(cell_ids.hidden(check.name) for check in record.checks),
    ]


def _as_marked(before: Record, entry: Marks, changed: list[str]) -> dict[str, str]:
    found = dict(before.earlier)
    for cell in changed:
        grade = entry.grades.get(cell)
        if not grade or grade.manual is None:
            found.pop(cell, None)
        elif cell in {*before.proofs, *before.elsewhere} and not (
            grade.needs_manual and cell in found
        ):
            found[cell] = before.proofs.get(cell, "")
    return found


def _changed_cells(earlier: Path, notebook: str | None, assignment: Assignment) -> list[str]:
    """With the record lost, the notebook that the marker saw is the evidence, if that is there."""

    def sources(text: str | bytes) -> dict[str, Any]:
        cells = json.loads(text)["cells"]
        code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
        checks = {cell_ids.hidden(check.name): code for check in assignment.hidden}
        return {cell["id"]: cell["source"] for cell in cells} | checks

    try:
        was, now = sources(earlier.read_bytes()), sources(notebook or "")
    except (OSError, ValueError, KeyError, TypeError):
        return list(cell_ids.points(assignment))
    return [cell for cell in cell_ids.points(assignment) if was.get(cell) != now.get(cell)]


def update_penalty(course: Course, assignment: str, student: str, book: Gradebook) -> None:
    """Bring the gradebook's late penalty in line with the policy and the marks so far.

    Where it rests on more than this one submission, that is left to `journal.settle`.
    """
    schedule, entry = (
        course.settings.schedules[assignment],
        book.entries(assignment, student).get(student),
    )
    if entry and not course.settings.late.slip_days and schedule.thoughts == Thoughts():
        with suppress(CourseError):  # a damaged timestamp is reported with the student's status
            lateness = standing.lateness(course, assignment, student, entry)
            book.set_penalty(assignment, student, total(entry, lateness).penalty)
