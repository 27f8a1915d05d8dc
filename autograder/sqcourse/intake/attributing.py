"""Says which student each hand-in is filed under: its own, or one who holds their group's work."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqcourse.course import Course, CourseError, groups
from sqcourse.course.gradebook import Student
from sqcourse.course.reported import Reported
from sqcourse.course.sheets import squash
from sqcourse.intake.layouts import Download, HandIn
from sqcourse.intake.receipts import Receipt
from sqcourse.intake.register import Match, Register
from sqcourse.lms import CANVAS, MOODLE
from sqcourse.lms.people import Person, are_mostly_the_same, could_be_same, is_same_name, moodle_key


@dataclass
class Attribution:
    """`revealed` has the anonymous id under which each student's work is held."""

    matches: list[Match]
    reported: Reported
    revealed: dict[str, str] = field(default_factory=dict)


def attribute(
    course: Course, name: str, download: Download, roster: Sequence[Person], register: Register
) -> Attribution:
    """Changes nothing on the disk. The matches are in the order of the hand-ins."""
    hand_ins, reported = list(download.hand_ins.values()), Reported.load(course.root, name)
    rows = {p.participant: p for p in roster if p.participant} if download.layout is MOODLE else {}
    for number, row in rows.items():
        row.keys[moodle_key(name)] = number
    listed = dict(
        zip((match.student for match in register.enrol(roster, is_list=True)), roster, strict=True)
    )
    if rows:
        reported.groups = {student: row.group for student, row in listed.items() if row.group}
        reported.deadlines = {
            s: row.deadline.isoformat() for s, row in listed.items() if row.deadline
        }
    members, students = reported.groups, register.students()
    if course.settings.schedules[name].groups:
        members = groups.membership(course, name, students | _uploaders(hand_ins, students))
    if download.layout is MOODLE and _are_groups(hand_ins, members, rows):
        return Attribution(
            [_of_group(course, name, each, members, listed) for each in hand_ins], reported
        )
    _require_participants(hand_ins, rows)
    for hand_in in hand_ins:
        if row := rows.get(hand_in.person.participant):  # type: ignore[assignment]
            hand_in.person.handed_in = row.handed_in
    if download.layout is CANVAS:
        _mark_canvas_groups(hand_ins, register, members)
    found = Attribution(register.enrol([each.person for each in hand_ins], is_list=False), reported)
    for n, (hand_in, match) in enumerate(zip(hand_ins, found.matches, strict=True)):
        if hand_in.group and match.student in members:
            team = [
                student for student, group in members.items() if group == members[match.student]
            ]
            if sum(other.student in team for other in found.matches) == 1:
                found.matches[n] = Match(_holder(course, name, team) or match.student)
    if download.layout is CANVAS:
        found.revealed = _revealed(course, name, hand_ins, found.matches, register)
    return found


def _uploaders(hand_ins: list[HandIn], known: dict[str, Student]) -> dict[str, Student]:
    """One who is on no class list may still be in the file of groups."""
    numbers = {student.lms_user_id for student in known.values()}
    wanted = (each.person.wanted for each in hand_ins if each.person.wanted not in numbers)
    return {each: Student(each) for each in wanted if each not in known}


def _are_groups(hand_ins: list[HandIn], members: dict[str, str], rows: dict[str, Person]) -> bool:
    """A group's number says nothing of participants' numbers, so the names decide."""
    names = set(map(squash, members.values()))
    as_groups = sum(squash(each.person.name) in names for each in hand_ins)
    as_people = sum(
        is_same_name(each.person.name, rows[each.person.participant].name)
        for each in hand_ins
        if each.person.name and each.person.participant in rows
    )
    if as_groups and as_groups == as_people and not any(row.group for row in rows.values()):
        return False
    return as_groups > 0 and as_groups >= as_people


def _of_group(
    course: Course, name: str, hand_in: HandIn, members: dict[str, str], listed: dict[str, Person]
) -> Match:
    fits = {group for group in members.values() if squash(group) == squash(hand_in.person.name)}
    if len(fits) != 1:
        raise CourseError(
            f"The download has work from the group {hand_in.person.name!r}, which fits "
            f"{len(fits) or 'none'} of the known groups. Nothing was collected. Pass this "
            "assignment's worksheet as --roster, and give each group a name of its own."
        )
    hand_in.group = fits.pop()
    team = sorted(student for student, group in members.items() if group == hand_in.group)
    times = [time for each in team if each in listed and (time := listed[each].handed_in)]
    hand_in.person.handed_in = max(times, default=None)
    return Match(_holder(course, name, team) or team[0])


def _holder(course: Course, name: str, team: list[str]) -> str | None:
    """A later upload by another member goes to the same folder, so that its marks carry on."""
    return next(
        (each for each in sorted(team) if course.folder("submitted", each, name).is_dir()), None
    )


def _require_participants(hand_ins: list[HandIn], rows: dict[str, Person]) -> None:
    people = [each.person for each in hand_ins]
    names = ((p.name, rows[p.participant].name) for p in people if p.participant in rows)
    if rows and not are_mostly_the_same(names):
        raise CourseError(
            "The worksheet has none of the download's participants, or too few. Moodle numbers "
            "each assignment afresh: download the worksheet of this one. If the download is by "
            "group, the worksheet needs its Group column."
        )


def _mark_canvas_groups(
    hand_ins: list[HandIn], register: Register, members: dict[str, str]
) -> None:
    """Canvas puts a group's name where a student's would be."""
    names = {known.keys.get(CANVAS.name): known.name for known in register.known.values()}
    teams = set(map(squash, members.values()))

    def is_a_group(person: Person) -> bool:
        own = names.get(person.keys.get(CANVAS.name, ""), "")
        is_another = own.isascii() and not could_be_same(person.name, own)
        return (
            squash(person.name) in teams or is_another or (not own and person.name[-1:].isdigit())
        )

    if 2 * sum(is_a_group(each.person) for each in hand_ins) > len(hand_ins):
        for each in hand_ins:
            each.group, each.person.name = each.person.name, ""


def _revealed(
    course: Course, name: str, hand_ins: list[HandIn], matches: list[Match], register: Register
) -> dict[str, str]:
    """An attachment keeps its number once Canvas shows the names."""
    anonymous = {
        receipt.attachment: student
        for student, known in register.known.items()
        if f"anon/{name}" in known.keys
        and (receipt := Receipt.load(course.intake_file(student, name)))
    }
    return {
        match.student: anonymous[number]
        for hand_in, match in zip(hand_ins, matches, strict=True)
        for number in hand_in.attachments.values()
        if anonymous.get(number, match.student) != match.student
    }
