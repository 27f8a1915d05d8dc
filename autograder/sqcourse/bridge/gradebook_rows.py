"""Writes the ledger's students, cells and marks into the gradebook, for the formgrader to show."""

from __future__ import annotations

import sqlite3
import uuid
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from sqcourse.bridge import autograded, gradebook
from sqcourse.bridge.formgrader import EPOCH
from sqcourse.course import cell_ids
from sqcourse.course.rules import CHECK, PROOF, Rules
from sqcourse.ledger.database import Ledger
from sqcourse.ledger.facts import Extension, Rubric, Student
from sqcourse.ledger.verdicts import Verdict
from sqcourse.policy.results import Result, Results

_GRADE, _COMMENT = "GradeCell", "SolutionCell"
_KERNEL = '{"display_name": "Python 3", "language": "python", "name": "python3"}'


def update(
    db: sqlite3.Connection, ledger: Ledger, results: Results, also: Iterable[tuple[str, str]] = ()
) -> None:
    """Only the rows of students whose facts have changed since the gradebook's last event.

    `also` has the assignment and the student of any other rows that may be wrong.
    """
    since = gradebook.last_event(db) or 0
    others = "SELECT 1 FROM sqcourse_edit WHERE kind NOT IN ('grade_edit', 'comment_edit')"
    if db.execute(others).fetchone():
        since = 0
    changed = ledger.changed_since(since) + [(Verdict, *each) for each in also]
    people = {student for kind, _, student in changed if kind is Student}
    if people:
        _write_students(db, ledger)
    for name in results.order:
        if not (rules := results.rules(name)):
            continue
        # Slip days tie each assignment's penalty to the others.
        own = [each for each in changed if each[1] == name or rules.late.slip_days]
        students = {
            each for _, _, student in own if student for each in results.team(name, student)
        }
        if any(kind in (Rules, Rubric) for kind, _, _ in own):
            students |= ledger.students().keys()
        elif not students:
            continue
        _Assignment(db, name, rules).write(ledger, (results.of(name, each) for each in students))
    removed = [(id_,) for id_ in people - ledger.students().keys()] if people else []
    unused = "id NOT IN (SELECT student_id FROM submitted_assignment)"
    db.executemany(f"DELETE FROM student WHERE id = ? AND {unused}", removed)
    # Our own changes set off the triggers too.
    db.execute("DELETE FROM sqcourse_edit WHERE id NOT NULL")
    _upsert(db, "sqcourse_event", "row, id", "row", [(1, ledger.last_event)])


def _upsert(db: sqlite3.Connection, table: str, columns: str, unique: str, rows: Any) -> None:
    """A row that is as it was is not written."""
    names = columns.split(", ")
    new = ", ".join(f"excluded.{name}" for name in names)
    db.executemany(
        f"""INSERT INTO {table} ({columns}) VALUES ({", ".join("?" for _ in names)})
        ON CONFLICT ({unique}) DO UPDATE SET ({columns}) = ({new})
        WHERE ({columns}) IS NOT ({new})""",
        rows,
    )


def _row(db: sqlite3.Connection, table: str, new: dict[str, Any], **keys: str) -> str:
    """The id of the row with these keys. If there is none, one is made with the `new` values."""
    match = " AND ".join(f"{key} = :{key}" for key in keys)
    if found := db.execute(f"SELECT id FROM {table} WHERE {match}", keys).fetchone():
        return str(found[0])
    row = {"id": uuid.uuid4().hex, **keys, **new}
    values = ", ".join(f":{name}" for name in row)
    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({values})", row)
    return str(row["id"])


def _write_students(db: sqlite3.Connection, ledger: Ledger) -> None:
    rows = [
        (s.id, s.first_name or None, s.last_name or None, s.email or None, s.keys.get("canvas"))
        for s in ledger.students().values()
    ]
    _upsert(db, "student", "id, first_name, last_name, email, lms_user_id", "id", rows)


class _Assignment:
    """One assignment's rows. Its cells follow the rules, which nbgrader itself would refuse."""

    def __init__(self, db: sqlite3.Connection, name: str, rules: Rules) -> None:
        self.db, self.name = db, name
        db.execute("INSERT OR IGNORE INTO course VALUES (?)", (gradebook.COURSE_ID,))
        details = {"course_id": gradebook.COURSE_ID, "duedate": gradebook.stored_time(rules.due)}
        self.id = _row(db, "assignment", details, name=name)
        self.notebook = _row(
            db, "notebook", {"kernelspec": _KERNEL}, name=name, assignment_id=self.id
        )
        self.cells: dict[tuple[str, str], str] = {}
        for cell in rules.cells:
            row = self.cells[cell.id, _GRADE] = self._cell(cell.id, _GRADE)
            values = row, cell.points, "markdown" if cell.kind == PROOF else "code"
            _upsert(db, "grade_cells", "id, max_score, cell_type", "id", [values])
            if cell.kind != CHECK:
                row = self.cells[cell.id, _COMMENT] = self._cell(cell_ids.commented(cell), _COMMENT)
                db.execute("INSERT OR IGNORE INTO solution_cells VALUES (?)", (row,))
        stored = db.execute("SELECT id FROM base_cell WHERE notebook_id = ?", (self.notebook,))
        unused = [row for row in stored.fetchall() if row[0] not in self.cells.values()]
        for table in ("grade", "comment"):
            db.executemany(f"DELETE FROM {table} WHERE cell_id = ?", unused)
        for table in ("grade_cells", "solution_cells", "base_cell"):
            db.executemany(f"DELETE FROM {table} WHERE id = ?", unused)

    def _cell(self, name: str, kind: str) -> str:
        return _row(self.db, "base_cell", {}, name=name, notebook_id=self.notebook, type=kind)

    def write(self, ledger: Ledger, everyone: Iterable[Result]) -> None:
        """The formgrader shows the latest hand-in, or the one before until that is graded."""
        db, grades, comments = self.db, [], []
        query = """SELECT s.id, n.id FROM submitted_assignment AS s JOIN submitted_notebook AS n
            ON n.assignment_id = s.id WHERE s.assignment_id = ? AND s.student_id = ?"""
        for result in everyone:
            student = result.student.id
            latest = result.attempts[-1] if result.attempts and result.holder == student else None
            stored = db.execute(query, (self.id, student)).fetchone()
            if not (latest and latest.grades):
                if stored:
                    self._blank(ledger, student, *stored)
                continue
            if len(result.attempts) > 1:
                autograded.remove_if_other(ledger.root, self.name, student, latest.hand_in)
            submission, notebook = stored or self._add(student)
            granted = ledger.get(Extension, self.name, student) or Extension()
            extension = granted.seconds and f"{EPOCH + timedelta(seconds=granted.seconds)}"
            db.execute(
                "UPDATE submitted_assignment SET timestamp = ?, extension = ? WHERE id = ?",
                (gradebook.stored_time(latest.hand_in.time), extension or None, submission),
            )
            db.execute(
                "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                ((latest.total and latest.total.penalty) or None, notebook),
            )
            for cell, grade in latest.grades.items():
                mark, row = grade.mark, self.cells[cell, _GRADE]
                scores = grade.auto, grade.manual, mark.extra_credit or None
                waits = grade.is_unmarked or mark.outdated
                grades.append(
                    (f"{grade.answer}-{notebook[:12]}{row[:8]}", notebook, row, *scores, waits)
                )
                if box := self.cells.get((cell, _COMMENT)):
                    id_ = f"{grade.answer}-{notebook[:12]}{box[:8]}"
                    comments.append((id_, notebook, box, mark.comment or None))
        place, unique = "id, notebook_id, cell_id", "cell_id, notebook_id"
        scored = "auto_score, manual_score, extra_credit, needs_manual_grade"
        _upsert(db, "grade", f"{place}, {scored}", unique, grades)
        _upsert(db, "comment", f"{place}, manual_comment", unique, comments)

    def _add(self, student: str) -> tuple[str, str]:
        row = _row(self.db, "submitted_assignment", {}, assignment_id=self.id, student_id=student)
        keys = {"assignment_id": row, "notebook_id": self.notebook}
        return row, _row(self.db, "submitted_notebook", {"flagged": 0}, **keys)

    def _blank(self, ledger: Ledger, student: str, submission: str, notebook: str) -> None:
        if ledger.current(self.name, student):
            self.db.execute("UPDATE grade SET auto_score = NULL WHERE notebook_id = ?", (notebook,))
            return
        for table in ("grade", "comment"):
            self.db.execute(f"DELETE FROM {table} WHERE notebook_id = ?", (notebook,))
        self.db.execute("DELETE FROM submitted_notebook WHERE id = ?", (notebook,))
        self.db.execute("DELETE FROM submitted_assignment WHERE id = ?", (submission,))
