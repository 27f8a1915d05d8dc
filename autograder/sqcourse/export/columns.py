"""Finds the column of an LMS's sheet that takes an assignment's marks, and its maximum."""

from __future__ import annotations

import re

from sqcourse.course import CourseError
from sqcourse.course.assignment import Assignment
from sqcourse.intake import rosters, worksheet
from sqcourse.intake.people import CANVAS, Person, squash
from sqcourse.intake.register import Register
from sqcourse.intake.rosters import Roster
from sqcourse.intake.sheets import Row, Sheet, number

_TOTALS = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
_CANVAS_ID = re.compile(r"\s*\((\d+)\)\s*$")


def in_canvas(sheet: Sheet, assignment: Assignment, given: str | None) -> tuple[int, str]:
    """The column named `given`, or after the assignment. If there is none, one is added."""
    titles = {n: title for n, title in enumerate(sheet.header) if not _TOTALS.search(title)}
    bare = {n: squash(_CANVAS_ID.sub("", title)) for n, title in titles.items()}
    points = next(filter(rosters.is_points_row, sheet.rows), None)
    if given:
        found = [n for n, t in titles.items() if squash(t) == squash(given) or f"({given})" in t]
        found = found or [n for n in bare if bare[n] == squash(given)]
    else:
        names = {squash(assignment.name), squash(assignment.title)}
        holds = re.compile(rf"(?i)(?<![a-z]){assignment.name.replace('_', '[ _-]?')}(?![a-z])")
        found = [n for n in bare if bare[n] in names]
        found = found or [n for n, title in titles.items() if holds.search(title)]
    if len(found) == 1:
        return found[0], points.text(found[0]) if points else ""
    if found or given:
        choices = [sheet.header[n] for n in found] or list(filter(_CANVAS_ID.search, sheet.header))
        raise CourseError(
            f"{sheet.name} has {len(found) or 'no'} columns for {given or assignment.name}. "
            f"Pass --column with one of: {'; '.join(choices)}."
        )
    most = f"{assignment.max_score:g}"
    sheet.header.append(assignment.name)
    for row in sheet.rows:
        row.cells.append(most if row is points else "")
    return len(sheet.header) - 1, most


def in_moodle(sheet: Sheet, assignment: Assignment, given: str | None) -> tuple[int, str]:
    found = worksheet.columns(sheet)
    assert found, "the roster was read as a worksheet"
    column = sheet.column(given) if given else found.grade
    if sheet.column("Scale") is not None:
        raise CourseError(f"{sheet.name} is marked on a scale. In Moodle, set its type to Point.")
    if column is None:
        raise CourseError(f"{sheet.name} has no column {given or 'Grade'}. Name it with --column.")
    maxima = {row.text(found.maximum) for row in sheet.rows} - {""}
    if len({number(each) for each in maxima}) > 1 or any(number(each) is None for each in maxima):
        raise CourseError(f"{sheet.name} should have one maximum grade. Download it again.")
    return column, min(maxima, default="")


def new_canvas_sheet(register: Register) -> Roster:
    """A gradebook with no assignment yet, for every student whose Canvas ID is known."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    people = [
        (Row(0, [known.name, user, "", "", ""]), Person(user, known.name, {CANVAS: user}))
        for known in register.known.values()
        if (user := known.keys.get(CANVAS))
    ]
    if not people:
        raise CourseError("No student has a Canvas ID. Pass the gradebook's export as --sheet.")
    people.sort(key=lambda each: each[0].cells)
    rows = [Row(0, ["Points Possible", "", "", "", ""]), *(row for row, _ in people)]
    return Roster(CANVAS, Sheet("the gradebook", header, rows, ",", False), people)
