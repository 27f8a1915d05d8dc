"""One proof's marks: reading them, changing them without a clash, and reweighing."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from sqcourse.course import CourseError, files
from sqcourse.course.errors import nearest
from sqcourse.course.phrases import number
from sqcourse.ledger.database import Event
from sqcourse.ledger.facts import Item, Mark, Rubric, SecondMark
from sqcourse.ledger.verdicts import GivenAnswer
from sqcourse.marking.desk import Desk, DeskEntry
from sqcourse.policy import grades
from sqcourse.policy.grades import Grade


class Clash(Exception):
    """Someone else changed it first. Nothing was written."""


class Question:
    """Use it within a step of the ledger. With `is_second`, the marks are those of the sample."""

    def __init__(self, desk: Desk, proof: str, is_second: bool = False) -> None:
        proofs = {each.name: each for each in desk.assignment.proofs}
        if proof not in proofs:
            raise CourseError(f"{desk.name} has no proof {proof}. {nearest(proof, proofs)}")
        self.desk, self.ledger, self.name = desk, desk.ledger, desk.name
        self.proof, self.title, self.points = proof, proofs[proof].title, proofs[proof].points
        self.is_second, self._kind = is_second, SecondMark if is_second else Mark

    @property
    def rubric(self) -> Rubric:
        """The author's, until marking begins. From then on the ledger's is the one."""
        items = self.desk.guides[self.proof].items
        return self.ledger.get(Rubric, self.name, "", self.proof) or Rubric(items, len(items))

    @property
    def rubric_version(self) -> str:
        return files.fingerprint(msgspec.to_builtins([self.rubric, self.points]))

    def entries(self) -> list[DeskEntry]:
        """One for each answer, though several of a student's hand-ins may have it."""
        found: dict[tuple[str, str], DeskEntry] = {}
        for entry in self.desk.entries().values():
            if grade := entry.attempt.grades.get(self.proof):
                found.setdefault((entry.result.holder, grade.answer), entry)
        return list(found.values())

    def grade(self, entry: DeskEntry) -> Grade:
        if grade := entry.attempt.grades.get(self.proof):
            return grade
        raise CourseError("That work is not graded now, so it cannot be marked.")

    def answer(self, entry: DeskEntry) -> GivenAnswer:
        self.grade(entry)
        assert entry.attempt.verdict
        return entry.attempt.verdict.answers[self.proof]

    def key(self, entry: DeskEntry) -> str:
        """Identical answers share it, if their text is all that there is to see."""
        answer, verdict = self.answer(entry), entry.attempt.verdict
        if not (verdict and answer.text) or verdict.documents:
            return f"{answer.digest} {entry.id}"
        return f"{answer.digest} {zlib.crc32(repr(verdict.definitions).encode())}"

    def mark_of(self, entry: DeskEntry) -> Mark:
        grade = self.grade(entry)
        return self.ledger.get(self._kind, self.name, grade.owner, grade.key) or self._kind()

    def score(self, mark: Mark) -> float | None:
        return grades.score_of(mark, self.rubric.items, self.points)

    def version(self, entry: DeskEntry, mark: Mark) -> str:
        """A reweighed item changes the score, but not this."""
        return files.fingerprint([msgspec.to_builtins(mark), self.key(entry)])

    def waits(self, entry: DeskEntry) -> bool:
        key = self.grade(entry).key
        return any(each.key == key for each in entry.result.to_mark)

    def _put(self, entry: DeskEntry, mark: Mark) -> None:
        grade = self.grade(entry)
        if mark.marker:
            self.ledger.put(self.rubric, self.name, "", self.proof)
        self.ledger.put(mark, self.name, grade.owner, grade.key)

    def _done(self, request: str) -> list[Event]:
        """A request that is sent again changes nothing."""
        return self.ledger.history(request=request, kind=self._kind.__name__)

    def change(self, entry: DeskEntry, wanted: Mark, base: str, marker: str, request: str) -> Mark:
        """`base` is the version that the marker saw."""
        if done := self._done(request):
            return done[0].fact  # type: ignore[no-any-return]
        now = self.mark_of(entry)
        if self.version(entry, now) != base:
            raise Clash
        ticks = tuple(item.id for item in self.rubric.items if item.id in wanted.ticks)
        kept = tuple(item.id for item in self.rubric.items if item.id in now.ticks)
        is_same = ticks == kept and abs(wanted.adjustment - now.adjustment) < 1e-6
        new = replace(now, comment=wanted.comment, flag=wanted.flag)
        if not wanted.marker:
            new = replace(new, marker="", ticks=(), adjustment=0, outdated=False)
        elif not (is_same and now.marker and wanted.outdated == now.outdated):  # not just a comment
            ticked = sum(item.share for item in self.rubric.items if item.id in ticks)
            adjustment = min(max(wanted.adjustment, min(-ticked, 0)), max(1 - ticked, 0))
            if ticks:  # an item that has been removed may yet be put back
                ticks += tuple(each for each in now.ticks if each not in kept)
            new = replace(new, marker=marker, ticks=ticks, adjustment=adjustment, outdated=False)
        with self.ledger.step("mark", who=marker, request=request):
            self._put(entry, new)
        return new

    def twins(self, entry: DeskEntry) -> list[DeskEntry]:
        """The others who wrote exactly the same, and wait for a mark."""
        if self.is_second:
            return []
        answer, key = self.grade(entry).answer, self.key(entry)
        alike = [e for e in self.entries() if self.grade(e).answer == answer and e.id != entry.id]
        return [each for each in alike if self.key(each) == key and self.waits(each)]

    def copy(self, entry: DeskEntry, base: str, marker: str, request: str) -> int:
        """Give each twin this answer's mark and comment. Returns how many there were."""
        if done := self._done(request):
            return len(done)
        mark, twins = self.mark_of(entry), self.twins(entry)
        if self.version(entry, mark) != base:
            raise Clash
        if not mark.marker or mark.outdated:
            raise CourseError("Mark this answer first.")
        with self.ledger.step("copy", who=marker, request=request):
            for twin in twins:
                theirs = self.mark_of(twin)
                given = replace(theirs, marker=marker, ticks=mark.ticks, adjustment=mark.adjustment)
                self._put(
                    twin, replace(given, comment=theirs.comment or mark.comment, outdated=False)
                )
        return len(twins)

    def edited(self, wanted: Sequence[Item], base: str) -> Rubric:
        """The rubric with these items, of which one with an unknown id is new."""
        if base != self.rubric_version:
            raise Clash
        if (credit := sum(item.share for item in wanted if item.share > 0)) > 1 + 1e-4:
            raise CourseError(
                f"The credits add up to {number(credit * self.points)}, and the proof has "
                f"{number(self.points)} points. A student could miss an item and lose nothing."
            )
        known, last_id, items = {item.id for item in self.rubric.items}, self.rubric.last_id, []
        for item in wanted:
            if item.id not in known:
                last_id += 1
                item = replace(item, id=last_id)
            known.discard(item.id)
            items.append(item)
        return Rubric(tuple(items), last_id)

    def moved_by(self, rubric: Rubric) -> int:
        """How many marks this rubric would change."""
        marks = [self.grade(entry).mark for entry in self.entries()]
        return sum(self.score(m) != grades.score_of(m, rubric.items, self.points) for m in marks)

    def reweigh(self, rubric: Rubric, marker: str) -> None:
        with self.ledger.step("desk"):  # so that there is one to go back to
            self.ledger.put(self.rubric, self.name, "", self.proof)
        with self.ledger.step("rubric", who=marker):
            self.ledger.put(rubric, self.name, "", self.proof)
