"""Marks as a plain CSV: nbgrader's columns in nbgrader's order, and then a status."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timezone

from sqcourse.course.sheets import as_csv, inert
from sqcourse.ledger.facts import Student
from sqcourse.policy.results import Result

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
)
LAST_COLUMNS = ("review", "unmarked", "quiz")

Row = Mapping[str, object]


def note(result: Result) -> str:
    """Why there is no mark, or what the mark still lacks and what it lost for lateness."""
    if result.score is None:
        return result.message
    cells = {
        "Not marked yet": [g.cell.id for g in result.unmarked if g.is_unmarked],
        "Counted as marked before the work changed": [
            g.cell.id for g in result.unmarked if g.mark.outdated
        ],
    }
    waiting = [f"{what}: {', '.join(names)}." for what, names in cells.items() if names]
    return " ".join([*waiting, result.lateness.reason]).strip()


def student_fields(student: Student) -> Row:
    names = {"last_name": student.last_name, "first_name": student.first_name}
    return {"student_id": student.id, **names, "email": student.email}


def row(assignment: str, result: Result) -> Row:
    """Work that is not graded has no marks at all, so that it is never taken for a zero."""
    return {
        "assignment": assignment,
        "duedate": result.rules.due,
        "timestamp": result.handed_in,
        **student_fields(result.student),
        "raw_score": result.raw_score,
        "late_submission_penalty": result.total and result.total.penalty,
        "score": result.score,
        "max_score": result.rules.max_score,
        "status": result.status,
        "note": note(result),
        "review": " ".join(result.review),
        "unmarked": result.unmarked_points if result.total else None,
        "quiz": result.quiz and result.quiz.score,
    }


def dumps(rows: Iterable[Row], columns: Sequence[str] = (*COLUMNS, *LAST_COLUMNS)) -> str:
    return as_csv([columns, *([_cell(each.get(name)) for name in columns] for each in rows)])


def _cell(value: object) -> str:
    """As nbgrader writes it: numbers as floats, and times in UTC with no zone."""
    if isinstance(value, datetime):
        return str(value.astimezone(timezone.utc).replace(tzinfo=None) if value.tzinfo else value)
    if isinstance(value, int | float):
        return str(float(value))
    return "" if value is None else inert(str(value))
