"""Canvas: its flat download, its gradebook, and the names of files that it takes back."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from zoneinfo import ZoneInfo

from sqcourse.course import CourseError
from sqcourse.course.assignment import Assignment
from sqcourse.course.sheets import Row, Sheet, squash, words
from sqcourse.lms import columns
from sqcourse.lms.base import LMS, Column, Context, Upload
from sqcourse.lms.blackboard import ATTEMPT
from sqcourse.lms.people import CANVAS, Person, described

_UPLOAD = re.compile(
    r"(?P<prefix>(?P<early>LATE_)?anon_(?P<anon>[A-Za-z0-9]+)"
    r"|(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<user>[0-9]{1,20}))"
    r"_(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?P<typed>text|link)\.html)"
)
_TOTALS = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
_IDENTITY = (
    *("student", "lastname", "firstname", "id", "sisuserid", "sisloginid", "integrationid"),
    *("rootaccount", "section"),
)
_CANVAS_ID = re.compile(r"\s*\((\d+)\)\s*$")


def _readings(name: str) -> Iterator[re.Match[str]]:
    """Each way to split a name into a group, a user, an attachment and a file."""
    found = _UPLOAD.fullmatch(name)
    while found and found["user"]:
        yield found
        longer = rf"(?P<name>.{{{found.end('user')}}}(?:_[^\W_]+)*?)"
        found = re.fullmatch(_UPLOAD.pattern.replace("(?P<name>.*?)", longer), name)


def _is_points_row(row: Row) -> bool:
    return any(cell.strip().lower() == "points possible" for cell in row.cells)


class Canvas(LMS):
    name, download, sheet = "canvas", "a Canvas download", "a Canvas gradebook"
    sheet_menu = "Grades, Export"
    without_times = "Canvas gives only a late flag, which counts as {days:g} day(s) late."
    is_flat, delimiters = True, ",;"

    how_to_upload = (
        "In Grades, choose Import. Any feedback zip goes to Re-Upload Submissions. Canvas applies "
        "its own late policy to imported marks, so turn that off if course.toml has a penalty."
    )
    shares_marks = "Marks differ in these groups; assign grades to each student individually"
    blanks, excused = "|-|N/A", "EX"

    def upload(self, name: str, assignment: str) -> Upload | None:
        found = None if ATTEMPT.fullmatch(name) else _UPLOAD.fullmatch(name)
        return self._upload(found, assignment) if found else None

    def refine(self, uploads: dict[str, Upload], context: Context) -> dict[str, Upload]:
        """A group's name may end in a number, and a file's may start with one."""
        refined = dict(uploads)
        for name, first in uploads.items():
            readings = [self._upload(found, "") for found in _readings(name)]
            if len(readings) < 2 or CANVAS not in first.person.keys:
                continue
            known = [each for each in readings if each.key in context.canvas_ids]
            known = [each for each in known if each.late] or known
            names = {each.person.name for each in uploads.values() if each.key == first.key}
            if len(known) == 1:
                refined[name] = known[0]
            elif len(names) > 1 or (
                len(first.key) < 3 and readings[1].key == str(first.attachment)
            ):
                users = " or ".join(each.key for each in known or readings)
                advice = (
                    "Give that group another name." if known else "Pass the gradebook as --roster."
                )
                raise CourseError(
                    f"{name} could be from the user {users}, as a group's name may end in a "
                    f"number. {advice}"
                )
        return refined

    def _upload(self, found: re.Match[str], assignment: str) -> Upload:
        if found["anon"]:
            person = Person(f"anon-{found['anon']}", keys={f"anon/{assignment}": found["anon"]})
            prefix = f"anon_{found['anon']}"
        else:
            person = Person(found["user"], found["name"], {CANVAS: found["user"]})
            # Canvas takes the first number in a returned file's name for the user's id.
            letters = re.sub(r"[^a-z]", "", "".join(words(person.name)))
            prefix = f"{letters or 'student'}_{person.wanted}"
        typed, late = found["typed"] or "", bool(found["early"] or found["late"])
        if typed:
            return Upload(person.wanted, person, prefix, f"{typed}.html", None, late, typed)
        return Upload(person.wanted, person, prefix, found["file"], int(found["attachment"]), late)

    def wrote(self, sheet: Sheet) -> bool:
        titles = [squash(title) for title in sheet.header]
        if "id" in titles and ("sisloginid" in titles or any(map(_is_points_row, sheet.rows))):
            return True
        if titles[:3] != ["student", "id", "section"]:
            return False
        return all(row.text(1).isdecimal() for row in sheet.rows if row.text(0))

    def people(self, sheet: Sheet, zone: ZoneInfo | None) -> Iterator[tuple[Row, Person]]:
        id_column, full = sheet.column("id"), sheet.column("student")
        first, last = sheet.column("first name"), sheet.column("last name")
        others = [sheet.column(name) for name in ("sis user id", "sis login id", "integration id")]
        for row in sheet.rows:
            id_, names = sheet.id(row, id_column), (row.text(full), row.text(first), row.text(last))
            is_policies = not any(names)
            if not id_ and (_is_points_row(row) or is_policies):
                continue
            if not re.fullmatch(r"[0-9]+", id_):
                raise sheet.error(row, f"{id_!r} is not a Canvas ID, which is a whole number.")
            aliases = [text for column in others if (text := row.text(column))]
            email = next((alias for alias in aliases if "@" in alias), "")
            person = described(id_, *names, email)
            person.keys[CANVAS], person.aliases = id_, aliases
            # Canvas's Student View adds this account, whose login is a long hash.
            if person.name != "Test Student" or not any(len(alias) >= 32 for alias in aliases):
                yield row, person

    def column(self, sheet: Sheet, assignment: Assignment, given: str | None) -> Column:
        """If the assignment has no column, one is added."""
        items = {
            n: (_CANVAS_ID.sub("", title), "".join(_CANVAS_ID.findall(title)))
            for n, title in enumerate(sheet.header)
            if not _TOTALS.search(title)
        }
        points = next(filter(_is_points_row, sheet.rows), None)
        if (chosen := columns.choose(sheet, items, assignment, given)) is not None:
            return Column(chosen, points.text(chosen) if points else "")
        sheet.header.append(assignment.name)
        for row in sheet.rows:
            row.cells.append("")
        return Column(len(sheet.header) - 1, "")

    def identity_columns(self, sheet: Sheet) -> set[int | None]:
        return {n for n, title in enumerate(sheet.header) if squash(title) in _IDENTITY}

    def is_heading(self, row: Row) -> bool:
        return _is_points_row(row)

    def typed_columns(self, sheet: Sheet) -> set[int | None]:
        names = ("student", "firstname", "lastname", "sisloginid")
        return {n for n, title in enumerate(sheet.header) if squash(title) in names}

    def feedback_name(self, page: str, student: str, prefix: str, attachment: int) -> str:
        return f"{prefix}_{attachment}_{page}" if attachment else ""

    def new_sheet(self, names: Mapping[str, str]) -> Sheet:
        """A gradebook with no assignment yet, for these students by their Canvas ID."""
        if not names:
            raise CourseError("No student has a Canvas ID. Pass the gradebook's export as --sheet.")
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        starts = [("Points Possible", ""), *sorted((name, user) for user, name in names.items())]
        rows = [Row(0, [*start, "", "", ""]) for start in starts]
        return Sheet("the gradebook", header, rows, ",", False)
