"""Moodle: its download, its grading worksheet, and the names of files that it takes back."""

from __future__ import annotations

import re
from collections.abc import Iterator
from zoneinfo import ZoneInfo

from sqcourse.course import CourseError
from sqcourse.course.assignment import Assignment
from sqcourse.course.groups import DEFAULT_GROUP, GROUP, NO_GROUP
from sqcourse.course.sheets import Row, Sheet, number, words
from sqcourse.lms.base import LMS, Column, Context, Upload
from sqcourse.lms.moodle import worksheet
from sqcourse.lms.people import Person, described, is_anonymous, moodle_key

_UPLOAD = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>[0-9]{1,20}))?_+assignsubmission_(?P<plugin>[a-z]+)"
    r"(?:_(?P<file>.*))?"
)


def _columns(sheet: Sheet) -> worksheet.Columns:
    found = worksheet.columns(sheet)
    assert found, "the sheet was recognised as a worksheet"
    return found


class Moodle(LMS):
    name, download, sheet = "moodle", "a Moodle download", "a Moodle worksheet"
    sheet_menu = "the assignment's Download grading worksheet"
    without_times = "They count as on time. Pass the worksheet as --roster for the times."
    how_to_upload = (
        "In the assignment, choose Upload grading worksheet. Do that before you upload any "
        "feedback zip, or Moodle will take the marks for out of date and skip them."
    )
    has_participants, takes_any_mark = True, False

    def upload(self, name: str, assignment: str) -> Upload | None:
        found = _UPLOAD.fullmatch(name)
        if not found:
            return None
        name, key = found["name"].replace("_", " "), found["number"] or "0"
        if not found["number"] and name.casefold() not in DEFAULT_GROUP:
            return None
        wanted = f"{'-'.join(words(name))[:30]}-{key}"
        known_as = "" if is_anonymous(name) else name
        person = Person(wanted, known_as, {moodle_key(assignment): key}, participant=key)
        typed = "text" if found["plugin"] == "onlinetext" else ""
        return Upload(key, person, f"{name}_{key}", found["file"] or "", typed=typed)

    def refine(self, uploads: dict[str, Upload], context: Context) -> dict[str, Upload]:
        """In any language, blind marking gives everyone the same one word for a name."""
        names = {upload.person.name for upload in uploads.values()}
        if len(names) == 1 < len({u.key for u in uploads.values()}) and len(words(min(names))) == 1:
            for upload in uploads.values():
                upload.person.name = ""
        return uploads

    def wrote(self, sheet: Sheet) -> bool:
        return worksheet.columns(sheet) is not None

    def people(self, sheet: Sheet, zone: ZoneInfo | None) -> Iterator[tuple[Row, Person]]:
        columns = _columns(sheet)
        others = [sheet.column("username"), sheet.column("id number")]
        group, dates = sheet.column(*GROUP), [sheet.column(*each) for each in worksheet.DEADLINES]
        for row in sheet.rows:
            key = worksheet.participant(sheet, row, columns)
            name, email = row.text(columns.name), row.text(columns.email)
            aliases = [text for column in others if (text := row.text(column))]
            fallback = f"{'-'.join(words(name))[:30] or 'participant'}-{key}"
            person = described(
                email.casefold() or next(iter(aliases), fallback), name, "", "", email
            )
            person.participant, person.aliases = key, aliases
            person.handed_in = worksheet.moment(sheet, row, columns, zone) if zone else None
            person.deadline = worksheet.deadline(sheet, row, dates, zone) if zone else None
            person.group = "" if row.text(group).casefold() in NO_GROUP else row.text(group)
            yield row, person

    def column(self, sheet: Sheet, assignment: Assignment, given: str | None) -> Column:
        found = _columns(sheet)
        column = sheet.column(given) if given else found.grade
        # A scale's items stand where the maximum would, one to a line.
        after = (
            [] if found.grade is None else [row.cells[found.grade + 1 :][:1] for row in sheet.rows]
        )
        if sheet.column(*worksheet.SCALE) is not None or (
            after and all("\n" in "".join(c).strip() for c in after)
        ):
            raise CourseError(
                f"{sheet.name} is marked on a scale. In Moodle, set its type to Point."
            )
        if column is None:
            raise CourseError(
                f"{sheet.name} has no column {given or 'Grade'}. Name it with --column."
            )
        maxima = {row.text(found.maximum) for row in sheet.rows} - {""}
        if len({number(each) for each in maxima}) > 1 or any(
            number(each) is None for each in maxima
        ):
            raise CourseError(f"{sheet.name} should have one maximum grade. Download it again.")
        return Column(column, min(maxima, default=""))

    def typed_columns(self, sheet: Sheet) -> set[int | None]:
        """The profile's columns, and the submission's."""
        found = _columns(sheet)
        profile = [found.name, found.email, *range(found.identifier + 1, found.grade or 0)]
        return {
            *profile,
            sheet.column("Online text"),
            *range(found.submitted or 0, found.marked or 0),
        }

    def feedback_name(self, page: str, student: str, prefix: str, attachment: int) -> str:
        name, _, key = prefix.rpartition("_")
        name = re.sub(r'[_/\\:*?"<>|]', " ", name).lstrip(".~ ")
        return f"{name}_{key}_assignsubmission_file_/{page}" if key else ""
