"""Joins a hand-in's verdict with the marks that people have given to its answers."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from sqcourse.course import cell_ids
from sqcourse.course.rules import CHECK, PROOF, Cell, Rules
from sqcourse.ledger.facts import FORMGRADER, Facts, Item, Mark, Rubric, SecondMark, mark_key
from sqcourse.ledger.verdicts import Verdict

NO_MARK = Mark()


class Grade(Struct, gc=False):
    """One cell of one hand-in. `answer` is a digest, and `owner` is whose mark of it counts.

    `auto` is None for a proof that needs a person. A score by hand comes before it.
    """

    cell: Cell
    answer: str
    auto: float | None
    owner: str
    mark: Mark = NO_MARK
    manual: float | None = None

    @property
    def score(self) -> float:
        return ((self.auto or 0) if self.manual is None else self.manual) + self.mark.extra_credit

    @property
    def is_unmarked(self) -> bool:
        return self.manual is None and self.auto is None

    @property
    def key(self) -> str:
        return mark_key(self.cell.id, self.answer)


def rubric_items(facts: Facts, name: str, proof: str) -> tuple[Item, ...]:
    return (facts.get(Rubric, name, "", proof) or Rubric()).items


def score_of(mark: Mark, items: Sequence[Item], worth: float) -> float | None:
    """From 0 to `worth`, but for the formgrader, which takes any number."""
    if not mark.marker:
        return None
    share = mark.adjustment + sum(item.share for item in items if item.id in mark.ticks)
    if mark.marker != FORMGRADER:
        share = min(max(share, 0), 1)
    return round(share * worth, 6)


def find_mark(facts: Facts, name: str, team: Sequence[str], key: str) -> tuple[str, Mark]:
    """A group has one mark for an answer, whichever member holds it."""
    marks = facts.table(Mark, name)
    for owner in team:
        if key in marks.get(owner, ()):
            return owner, marks[owner][key]
    return team[0], NO_MARK


def flag_of(facts: Facts, name: str, grade: Grade) -> str | None:
    """What the first and the second marker have noted for the instructor, if either has flagged."""
    second = facts.get(SecondMark, name, grade.owner, grade.key) or NO_MARK
    notes = [mark.flag for mark in (grade.mark, second) if mark.flag is not None]
    return " ".join(notes).strip() if notes else None


def grades_of(
    verdict: Verdict, rules: Rules, facts: Facts, name: str, team: Sequence[str]
) -> dict[str, Grade]:
    """By cell. A part that was not set when the work was graded is left out."""
    scores = {cell_ids.hidden(check.name): check.score for check in verdict.checks}
    grades = {}
    for cell in rules.cells:
        if not (answer := verdict.answers.get(cell.part)):
            continue
        auto: float | None = scores.get(cell.id, 0) if cell.kind == CHECK else 0
        if cell.kind == PROOF and not answer.is_blank:
            auto = None
        owner, mark = find_mark(facts, name, team, mark_key(cell.id, answer.digest))
        items = rubric_items(facts, name, cell.id) if mark.ticks else ()
        manual = score_of(mark, items, cell.worth)
        grades[cell.id] = Grade(cell, answer.digest, auto, owner, mark, manual)
    return grades
