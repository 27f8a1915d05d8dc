"""`sqcourse solutions`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path

from sqcourse.authoring import handout
from sqcourse.bridge.term import Term
from sqcourse.building import page
from sqcourse.commands import open_term
from sqcourse.course import files, times


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="default: under exports/")


def run(args: Namespace) -> None:
    term, name = open_term(args), args.assignment
    course = term.course
    path = args.output or course.root / "exports" / f"{name}-solutions.html"
    files.write(path, page.solutions_page(handout.render(course, course.assignment(name))))
    print(f"Wrote {path}")
    for warning in _still_open(term, name):
        print(f"Warning: {warning}")


def _still_open(term: Term, name: str) -> Iterator[str]:
    settings, now = term.course.settings, datetime.now(timezone.utc)
    schedule, late, shown = settings.schedules[name], settings.late, settings.shown
    if not schedule.due:
        yield f"{name} has no due date in course.toml. Check that everyone has handed in."
        return
    extensions = dict(schedule.extensions)
    extensions |= {each.student.id: each.deadline for each in term.everyone(name) if each.deadline}
    grace = timedelta(minutes=late.grace_minutes)
    if schedule.due + grace > now:
        yield f"the deadline is still open, until {shown(schedule.due + grace)}."
    for student, deadline in sorted(extensions.items()):
        if deadline + grace > now:
            yield f"the extension of {student} is still open, until {shown(deadline + grace)}."
    last = max([schedule.due, *extensions.values()])
    last = times.later(last, timedelta(days=late.slip_days), settings.zone)
    if late.slip_days and last > now:
        yield f"slip days may keep it open until {shown(last)}."
