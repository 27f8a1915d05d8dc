"""One assignment's graded answers and its marking guide, in memory while they stay the same."""

from __future__ import annotations

import hashlib
import hmac
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sqcourse.authoring import handout, rubrics
from sqcourse.building import page
from sqcourse.course import Course, CourseError, catalogue, groups
from sqcourse.course.assignment import Proof
from sqcourse.course.gradebook import Gradebook
from sqcourse.course.records import GRADED, Record
from sqcourse.course.total import Terms


@dataclass(frozen=True)
class Guide:
    """A question and its model proof, typeset, and the author's rubric."""

    question: str
    model: str
    items: list[tuple[str, float]]


@dataclass(frozen=True)
class Graded:
    """A graded submission. `keys` has a digest of each answer, which identical ones share."""

    record: Record
    keys: dict[str, str]


class Shelf:
    """`secret` makes the alias by which a marker's browser knows each student."""

    def __init__(self, course: Course, name: str, secret: str) -> None:
        self.course, self.name, self.assignment = course, name, course.assignment(name)
        self._secret, self._students = secret.encode(), dict[str, str]()
        self.spare: set[str] = set()
        self._grouped: object = None
        self._aliases: dict[str, str] = {}
        self._read: dict[str, tuple[tuple[int, int], Graded | None]] = {}

    def regroup(self, book: Gradebook) -> None:
        """Leave out the hand-ins that repeat their group's, if any of that may have changed."""
        course, file = self.course, self.course.settings.schedules[self.name].groups
        lists = [path for path in (course.root / (file or "intake/lms.json"),) if path.exists()]
        stamps = [
            path.stat().st_mtime_ns
            for path in (*lists, Path(self._results))
            if lists and path.exists()
        ]
        if stamps != self._grouped:
            found = (
                groups.find(course, self.name, book.students(), book.entries(self.name))
                if lists
                else {}
            )
            self.spare, self._grouped = groups.spare(found), stamps

    @property
    def to_mark(self) -> list[Proof]:
        schedule = self.course.settings.schedules[self.name]
        settled = Terms(schedule.waived, schedule.dropped).settled
        return [proof for proof in self.assignment.proofs if proof.name not in settled]

    def alias(self, student: str) -> str:
        if student not in self._aliases:
            message = f"{self.name}\0{student}".encode(errors="replace")
            alias = self._aliases[student] = hmac.digest(self._secret, message, "sha256").hex()[:12]
            self._students[alias] = student
        return self._aliases[student]

    def student(self, alias: str) -> str:
        if alias not in self._students:
            for student in self.course.submitters(self.name):
                self.alias(student)
        if alias not in self._students:
            raise CourseError("There is no such submission now. Reload the page.")
        return self._students[alias]

    def work(self, student: str) -> Graded | None:
        """None unless it is graded. `grade` may have replaced the record since the last call."""
        if student in self.spare:
            return None
        file = f"{self._results}{os.sep}{student}.json"
        try:
            status = os.stat(file)  # noqa: PTH116  (a Path for each of a thousand would show)
        except FileNotFoundError:
            return None
        stamp = status.st_mtime_ns, status.st_ino
        if student not in self._read or self._read[student][0] != stamp:
            self._read[student] = stamp, self._load(student)
        return self._read[student][1]

    @cached_property
    def _results(self) -> str:
        return str(self.course.record_file("", self.name).parent)

    def _load(self, student: str) -> Graded | None:
        record = None
        with suppress(CourseError):  # the review list names the cause
            record = Record.load(self.course.record_file(student, self.name))
        if not record or record.status != GRADED:
            return None
        keys = {}
        for proof in self.assignment.proofs:
            words = record.proofs.get(proof.name, "").split()
            if record.papers or not words:  # then the text is not all that there is to see
                words += [student, record.submission.partition("+")[2]]
            text = " ".join([*words, *record.definitions]).encode(errors="replace")
            keys[proof.name] = hashlib.sha256(text).hexdigest()[:16]
        return Graded(record, keys)

    @cached_property
    def guides(self) -> dict[str, Guide]:
        text = handout.render(self.course, self.assignment)
        own = {
            proof.name: proof.points for proof in catalogue.of_source(self.assignment.source).proofs
        }
        parts = {
            p.name: rubrics.split(text.proof(p.name), own[p.name]) for p in self.assignment.proofs
        }
        typeset = page.questions(text, {name: model for name, (model, _) in parts.items()})
        return {name: Guide(*typeset[name], items) for name, (_, items) in parts.items()}
