"""Which member of a group holds its work."""

from __future__ import annotations

from msgspec import Struct

from sqcourse.ledger.facts import Facts, Mark
from sqcourse.ledger.verdicts import Verdict

NO_MEMBERS = (
    "This is the work of the group {}, whose other members are not known, and have no mark. "
    "Name a file of groups in course.toml."
)


class Group(Struct, frozen=True):
    """`holder` has the work that is marked. There is none if the `submitters`' work differs."""

    name: str
    members: tuple[str, ...]
    submitters: tuple[str, ...]
    holder: str | None

    @property
    def doubts(self) -> list[str]:
        if self.holder or not self.submitters:
            return []
        return [
            f"In the group {self.name}, {' and '.join(sorted(self.submitters))} handed in "
            "different work. Each has their own mark, and other members have none, until only one "
            "of those folders is left under submitted/."
        ]


def settle(facts: Facts, assignment: str, name: str, members: tuple[str, ...]) -> Group:
    """Of identical hand-ins, one that is graded is held, and first one that has marks."""
    hand_ins = {each: found for each in members if (found := facts.current(assignment, each))}

    def rank(student: str) -> tuple[bool, bool, str]:
        verdict = facts.get(Verdict, assignment, student, hand_ins[student].digest)
        has_marks = any(mark.marker for mark in facts.keyed(Mark, assignment, student).values())
        return not verdict, not has_marks, student

    submitters = tuple(sorted(hand_ins, key=rank))
    is_one = len({each.content for each in hand_ins.values()}) == 1
    return Group(name, members, submitters, submitters[0] if is_one else None)
