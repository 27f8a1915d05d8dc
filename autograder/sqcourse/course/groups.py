"""Who works with whom, and which member's folder holds a group's work."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqcourse.course import files, records, sheets
from sqcourse.course.errors import CourseError, nearest
from sqcourse.course.folder import Course
from sqcourse.course.gradebook import Marks, Student
from sqcourse.course.reported import Reported
from sqcourse.course.sheets import squash
from sqkit.reading.work import Unreadable, parse_work

GROUP = ("group", "group name", "team", "pair", "Gruppe", "Groupe", "Grupo")
NO_GROUP = ("", "-", "default group", "standardgruppe", "groupe par défaut", "grupo por defecto")

_CANVAS = ("canvas user id", "canvas id")
_IDS = (
    "id",
    "student id",
    "username",
    "login id",
    "user id",
    "id number",
    "email",
    "email address",
)
_PARTICIPANT = ("identifier", "identifiant", "identificador", "id")
_HEADINGS = {squash(title) for title in (*GROUP, *_CANVAS, *_IDS, *_PARTICIPANT)}


@dataclass(frozen=True)
class Group:
    """`holder` has the work that is marked. There is none if the `submitters`' work differs."""

    name: str
    members: tuple[str, ...]
    submitters: tuple[str, ...]
    holder: str | None


def membership(course: Course, assignment: str, students: Mapping[str, Student]) -> dict[str, str]:
    """Each student's group. A file named in `course.toml` comes before what the LMS said."""
    if file := course.settings.schedules[assignment].groups:
        known = {each: Student(each) for each in course.submitters(assignment)} | dict(students)
        return _read(course, assignment, course.root / file, known)
    return Reported.load(course.root, assignment).groups


def find(
    course: Course, assignment: str, students: Mapping[str, Student], entries: Mapping[str, Marks]
) -> dict[str, Group]:
    """The group of each student who has one. Of identical hand-ins, one that has marks is held."""

    def rank(student: str) -> tuple[bool, bool, str]:
        return not entries.get(student, Marks()).by_hand, student not in entries, student

    by_name: dict[str, list[str]] = {}
    for student, name in sorted(membership(course, assignment, students).items()):
        by_name.setdefault(name, []).append(student)
    found: dict[str, Group] = {}
    for name, members in by_name.items():
        folders = {each: course.folder("submitted", each, assignment) for each in members}
        submitters = sorted((each for each in members if folders[each].is_dir()), key=rank)
        is_one = len(submitters) < 2 or len({_content(folders[s]) for s in submitters}) == 1
        holder = submitters[0] if submitters and is_one else None
        found |= dict.fromkeys(members, Group(name, tuple(members), tuple(submitters), holder))
    return found


def spare(groups: Mapping[str, Group]) -> set[str]:
    """The students whose hand-in only repeats their group's. It is neither graded nor marked."""
    return {
        s for s, group in groups.items() if group.holder not in (None, s) and s in group.submitters
    }


def _content(folder: Path) -> frozenset[str]:
    """Whatever the files are called, and whatever a notebook's cells last printed."""
    found, digest = records.read_submission(folder)
    contents = set()
    for name, data in {digest: b""}.items() if isinstance(found, Unreadable) else found.items():
        with suppress(Unreadable):
            if name.lower().endswith((".ipynb", ".py")):
                cells = parse_work(name, data, ()).cells
                data = repr([(c["source"].split(), c.get("attachments")) for c in cells]).encode()
        contents.add(files.digest({"": data}))
    return frozenset(contents)


def _read(
    course: Course, assignment: str, path: Path, students: Mapping[str, Student]
) -> dict[str, str]:
    if not path.is_file():
        raise CourseError(
            f"course.toml: {assignment}'s groups are in {path.name}, which is not there."
        )
    sheet = sheets.read(path, lambda cells: len(_HEADINGS & set(map(squash, cells))), "id,group")
    handles, has_list = _handles(course, assignment, students)
    titled = (("canvas", _CANVAS), ("", _IDS), ("participant", _PARTICIPANT))
    columns = [
        (kind, n) for kind, titles in titled for t in titles if (n := sheet.column(t)) is not None
    ]
    if (column := sheet.column(*GROUP)) is None or not columns:
        raise CourseError(f"{path.name} needs a column id and a column group.")
    found: dict[str, tuple[int, str]] = {}
    spellings: dict[str, str] = {}
    for row in sheet.rows:
        if (name := row.text(column)).casefold() in NO_GROUP:
            continue
        name = spellings.setdefault(name.casefold(), name)
        given = [(kind, text) for kind, n in columns if (text := sheet.id(row, n))]
        if not given:
            raise sheet.error(row, "there is no id.")
        fits = (handles.get((kind, _plain(kind, text)), set()) for kind, text in given)
        exact = [text for kind, text in given[:1] if not kind and text in students]
        student = next(iter(exact), None) or next(
            (min(each) for each in fits if len(each) == 1), None
        )
        lost_zeros = student is None and any(each.lstrip("0") == given[0][1] for each in students)
        if student is None and (
            has_list or lost_zeros or not re.fullmatch(r"\w[\w.@-]*", given[0][1])
        ):
            advice = nearest(given[0][1], students, or_list=False) or "Add the class list first."
            raise sheet.error(row, f"no student has the id {given[0][1]}. {advice}")
        student = student or given[0][1]
        line, other = found.setdefault(student, (row.line, name))
        if other != name:
            raise sheet.error(
                row, f"{student} is in {name}, and on line {line} in {other}. Keep one."
            )
    if not found:
        raise CourseError(f"{path.name} puts nobody in a group.")
    return {student: name for student, (_, name) in found.items()}


def _plain(kind: str, text: str) -> str:
    return re.sub(r"^\D+", "#", text) if kind == "participant" else text.casefold()


def _handles(
    course: Course, assignment: str, students: Mapping[str, Student]
) -> tuple[dict[tuple[str, str], set[str]], bool]:
    """Who goes by each id of each kind, and whether the course has a class list."""
    stored = (files.read_versioned(course.root / "intake" / "students.json", 1) or {}).get(
        "students", {}
    )
    handles: dict[tuple[str, str], set[str]] = {}
    for id_, student in students.items():
        known = stored.get(id_, {})
        keys = known.get("keys", {})
        own = [
            ("", each) for each in (id_, student.email, keys.get("id"), *known.get("aliases", ()))
        ]
        own += [
            ("canvas", student.lms_user_id),
            ("participant", f"#{keys.get(f'moodle/{assignment}')}"),
        ]
        for kind, text in own:
            if text:
                handles.setdefault((kind, text.casefold()), set()).add(id_)
    return handles, any(known.get("listed") for known in stored.values())
