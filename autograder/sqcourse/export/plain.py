"""Marks as a plain CSV: nbgrader's columns in nbgrader's order, and then a status."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timezone

from sqcourse.course import Course
from sqcourse.course.gradebook import Student
from sqcourse.course.sheets import as_csv, inert
from sqcourse.course.standing import Standing

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
)

Row = Mapping[str, object]


def note(standing: Standing) -> str:
    """Why there is no mark, or what the mark still lacks and what it lost for lateness."""
    if standing.score is None:
        return standing.message
    cells = {
        "Not marked yet": standing.never_marked,
        "Counted as marked before the work changed": standing.outdated,
    }
    waiting = [f"{what}: {', '.join(names)}." for what, names in cells.items() if names]
    return " ".join([*waiting, standing.lateness.reason]).strip()


def student_fields(student: Student) -> Row:
    names = {"last_name": student.last_name, "first_name": student.first_name}
    return {"student_id": student.id, **names, "email": student.email}


def row(course: Course, assignment: str, standing: Standing) -> Row:
    """Work that is not graded has no marks at all, so that it is never taken for a zero."""
    schedule = course.settings.schedules[assignment]
    return {
        "assignment": assignment,
        "duedate": schedule.due,
        "timestamp": standing.handed_in,
        **student_fields(standing.student),
        "raw_score": standing.raw_score,
        "late_submission_penalty": None if standing.score is None else standing.penalty,
        "score": standing.score,
        "max_score": schedule.max_score,
        "status": standing.status,
        "note": note(standing),
        "review": " ".join(standing.review),
        "unmarked": len(standing.unmarked),
    }


def dumps(rows: Iterable[Row], columns: Sequence[str] = (*COLUMNS, "review")) -> str:
    return as_csv([columns, *([_cell(each.get(name)) for name in columns] for each in rows)])


def _cell(value: object) -> str:
    """As nbgrader writes it: numbers as floats, and times in UTC with no zone."""
    if isinstance(value, datetime):
        return str(value.astimezone(timezone.utc).replace(tzinfo=None) if value.tzinfo else value)
    if isinstance(value, int | float):
        return str(float(value))
    return "" if value is None else inert(str(value))
