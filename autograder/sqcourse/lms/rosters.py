"""Reads the people in a plain class list, or in any LMS's sheet."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from sqcourse.course import CourseError, sheets
from sqcourse.course.sheets import Row, Sheet, squash
from sqcourse.lms import PLAIN, SYSTEMS
from sqcourse.lms.base import Supplier
from sqcourse.lms.moodle import worksheet
from sqcourse.lms.people import CANVAS, Person
from sqcourse.lms.plain import HEADINGS

MAX_STUDENTS = 5000


@dataclass
class Roster:
    """`people` has each student's row, in the sheet's order."""

    lms: Supplier
    sheet: Sheet
    people: list[tuple[Row, Person]]


def read(path: Path, zone: ZoneInfo | None = None) -> Roster:
    """With a `zone`, a worksheet's times of handing in are read too."""
    sheet = sheets.read(path, _likeness)
    lms = next((each for each in SYSTEMS.values() if each.wrote(sheet)), PLAIN)
    roster = Roster(lms, sheet, list(lms.people(sheet, zone)))
    seen: dict[str, tuple[Row, Person]] = {}
    for row, person in roster.people:
        for key in {identity(person), person.keys.get(CANVAS) and f"c{person.keys[CANVAS]}"}:
            first, other = seen.setdefault(key, (row, person)) if key else (row, person)
            if other != person:
                raise sheet.error(row, f"this student has the id of the one on line {first.line}.")
    if not 0 < len(roster.people) <= MAX_STUDENTS:
        raise CourseError(f"{path.name} must list from 1 to {MAX_STUDENTS:,} students.")
    return roster


def distinct(roster: Roster) -> list[Person]:
    """Each person once, though a list may have a row for each of their sections."""
    return list({identity(person): person for _, person in roster.people}.values())


def identity(person: Person) -> str:
    """What two rows of one sheet share if they are for one person."""
    return f"p{person.participant or person.wanted}"


def _likeness(cells: Collection[str]) -> int:
    if len(cells) > 2000:  # no sheet is this wide, and a file that is should fail quickly
        return 0
    known = sum(squash(cell[:100]) in HEADINGS for cell in cells)
    return known + len(worksheet.modified_columns(cells))
