"""The review list: each case with its files and checks, and the two ways to settle one."""

from __future__ import annotations

from contextlib import suppress

from sqcourse.course import CourseError, cell_ids, writer
from sqcourse.course.desk import Desk
from sqcourse.course.gradebook import Marks
from sqcourse.course.standing import HELD, Standing, standings
from sqcourse.marking import showing
from sqcourse.marking.question import Clash
from sqcourse.marking.shelf import Shelf
from sqcourse.marking.showing import Json, Names
from sqkit.reading.choose import choose, read_folder
from sqkit.reading.work import Unreadable


def line(shelf: Shelf, names: Names, each: Standing) -> Json:
    student = each.student.id
    doubts = [names.masked(student, doubt) for doubt in each.review]
    return {
        "id": shelf.alias(student),
        "label": names.label(student),
        "status": each.status,
        "doubts": doubts,
    }


def _standing(desk: Desk, shelf: Shelf, student: str) -> Standing:
    return standings(shelf.course, shelf.name, only=student, opened=desk)[0]


def case(desk: Desk, shelf: Shelf, student: str) -> Json:
    """One student's verdicts and files, whether or not anything is in doubt."""
    each, names, work = (
        _standing(desk, shelf, student),
        Names(desk, shelf, student),
        shelf.work(student),
    )
    grades = desk.book.entries(shelf.name, student).get(student, Marks()).grades
    checks = [
        {
            **{"name": result.name, "task": result.task, "label": result.label},
            **{"passed": result.passed, "points": grade.most, "auto": result.score},
            "manual": None if grade.manual is None else max(min(grade.manual, 1e9), -1e9),
            "message": "" if result.passed else names.masked(student, result.message),
        }
        for result in (work.record.checks if work else [])
        if (grade := grades.get(cell_ids.hidden(result.name)))
    ]
    marked = work.record.file if work else None
    files = showing.files(shelf, student, names)
    for file, (name, _) in zip(files, showing.submitted(shelf, student), strict=False):
        file["isMarked"] = name == marked
    history = [
        {key: row[key] for key in ("time", "marker", "action", "proof")}
        | {key: _brief(row[key]) for key in ("before", "after")}
        for row in desk.history(assignment=shelf.name, student=student, round=1)
    ]
    found = {"checks": checks, "files": files, "history": history, "code": _code(shelf, student)}
    return line(shelf, names, each) | found


def _code(shelf: Shelf, student: str) -> str:
    """What the tasks need, without the handout's own cells."""
    with suppress(Unreadable):
        folder = shelf.course.folder("submitted", student, shelf.name)
        work = choose(read_folder(folder), shelf.name, shelf.assignment.task_names).work
        return "\n\n".join(each.source for each in work.statements if each in work.needed)
    return ""


def _brief(stored: Json | None) -> str:
    score = (stored or {}).get("score")
    said = [] if score is None else [f"{score:g}"]
    return ", ".join(
        said + [text for key in ("reason", "comment") if (text := (stored or {}).get(key))]
    )


def override(
    desk: Desk,
    shelf: Shelf,
    student: str,
    check: str,
    scores: tuple[float | None, float | None],
    reason: str,
    marker: str,
) -> None:
    """`scores` are the mark by hand that the marker saw, and the new one. None is the check's own.

    The student sees the reason, among the comments on the task.
    """
    entry, (seen, score) = desk.book.entries(shelf.name, student).get(student), scores
    found = next((each for each in shelf.assignment.hidden if each.name == check), None)
    if not (entry and found and shelf.work(student)):
        raise CourseError("That work is not graded, so it has no check to override.")
    grade, task = entry.grades[cell_ids.hidden(check)], cell_ids.answer(found.task)
    if score is not None and not 0 <= score <= grade.most:
        raise CourseError(f"That check is worth from 0 to {grade.most:g}.")
    if grade.manual != seen:
        raise Clash
    desk.book.set_mark(shelf.name, student, cell_ids.hidden(check), score)
    if reason not in (comment := entry.comments.get(task, "")):
        desk.book.set_comment(shelf.name, student, task, f"{comment}\n\n{reason}".strip())
    writer.update_penalty(shelf.course, shelf.name, student, desk.book)
    about = {
        "assignment": shelf.name,
        "proof": cell_ids.hidden(check),
        "round": 1,
        "student": student,
    }
    desk.log(
        marker, "override", {"score": grade.score}, {"score": score, "reason": reason}, **about
    )


def dismiss(
    desk: Desk, shelf: Shelf, student: str, seen: list[str], reason: str, marker: str
) -> None:
    """Take the doubts off every list, until the work changes. No mark or status moves."""
    each, names = _standing(desk, shelf, student), Names(desk, shelf, student)
    if each.status == HELD or not each.record:
        raise CourseError(f"This cannot be dismissed. {names.masked(student, each.message)}")
    if line(shelf, names, each)["doubts"] != seen:
        raise Clash
    rows = [(shelf.name, student, each.record.submission, doubt) for doubt in each.review]
    desk.db.executemany("INSERT INTO desk.dismissal VALUES (?, ?, ?, ?)", rows)
    about = {"assignment": shelf.name, "proof": "", "round": 1, "student": student}
    desk.log(marker, "dismiss", {"doubts": each.review}, {"reason": reason}, **about)
