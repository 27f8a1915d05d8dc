"""No LMS: a folder for each student, and a class list with any usual headings."""

from __future__ import annotations

from collections.abc import Iterator
from zoneinfo import ZoneInfo

from sqcourse.course import CourseError
from sqcourse.course.sheets import Row, Sheet, squash
from sqcourse.lms.base import Supplier
from sqcourse.lms.people import CANVAS, ID, Person, described

_ID = (
    *("id", "student id", "student number", "student no", "sid", "id number", "user id"),
    *("username", "login", "login id", "netid", "sis user id", "sis login id", "identifier"),
)
_FIRST = ("first name", "given name", "given names", "forename", "first")
_LAST = ("last name", "surname", "family name", "last")
_NAME = ("name", "full name", "student name", "student")
_EMAIL = ("email", "email address", "mail")
_CANVAS = ("lms user id", "canvas id", "canvas user id")
HEADINGS = {
    squash(title) for title in (*_ID, *_FIRST, *_LAST, *_NAME, *_EMAIL, *_CANVAS, "OrgDefinedId")
}


class Plain(Supplier):
    name, download, sheet = "folders", "student folders", "a class list"

    def people(self, sheet: Sheet, zone: ZoneInfo | None) -> Iterator[tuple[Row, Person]]:
        names = [sheet.column(*titles) for titles in (_NAME, _FIRST, _LAST, _EMAIL)]
        id_column, canvas = sheet.column(*_ID, *_CANVAS, *_EMAIL), sheet.column(*_CANVAS)
        if id_column is None:
            raise CourseError(
                f"{sheet.name} has no column of ids. Name one id, student_id, username or email."
            )
        others = {sheet.column(title) for title in _ID} - {id_column}
        for row in sheet.rows:
            id_, filled = sheet.id(row, id_column), sum(bool(cell.strip()) for cell in row.cells)
            if filled == 1 < len(sheet.header) and row.text(0).startswith("#"):
                continue
            if not id_:
                raise sheet.error(row, f"there is no {sheet.header[id_column].strip()}.")
            is_alone = filled == 1 < len(sheet.header) and " " in id_
            if is_alone or squash(id_) in ("", "total", "totals", "count"):
                raise sheet.error(row, f"{id_!r} looks like a note, not a student. Delete the row.")
            person = described(id_, *(row.text(column) for column in names))
            person.keys[ID] = id_
            person.aliases = sorted({row.text(column) for column in others} - {""})
            if user := sheet.id(row, canvas):
                person.keys[CANVAS] = user
            yield row, person

    def feedback_name(self, page: str, student: str, prefix: str, attachment: int) -> str:
        return f"{student}/{page}"
