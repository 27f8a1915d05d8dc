"""Blackboard Learn's Original view: its flat download, and the Grade Center's sheet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from zoneinfo import ZoneInfo

from sqcourse.course import CourseError
from sqcourse.course.assignment import Assignment
from sqcourse.course.sheets import Row, Sheet, squash
from sqcourse.lms import columns
from sqcourse.lms.base import LMS, Column, Context, Upload
from sqcourse.lms.people import Person, described

ATTEMPT = re.compile(r"(?P<stem>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_RECEIPT = re.compile(r"[^:\n]{1,20}: *(?P<name>.*?) *\((?P<user>[^()\n]+)\)\s*$", re.MULTILINE)
_ITEM = re.compile(
    r"(?P<title>.*?) *(?:\[[^\[\]:]*: *(?:up to )?(?P<most>[\d.,]+) *(?P<kind>[^\[\]]*)\])?"
    r" *\|(?P<id>\d+)\s*"
)


class Blackboard(LMS):
    name, download, sheet = "blackboard", "a Blackboard download", "a Blackboard grade sheet"
    sheet_menu = "Work Offline, Download, with commas"
    how_to_upload = (
        "In the Full Grade Center, choose Work Offline, Upload, and tick only that column."
    )
    no_feedback = "Blackboard takes no feedback files in bulk; attach each page from feedback/"
    is_flat, blanks = True, r"|-|Needs (Grading|Marking).*|In Progress.*"

    def upload(self, name: str, assignment: str) -> Upload | None:
        """Its `key` is the title and the username together, until `refine` has parted them."""
        found = ATTEMPT.fullmatch(name)
        if not found:
            return None
        time, file = "{}-{}-{} {}:{}:{}".format(*found["time"].split("-")), found["file"] or ""
        return Upload(found["stem"], Person(""), "", file, time=time, is_receipt=not file)

    def refine(self, uploads: dict[str, Upload], context: Context) -> dict[str, Upload]:
        """A title and a username may both hold _, so each attempt's .txt file says whose it is."""
        people, titles = {}, set()
        for name, upload in uploads.items():
            found = _RECEIPT.match(context.text(name)) if upload.is_receipt else None
            if found and upload.key.endswith(f"_{found['user']}"):
                people[upload.key] = found["user"], found["name"]
                titles.add(upload.key.removesuffix(found["user"]))
        if len(titles) != 1:
            raise CourseError(
                "This Blackboard download must be of one assignment, and keep the .txt file of "
                f"each attempt, which says whose it is. It has those of {len(titles)} assignments."
            )
        refined, title = {}, titles.pop()
        for name, upload in uploads.items():
            user, full = people.get(upload.key, (upload.key.removeprefix(title), ""))
            if upload.key.startswith(title):
                person = described(user, full, "", "", "")
                person.keys, person.aliases = {self.name: user}, [user]
                refined[name] = replace(upload, key=user, person=person)
        return refined

    def wrote(self, sheet: Sheet) -> bool:
        titles = set(map(squash, sheet.header))
        is_its_own = (
            any(map(_ITEM.fullmatch, sheet.header)) or {"lastaccess", "availability"} <= titles
        )
        return "username" in titles and is_its_own

    def people(self, sheet: Sheet, zone: ZoneInfo | None) -> Iterator[tuple[Row, Person]]:
        user, other = sheet.column("username"), sheet.column("student id")
        first, last = sheet.column("first name"), sheet.column("last name")
        for row in sheet.rows:
            if not (name := sheet.id(row, user)):
                raise sheet.error(row, "there is no Username.")
            if not name.endswith("_previewuser"):  # Student Preview adds this account
                person = described(name, "", row.text(first), row.text(last), "")
                person.keys[self.name] = name
                person.aliases = [name, *filter(None, [row.text(other)])]
                yield row, person

    def column(self, sheet: Sheet, assignment: Assignment, given: str | None) -> Column:
        found = {
            n: item for n, title in enumerate(sheet.header) if (item := _ITEM.fullmatch(title))
        }
        items = {n: (item["title"], item["id"]) for n, item in found.items()}
        if (chosen := columns.choose(sheet, items, assignment, given)) is None:
            raise columns.refusal(sheet, items, assignment.name)
        if (kind := found[chosen]["kind"]) not in (None, "", "Score"):
            raise CourseError(
                f"{sheet.name} shows that column as {kind}. In Blackboard, make it Score."
            )
        return Column(chosen, found[chosen]["most"] or "")

    def identity_columns(self, sheet: Sheet) -> set[int | None]:
        return {
            sheet.column(title) for title in ("last name", "first name", "username", "student id")
        }

    def typed_columns(self, sheet: Sheet) -> set[int | None]:
        return {sheet.column("last name"), sheet.column("first name")}

    def feedback_name(self, page: str, student: str, prefix: str, attachment: int) -> str:
        return ""
