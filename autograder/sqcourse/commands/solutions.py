"""`sqcourse solutions`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path

from sqcourse.authoring import handout
from sqcourse.building import page
from sqcourse.commands import add_course, open_course
from sqcourse.course import Course, files
from sqcourse.course.standing import standings


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="default: under exports/")
    add_course(parser)


def run(args: Namespace) -> None:
    course, name = open_course(args), args.assignment
    path = args.output or course.root / "exports" / f"{name}-solutions.html"
    files.write(path, page.solutions_page(handout.render(course, course.assignment(name))))
    print(f"Wrote {path}")
    for warning in _still_open(course, name):
        print(f"Warning: {warning}")


def _still_open(course: Course, name: str) -> Iterator[str]:
    schedule, late, now = (
        course.settings.schedules[name],
        course.settings.late,
        datetime.now(timezone.utc),
    )

    shown = course.settings.shown
    if not schedule.due:
        yield f"{name} has no due date in course.toml. Check that everyone has handed in."
        return
    extensions = dict(schedule.extensions)
    if (course.root / "gradebook.db").exists():
        extensions |= {s.student.id: s.deadline for s in standings(course, name) if s.deadline}
    grace = timedelta(minutes=late.grace_minutes)
    if schedule.due + grace > now:
        yield f"the deadline is still open, until {shown(schedule.due + grace)}."
    for student, deadline in sorted(extensions.items()):
        if deadline + grace > now:
            yield f"the extension of {student} is still open, until {shown(deadline + grace)}."
    last = max([schedule.due, *extensions.values()]) + timedelta(days=late.slip_days)
    if late.slip_days and last > now:
        yield f"slip days may keep it open until {shown(last)}."
