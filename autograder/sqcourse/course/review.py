"""What a person should look at that only the course can know: odd marks, and lost evidence."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from sqcourse.course import cell_ids, gradebook
from sqcourse.course.assignment import Assignment
from sqcourse.course.errors import nearest
from sqcourse.course.folder import Course
from sqcourse.course.gradebook import Marks

_ROUNDING = 1e-4


def impossible_marks(marks: Marks, assignment: Assignment) -> list[str]:
    """A sentence for each mark by hand that no work could earn."""
    found, whole = [], assignment.max_score
    adjusting = {cell_ids.self_check(task) for task in assignment.task_names}
    for cell, grade in marks.grades.items():
        least, most = (-whole, whole) if cell in adjusting else (0, grade.most)
        if grade.manual is not None and not least <= grade.manual <= most + _ROUNDING:
            found.append(f"{cell} is marked {grade.manual:g} out of {most:g}.")
        if not -whole <= (grade.extra_credit or 0) <= whole:
            found.append(f"{cell} has {grade.extra_credit:g} of extra credit, out of {whole:g}.")
    scores = {
        part: sum(marks.grades[cell].score for cell in cells if cell in marks.grades)
        for part, cells in cell_ids.parts(assignment).items()
    }
    return found or [f"{part} adds up to {s:g}." for part, s in scores.items() if s < -_ROUNDING]


def generous_marks(marks: Marks, assignment: Assignment) -> Iterator[str]:
    """Extra credit is allowed. More of it than the whole part is worth may be a slip."""
    points = cell_ids.points(assignment)
    for part, cells in cell_ids.parts(assignment).items():
        most = sum(points[cell] for cell in cells)
        score = sum(marks.grades[cell].score for cell in cells if cell in marks.grades)
        if score > 2 * most + _ROUNDING:
            yield f"{part} has {score:g} out of {most:g}, with extra credit. That counts."


def lost_lateness(course: Course, name: str, student: str, receipt: Mapping[str, Any]) -> str:
    """A sentence if what said whether this work is late has gone."""
    due, folder = course.settings.schedules[name].due, course.folder("submitted", student, name)
    is_timed, file = (folder / "timestamp.txt").is_file(), course.intake_file(student, name)
    if not course.settings.late.percent_per_day or (is_timed and due):
        return ""
    if due and (receipt.get("handed_in") or (folder / "submission_secret.txt").is_file()):
        gone = "Its timestamp.txt is"
    elif not receipt and (file.parent / "originals").is_dir():
        gone = f"intake/{name}/{file.name} is"
    else:
        return ""
    return f"{gone} missing, so it counts as on time. Collect it again, or write a timestamp.txt."


def notices(course: Course, name: str) -> list[str]:
    """Settings that were made, and that have no effect."""
    schedule, zone = course.settings.schedules[name], course.settings.zone
    with gradebook.opened(course.root) as book:
        known, shown = {*book.students(), *course.submitters(name)}, book.due(name)
    found = [
        f"course.toml gives {student} an extension for {name}, but no student has that id. "
        + nearest(student, known, or_list=False)
        for student in schedule.extensions
        if known and student not in known
    ]
    if shown and shown != schedule.due:
        ours = f"{schedule.due.astimezone(zone):%d %b %Y, %H:%M %Z}" if schedule.due else "none"
        found.append(
            f"The formgrader has {name} due on {shown.astimezone(zone):%d %b %Y, %H:%M %Z}, which "
            f"does not count. Due dates belong in course.toml, which has {ours}. `sqcourse build` "
            "copies the date from there."
        )
    return [each.strip() for each in found]
