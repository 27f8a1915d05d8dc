"""What a person should look at that only the course can know: odd marks, and lost evidence."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sqcourse.course import cell_ids, gradebook, groups
from sqcourse.course.assignment import Assignment
from sqcourse.course.errors import CourseError, nearest
from sqcourse.course.folder import Course
from sqcourse.course.gradebook import Marks
from sqcourse.course.groups import Group
from sqcourse.course.settings import Schedule

NO_MEMBERS = (
    "This is the work of the group {}, whose other members are not known, and have no mark. "
    "Name a file of groups in course.toml."
)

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


def of_group(group: Group | None, entries: Mapping[str, Marks]) -> Iterator[str]:
    """What keeps a group from having one mark."""
    if not group or len(group.submitters) < 2:
        return
    who = f"In the group {group.name}, {' and '.join(sorted(group.submitters))}"
    if not group.holder:
        yield (
            f"{who} handed in different work. Each has their own mark, and other members have "
            "none, until only one of those folders is left under submitted/."
        )
        return
    given = [entries[each].by_hand for each in group.submitters if each in entries]
    if any(other.items() - given[0].items() for other in given[1:]):
        yield f"{who} had the same work marked differently. The marks of {group.holder} count."


def require_known_ids(schedule: Schedule, known: Collection[str]) -> None:
    thoughts = schedule.thoughts
    for key, ids in (("excused", thoughts.excused), ("adjust", thoughts.adjust)):
        for student in (each for each in ids if known and each not in known):
            advice = nearest(student, known, or_list=False) or "Add the class list first."
            raise CourseError(
                f"course.toml: {key} in [assignments.{schedule.name}] names {student}, but no "
                f"student has that id. {advice}"
            )


def notices(course: Course, name: str) -> list[str]:
    """Settings that were made, and that have no effect."""
    schedule, when = course.settings.schedules[name], course.settings.shown
    with gradebook.opened(course.root) as book:
        known, shown = {*book.students(), *course.submitters(name)}, book.due(name)
        known |= groups.membership(course, name, book.students()).keys()
    require_known_ids(schedule, known)
    found = [
        f"course.toml gives {student} an extension for {name}, but no student has that id. "
        + nearest(student, known, or_list=False)
        for student in schedule.extensions
        if known and student not in known
    ]
    if shown and shown != schedule.due:
        ours = when(schedule.due) if schedule.due else "none"
        found.append(
            f"The formgrader has {name} due on {when(shown)}, which "
            f"does not count. Due dates belong in course.toml, which has {ours}. `sqcourse build` "
            "copies the date from there."
        )
    return [each.strip() for each in found]
