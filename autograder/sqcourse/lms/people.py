"""A person as one file describes them, and the comparison of names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from sqcourse.course.sheets import squash, words

ID, CANVAS, EMAIL = "id", "canvas", "email"

_PARTICIPANT = re.compile(
    "participante?|teilnehmer(in)?|partecipante|deelnemer|delta[gk][ae]re?|osallistuja|uczestnik"
)


@dataclass
class Person:
    """`keys` say who this is: one value at most of each kind, such as id, canvas or email.

    `aliases` are other ids that the person may go by, such as a login. `participant` is Moodle's
    number, which holds for one assignment only. `wanted` is the id to give a new student.
    """

    wanted: str
    name: str = ""
    keys: dict[str, str] = field(default_factory=dict)
    aliases: list[str] = field(default_factory=list)
    participant: str = ""
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    handed_in: datetime | None = None
    group: str = ""
    deadline: datetime | None = None


def moodle_key(assignment: str) -> str:
    return f"moodle/{assignment}"


def spellings(name: str) -> set[str]:
    """A name as one word, starting from each of its own: Canvas writes Ada King as kingada."""
    parts = words(name)
    return {"".join(parts[n:] + parts[:n]) for n in range(len(parts))}


def could_be_same(one: str, other: str) -> bool:
    """Whether one name holds all of the other. A name that is not known could be anyone's."""
    pairs = ((one, other), (other, one))
    return any(map(is_anonymous, pairs[0])) or any(
        all(w in squash(b) for w in words(a)) for a, b in pairs
    )


def is_anonymous(name: str) -> bool:
    """Whether this is Moodle's word for a participant whose name is hidden."""
    return bool(_PARTICIPANT.fullmatch(squash(name)))


def is_same_name(one: str, other: str) -> bool:
    """Stricter, for two names that one system wrote: a group called A is not Mira A. Voss."""
    few, many = sorted((set(words(one)), set(words(other))), key=len)
    is_unknown = not few or is_anonymous(one) or is_anonymous(other)
    return is_unknown or squash(one) == squash(other) or (len(few) > 1 and few <= many)


def are_mostly_the_same(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether two lists are of one class: at least half of the names agree, and at least one."""
    agreed = [is_same_name(*pair) for pair in pairs]
    return any(agreed) and 2 * sum(agreed) >= len(agreed)


def described(wanted: str, full: str, first: str, last: str, email: str) -> Person:
    """The person in a sheet's row, which may give the whole name or its two parts."""
    if not (first or last):
        first, last = _split(full)
    email = email if "@" in email else ""
    keys = {EMAIL: email.casefold()} if email else {}
    name = f"{first} {last}".strip()
    return Person(wanted, name, keys, first_name=first, last_name=last, email=email)


def _split(full: str) -> tuple[str, str]:
    """The first and last names in "King, Jr., Ada", "Ada King, Jr." or "Ada King"."""
    suffix = re.search(r",? (Jr|Sr|II|III|IV)\.?$", full)
    name, ending = (full[: suffix.start()], suffix[0]) if suffix else (full, "")
    if "," in name:
        last, _, first = name.rpartition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip() + ending
