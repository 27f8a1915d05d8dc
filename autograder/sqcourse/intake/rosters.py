"""Reads the people in a plain class list, a Canvas gradebook or a Moodle worksheet."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from sqcourse.course import CourseError
from sqcourse.intake import sheets, worksheet
from sqcourse.intake.layouts import MOODLE
from sqcourse.intake.people import CANVAS, EMAIL, ID, Person, squash, words
from sqcourse.intake.sheets import Row, Sheet

PLAIN = "plain"
MAX_STUDENTS = 5000

_ID = (
    *("id", "student id", "student number", "student no", "sid", "id number", "user id"),
    *("username", "login", "login id", "netid", "sis user id", "sis login id", "identifier"),
)
_FIRST = ("first name", "given name", "given names", "forename", "first")
_LAST = ("last name", "surname", "family name", "last")
_NAME = ("name", "full name", "student name", "student")
_EMAIL = ("email", "email address", "mail")
_CANVAS = ("lms user id", "canvas id", "canvas user id")
_HEADINGS = {squash(title) for title in (*_ID, *_FIRST, *_LAST, *_NAME, *_EMAIL, *_CANVAS)}


@dataclass
class Roster:
    """`kind` is plain, canvas or moodle. `people` has each student's row, in the sheet's order."""

    kind: str
    sheet: Sheet
    people: list[tuple[Row, Person]]


def read(path: Path, zone: ZoneInfo | None = None) -> Roster:
    """With a `zone`, a worksheet's times of handing in are read too."""
    sheet = sheets.read(path, _likeness)
    if columns := worksheet.columns(sheet):
        roster = Roster(MOODLE, sheet, list(_moodle(sheet, columns, zone)))
    elif _is_canvas(sheet):
        roster = Roster(CANVAS, sheet, list(_canvas(sheet)))
    else:
        roster = Roster(PLAIN, sheet, list(_plain(sheet)))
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
    known = sum(squash(cell[:100]) in _HEADINGS for cell in cells)
    return known + len(worksheet.modified_columns(cells))


def is_points_row(row: Row) -> bool:
    return any(cell.strip().lower() == "points possible" for cell in row.cells)


def _is_canvas(sheet: Sheet) -> bool:
    titles = [squash(title) for title in sheet.header]
    if "id" in titles and ("sisloginid" in titles or any(map(is_points_row, sheet.rows))):
        return True
    numbered = all(row.text(1).isdecimal() for row in sheet.rows if row.text(0))
    return titles[:3] == ["student", "id", "section"] and numbered


def _canvas(sheet: Sheet) -> Iterator[tuple[Row, Person]]:
    id_column, full = sheet.column("id"), sheet.column("student")
    first, last = sheet.column("first name"), sheet.column("last name")
    others = [sheet.column(name) for name in ("sis user id", "sis login id", "integration id")]
    for row in sheet.rows:
        id_, names = _id(sheet, row, id_column), (row.text(full), row.text(first), row.text(last))
        if not id_ and (is_points_row(row) or not any(names)):  # or the row of posting policies
            continue
        if not re.fullmatch(r"[0-9]+", id_):
            raise sheet.error(row, f"{id_!r} is not a Canvas ID, which is a whole number.")
        aliases = [text for column in others if (text := row.text(column))]
        email = next((alias for alias in aliases if "@" in alias), "")
        person = _person(id_, *names, email)
        person.keys[CANVAS], person.aliases = id_, aliases
        # Canvas's Student View adds this account, whose login is a long hash.
        if person.name != "Test Student" or not any(len(alias) >= 32 for alias in aliases):
            yield row, person


def _moodle(
    sheet: Sheet, columns: worksheet.Columns, zone: ZoneInfo | None
) -> Iterator[tuple[Row, Person]]:
    others = [sheet.column("username"), sheet.column("id number")]
    for row in sheet.rows:
        number = worksheet.participant(sheet, row, columns)
        name, email = row.text(columns.name), row.text(columns.email)
        aliases = [text for column in others if (text := row.text(column))]
        fallback = f"{'-'.join(words(name))[:30] or 'participant'}-{number}"
        person = _person(email.casefold() or next(iter(aliases), fallback), name, "", "", email)
        person.participant, person.aliases = number, aliases
        person.handed_in = worksheet.moment(sheet, row, columns, zone) if zone else None
        yield row, person


def _plain(sheet: Sheet) -> Iterator[tuple[Row, Person]]:
    names = [sheet.column(*titles) for titles in (_NAME, _FIRST, _LAST, _EMAIL)]
    id_column, canvas = sheet.column(*_ID, *_CANVAS, *_EMAIL), sheet.column(*_CANVAS)
    if id_column is None:
        raise CourseError(
            f"{sheet.name} has no column of ids. Name one id, student_id, username or email."
        )
    others = {sheet.column(title) for title in _ID} - {id_column}
    for row in sheet.rows:
        id_, filled = _id(sheet, row, id_column), sum(bool(cell.strip()) for cell in row.cells)
        if filled == 1 < len(sheet.header) and row.text(0).startswith("#"):
            continue
        if not id_:
            raise sheet.error(row, f"there is no {sheet.header[id_column].strip()}.")
        is_alone = filled == 1 < len(sheet.header) and " " in id_
        if is_alone or squash(id_) in ("", "total", "totals", "count"):
            raise sheet.error(row, f"{id_!r} looks like a note, not a student. Delete the row.")
        person = _person(id_, *(row.text(column) for column in names))
        person.keys[ID] = id_
        person.aliases = sorted({row.text(column) for column in others} - {""})
        if user := _id(sheet, row, canvas):
            person.keys[CANVAS] = user
        yield row, person


def _id(sheet: Sheet, row: Row, column: int | None) -> str:
    """Without the wrapping that keeps a spreadsheet from dropping leading zeros."""
    text = re.sub(r"""^="(.*)"$|^'(.*)$""", r"\1\2", row.text(column))
    if re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+|\d+[.,]00?|\d{1,3}([, ]\d{3})+", text):
        raise sheet.error(
            row, f"a spreadsheet has turned the id into the number {text}. Format ids as text."
        )
    return text


def _person(wanted: str, full: str, first: str, last: str, email: str) -> Person:
    if not (first or last):
        first, last = _split(full)
    email = email if "@" in email else ""
    keys = {EMAIL: email.casefold()} if email else {}
    name = f"{first} {last}".strip()
    return Person(wanted, name, keys, first_name=first, last_name=last, email=email)


def _split(full: str) -> tuple[str, str]:
    """The first and last names in "King, Jr., Ada", "Ada King, Jr." or "Ada King"."""
    suffix = re.search(r",? (Jr|Sr|II|III|IV)\.?$", full)
    name, ending = (full[: suffix.start()], suffix[0]) if suffix else (full, "")
    if "," in name:
        last, _, first = name.rpartition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip() + ending
