"""What `collect` tells the instructor."""

from __future__ import annotations

from sqcourse.bridge.term import Term
from sqcourse.course.phrases import listing, tally
from sqcourse.intake.attributing import still_anonymous
from sqcourse.intake.collecting import Collection
from sqcourse.intake.filing import OLDER, REPLACED
from sqcourse.lms import CANVAS, MOODLE
from sqcourse.policy.attempts import MISSING
from sqcourse.policy.groups import NO_MEMBERS


def of_collection(term: Term, assignment: str, done: Collection) -> str:
    everyone, outcomes, layout = term.everyone(assignment), done.outcomes, done.download.layout
    who = {each.student.id: each.label for each in everyone}
    listed = {each.student.id for each in everyone if each.student.listed}
    rules, anonymous = term.rules(assignment), still_anonymous(term.ledger, assignment)
    doubts = [doubt for each in everyone if each.group for doubt in each.group.doubts]
    doubts += [
        NO_MEMBERS.format(o.group) for o in outcomes if o.group and o.student not in rules.groups
    ]
    changes = tally(each.change for each in outcomes)
    text = f"{assignment}: {len(outcomes)} hand-ins from {layout.download} ({changes}).\n"
    text += listing(
        {
            "In": [o.student for o in outcomes if not o.cause and o.change != OLDER],
            "Missing": [each.label for each in everyone if each.status == MISSING],
            "Late": [f"{e.label}: {e.lateness.reason}" for e in everyone if e.lateness.reason],
            "Unreadable": [f"{who[o.student]}: {o.cause}" for o in outcomes if o.cause],
            "Ambiguous": [
                f"{who[o.student]}: {' '.join(o.doubts)}"
                for o in outcomes
                if o.doubts and not o.cause
            ],
            "Replaced; the earlier work is kept": [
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
            "Groups that need a person": list(dict.fromkeys(doubts)),
            "With a later deadline of their own": [
                e.label for e in everyone if e.deadline and e.status != MISSING
            ],
            "Marked anonymously; the work and its marks now have their name": done.revealed,
            "Still anonymous, as no upload here has their attachment's number": (
                [] if set(anonymous) & {o.student for o in outcomes} else anonymous
            ),
            "Matched to the class list by name alone": [who[each] for each in done.by_name],
            "Not on the class list, or sharing a name there; filed as new students": (
                [o.student for o in outcomes if listed and o.student not in listed]
            ),
            "Belonging to no student, and left out": [
                f"{entry.name} {entry.fault}." if entry.fault else entry.name
                for entry in done.download.strays
            ],
        }
    )
    untimed = sum(bool(each.counted) and not each.handed_in for each in everyone)
    if untimed and (layout is CANVAS or rules.due):
        rule = layout.without_times.format(days=rules.late.days_when_flagged)
        text += f"{untimed} submissions have no time of handing in. {rule}\n"
    if not listed:
        text += "Without a class list (--roster), students who never hand in are not known.\n"
        if layout is MOODLE:
            text += "With the worksheet as --roster, students also keep one id all term.\n"
    return f"{text}Next: sqcourse grade {assignment}\n"
