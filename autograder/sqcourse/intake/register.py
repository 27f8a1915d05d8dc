"""Decides which student a row or a file belongs to, and remembers it for the rest of the term.

In doubt, a person becomes a new student. One student under two ids is an untidy list, but two
under one id lose a mark.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import count

from sqcourse.course import Course, files, gradebook
from sqcourse.course.gradebook import Student
from sqcourse.intake.entries import safe_name
from sqcourse.lms.people import CANVAS, EMAIL, ID, Person, could_be_same, is_anonymous, spellings

FORMAT = 1

MAX_ID = 48
"""Characters. At four bytes each, a file named after the id still fits any file system."""


@dataclass
class Known:
    """All that files have said of one student. `listed` means that a class list has them."""

    name: str = ""
    listed: bool = False
    keys: dict[str, str] = field(default_factory=dict)
    aliases: list[str] = field(default_factory=list)
    participants: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Match:
    student: str
    by_name: bool = False
    is_new: bool = False


class Register:
    """The course's students. Nothing is stored until `save`."""

    def __init__(self, course: Course) -> None:
        self._course, self._file = course, course.root / "intake" / "students.json"
        self._details: list[Student] = []
        stored = (files.read_versioned(self._file, FORMAT) or {}).get("students", {})
        with gradebook.opened(course.root) as book:
            students = book.students()
        for folder in course.root.glob("submitted/[!.]*/"):
            students.setdefault(folder.name, Student(folder.name))
        self.known: dict[str, Known] = {}
        for id_, student in students.items():
            given = {ID: id_, CANVAS: student.lms_user_id, EMAIL: (student.email or "").casefold()}
            keys = {kind: value for kind, value in given.items() if value}
            new = Known(student.name, bool(student.name), keys)
            self.known[id_] = Known(**stored[id_]) if id_ in stored else new

    def students(self) -> dict[str, Student]:
        """Everyone, with what a file of groups may know them by."""
        return {
            id_: Student(id_, email=known.keys.get(EMAIL), lms_user_id=known.keys.get(CANVAS))
            for id_, known in self.known.items()
        }

    def include(self, students: Iterable[str]) -> None:
        """A member of a group may be on no list, and have no folder."""
        for id_ in students:
            self.known.setdefault(id_, Known(keys={ID: id_}))

    def forget(self, students: Collection[str]) -> None:
        for id_ in students:
            del self.known[id_]
        if students:
            self._details = []
            self.save()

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
        taken = {id_.casefold() for id_ in self.known}  # as macOS and Windows compare folders
        base = safe_id(person.wanted)
        ids = (f"{base}-{n}" if n > 1 else base for n in count(1))
        return next(id_ for id_ in ids if id_.casefold() not in taken)

    def _learn(self, id_: str, person: Person, is_list: bool) -> None:
        known, keys = self.known.setdefault(id_, Known()), dict(person.keys)
        others = [other for other in self.known.values() if other is not known]
        if is_list or not known.name or is_anonymous(known.name):
            known.name = person.name or known.name
        # Work filed before the class list came keeps its id, but the listed id gets all later work.
        twin = EMAIL in keys and any(other.keys.get(EMAIL) == keys[EMAIL] for other in others)
        if twin:
            del keys[EMAIL]
        known.listed |= is_list and not (twin and person.participant)
        known.keys |= keys
        known.aliases = sorted({*known.aliases, *person.aliases})
        for other in others:  # an LMS's number has one owner
            if person.participant in other.participants:
                other.participants.remove(person.participant)
            if CANVAS in keys and other.keys.get(CANVAS) == keys[CANVAS]:
                del other.keys[CANVAS]
        if person.participant:
            known.participants = sorted({*known.participants, person.participant})
        named = person if is_list or not known.listed else Person("")
        details = (named.first_name, named.last_name, person.email, person.keys.get(CANVAS))
        self._details.append(Student(id_, *(detail or None for detail in details)))

    def save(self) -> None:
        students = {id_: asdict(known) for id_, known in sorted(self.known.items())}
        text = json.dumps({"format": FORMAT, "students": students}, indent=1)
        if not self._file.is_file() or self._file.read_text(encoding="utf-8") != text:
            files.write(self._file, text)
        with gradebook.opened(self._course.root) as book:
            book.add_students(self._details)


def safe_id(text: str) -> str:
    """An id that is safe as a folder's name, in a glob and in a URL. Most are left as they are."""
    cleaned = re.sub(r"[^\w.@-]+", "-", unicodedata.normalize("NFC", text))
    return safe_name(cleaned.lstrip(".@-")[:MAX_ID].rstrip(".-") or "student")


_KEY, _HINT, _NAME = "key", "hint", "name"


def _consistent(person: Person, known: Known, trust: str) -> bool:
    """Two ids of one kind are two people. An address or a name may change, if a key vouches."""
    differing = {
        kind for kind, value in person.keys.items() if known.keys.get(kind, value) != value
    }
    if known.listed and person.keys.get(ID, "").endswith(f"\\{known.keys.get(ID)}"):
        differing -= {ID}  # the class list has the login without its domain
    if trust == _KEY:
        return differing <= {EMAIL}
    return not differing and (trust == _NAME or could_be_same(person.name, known.name))


def _keys(each: Person | Known) -> list[str]:
    return [f"{kind}={value}" for kind, value in each.keys.items() if kind != EMAIL]


def _email(each: Person | Known) -> list[str]:
    return [each.keys[EMAIL]] if EMAIL in each.keys else []


def _ids(each: Person | Known) -> set[str]:
    return {each.keys[kind] for kind in (ID, CANVAS) if kind in each.keys}


def _handles(each: Person | Known) -> set[str]:
    return {handle.casefold() for handle in (*_ids(each), *_email(each), *each.aliases)}


_EVIDENCE: list[
    tuple[Callable[[str, Known], Iterable[str]], Callable[[Person], Collection[str]], str]
] = [
    (lambda _, known: _keys(known), _keys, _KEY),
    (lambda _, known: known.participants, lambda person: {person.participant} - {""}, _HINT),
    (lambda _, known: _email(known), _email, _KEY),
    (lambda id_, _: [id_], _ids, _HINT),
    (lambda _, known: _handles(known), _handles, _HINT),
    (lambda _, known: spellings(known.name), lambda person: spellings(person.name), _NAME),
]
"""Strongest first: what a student has, what a person has, and how far a match is trusted."""
