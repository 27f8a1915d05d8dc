"""One proof's marks: reading them, changing them without a clash, undoing, and reweighing."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqcourse.course import CourseError, writer
from sqcourse.course.desk import FIRST, Desk, Item, Tally
from sqcourse.course.errors import nearest
from sqcourse.course.gradebook import Grade
from sqcourse.marking.shelf import Graded, Shelf

OUTSIDE = "formgrader"
"""The marker of a mark that was not entered here."""

_UNDONE = ("mark", "copy")


class Clash(Exception):
    """Someone else changed it first. Nothing was written."""


@dataclass(frozen=True)
class Assessment:
    """All that a marker can change of one answer. `outdated` marks were given to other text."""

    sheet: Tally
    score: float | None
    comment: str = ""
    outdated: bool = False

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Assessment:
        sheet = Tally(**{**stored["sheet"], "ticks": tuple(stored["sheet"]["ticks"])})
        return cls(**{**stored, "sheet": sheet})

    def version(self, key: str) -> str:
        """Of the answer with this key too. A reweighed item changes the score, but not this."""
        sheet = self.sheet
        marked = sheet.ticks, round(sheet.adjustment, 6) + 0.0, sheet.marker, self.score is None
        parts = json.dumps([*marked, sheet.flag, self.comment, self.outdated, key])
        return hashlib.sha256(parts.encode()).hexdigest()[:16]


class Question:
    """Use it within one transaction that writes. A second round never reaches the gradebook."""

    def __init__(self, desk: Desk, shelf: Shelf, proof: str, round_: int = FIRST) -> None:
        names = [each.name for each in shelf.assignment.proofs]
        if proof not in names:
            raise CourseError(f"{shelf.name} has no proof {proof}. {nearest(proof, names)}")
        self.desk, self.shelf, self.proof, self.round = desk, shelf, proof, round_
        shelf.regroup(desk.book)
        self.points = desk.book.points(shelf.name).get(proof, 0)
        if self.points != shelf.assignment.proofs[names.index(proof)].points:
            raise CourseError(f"The points have changed. Run `sqcourse build {shelf.name}`.")
        self.about: dict[str, Any] = {"assignment": shelf.name, "proof": proof, "round": round_}
        self.items = self._rubric()

    def _rubric(self) -> list[Item]:
        """The author's, until marking begins. From then on the desk's own is the one."""
        desk, keys = self.desk, (self.shelf.name, self.proof)
        items, authored = desk.items(*keys), self.shelf.guides[self.proof].items
        begun = "SELECT 1 FROM desk.sheet WHERE assignment = ? AND proof = ? AND ticks != '[]'"
        if [(item.text, item.share) for item in items] == authored or desk.setting(self._edited):
            return items
        if desk.db.execute(begun, keys).fetchone():
            return items
        desk.db.execute("DELETE FROM desk.item WHERE assignment = ? AND proof = ?", keys)
        desk.db.executemany(
            "INSERT INTO desk.item VALUES (NULL, ?, ?, ?, ?)", [(*keys, *each) for each in authored]
        )
        return desk.items(*keys)

    @property
    def _edited(self) -> str:
        return f"edited {self.shelf.name} {self.proof}"

    @property
    def rubric_version(self) -> str:
        return hashlib.sha256(repr((self.items, self.points)).encode()).hexdigest()[:16]

    def work(self, student: str) -> Graded:
        if work := self.shelf.work(student):
            return work
        raise CourseError("That work is not graded now, so it cannot be marked.")

    def key(self, student: str) -> str:
        return self.work(student).keys[self.proof]

    def state(self, student: str) -> Assessment:
        self.work(student)
        if found := self.states(student):
            return found[student]
        raise CourseError(
            f"That work is not in the gradebook. Run `sqcourse grade {self.shelf.name}`."
        )

    def states(self, student: str | None = None) -> dict[str, Assessment]:
        """Everyone's that is graded, or one student's."""
        sheets = self.desk.sheets(self.shelf.name, self.proof, self.round, student)
        found = {}
        for who, (grade, comment) in self.desk.book.column(
            self.shelf.name, self.proof, student
        ).items():
            if not (work := self.shelf.work(who)):
                continue
            sheet = sheets.get(who, Tally())
            if self.round == FIRST:
                found[who] = self._agreed(who, work, sheet, grade, comment)
            elif sheet.marker and sheet.seen == work.keys[self.proof]:
                found[who] = Assessment(sheet, sheet.score(self.items, self.points))
            else:
                found[who] = Assessment(Tally(), None)
        return found

    def _agreed(
        self, student: str, work: Graded, sheet: Tally, grade: Grade, comment: str
    ) -> Assessment:
        """The gradebook has the last word. A change made there is noted when it is first seen."""
        key, mark = work.keys[self.proof], grade.manual
        state = Assessment(sheet, mark, comment, grade.needs_manual and mark is not None)
        if mark is None and not sheet.marker:
            return state
        if mark is None or not (
            sheet.explains(mark, self.items, self.points) or self._is(sheet, mark)
        ):
            own = Tally(
                (), (mark or 0) / self.points, OUTSIDE * (mark is not None), sheet.flag, key
            )
            was = replace(
                state, score=sheet.score(self.items, self.points) if sheet.marker else None
            )
            state = replace(state, sheet=own)
            self.desk.put(self.shelf.name, self.proof, FIRST, student, own)
            self.desk.log(
                OUTSIDE, "outside", asdict(was), asdict(state), student=student, **self.about
            )
        elif sheet.seen != key and not state.outdated and self.proof not in work.record.earlier:
            # It was marked in the moment between `grade`'s two writes.
            state = replace(state, outdated=True)
            self.desk.book.set_mark(self.shelf.name, student, self.proof, mark, outdated=True)
        return state

    def _is(self, sheet: Tally, mark: float) -> bool:
        """Whether this is an impossible mark from outside that has been noted already."""
        return sheet.marker == OUTSIDE and round(sheet.adjustment * self.points - mark, 4) == 0

    def change(
        self, student: str, new: Assessment, marker: str, action: str, request: str = ""
    ) -> Assessment:
        """Store it, with the score that its ticks give, and add to the history."""
        before, name = self.state(student), self.shelf.name
        ticks = tuple(item.id for item in self.items if item.id in new.sheet.ticks)
        sheet = replace(new.sheet, ticks=ticks)
        is_marked = new.score is not None
        score = new.score if sheet.marker == OUTSIDE else sheet.score(self.items, self.points)
        new = replace(new, sheet=sheet, score=score if is_marked else None)
        self.desk.put(name, self.proof, self.round, student, sheet)
        if self.round == FIRST:
            self.desk.book.set_mark(name, student, self.proof, new.score, new.outdated)
            self.desk.book.set_comment(name, student, self.proof, new.comment)
            writer.update_penalty(self.shelf.course, name, student, self.desk.book)
        about = {**self.about, "student": student, "request": request}
        self.desk.log(marker, action, asdict(before), asdict(new), **about)
        return new

    def mark(
        self, student: str, wanted: Assessment, base: str, marker: str, request: str
    ) -> Assessment:
        """`base` is the version that the marker saw. A request sent again changes nothing."""
        for done in self.desk.history(request=request):
            return Assessment.of(done["after"])
        now, key = self.state(student), self.key(student)
        if now.version(key) != base:
            raise Clash
        sheet, same = wanted.sheet, set(wanted.sheet.ticks) == set(now.sheet.ticks)
        same &= abs(sheet.adjustment - now.sheet.adjustment) < 1e-6
        outdated = now.outdated and wanted.outdated and same
        if wanted.score is None:
            sheet = Tally(flag=sheet.flag)
        elif same and now.score is not None and outdated == now.outdated:  # a comment, or a flag
            sheet, wanted = replace(now.sheet, flag=sheet.flag), replace(wanted, score=now.score)
        else:
            sheet = replace(sheet, marker=marker, seen=key)
        comment = wanted.comment.strip() if self.round == FIRST else ""
        return self.change(
            student, Assessment(sheet, wanted.score, comment, outdated), marker, "mark", request
        )

    def twins(self, student: str) -> list[str]:
        """The others who wrote exactly the same, and wait for a mark."""
        key = self.key(student)
        waiting = self.desk.book.waiting(self.shelf.name, self.proof) if self.round == FIRST else []
        works = ((other, self.shelf.work(other)) for other in waiting if other != student)
        return [other for other, work in works if work and work.keys[self.proof] == key]

    def copy(self, student: str, base: str, marker: str, request: str) -> int:
        """Give each twin this answer's mark and comment. Returns how many there were."""
        if done := self.desk.history(request=request):
            return len(done)
        state, twins = self.state(student), self.twins(student)
        if state.version(self.key(student)) != base:
            raise Clash
        if state.score is None or state.outdated:
            raise CourseError("Mark this answer first.")
        for twin in twins:
            theirs = self.state(twin)
            sheet = replace(state.sheet, marker=marker, flag=theirs.sheet.flag)
            self.change(
                twin,
                Assessment(sheet, state.score, theirs.comment or state.comment),
                marker,
                "copy",
                request,
            )
        return len(twins)

    def undo(self, marker: str, request: str) -> str:
        """Take back this marker's last change here. Returns a student that it touched."""
        for done in self.desk.history(request=request):
            return str(done["student"])
        own = [
            r
            for r in self.desk.history(marker=marker, undone=0, **self.about)
            if r["action"] in _UNDONE
        ]
        if not own:
            raise CourseError("You have nothing to undo on this question.")
        for row in (row for row in own if row["request"] == own[-1]["request"]):
            student = row["student"]
            if self.state(student).version("") != Assessment.of(row["after"]).version(""):
                raise CourseError("That answer has been changed since, so open it to mend it.")
            self.change(student, Assessment.of(row["before"]), marker, "undo", request)
            self.desk.db.execute("UPDATE desk.history SET undone = 1 WHERE id = ?", (row["id"],))
        return str(own[-1]["student"])

    def reweigh(self, wanted: Sequence[Item], base: str, marker: str) -> int:
        """Replace the rubric. An item with an unknown id is new. Returns how many marks moved."""
        if base != self.rubric_version:
            raise Clash
        desk, keys, old = self.desk, (self.shelf.name, self.proof), self.items
        self.states()  # so that a mark changed elsewhere is not taken to follow its ticks
        sheets, marks = desk.sheets(*keys), desk.book.column(*keys)
        desk.db.execute("DELETE FROM desk.item WHERE assignment = ? AND proof = ?", keys)
        known = {item.id for item in old}
        for item in wanted:
            row = item.id if item.id in known else None, *keys, item.text, item.share
            desk.db.execute("INSERT INTO desk.item VALUES (?, ?, ?, ?, ?)", row)
            known.discard(item.id)
        self.items, moved = desk.items(*keys), 0
        desk.set(self._edited, "yes")
        desk.log(
            marker, "rubric", list(map(asdict, old)), list(map(asdict, self.items)), **self.about
        )
        for student, (grade, comment) in marks.items():
            sheet = sheets.get(student, Tally())
            score = sheet.score(self.items, self.points)
            if (
                sheet.explains(grade.manual, old, self.points)
                and abs(score - (grade.manual or 0)) > 1e-6
            ):
                desk.book.set_mark(keys[0], student, self.proof, score, grade.needs_manual)
                writer.update_penalty(self.shelf.course, keys[0], student, desk.book)
                was, now = (
                    asdict(Assessment(sheet, each, comment)) for each in (grade.manual, score)
                )
                desk.log(marker, "reweigh", was, now, student=student, **self.about)
                moved += 1
        return moved
