"""Completes an assignment's rules with what only the ledger knows: who each id stands for."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from sqcourse.course import Course, CourseError, groups
from sqcourse.course.errors import nearest
from sqcourse.course.rules import Rules
from sqcourse.ledger.facts import Facts, Student, Worksheet


def known_as(id_: str, known: Collection[str]) -> str:
    """Ids that differ only in case are one student, unless both are known."""
    if id_ in known:
        return id_
    fits = [each for each in known if each.casefold() == id_.casefold()]
    return fits[0] if len(fits) == 1 else id_


def of(course: Course, facts: Facts, name: str) -> Rules:
    """An extension in `course.toml` comes before the LMS's, and a file of groups before its."""
    rules, students = course.settings.rules(name), facts.students()
    sheet = facts.get(Worksheet, name) or Worksheet()
    teams = membership(course, name, students, sheet)
    known = {*students, *teams}
    rules = replace(
        rules,
        excused=tuple(known_as(each, known) for each in rules.excused),
        adjust={known_as(each, known): given for each, given in rules.adjust.items()},
        extensions={known_as(each, known): time for each, time in rules.extensions.items()},
    )
    for key, ids in (("excused", rules.excused), ("adjust", rules.adjust)):
        if known and (unknown := [each for each in ids if each not in known]):
            advice = nearest(unknown[0], known, or_list=False) or "Add the class list first."
            raise CourseError(
                f"course.toml: {key} in [assignments.{name}] names {unknown[0]}, but no student "
                f"has that id. {advice}"
            )
    later = {s: own for s, own in sheet.deadlines.items() if rules.due and own > rules.due}
    return replace(rules, groups=teams, extensions=later | rules.extensions)


def membership(
    course: Course, name: str, students: Mapping[str, Student], sheet: Worksheet
) -> dict[str, str]:
    """Each student's group."""
    file = course.settings.schedules[name].groups
    if not file:
        return sheet.groups
    handles = {}
    for id_, student in students.items():
        logins = [id_, student.email, student.keys.get("id", ""), *student.aliases]
        handles[id_] = [("login", each) for each in logins]
        handles[id_].append(("canvas", student.keys.get("canvas", "")))
        if participant := student.keys.get(f"moodle/{name}"):
            handles[id_].append(("participant", f"#{participant}"))
    return groups.read(course.root / file, handles, any(s.listed for s in students.values()))
