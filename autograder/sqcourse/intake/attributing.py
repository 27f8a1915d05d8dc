"""Says which student each hand-in is filed under: its own, or one who holds their group's work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from sqcourse.bridge.term import Term
from sqcourse.course import CourseError
from sqcourse.course.groups import DEFAULT_GROUP
from sqcourse.course.sheets import squash
from sqcourse.intake.layouts import Delivery, Download
from sqcourse.intake.register import Match, Register
from sqcourse.ledger import course_rules
from sqcourse.ledger.facts import Facts, Receipt, Student, Worksheet
from sqcourse.lms import CANVAS, MOODLE
from sqcourse.lms.people import (
    ID,
    Person,
    are_mostly_the_same,
    could_be_same,
    is_same_name,
    moodle_key,
)

_MOST_STRANGERS = 0.75
"""The share of a download that may be new to the class list."""

_squashed = cache(squash)


@dataclass
class Attribution:
    """`revealed` has the anonymous id under which each student's work is held."""

    matches: list[Match]
    worksheet: Worksheet
    revealed: dict[str, str] = field(default_factory=dict)


def attribute(
    term: Term, name: str, download: Download, roster: Sequence[Person], register: Register
) -> Attribution:
    """Changes nothing on the disk. The matches are in the order of the hand-ins."""
    deliveries, ledger = list(download.deliveries.values()), term.ledger
    worksheet = ledger.get(Worksheet, name) or Worksheet()
    rows = {p.participant: p for p in roster if p.participant} if download.layout is MOODLE else {}
    for number, row in rows.items():
        row.keys[moodle_key(name)] = number
    enrolled = register.enrol(roster, is_list=True)
    listed = {match.student: row for match, row in zip(enrolled, roster, strict=True)}
    if rows:
        worksheet = Worksheet(
            {student: row.group for student, row in listed.items() if row.group},
            {student: row.deadline for student, row in listed.items() if row.deadline},
        )
    students = register.known | _uploaders(deliveries, register.known)
    members = course_rules.membership(term.course, name, students, worksheet)
    teams: dict[str, list[str]] = {}
    for student, group in sorted(members.items()):
        teams.setdefault(group, []).append(student)
    if download.layout is MOODLE and _are_groups(deliveries, members, rows):
        matches = []
        for each in deliveries:
            if each.person.name.casefold() in DEFAULT_GROUP:
                team = [_only_ungrouped(listed, members)]
            else:
                each.group = _group_named(each.person.name, teams)
                team = teams[each.group]
            times = [listed[student].handed_in for student in team if student in listed]
            each.person.handed_in = max(filter(None, times), default=None)
            matches.append(Match(_holder(ledger, name, team) or team[0]))
        return Attribution(matches, worksheet)
    _require_participants(deliveries, rows)
    for delivery in deliveries:
        if row := rows.get(delivery.person.participant):  # type: ignore[assignment]
            delivery.person.handed_in = row.handed_in
    if download.layout is CANVAS:
        _mark_canvas_groups(deliveries, register, members)
    if download.layout not in (CANVAS, MOODLE):
        return Attribution(_by_any_name(ledger, name, deliveries, register, teams), worksheet)
    found = Attribution(register.enrol([d.person for d in deliveries], is_list=False), worksheet)
    uploads = Counter(members.get(match.student) for match in found.matches)
    for n, (delivery, match) in enumerate(zip(deliveries, found.matches, strict=True)):
        if delivery.group and match.student in members and uploads[members[match.student]] == 1:
            team = teams[members[match.student]]
            found.matches[n] = Match(_holder(ledger, name, team) or match.student)
    if download.layout is CANVAS:
        found.revealed = _revealed(ledger, name, deliveries, found.matches)
    return found


def _by_any_name(
    facts: Facts,
    name: str,
    deliveries: list[Delivery],
    register: Register,
    teams: dict[str, list[str]],
) -> list[Match]:
    """A name that is no student's may be a group's."""
    people, names = [each.person for each in deliveries], set(map(squash, teams))
    members = {member for team in teams.values() for member in team}
    for each, match in zip(deliveries, register.match(people, is_list=False), strict=True):
        label = each.person.name or each.person.wanted
        is_a_student = label in members or (match and register.known[match.student].listed)
        if squash(label) in names and not is_a_student:
            each.group = _group_named(label, teams)
    own = iter(register.enrol([d.person for d in deliveries if not d.group], is_list=False))
    matches = []
    for each in deliveries:
        team = teams.get(each.group)
        matches.append(Match(_holder(facts, name, team) or team[0]) if team else next(own))
    return matches


def require_the_class(download: Download, matches: list[Match], register: Register) -> None:
    """Names that are misread would make a new student of everyone, and leave the class missing."""
    pairs = list(zip(download.deliveries.values(), matches, strict=True))
    listed = {id_ for id_, student in register.known.items() if student.listed}
    spellings: dict[str, dict[str, str]] = {}
    for each, match in pairs:
        if id_ := each.person.keys.get(ID):
            spellings.setdefault(id_.casefold(), {})[id_] = match.student
    for students in spellings.values():
        if len(students) > 1 and not listed.issuperset(students.values()):
            raise CourseError(
                f"The download has {' and '.join(students)}, which are one student. Nothing was "
                "collected. Keep one folder, or put both ids on the class list."
            )
    named = [(each, match) for each, match in pairs if each.person.name or ID in each.person.keys]
    strangers = [each for each, match in named if match.is_new]
    if listed and len(strangers) > max(1, _MOST_STRANGERS * len(named)):
        raise CourseError(
            f"{len(strangers)} of the {len(named)} hand-ins fit nobody on the class list, such as "
            f"{strangers[0].origin!r}. Nothing was collected. Check the download and the class "
            "list. If these really are new students, pass --force."
        )


def _only_ungrouped(listed: dict[str, Person], members: dict[str, str]) -> str:
    found = [student for student, row in listed.items() if student not in members and row.handed_in]
    if len(found) != 1:
        raise CourseError(
            f"The download has work from Moodle's default group, and {len(found)} students in no "
            "group have handed in. Nothing was collected. Pass the worksheet as --roster, and give "
            "those students a group."
        )
    return found[0]


def _uploaders(deliveries: list[Delivery], known: dict[str, Student]) -> dict[str, Student]:
    """One who is on no class list may still be in the file of groups."""
    numbers = {student.keys.get(CANVAS.name) for student in known.values()}
    wanted = (each.person.wanted for each in deliveries if each.person.wanted not in numbers)
    return {each: Student(each) for each in wanted if each not in known}


def _are_groups(
    deliveries: list[Delivery], members: dict[str, str], rows: dict[str, Person]
) -> bool:
    """A group's number says nothing of participants' numbers, so the names decide."""
    if any(each.person.name.casefold() in DEFAULT_GROUP for each in deliveries):
        return True
    names = set(map(squash, members.values()))
    as_groups = sum(squash(each.person.name) in names for each in deliveries)
    as_people = sum(
        is_same_name(each.person.name, rows[each.person.participant].name)
        for each in deliveries
        if each.person.name and each.person.participant in rows
    )
    if as_groups and as_groups == as_people and not any(row.group for row in rows.values()):
        return False
    return as_groups > 0 and as_groups >= as_people


def _group_named(name: str, teams: Iterable[str]) -> str:
    fits = [group for group in teams if _squashed(group) == _squashed(name)]
    if len(fits) != 1:
        raise CourseError(
            f"The download has work from the group {name!r}, which fits "
            f"{len(fits) or 'none'} of the known groups. Nothing was collected. Pass this "
            "assignment's worksheet as --roster, and give each group a name of its own."
        )
    return fits[0]


def _holder(facts: Facts, name: str, team: list[str]) -> str | None:
    """A later upload by another member replaces the group's work, and is not a rival to it."""
    return next((each for each in team if facts.current(name, each)), None)


def _require_participants(deliveries: list[Delivery], rows: dict[str, Person]) -> None:
    people = [each.person for each in deliveries]
    names = ((p.name, rows[p.participant].name) for p in people if p.participant in rows)
    if rows and not are_mostly_the_same(names):
        raise CourseError(
            "The worksheet has none of the download's participants, or too few. Moodle numbers "
            "each assignment afresh: download the worksheet of this one. If the download is by "
            "group, the worksheet needs its Group column."
        )


def _mark_canvas_groups(
    deliveries: list[Delivery], register: Register, members: dict[str, str]
) -> None:
    """Canvas puts a group's name where a student's would be."""
    names = {known.keys.get(CANVAS.name): known.spelling for known in register.known.values()}
    teams = set(map(squash, members.values()))

    def is_a_group(person: Person) -> bool:
        own = names.get(person.keys.get(CANVAS.name, ""), "")
        is_another = own.isascii() and not could_be_same(person.name, own)
        return (
            squash(person.name) in teams or is_another or (not own and person.name[-1:].isdigit())
        )

    if 2 * sum(is_a_group(each.person) for each in deliveries) > len(deliveries):
        for each in deliveries:
            each.group, each.person.name = each.person.name, ""


def still_anonymous(facts: Facts, name: str) -> list[str]:
    students = facts.students()
    return [each for each in facts.submitters(name) if f"anon/{name}" in students[each].keys]


def _revealed(
    facts: Facts, name: str, deliveries: list[Delivery], matches: list[Match]
) -> dict[str, str]:
    """An attachment keeps its number once Canvas shows the names."""
    anonymous = {
        receipt.attachment: student
        for student in still_anonymous(facts, name)
        if (receipt := facts.get(Receipt, name, student))
    }
    return {
        match.student: anonymous[number]
        for delivery, match in zip(deliveries, matches, strict=True)
        for number in delivery.attachments.values()
        if anonymous.get(number, match.student) != match.student
    }
