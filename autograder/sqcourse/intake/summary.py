"""What `collect` and `roster` tell the instructor."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence

from sqcourse.course import Course, review
from sqcourse.course.standing import EXCUSED, MISSING, Standing, standings
from sqcourse.intake.collecting import Collection
from sqcourse.intake.filing import OLDER, REPLACED
from sqcourse.lms import CANVAS, MOODLE


def listing(groups: Mapping[str, Sequence[str]]) -> str:
    """Each group that has members, under its heading. Sentences get a line each."""
    lines = []
    for heading, members in groups.items():
        if members:
            lines.append(f"{heading} ({len(members)}):")
            if any(member.endswith(".") for member in members):
                lines += [f"  {member}" for member in members]
            else:
                wrapped = textwrap.wrap(
                    ", ".join(members), 98, break_long_words=False, break_on_hyphens=False
                )
                lines += [f"  {line}" for line in wrapped]
    return "".join(f"{line}\n" for line in lines)


def of_collection(course: Course, assignment: str, done: Collection) -> str:
    everyone, outcomes = standings(course, assignment), done.outcomes
    who = {each.student.id: named(each) for each in everyone}
    grouped = {each.student.id: bool(each.group) for each in everyone}
    layout = done.download.layout
    changes = ", ".join(f"{n} {c}" for c, n in Counter(o.change for o in outcomes).items())
    text = f"{assignment}: {len(outcomes)} hand-ins from {layout.download} ({changes}).\n"
    text += listing(
        {
            "In": [o.student for o in outcomes if not o.cause and o.change != OLDER],
            "Missing": [named(each) for each in everyone if each.status == MISSING],
            "Late": [f"{named(e)}: {e.lateness.reason}" for e in everyone if e.lateness.reason],
            "Unreadable": [f"{who[o.student]}: {o.cause}" for o in outcomes if o.cause],
            "Ambiguous": [
                f"{who[o.student]}: {' '.join(o.doubts)}"
                for o in outcomes
                if o.doubts and not o.cause
            ],
            f"Replaced; the earlier work is in intake/{assignment}/superseded/": [
                o.student for o in outcomes if o.change == REPLACED
            ],
            "Older than the work already held, so not filed; --force files it": [
                f"{who[o.student]}: {o.why}." for o in outcomes if o.change == OLDER
            ],
            "Handed in for a group": [
                f"{who[e.student.id]}: {e.group.name}, which is {', '.join(e.group.members)}."
                for e in everyone
                if e.group and e.group.holder == e.student.id
            ],
            "Groups that need a person": list(
                dict.fromkeys(
                    [
                        *(doubt for e in everyone for doubt in review.of_group(e.group, {})),
                        *(
                            review.NO_MEMBERS.format(hand_in.group)
                            for hand_in, o in zip(
                                done.download.hand_ins.values(), outcomes, strict=True
                            )
                            if hand_in.group and not grouped[o.student]
                        ),
                    ]
                )
            ),
            "With a later deadline of their own": [
                named(e) for e in everyone if e.deadline and e.status != MISSING
            ],
            "Marked anonymously; the work and its marks now have their name": done.revealed,
            "Still anonymous, as no upload here has their attachment's number": done.anonymous,
            "Matched to the class list by name alone": [who[each] for each in done.by_name],
            "Not on the class list, or sharing a name there; filed as new students": (
                done.unlisted if done.has_list else []
            ),
            "Belonging to no student, and left out": [
                f"{entry.name} {entry.fault}." if entry.fault else entry.name
                for entry in done.download.strays
            ],
        }
    )
    untimed = sum(each.status not in (MISSING, EXCUSED) and not each.handed_in for each in everyone)
    if untimed and (layout is CANVAS or course.settings.schedules[assignment].due):
        rule = layout.without_times.format(days=course.settings.late.days_when_flagged)
        text += f"{untimed} submissions have no time of handing in. {rule}\n"
    if not done.has_list:
        text += "Without a class list (--roster), students who never hand in are not known.\n"
        if layout is MOODLE:
            text += "With the worksheet as --roster, students also keep one id all term.\n"
    return f"{text}Next: sqcourse grade {assignment}\n"


def named(standing: Standing) -> str:
    student = standing.student
    return f"{student.id} ({student.name})" if student.name else student.id
