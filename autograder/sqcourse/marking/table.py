"""The marks by hand for an assignment's proofs, as a CSV that goes out and comes back.

Each row's token says which answer it was for, and what it showed. So an import changes only what
a marker has changed in the file, and gives it to the text that the marker read.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sqcourse.bridge.term import Term
from sqcourse.course import CourseError, files, sheets
from sqcourse.course.errors import nearest
from sqcourse.course.phrases import number
from sqcourse.course.rules import PROOF, Cell
from sqcourse.ledger.course_rules import known_as
from sqcourse.ledger.facts import FORMGRADER, Mark, Submission, mark_key
from sqcourse.marking import importing
from sqcourse.policy import grades

COLUMNS = ("student_id", "proof", "score", "comment", "marker", "max_score", "state", "token")
IMPORTED = "import"
MAX_COMMENT = 20_000


class Shown(NamedTuple):
    """What a row showed, as text. `comment` is a digest."""

    answer: str
    score: str
    most: str
    comment: str

    def token(self, name: str, student: str, proof: str) -> str:
        """It starts with a letter, so no spreadsheet takes it for a number."""
        return "_".join(["t", *self, files.fingerprint([name, student, proof, self])[:8]])


@dataclass
class Imported:
    """The answers of the `replaced` rows are not the latest. The `rescaled` had other points."""

    changed: int = 0
    replaced: list[str] = field(default_factory=list)
    rescaled: list[str] = field(default_factory=list)


def _shown(answer: str, mark: Mark, score: float | None, points: float) -> Shown:
    return Shown(
        answer, "" if score is None else number(score), number(points), _digest(mark.comment)
    )


def _digest(comment: str) -> str:
    """A spreadsheet may change the ends of lines, or drop the apostrophe before a formula."""
    return files.fingerprint(comment.lstrip("' \t\r\n").split())[:8]


def dumps(term: Term, name: str) -> str:
    """A row for each proof of each graded submission. A score is blank until one is given."""
    rows = []
    for result in term.everyone(name):
        student = result.student.id
        if result.holder != student or not result.attempts:
            continue
        for proof, grade in result.attempts[-1].grades.items():
            if grade.cell.kind != PROOF:
                continue
            mark = grade.mark
            shown = _shown(grade.answer, mark, grade.manual, grade.cell.points)
            state = "marked" if mark.marker else "blank"
            if grade.is_unmarked or mark.outdated:
                state = "unmarked"
            row = [sheets.inert(student), proof, shown.score]
            row += [sheets.inert(mark.comment), sheets.inert(mark.marker)]
            rows.append([*row, shown.most, state, shown.token(name, student, proof)])
    return sheets.as_csv([COLUMNS, *rows])


def load(term: Term, name: str, path: Path) -> Imported:
    """A blank cell changes nothing. If any row is refused, no row changes anything."""
    term.rules(name)
    with term.ledger.step("import"):
        merge = _Merge(term, name)
        importing.read_rows(path, COLUMNS, merge.row)
    return merge.done


class _Merge:
    def __init__(self, term: Term, name: str) -> None:
        self.term, self.ledger, self.name, self.done = term, term.ledger, name, Imported()
        self._results = {each.student.id: each for each in term.everyone(name)}
        for student, facts in term.ledger.table(Submission, name).items():
            for former in facts[""].former_ids:
                if not term.ledger.current(name, former):
                    self._results[former] = self._results[student]
        self._proofs = {c.id.lower(): c for c in term.rules(name).cells if c.kind == PROOF}
        self._seen: dict[tuple[str, str], tuple[int, object]] = {}

    def row(self, line: int, cells: dict[str, str]) -> None:
        student, token = cells["student_id"], cells["token"]
        student = known_as(student, self._results)
        result, cell = self._results.get(student), self._proofs.get(cells["proof"].lower())
        if not result or not (result.attempts or token):
            advice = nearest(student, self.ledger.submitters(self.name), or_list=False)
            raise CourseError(f"nobody with the id {student!r} handed in {self.name}. {advice}")
        if not cell:
            advice = nearest(cells["proof"], self._proofs)
            raise CourseError(f"{self.name} has no proof {cells['proof']!r}. {advice}")
        if not (cells["score"] or cells["comment"]):
            return
        present = result.attempts[-1].grades.get(cell.id) if result.attempts else None
        if token:
            shown = Shown(*[*token.split("_"), "", "", "", ""][1:5])
            if shown.token(self.name, student, cell.id) != token:
                raise CourseError(importing.WRONG_TOKEN)
        elif present:
            shown = _shown(present.answer, present.mark, present.manual, cell.points)
        else:
            raise CourseError("that work is not graded now, so it cannot be marked.")
        key = mark_key(cell.id, shown.answer)
        score = importing.score_in(cells["score"], shown.score, shown.most)
        first, given = self._seen.setdefault(
            (result.holder, key), (line, (score, cells["comment"]))
        )
        if given != (score, cells["comment"]):
            raise CourseError(f"line {first} gives {student} another mark for {cell.id}.")
        team = [result.holder, *self.term.results.team(self.name, result.holder)]
        owner, mark = grades.find_mark(self.ledger, self.name, team, key)
        marker = importing.as_typed(cells["marker"])
        if not marker or marker == FORMGRADER or (token and marker == mark.marker):
            marker = IMPORTED  # the name in the file is that of the earlier mark
        new = self._merged(mark, cell, shown, score, cells["comment"], marker)
        if score is not None and not token:
            new = replace(new, outdated=False)
        if new != mark:
            with self.ledger.step("import", who=marker):
                self.ledger.put(new, self.name, owner, key)
            self.done.changed += 1
            if not present or present.answer != shown.answer:
                self.done.replaced.append(f"{student} {cell.id}")
            if shown.most != number(cell.points):
                self.done.rescaled.append(f"{student} {cell.id}")

    def _merged(
        self, mark: Mark, cell: Cell, shown: Shown, score: float | None, comment: str, marker: str
    ) -> Mark:
        """A score or a comment changes if the file has changed it, and nobody else has."""
        items = grades.rubric_items(self.ledger, self.name, cell.id)
        was, now = sheets.number(shown.score), grades.score_of(mark, items, float(shown.most))
        if score is not None and importing.is_new(score, was, now, mark.marker):
            mark = replace(
                mark, marker=marker, ticks=(), adjustment=score / float(shown.most), outdated=False
            )
        if len(comment) > MAX_COMMENT:
            raise CourseError(f"the comment is longer than {MAX_COMMENT:,} characters.")
        if comment and _digest(comment) not in (shown.comment, _digest(mark.comment)):
            if _digest(mark.comment) != shown.comment:
                raise CourseError(
                    "the comment was changed both here and since this file was written. Clear "
                    "the comment to keep that one, or the token to replace it."
                )
            mark = replace(mark, comment=comment)
        return mark
