"""Reads a file of who works with whom."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from sqcourse.course import sheets
from sqcourse.course.errors import CourseError, nearest
from sqcourse.course.sheets import squash

GROUP = ("group", "group name", "team", "pair", "Gruppe", "Groupe", "Grupo")
DEFAULT_GROUP = ("default group", "standardgruppe", "groupe par défaut", "grupo por defecto")
"""Where Moodle puts those who are in no group."""
NO_GROUP = ("", "-", *DEFAULT_GROUP)

_LOGINS = ("id", "student id", "username", "login id", "user id", "id number")
_TITLES = {
    "canvas": ("canvas user id", "canvas id"),
    "login": (*_LOGINS, "email", "email address"),
    "participant": ("identifier", "identifiant", "identificador", "id"),
}
_HEADINGS = {squash(title) for titles in (GROUP, *_TITLES.values()) for title in titles}


def read(
    path: Path, students: Mapping[str, Collection[tuple[str, str]]], has_list: bool
) -> dict[str, str]:
    """Each student's group. `students` has each one's ids, with their kinds as in `_TITLES`."""
    if not path.is_file():
        raise CourseError(f"course.toml names the file of groups {path.name}, which is not there.")
    sheet = sheets.read(path, lambda cells: len(_HEADINGS & set(map(squash, cells))), "id,group")
    titled = [(kind, sheet.column(title)) for kind, titles in _TITLES.items() for title in titles]
    columns = [(kind, column) for kind, column in titled if column is not None]
    group_column = sheet.column(*GROUP)
    if group_column is None or not columns:
        raise CourseError(f"{path.name} needs a column id and a column group.")
    owners: dict[tuple[str, str], set[str]] = {}
    for student, handles in students.items():
        for kind, text in handles:
            owners.setdefault(_plain(kind, text), set()).add(student)
    found: dict[str, tuple[int, str]] = {}
    spellings: dict[str, str] = {}
    for row in sheet.rows:
        if (name := row.text(group_column)).casefold() in NO_GROUP:
            continue
        name = spellings.setdefault(name.casefold(), name)
        given = [(kind, text) for kind, column in columns if (text := sheet.id(row, column))]
        if not given:
            raise sheet.error(row, "there is no id.")
        kind, student = given[0]
        if kind != "login" or student not in students:
            fits = [owners.get(_plain(*handle), set()) for handle in given]
            if unique := [each for each in fits if len(each) == 1]:
                student = min(unique[0])
            elif has_list or not _could_be_new(student, students):
                advice = nearest(student, students, or_list=False) or "Add the class list first."
                raise sheet.error(row, f"no student has the id {student}. {advice}")
        line, other = found.setdefault(student, (row.line, name))
        if other != name:
            message = f"{student} is in {name}, and on line {line} in {other}. Keep one."
            raise sheet.error(row, message)
    if not found:
        raise CourseError(f"{path.name} puts nobody in a group.")
    return {student: name for student, (_, name) in found.items()}


def _plain(kind: str, text: str) -> tuple[str, str]:
    if kind == "participant":  # Moodle puts a word before the number
        return kind, re.sub(r"^\D+", "#", text)
    return kind, text.casefold()


def _could_be_new(id_: str, known: Collection[str]) -> bool:
    has_lost_its_zeros = any(each.lstrip("0") == id_ for each in known)
    return bool(re.fullmatch(r"\w[\w.@-]*", id_)) and not has_lost_its_zeros
