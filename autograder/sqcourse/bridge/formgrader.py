"""Enters in the ledger what people have changed in the gradebook: marks, students, extensions."""

from __future__ import annotations

import sqlite3
from datetime import datetime

from msgspec.structs import replace

from sqcourse.course import cell_ids
from sqcourse.ledger.database import Ledger
from sqcourse.ledger.facts import FORMGRADER, Extension, Mark, Note, Student, Submission, mark_key
from sqcourse.policy import grades
from sqcourse.policy.results import Results

EPOCH = datetime(1970, 1, 1)
"""SQLAlchemy stores an interval in SQLite as a time after this."""


def take_edits(db: sqlite3.Connection, ledger: Ledger, results: Results) -> None:
    """Each edit is entered once, whichever copies of the gradebook it turns up in."""
    for edit, time, kind, row in db.execute("SELECT * FROM sqcourse_edit").fetchall():
        with ledger.step("formgrader", who=FORMGRADER, time=time):
            if ledger.get(Note, "", "", edit):
                continue
            ledger.put(Note(kind), "", "", edit)
            if kind.startswith("student"):
                _take_student(db, ledger, row, is_new=kind == "student_insert")
            elif kind.startswith("submission"):
                _take_extension(db, ledger, row)
            else:
                _take_mark(db, ledger, results, kind.removesuffix("_edit"), row)


def recover(db: sqlite3.Connection, ledger: Ledger, results: Results) -> str:
    """The ledger was restored from a copy, and the gradebook has later marks, without ticks."""
    given = {"grade": "manual_score NOT NULL OR extra_credit", "comment": "manual_comment != ''"}
    with ledger.step(
        "recover", "The gradebook had it, and the restored ledger did not.", FORMGRADER
    ):
        for table, condition in given.items():
            for (row,) in db.execute(f"SELECT id FROM {table} WHERE {condition}").fetchall():
                _take_mark(db, ledger, results, table, row)
    db.execute("DELETE FROM sqcourse_event")
    return (
        "course.db is older than gradebook.db, whose later marks and comments are now entered. "
        "Collect again any download that came after that copy, for its times and late flags."
    )


def _take_student(db: sqlite3.Connection, ledger: Ledger, id_: str, is_new: bool) -> None:
    query = "SELECT first_name, last_name, email, lms_user_id FROM student WHERE id = ?"
    row, known = db.execute(query, (id_,)).fetchone(), ledger.get(Student, "", id_)
    if row and not (is_new and known):
        first, last, email, canvas = (each or "" for each in row)
        student = replace(known or Student(id_), first_name=first, last_name=last, email=email)
        keys = student.keys | {"id": id_, "email": email.casefold(), "canvas": canvas}
        keys = {kind: value for kind, value in keys.items() if value}
        listed = student.listed or bool(student.name)
        ledger.put(replace(student, spelling=student.name, keys=keys, listed=listed), "", id_)
    elif not row and known and not ledger.history(student=id_, kind=Submission.__name__):
        ledger.put(replace(known, removed=True), "", id_)


def _take_extension(db: sqlite3.Connection, ledger: Ledger, row: str) -> None:
    found = db.execute(
        """SELECT a.name, s.student_id, s.extension FROM submitted_assignment AS s
        JOIN assignment AS a ON a.id = s.assignment_id WHERE s.id = ?""",
        (row,),
    ).fetchone()
    if found and (found[2] or ledger.get(Extension, *found[:2])):
        length = datetime.fromisoformat(found[2] or str(EPOCH)) - EPOCH
        ledger.put(Extension(length.total_seconds()), *found[:2])


def _take_mark(
    db: sqlite3.Connection, ledger: Ledger, results: Results, table: str, row: str
) -> None:
    """The id of the row starts with the digest of the answer that the marker was shown."""
    values = "r.manual_score, r.extra_credit" if table == "grade" else "r.manual_comment"
    found = db.execute(
        f"""SELECT a.name, s.student_id, c.name, g.max_score, {values} FROM {table} AS r
        JOIN base_cell AS c ON c.id = r.cell_id LEFT JOIN grade_cells AS g ON g.id = c.id
        JOIN submitted_notebook AS n ON n.id = r.notebook_id
        JOIN submitted_assignment AS s ON s.id = n.assignment_id
        JOIN assignment AS a ON a.id = s.assignment_id WHERE r.id = ?""",
        (row,),
    ).fetchone()
    rules = found and results.rules(found[0])
    if not rules:  # a plain nbgrader assignment
        return
    name, student, cell_id, points, *entered = found
    cell = next((c for c in rules.cells if cell_id in (c.id, cell_ids.commented(c))), None)
    attempts = results.of(name, student).attempts if name in results.order else []
    answer = row.rpartition("-")[0]
    if not answer and attempts and cell and cell.id in attempts[-1].grades:  # a row of nbgrader's
        answer = attempts[-1].grades[cell.id].answer
    if not (cell and answer):
        return
    key, team = mark_key(cell.id, answer), [student, *results.team(name, student)]
    owner, mark = grades.find_mark(ledger, name, team, key)
    if table == "comment":
        mark = replace(mark, comment=entered[0] or "")
    else:
        items, worth = grades.rubric_items(ledger, name, cell.id), points or cell.worth
        mark = _with_score(mark, entered[0], grades.score_of(mark, items, worth), worth)
        mark = replace(mark, extra_credit=entered[1] or 0, outdated=False)
    ledger.put(mark, name, owner, key)


def _with_score(mark: Mark, score: float | None, was: float | None, worth: float) -> Mark:
    """A score that is as it was keeps its ticks and its marker."""
    if score is None:
        return replace(mark, marker="", ticks=(), adjustment=0)
    if was is not None and abs(score - was) < 1e-6:
        return mark
    return replace(mark, marker=FORMGRADER, ticks=(), adjustment=score / worth)
