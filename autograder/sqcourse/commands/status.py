"""`sqcourse status`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from datetime import datetime, timezone

from sqcourse.authoring.templating import counted
from sqcourse.commands import add_course, open_course
from sqcourse.course import Course, CourseError, cell_ids, gradebook, journal, review
from sqcourse.course.records import GRADER_ERROR
from sqcourse.course.standing import NOT_GRADED


def arguments(parser: ArgumentParser) -> None:
    add_course(parser)


def run(args: Namespace) -> int:
    course, faults = open_course(args), 0
    for name in course.settings.in_order_of_due_date:
        try:
            lines, command = _left(course, name)
        except CourseError as problem:
            lines, command, faults = [str(problem)], "mend that, and run sqcourse status", 1
        print(
            f"{name}: "
            + "\n  ".join([*lines, f"Next: {command}" if command else "Nothing is left."])
        )
    return faults


def _is_built(course: Course, name: str) -> bool:
    if not ((course.root / "gradebook.db").exists() and (course.root / "release" / name).is_dir()):
        return False
    with gradebook.opened(course.root) as book:
        return book.points(name) == cell_ids.points(course.assignment(name))


def _left(course: Course, name: str) -> tuple[list[str], str]:
    """How things stand, and the next command."""
    if not _is_built(course, name):
        return ["not built with its present tasks and points."], f"sqcourse build {name}"
    if not course.submitters(name):
        due = course.settings.schedules[name].due
        is_open = due and due > datetime.now(timezone.utc)
        when = (
            f" It is due on {due.astimezone(course.settings.zone):%d %b %Y}."
            if due and is_open
            else ""
        )
        return [f"built, and nothing is collected.{when}"], f"sqcourse collect {name} DOWNLOAD.zip"
    everyone = journal.settle(course, name)
    counts = Counter(each.status for each in everyone)
    unmarked = len({(each.holder, cell) for each in everyone for cell in each.unmarked})
    doubted = len({each.holder for each in everyone if each.review})
    work = [f"{counted(unmarked, 'answer')} to mark."] * bool(unmarked)
    work += [f"{counted(doubted, 'case')} to review."] * bool(doubted)
    lines = [", ".join(f"{n} {status.replace('_', ' ')}" for status, n in counts.items()) + "."]
    lines += work + review.notices(course, name)
    if counts[NOT_GRADED] or counts[GRADER_ERROR]:
        needs_build = any("sqcourse build" in each.message for each in everyone)
        return lines, f"sqcourse build {name} && " * needs_build + f"sqcourse grade {name}"
    if work:
        return lines, "sqcourse mark"
    for action in (journal.FEEDBACK, journal.EXPORT):
        if not journal.is_current(course, name, action):
            return [*lines, f"The {action} is not up to date."], f"sqcourse {action} {name}"
    return lines, ""
