"""Brightspace: its download, its grade sheet, and the folders that it takes back."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from sqcourse.course import CourseError
from sqcourse.course.assignment import Assignment
from sqcourse.course.sheets import Row, Sheet, words
from sqcourse.lms import columns
from sqcourse.lms.base import LMS, Column, Context, Upload
from sqcourse.lms.people import Person, described

_UPLOAD = re.compile(
    r"(?P<prefix>(?P<user>\d{1,20})-\d{1,20} - (?P<name>.+?))"
    r" - (?P<time>(?:(?! - ).){0,30}\b\d{4}\b(?:(?! - ).){1,20})(?: - (?P<file>.+))?"
)
_TIME = re.compile(r"([A-Z][a-z]{2})\w* (\d\d?), (\d{4}) (\d\d?)[:_ ]?(\d\d)\s?([AP])M")
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_ITEM = re.compile(r"(?P<title>.*) Points Grade(?: *<.*?(?:MaxPoints:(?P<most>[\d.,]+).*)?>)?\s*")
_IDS, _END = ("OrgDefinedId", "Username"), "End-of-Line Indicator"


def _time(text: str) -> datetime | None:
    if (found := _TIME.fullmatch(text)) and found[1] in _MONTHS:
        day, year, hour, minute = map(int, found.groups()[1:5])
        with suppress(ValueError):
            hour = hour % 12 + (12 if found[6] == "P" else 0)
            return datetime(year, _MONTHS.index(found[1]) // 3 + 1, day, hour, minute)
    return None


class Brightspace(LMS):
    name, download, sheet = "brightspace", "a Brightspace download", "a Brightspace grade sheet"
    sheet_menu = "Grades, Export, with points and names"
    without_times = "They count as on time."
    how_to_upload = (
        "In Grades, choose Import. Any feedback zip goes to the assignment's Add Feedback Files."
    )
    own_files = ("index.html",)

    def upload(self, name: str, assignment: str) -> Upload | None:
        found = _UPLOAD.fullmatch(name)
        if not found:
            return None
        wanted = f"{'-'.join(words(found['name']))[:30]}-{found['user']}"
        person = described(wanted, found["name"], "", "", "")
        person.keys[self.name] = found["user"]
        return Upload(
            found["user"], person, found["prefix"], found["file"] or "", time=_time(found["time"])
        )

    def refine(self, uploads: dict[str, Upload], context: Context) -> dict[str, Upload]:
        if name := next((name for name, upload in uploads.items() if not upload.time), ""):
            raise CourseError(
                f"The time in {name!r} is not one such as Mar 1, 2027 905 AM, so the last hand-in "
                "cannot be told. Set your Brightspace locale to English (United States), and "
                "download again."
            )
        return uploads

    def wrote(self, sheet: Sheet) -> bool:
        return sheet.column(_END) is not None and sheet.column(*_IDS) is not None

    def people(self, sheet: Sheet, zone: ZoneInfo | None) -> Iterator[tuple[Row, Person]]:
        names = [sheet.column(title) for title in ("first name", "last name", "email")]
        if None in names[:2]:
            raise CourseError(
                f"{sheet.name} has no names, which are the only link to a Brightspace download. "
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
