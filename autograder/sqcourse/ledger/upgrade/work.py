"""Converts one assignment's hand-ins, verdicts and marks, so that every cell scores as it did.

Marks used to belong to a cell, so two hand-ins could have one answer with two marks. The second of
those gets a digest of its own, until it is graded again.
"""

from __future__ import annotations

import base64
import json
import sqlite3
from contextlib import suppress
from dataclasses import astuple
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from sqcourse.course import Course, cell_ids, files
from sqcourse.course.rules import CHECK, PROOF, TASK, Cell, Rules
from sqcourse.ledger import hand_ins, verdicts
from sqcourse.ledger.database import Ledger
from sqcourse.ledger.facts import (
    FORMGRADER,
    Dismissal,
    Extension,
    HandIn,
    Mark,
    Receipt,
    Rubric,
    SecondMark,
    mark_key,
)
from sqcourse.ledger.upgrade import old_stores
from sqcourse.ledger.upgrade.old_stores import Record
from sqcourse.ledger.verdicts import CHOICE, GRADED, GivenAnswer, Verdict
from sqkit.reading.choose import choose
from sqkit.reading.work import Unreadable

Marks = dict[str, tuple[float | None, Mark]]
"""By cell: the score by hand, and the mark that must give it."""


class _Receipt(Struct):
    flagged_late: bool = False
    layout: str = ""
    prefix: str = ""
    attachment: int = 0
    handed_in: str = ""
    packed: str = ""
    digest: str = ""
    group: str = ""


class Conversion:
    """`scores` has what each cell earned, by student and hand-in, wherever the verdict counted.

    `rules` are None if the course no longer sets the assignment, or it cannot be loaded.
    """

    def __init__(self, course: Course, ledger: Ledger, name: str, rules: Rules | None) -> None:
        self.course, self.root, self.ledger = course, course.root, ledger
        self.name, self.rules = name, rules
        self.scores: dict[tuple[str, str], dict[str, float]] = {}
        self._grades = old_stores.gradebook_rows(self.root, name, "grade")
        self._comments = old_stores.gradebook_rows(self.root, name, "comment")
        self._sheets = {
            (row["student"], row["proof"], row["round"]): row for row in self._desk("sheet")
        }
        self._dismissals = self._desk("dismissal")
        self._given: dict[tuple[str, str], tuple[float | None, float, str]] = {}

    def _desk(self, table: str) -> list[sqlite3.Row]:
        query = f"SELECT * FROM {table} WHERE assignment = ?"
        return old_stores.rows(self.root / "desk.db", query, self.name)

    def run(self) -> None:
        """Those with marks go first, since one of them held any group's work."""
        name = self.name
        students = {path.parent.name for path in self.root.glob(f"submitted/[!.]*/{name}")}
        students |= {path.name for path in self.root.glob(f"intake/{name}/superseded/*")}

        def rank(student: str) -> tuple[bool, bool, str]:
            rows = self._grades.get(student, {}).values()
            return all(row["manual_score"] is None for row in rows), not rows, student

        for student in sorted(students | self._grades.keys(), key=rank):
            self._student(student)

    def _student(self, student: str) -> None:
        root, name, ledger = self.root, self.name, self.ledger
        notebook = self.course.folder("autograded", student, name) / f"{name}.ipynb"
        marked = old_stores.record(root / "results" / name / f"{student}.json", notebook)
        paths = sorted((root / "results" / name / "earlier" / student).glob("*.json"))
        earlier = [r for p in paths if (r := old_stores.record(p, p.with_suffix(".ipynb")))]
        numbers = self._hand_ins(student, marked, earlier)
        current = ledger.submission(name, student).current
        if not marked and current and student in self._grades:  # the marks outlived their record
            marked = Record(GRADED, [], notebook=notebook)
            numbers[current] = marked
        latest = self._latest_marks(student, marked) if marked else {}
        for number, record in sorted(numbers.items(), key=lambda each: each[1] is not marked):
            marks = latest
            if record is not marked:
                marks = self._earlier_marks(record, earlier, marked, latest)
            self._verdict(student, number, record, marks, is_latest=record is marked)
        row = next(iter(self._grades.get(student, {}).values()), None)
        if row and row["extension"]:
            length = datetime.fromisoformat(row["extension"]) - datetime(1970, 1, 1)
            ledger.put(Extension(length.total_seconds()), name, student)

    def _hand_ins(
        self, student: str, marked: Record | None, earlier: list[Record]
    ) -> dict[str, Record]:
        """Adds them, and returns the record of each that has one, by its number."""
        intake, ledger, name = self.root / "intake" / self.name, self.ledger, self.name
        replaced = [p for p in (intake / "superseded" / student).glob("*") if p.name.isdecimal()]
        places = [(p, p.with_suffix(".json")) for p in sorted(replaced, key=lambda p: int(p.name))]
        submitted = self.course.folder("submitted", student, name)
        if submitted.is_dir():
            places.append((submitted, intake / f"{student}.json"))
        records, found = [marked, *earlier] if marked else earlier, dict[str, Record]()
        for folder, file in places:
            receipt, digest = old_stores.read(file, _Receipt), old_stores.folder_digest(folder)
            hand_in = hand_ins.of_submitted(folder, ledger.store, self.course.settings.zone)
            hand_in = replace(hand_in, flagged=receipt.flagged_late, download=receipt.digest)
            number = hand_ins.add(ledger, name, student, hand_in, is_current=folder == submitted)
            if fits := [each for each in records if each.is_of(digest)]:
                found[number] = fits[0]
            if folder == submitted and file.exists():
                sent = receipt.layout, receipt.prefix, receipt.attachment
                time = old_stores.moment(receipt.handed_in)
                ledger.put(Receipt(*sent, time, receipt.packed, receipt.group), name, student)
        for record in records:
            if all(record.submission != each.submission for each in found.values()):
                time = old_stores.moment(record.handed_in)
                lost = HandIn(
                    files.fingerprint(record.submission), time=time, flagged=record.flagged
                )
                number = hand_ins.add(ledger, name, student, lost, is_current=False)
                found[number] = record
                if not (record.settings and submitted.is_dir()):  # it had no time, or was removed
                    hand_ins.withdraw(ledger, name, student, number)
        return found

    def _cells(self, student: str, record: Record) -> list[Cell]:
        """With the points under which the marks were given."""
        tasks = {c.id: c.part for c in self.rules.cells} if self.rules else {}
        tasks |= {cell_ids.hidden(check.name): check.task for check in record.checks}
        points = {cell: row["max_score"] for cell, row in self._grades.get(student, {}).items()}
        if not points and self.rules:
            return list(self.rules.cells)
        cells = []
        for cell, most in points.items():
            kind, _, task = cell.partition("-")
            if kind == "selfcheck":
                worth = sum(points[each] for each in points if tasks.get(each) == task)
                cells.append(Cell(cell, TASK, task, worth or 1))
            else:
                cells.append(Cell(cell, CHECK if task else PROOF, tasks.get(cell, cell), most))
        return cells

    def _latest_marks(self, student: str, record: Record) -> Marks:
        """The gradebook has the last word. The desk's ticks stay where they explain it."""
        found: Marks = {}
        for cell in self._cells(student, record):
            grade, mark = self._grades.get(student, {}).get(cell.id), Mark()
            score = grade["manual_score"] if grade else None
            if sheet := self._sheets.get((student, cell.id, 1)):
                ticks = tuple(json.loads(sheet["ticks"]))
                mark = Mark(sheet["marker"], ticks, sheet["adjustment"], flag=sheet["flag"])
            items = (self.ledger.get(Rubric, self.name, "", cell.id) or Rubric()).items
            share = mark.adjustment + sum(item.share for item in items if item.id in mark.ticks)
            if score is None:
                mark = Mark(flag=mark.flag)
            elif not mark.marker or abs(min(max(share, 0), 1) * cell.worth - score) > 1e-6:
                mark = Mark(FORMGRADER, (), score / cell.worth, flag=mark.flag)
            if comment := self._comments.get(student, {}).get(cell_ids.commented(cell)):
                mark = replace(mark, comment=comment["manual_comment"] or "")
            if grade:
                outdated = score is not None and bool(grade["needs_manual_grade"])
                mark = replace(mark, extra_credit=grade["extra_credit"] or 0, outdated=outdated)
            found[cell.id] = score, mark
        return found

    def _earlier_marks(
        self, record: Record, earlier: list[Record], marked: Record | None, latest: Marks
    ) -> Marks:
        """A proof's mark counted in each hand-in that had exactly that text."""
        found: Marks = {}
        for cell in self._cells("", record):
            text = record.proofs.get(cell.id)
            same = [each for each in earlier if text and each.proofs.get(cell.id) == text]
            shares = [each.by_hand[cell.id] for each in (*same, record) if cell.id in each.by_hand]
            if text and marked and marked.status == GRADED and marked.proofs.get(cell.id) == text:
                score, mark = latest.get(cell.id, (None, Mark()))
                if not (shares and (score is None or mark.outdated)):
                    found[cell.id] = score, mark
                    continue
            score, mark = None, Mark(comment=record.comments.get(cell_ids.commented(cell), ""))
            if shares:
                score = shares[-1] * (cell.points or 1)
                marker = "upgrade" if 0 <= score <= cell.worth else FORMGRADER
                mark = replace(mark, marker=marker, adjustment=score / cell.worth)
            found[cell.id] = score, mark
        return found

    def _verdict(
        self, student: str, number: str, record: Record, marks: Marks, is_latest: bool
    ) -> None:
        ledger, name = self.ledger, self.name
        hand_in, cells = ledger.keyed(HandIn, name, student)[number], self._cells(student, record)
        group = self.rules and self.rules.groups.get(student)
        owner, answers = f"group {group}" if group else student, {}
        for part in dict.fromkeys(cell.part for cell in cells):
            own = {c.id: marks.get(c.id, (None, Mark())) for c in cells if c.part == part}
            answer = self._answer(part, record, hand_in, own)
            for cell, (score, mark) in own.items():
                said = score, mark.extra_credit, mark.comment
                if self._given.get((owner, mark_key(cell, answer.digest)), said) != said:
                    answer.digest = files.fingerprint([student, number, part])
            for cell, (score, mark) in own.items():
                key = mark_key(cell, answer.digest)
                self._given[owner, key] = score, mark.extra_credit, mark.comment
                if mark != Mark() and not ledger.get(Mark, name, student, key):
                    ledger.put(mark, name, student, key)
                if is_latest and not mark.outdated:
                    self._second_mark(student, cell, key)
            answers[part] = answer
        review = list(record.review)
        if record.ambiguous:
            review.insert(0, f"{CHOICE} {' '.join(record.notes[:3])}")
        verdict = Verdict(record.status, record.message, record.checks, record.file, record.notes)
        verdict.review, verdict.answers, verdict.definitions = review, answers, record.definitions
        verdict.documents = [each for each in record.papers if each in hand_in.files]
        verdict.lacked, verdict.unprotected = record.lacked, record.unprotected
        if self.rules and self._counts(student, record, is_latest):
            verdict.stamp = self.rules.stamp
            scores = {cell_ids.hidden(check.name): check.score for check in record.checks}
            scores |= {cell: score for cell, (score, _) in marks.items() if score is not None}
            extra = {cell: mark.extra_credit for cell, (_, mark) in marks.items()}
            self.scores[student, number] = {c: scores.get(c, 0) + extra[c] for c in extra}
        ledger.put(verdict, name, student, hand_in.digest)
        own_rows = [row for row in self._dismissals if row["student"] == student]
        settled = [row["doubt"] for row in own_rows if row["submission"] == record.submission]
        if settled:
            ledger.put(Dismissal(tuple(settled)), name, student, hand_in.digest)

    def _second_mark(self, student: str, cell: str, key: str) -> None:
        """It is kept if both markers saw the same text."""
        first, second = (self._sheets.get((student, cell, n)) for n in (1, 2))
        if second and (not first or first["seen"] == second["seen"]):
            ticks = tuple(json.loads(second["ticks"]))
            mark = SecondMark(second["marker"], ticks, second["adjustment"])
            self.ledger.put(mark, self.name, student, key)

    def _answer(self, part: str, record: Record, hand_in: HandIn, marks: Marks) -> GivenAnswer:
        store = self.ledger.store
        if part in marks:
            text, doubt = record.proofs.get(part, ""), record.elsewhere.get(part, "")
            documents = record.papers if doubt else []
            others = [hand_in.files[each] for each in documents if each in hand_in.files]
            digest = verdicts.proof_digest(text, map(store.get, others))
            pictures = self._pictures(record.notebook, part) if "attachment:" in text else {}
            return GivenAnswer(digest, text, record.pieces.get(part, []), doubt, pictures)
        is_marked = any(mark != Mark() for _, mark in marks.values())
        found = hand_ins.contents(hand_in, store) if is_marked else {}  # reading code is slow
        if found and not isinstance(found, Unreadable):
            with suppress(Unreadable):
                tasks = {check.task for check in record.checks} | {part}
                work = choose(found, self.name, tasks, record.file).work
                return GivenAnswer(verdicts.code_digest(work, part))
        return GivenAnswer(files.fingerprint([hand_in.digest, part]))

    def _pictures(self, notebook: Path, proof: str) -> dict[str, tuple[str, str]]:
        found = {}
        with suppress(OSError, ValueError):  # grading again brings them back
            for cell in json.loads(notebook.read_bytes())["cells"]:
                for name, bundle in cell.get("attachments", {}).items():
                    for kind, data in bundle.items():
                        if cell["id"] == proof:
                            picture = base64.b64decode("".join(data))
                            found[name] = kind, self.ledger.store.put(picture)
        return found

    def _counts(self, student: str, record: Record, is_latest: bool) -> bool:
        """Whether the old release took this verdict to be for the present checks and settings."""
        assert self.rules
        settings = self.course.settings
        limits = [float(each) for each in astuple(settings.limits)]
        digest = files.digest({"settings": repr((settings.seed, limits)).encode()})
        points = {cell.id: cell.points for cell in self.rules.cells}
        checks = {cell_ids.hidden(check.name): check.points for check in record.checks}
        graded = {cell: row["max_score"] for cell, row in self._grades.get(student, {}).items()}
        return (
            record.status == GRADED
            and record.settings in ("", digest)
            and record.grader.rpartition(":")[0] == self.course.assignment(self.name).source.edition
            and checks == {c.id: c.points for c in self.rules.cells if c.kind == CHECK}
            and (graded == points or not is_latest)
        )
