"""Decides which student a row or a file belongs to, and remembers it for the rest of the term.

In doubt, a person becomes a new student. One student under two ids is an untidy list, but two
under one id lose a mark.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from msgspec.structs import replace

from sqcourse.intake.entries import safe_name
from sqcourse.ledger.facts import Facts, Student
from sqcourse.lms.people import CANVAS, EMAIL, ID, Person, could_be_same, is_anonymous, spellings

_KEY, _HINT, _NAME, _NUMBER = "key", "hint", "name", "participant"

_LOGINS = {ID, "blackboard"}
"""The kinds of key in which case does not count."""

MAX_ID = 48
"""Characters. At four bytes each, a file named after the id still fits any file system."""


@dataclass(frozen=True)
class Match:
    student: str
    by_name: bool = False
    is_new: bool = False


class Register:
    """The course's students. Nothing is stored until `save`."""

    def __init__(self, facts: Facts) -> None:
        self._facts, self.known = facts, facts.students()
        self._changed: set[str] = set()
        self._taken = {id_.casefold() for id_ in self.known}  # as macOS and Windows compare folders
        self._owners: dict[tuple[str, str], set[str]] = defaultdict(set)
        for student in self.known.values():
            self._index(student)

    def _index(self, student: Student) -> None:
        for handle in (*student.keys.items(), *((_NUMBER, n) for n in student.participants)):
            self._owners[handle].add(student.id)

    def _keep(self, student: Student) -> None:
        self.known[student.id] = student
        self._changed.add(student.id)
        self._taken.add(student.id.casefold())
        self._index(student)

    def match(
        self, people: Sequence[Person], is_list: bool, among: Collection[str] | None = None
    ) -> list[Match | None]:
        """The student that each person is, on the strongest evidence. No student is given twice."""
        found: list[Match | None] = [None] * len(people)
        free = set(self.known if among is None else among)
        for ours, theirs, trust in _EVIDENCE:
            index, shared = defaultdict(set), Counter(v for p in people for v in theirs(p))
            for id_, known in self.known.items():
                if trust != _NAME or known.listed or is_list:
                    for value in ours(id_, known):
                        index[value].add(id_)
            for n, person in enumerate(people):
                values = theirs(person)
                if found[n] or (trust == _NAME and any(shared[value] > 1 for value in values)):
                    continue
                fits = {id_ for value in values if shared[value] == 1 for id_ in index[value]}
                if trust != _NAME:
                    fits &= free
                fits = {id_ for id_ in fits if _consistent(person, self.known[id_], trust)}
                if len(fits) > 1 and trust == _KEY:  # a list has just tied two ids together
                    fits = {id_ for id_ in fits if self.known[id_].listed}
                if len(fits) == 1 and fits <= free:
                    free -= fits
                    found[n] = Match(fits.pop(), by_name=trust == _NAME)
        return found

    def enrol(self, people: Sequence[Person], is_list: bool) -> list[Match]:
        """Match each person or make them a new student, and note what is said of them."""
        matches = []
        for person, match in zip(people, self.match(people, is_list), strict=True):
            match = match or Match(self._new_id(person), is_new=True)
            self._learn(match.student, person, is_list)
            matches.append(match)
        return matches

    def _new_id(self, person: Person) -> str:
        base = safe_id(person.wanted)
        ids = (f"{base}-{n}" if n > 1 else base for n in count(1))
        return next(id_ for id_ in ids if id_.casefold() not in self._taken)

    def _learn(self, id_: str, person: Person, is_list: bool) -> None:
        known, keys = self.known.get(id_) or Student(id_), dict(person.keys)
        if known.listed and not is_list:
            keys |= {kind: known.keys[kind] for kind in _LOGINS & known.keys.keys()}
        if person.name and (is_list or not known.spelling or is_anonymous(known.spelling)):
            known = replace(known, spelling=person.name)
        # Work filed before the class list came keeps its id, but the listed id gets all later work.
        sharers = self._owners[EMAIL, keys.get(EMAIL, "")] - {id_}
        is_twin = any(self.known[other].keys.get(EMAIL) == keys[EMAIL] for other in sharers)
        if is_twin:
            del keys[EMAIL]
        known = replace(
            known, listed=known.listed or (is_list and not (is_twin and person.participant))
        )
        if is_list or not known.listed:
            first, last = person.first_name or known.first_name, person.last_name or known.last_name
            known = replace(known, first_name=first, last_name=last)
        # An LMS's number has one owner.
        for other_id in self._owners[_NUMBER, person.participant] - {id_}:
            other = self.known[other_id]
            numbers = tuple(each for each in other.participants if each != person.participant)
            self._keep(replace(other, participants=numbers))
        for other_id in self._owners[CANVAS, keys.get(CANVAS, "")] - {id_}:
            other = self.known[other_id]
            own = {k: v for k, v in other.keys.items() if (k, v) != (CANVAS, keys[CANVAS])}
            self._keep(replace(other, keys=own))
        aliases = tuple(sorted({*known.aliases, *person.aliases}))
        numbers = tuple(sorted({*known.participants, person.participant} - {""}))
        known = replace(known, email=person.email or known.email, keys=known.keys | keys)
        self._keep(replace(known, aliases=aliases, participants=numbers))

    def save(self) -> None:
        for id_ in sorted(self._changed):
            self._facts.put(self.known[id_], "", id_)


def safe_id(text: str) -> str:
    """An id that is safe as a folder's name, in a glob and in a URL. Most are left as they are."""
    cleaned = re.sub(r"[^\w.@-]+", "-", unicodedata.normalize("NFC", text))
    return safe_name(cleaned.lstrip(".@-")[:MAX_ID].rstrip(".-") or "student")


def _consistent(person: Person, known: Student, trust: str) -> bool:
    """Two ids of one kind are two people. An address or a name may change, if a key vouches."""
    differing = {
        kind for kind, value in person.keys.items() if known.keys.get(kind, value) != value
    }
    if trust != _KEY:  # an exact match has been tried first
        same = {k for k in differing if known.keys[k].casefold() == person.keys[k].casefold()}
        differing -= same & _LOGINS
    if known.listed and person.keys.get(ID, "").endswith(f"\\{known.keys.get(ID)}"):
        differing -= {ID}  # the class list has the login without its domain
    if trust == _KEY:
        return differing <= {EMAIL}
    return not differing and (trust == _NAME or could_be_same(person.name, known.spelling))


def _keys(each: Person | Student) -> list[str]:
    return [f"{kind}={value}" for kind, value in each.keys.items() if kind != EMAIL]


def _email(each: Person | Student) -> list[str]:
    return [each.keys[EMAIL]] if EMAIL in each.keys else []


def _ids(each: Person | Student) -> set[str]:
    return {each.keys[kind] for kind in (ID, CANVAS) if kind in each.keys}


def _handles(each: Person | Student) -> set[str]:
    return {handle.casefold() for handle in (*_ids(each), *_email(each), *each.aliases)}


_EVIDENCE: list[
    tuple[Callable[[str, Student], Iterable[str]], Callable[[Person], Collection[str]], str]
] = [
    (lambda _, known: _keys(known), _keys, _KEY),
    (lambda _, known: known.participants, lambda person: {person.participant} - {""}, _HINT),
    (lambda _, known: _email(known), _email, _KEY),
    (lambda id_, _: [id_], _ids, _HINT),
    (lambda _, known: _handles(known), _handles, _HINT),
    (lambda _, known: spellings(known.spelling), lambda person: spellings(person.name), _NAME),
]
"""Strongest first: what a student has, what a person has, and how far a match is trusted."""
