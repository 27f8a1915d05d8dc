"""A student's earlier hand-ins, with the verdicts and the marks by hand that each had."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from sqcourse.course import cell_ids, files
from sqcourse.course.assignment import Assignment
from sqcourse.course.errors import Damaged
from sqcourse.course.folder import Course, time_in
from sqcourse.course.gradebook import Grade, Marks
from sqcourse.course.records import GRADED, Record, submission_digest


@dataclass(frozen=True)
class Attempt:
    """`folder` is None if the files were replaced by something other than `collect`."""

    handed_in: datetime | None
    flagged: bool
    digest: str
    folder: Path | None
    record: Record | None


def record_file(course: Course, assignment: str, student: str, digest: str) -> Path:
    name = files.digest({"": digest.partition("+")[0].encode()})[:8] + digest.partition("+")[2][:8]
    return course.root / "results" / assignment / "earlier" / student / f"{name}.json"


def shelf(course: Course, assignment: str, student: str) -> Path:
    return course.root / "intake" / assignment / "superseded" / student


def archive(course: Course, assignment: str, student: str, record: Record, entry: Marks) -> None:
    """Keep a record that is about to be replaced, with the marks that were given to that work."""
    given = {c: g for c, g in entry.grades.items() if g.manual is not None and not g.needs_manual}
    # A self-check's cell has no points, so its mark is kept as it is.
    shares = {cell: (grade.manual or 0) / (grade.most or 1) for cell, grade in given.items()}
    file = record_file(course, assignment, student, record.submission)
    replace(record, by_hand=shares, comments=dict(entry.comments)).save(file)
    with suppress(FileNotFoundError):
        notebook = course.folder("autograded", student, assignment) / f"{assignment}.ipynb"
        shutil.copyfile(notebook, file.with_suffix(".ipynb"))


def earlier(course: Course, assignment: str, student: str, current: Record | None) -> list[Attempt]:
    """Oldest first, as far as is known. `current` is the record of the files now submitted."""
    records = [current] if current else []
    for file in sorted(record_file(course, assignment, student, "").parent.glob("*.json")):
        with suppress(Damaged):
            records += filter(None, [Record.load(file)])
    found, shelved = [], set()
    folders = (
        path for path in shelf(course, assignment, student).glob("*/") if path.name.isdecimal()
    )
    for folder in sorted(folders, key=lambda path: int(path.name)):
        digest, receipt = (
            submission_digest(folder),
            files.read_versioned(folder.with_suffix(".json"), 1),
        )
        record = next((each for each in records if each.is_of(digest)), None)
        flagged = bool(receipt["flagged_late"]) if receipt else bool(record and record.flagged)
        found.append(Attempt(time_in(folder), flagged, digest, folder, record))
        shelved.add(record and record.submission)
    for record in records[bool(current) :]:
        # One from before times were stored could not be told from a hand-in that was on time.
        if record.settings and record.submission not in {*shelved, current and current.submission}:
            time = datetime.fromisoformat(record.handed_in) if record.handed_in else None
            found.append(Attempt(time, record.flagged, record.submission, None, record))
    return sorted(found, key=lambda each: each.handed_in.timestamp() if each.handed_in else 0)


def marks_of(
    record: Record,
    assignment: Assignment,
    now: tuple[Record | None, Marks],
    others: Sequence[Attempt],
) -> Marks:
    """A proof's mark belongs to its text, so it counts in each hand-in that has that text."""
    (current, entry), points = now, cell_ids.points(assignment)
    if current and current.submission == record.submission:
        return entry
    verdicts = {cell_ids.hidden(check.name): check.score for check in record.checks}
    marks = Marks(entry.extension, comments=dict(record.comments))
    for cell, most in points.items():
        share = record.by_hand.get(cell)
        manual = None if share is None else share * (most or 1)
        marks.grades[cell] = Grade(verdicts.get(cell, 0), manual, None, False, most)
    for proof in assignment.proofs:
        cell, text = cell_ids.proof(proof.name), record.proofs.get(proof.name)
        same = [r for h in others if (r := h.record) and text and r.proofs.get(proof.name) == text]
        shares = [each.by_hand[cell] for each in (*same, record) if cell in each.by_hand]
        grade = entry.grades.get(cell)
        is_current = (
            text and current and current.status == GRADED and current.proofs.get(proof.name) == text
        )
        if is_current and grade and not (grade.needs_manual and shares):
            marks.grades[cell], marks.comments[cell] = grade, entry.comments.get(cell, "")
            continue
        is_written = bool(text) or proof.name in record.elsewhere
        manual = shares[-1] * proof.points if shares else None
        marks.grades[cell] = Grade(
            None if is_written else 0, manual, None, is_written and not shares, proof.points
        )
    return marks
