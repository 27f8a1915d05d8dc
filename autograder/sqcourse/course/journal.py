"""Notes in the history each change to a student's total, with its cause."""

from __future__ import annotations

import getpass
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from sqcourse.course import desk
from sqcourse.course.folder import Course
from sqcourse.course.standing import MISSING, Standing, standings

TOTAL, FEEDBACK, EXPORT = "total", "feedback", "export"


def user() -> str:
    with suppress(KeyError, OSError, ImportError):
        return getpass.getuser()
    return "instructor"


def settle(course: Course, name: str) -> list[Standing]:
    """The standings, once their changes are noted and nbgrader has each late penalty."""
    everyone = standings(course, name)
    with desk.opened(course.root, writing=True) as opened:
        latest = dict(
            opened.db.execute(
                "SELECT student, after FROM desk.history "
                "WHERE assignment = ? AND action = ? ORDER BY id",
                (name, TOTAL),
            )
        )
        for each in everyone:
            student, now = each.student.id, _facts(each)
            was = json.loads(latest.get(student, "null")) or {}
            is_news = any(was.get(key) != value for key, value in now.items())
            if is_news and {was.get("status", MISSING), each.status} != {MISSING}:
                now["reason"] = " ".join(_causes(was, now)) or each.message
                opened.log(user(), TOTAL, was, now, assignment=name, student=student)
            if each.holder == student and each.score is not None:
                opened.book.set_penalty(name, student, each.penalty)
    return everyone


def note(course: Course, name: str, action: str) -> None:
    """Feedback or an export has been made, so that `status` can tell when it falls behind."""
    with desk.opened(course.root, writing=True) as opened:
        opened.log(user(), action, None, None, assignment=name)


def is_current(course: Course, name: str, action: str) -> bool:
    """Whether feedback or an export was made after the last change to a total or a comment."""
    with desk.opened(course.root) as opened:
        query = "SELECT max(id) FROM desk.history WHERE assignment = ? AND "
        (done,) = opened.db.execute(f"{query} action = ?", (name, action)).fetchone()
        about_students = (
            "student NOT NULL AND coalesce(round, 1) = 1 AND action NOT IN ('dismiss', 'outside')"
        )
        (changed,) = opened.db.execute(query + about_students, (name,)).fetchone()
    return bool((done or 0) > (changed or 0))


def _facts(each: Standing) -> dict[str, Any]:
    grades = each.entry.grades.items() if each.total else ()
    return {
        "status": each.status,
        "score": each.score,
        "work": each.record.submission.partition("+")[0][:12] if each.record else "",
        "checks": {c: g.auto for c, g in grades if g.auto is not None and g.most},
        "by hand": {c: g.score for c, g in grades if g.manual is not None or g.extra_credit},
        "steps": [step.why for step in each.total.steps] if each.total else [],
    }


def _causes(was: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    if now["score"] is None:
        return
    if was.get("work") != now["work"]:
        yield "The work was graded." if not was.get("work") else "Other work counts now."
    elif moved := _moved(was["checks"], now["checks"]):
        yield f"The same work was scored again: {moved}."
    if moved := _moved(was.get("by hand", {}), now["by hand"]):
        yield f"Marks by hand: {moved}."
    steps: Sequence[str] = was.get("steps", [])
    yield from (why for why in now["steps"] if why not in steps)
    kinds = {why.partition(". ")[0] for why in now["steps"]}
    yield from (f"No longer: {why}" for why in steps if why.partition(". ")[0] not in kinds)


def _moved(was: dict[str, float], now: dict[str, float]) -> str:
    def shown(marks: dict[str, float], cell: str) -> str:
        return f"{marks[cell]:g}" if cell in marks else "none"

    cells = (cell for cell in was | now if was.get(cell) != now.get(cell))
    return ", ".join(f"{cell} {shown(was, cell)} to {shown(now, cell)}" for cell in cells)
