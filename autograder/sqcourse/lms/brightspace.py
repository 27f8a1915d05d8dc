"""Brightspace: its download, its grade sheet, and the folders that it takes back."""

from __future__ import annotations

import re
from collections.abc import Iterator
from zoneinfo import ZoneInfo

from sqcourse.course import CourseError
from sqcourse.course.assignment import Assignment
from sqcourse.course.sheets import Row, Sheet, words
from sqcourse.lms import columns
from sqcourse.lms.base import LMS, Column, Upload
from sqcourse.lms.people import Person, described

# Sites differ in their separators, and some put an id before the name.
_UPLOAD = re.compile(
    r"(?P<prefix>(?P<user>\d{1,20})-\d{1,20}[ _-]+(?P<who>.+?))[ _-]+"
    r"(?P<date>(?:[^\W\d_]{3,9}\.?[ _]\d\d?,?|\d\d?\.?[ _][^\W\d_]{3,9}\.?,?)[ _]\d{4}"
    r"|\d{4}-\d\d-\d\d|\d\d?[._-]\d\d?[._-]\d{4}),?[ _]"
    r"(?P<hour>\d\d?)[:_ ]?(?P<minute>\d\d)(?:[\s_]?(?P<half>[AaPp][Mm]))?"
    r"(?:(?: *- *|[ _])(?P<file>.+))?"
)
_ITEM = re.compile(r"(?P<title>.*) Points Grade(?: *<.*?(?:MaxPoints:(?P<most>[\d.,]+).*)?>)?\s*")
_IDS, _END = ("OrgDefinedId", "Username"), "End-of-Line Indicator"


class Brightspace(LMS):
    name, download, sheet = "brightspace", "a Brightspace download", "a Brightspace grade sheet"
    sheet_menu = "Grades, Export, with points and names"
    time_advice = "Set your Brightspace locale to English (United States), and download again."
    how_to_upload = (
        "In Grades, choose Import. Any feedback zip goes to the assignment's Add Feedback Files."
    )
    own_files = ("index.html",)

    def upload(self, name: str, assignment: str) -> Upload | None:
        found = _UPLOAD.fullmatch(name)
        if not found:
            return None
        parts = re.split(r" +- *|_", found["who"])
        ids = [each for each in parts if re.fullmatch(r"\S*\d{4}\S*", each)]
        name = " ".join(each for each in parts if each not in ids)
        person = described(f"{'-'.join(words(name))[:30]}-{found['user']}", name, "", "", "")
        person.keys[self.name] = found["user"]
        first = re.match(r"(\S+) +-|([^\s_]+)_", found["who"])
        person.aliases = [*ids, first[1] or first[2]] if first else ids
        time = f"{found['date']} {found['hour']}:{found['minute']} {found['half'] or ''}"
        return Upload(found["user"], person, found["prefix"], found["file"] or "", time=time)

    def wrote(self, sheet: Sheet) -> bool:
        return sheet.column(_END) is not None and sheet.column(*_IDS) is not None

    def people(self, sheet: Sheet, zone: ZoneInfo | None) -> Iterator[tuple[Row, Person]]:
        names = [sheet.column(title) for title in ("first name", "last name", "email")]
        if None in names[:2]:
            raise CourseError(
                f"{sheet.name} has no names, which may be the only link to a Brightspace download. "
                "Export it again, with Last Name and First Name."
            )
        for row in sheet.rows:
            ids = [
                text
                for title in _IDS
                if (text := sheet.id(row, sheet.column(title)).removeprefix("#"))
            ]
            if not ids:
                raise sheet.error(row, f"there is no {' or '.join(_IDS)}.")
            if not any(map(row.text, names)):
                raise sheet.error(
                    row, f"{ids[0]!r} has no name, so it is no student. Delete the row."
                )
            person = described(ids[0], "", *map(row.text, names))
            person.aliases = ids
            yield row, person

    def column(self, sheet: Sheet, assignment: Assignment, given: str | None) -> Column:
        found = {
            n: item for n, title in enumerate(sheet.header) if (item := _ITEM.fullmatch(title))
        }
        items = {n: (item["title"], "") for n, item in found.items()}
        if (chosen := columns.choose(sheet, items, assignment, given)) is None:
            raise columns.refusal(sheet, items, assignment.name)
        return Column(chosen, found[chosen]["most"] or "")

    def identity_columns(self, sheet: Sheet) -> set[int | None]:
        return {sheet.column(title) for title in (*_IDS, "last name", "first name", _END)}

    def typed_columns(self, sheet: Sheet) -> set[int | None]:
        return {sheet.column("last name"), sheet.column("first name")}

    def feedback_name(self, page: str, student: str, prefix: str, attachment: int) -> str:
        return f"{prefix}/{page}" if prefix else ""
