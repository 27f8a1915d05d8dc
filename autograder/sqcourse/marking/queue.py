"""Deals answers to markers. One who is given an answer holds it, and every identical one."""

from __future__ import annotations

import time
from collections.abc import Collection

from sqcourse.course.desk import FIRST
from sqcourse.marking.question import Question

HOLD_SECONDS = 120
"""An open page renews its holds. Those of a page that has gone lapse after this."""

LEAST_SAMPLE = 3


def holders(question: Question) -> dict[str, str]:
    """The marker who holds each answer, by its key."""
    return dict(
        question.desk.db.execute(
            """SELECT answer, marker FROM desk.hold WHERE until > :now
            AND assignment = :assignment AND proof = :proof AND round = :round""",
            {"now": time.time(), **question.about},
        )
    )


def hold(question: Question, marker: str, students: Collection[str]) -> None:
    """Hold these, unless another marker does, and let go of this marker's others."""
    db, taken = question.desk.db, holders(question)
    db.execute("DELETE FROM desk.hold WHERE marker = ?", (marker,))
    for work in filter(None, map(question.shelf.work, students)):
        if taken.get(key := work.keys[question.proof], marker) == marker:
            row = *question.about.values(), key, marker, time.time() + HOLD_SECONDS
            db.execute("REPLACE INTO desk.hold VALUES (?, ?, ?, ?, ?, ?)", row)


def waiting(question: Question, marker: str, percent: float) -> list[str]:
    """Those that this marker could be given, in an order that says nothing of who they are."""
    shelf = question.shelf
    if question.round == FIRST:
        students = question.desk.book.waiting(shelf.name, question.proof)
    else:
        first, second = Question(question.desk, shelf, question.proof).states(), question.states()
        students = [
            student
            for student in sample(question, first, percent)
            if first[student].score is not None and not first[student].outdated
            if first[student].sheet.marker != marker and second[student].score is None
        ]
    keyed = ((work.keys[question.proof], s) for s in students if (work := shelf.work(s)))
    return [student for _, student in sorted(keyed)]


def sample(question: Question, students: Collection[str], percent: float) -> list[str]:
    """The written answers to mark twice. No marker can tell which they are beforehand."""
    written = [s for s in students if question.proof in question.work(s).record.proofs]
    size = max(LEAST_SAMPLE, round(len(written) * percent / 100)) if percent else 0
    return sorted(written, key=lambda s: question.shelf.alias(f"{s}\0{question.proof}"))[:size]


def deal(
    question: Question, marker: str, kept: list[str], passed: Collection[str], candidates: list[str]
) -> str | None:
    """The next answer that nobody else holds. One identical to the last `kept` comes first."""
    taken, left_out = holders(question), {*kept, *passed}
    last = question.shelf.work(kept[-1]) if kept else None
    chosen = None
    for student in candidates:
        work = None if student in left_out else question.shelf.work(student)
        if work and taken.get(key := work.keys[question.proof], marker) == marker:
            chosen = chosen or student
            if not last or key == last.keys[question.proof]:
                chosen = student
                break
    hold(question, marker, [*kept, *filter(None, [chosen])])
    return chosen
