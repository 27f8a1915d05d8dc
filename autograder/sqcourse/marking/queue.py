"""Deals answers to markers. One who is given an answer holds it, and every identical one."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqcourse.marking import desk
from sqcourse.marking.desk import DeskEntry
from sqcourse.marking.question import Question

HOLD_SECONDS = 120
"""An open page renews its holds. Those of a page that has gone lapse after this."""

LEAST_SAMPLE = 3

_HOLDS = "held answers"


class Seat(NamedTuple):
    """One open page of one marker."""

    marker: str
    tab: str


def _place(question: Question, entry: DeskEntry) -> str:
    return f"{question.name} {question.proof} {question.is_second} {question.key(entry)}"


def _holds(question: Question) -> dict[str, tuple[Seat, float]]:
    holds = question.ledger.scratch(_HOLDS).items()
    return {place: (Seat(*seat), until) for place, (seat, until) in holds if until > time.time()}


def other_holder(question: Question, entry: DeskEntry, seat: Seat) -> str:
    """The marker who has it open on another page, if one has."""
    holder, _ = _holds(question).get(_place(question, entry), (seat, 0))
    return "" if holder == seat else holder.marker


def hold(question: Question, seat: Seat, ids: Collection[str]) -> None:
    """Hold these, unless another page does, and let go of this page's others."""
    holds = {place: each for place, each in _holds(question).items() if each[0] != seat}
    for entry in map(question.desk.entry, ids):
        if question.proof in entry.attempt.grades:
            holds.setdefault(_place(question, entry), (seat, time.time() + HOLD_SECONDS))
    question.ledger.set_scratch(_HOLDS, holds)


def waiting(question: Question, marker: str) -> list[DeskEntry]:
    """Those that this marker could be given, in an order that says nothing of who they are."""
    if question.is_second:
        found = []
        for entry in sample(question):
            first = question.grade(entry).mark
            is_anothers = first.marker not in ("", marker) and not first.outdated
            if is_anothers and not question.mark_of(entry).marker:
                found.append(entry)
    else:
        found = list(filter(question.waits, question.entries()))
    return sorted(found, key=lambda entry: (question.grade(entry).answer, entry.id))


def sample(question: Question) -> list[DeskEntry]:
    """The written answers to mark twice. No marker can tell which they are beforehand."""
    written = [entry for entry in question.entries() if question.answer(entry).text]
    percent = desk.settings(question.ledger).sample
    size = max(LEAST_SAMPLE, round(len(written) * percent / 100)) if percent else 0
    return sorted(written, key=lambda e: question.desk.alias(f"{e.id}\0{question.proof}"))[:size]


def deal(
    question: Question,
    seat: Seat,
    kept: list[str],
    passed: list[str],
    waiting: Sequence[DeskEntry],
) -> DeskEntry | None:
    """The next answer that nobody else holds. One identical to the last `kept` comes first."""
    taken = {place for place, (other, _) in _holds(question).items() if other != seat}
    left_out = {*kept, *passed}
    last = question.desk.entry(kept[-1]).attempt.grades.get(question.proof) if kept else None
    ordered = sorted(waiting, key=lambda e: not last or question.grade(e).answer != last.answer)
    free = (e for e in ordered if e.id not in left_out and _place(question, e) not in taken)
    chosen = next(free, None)
    hold(question, seat, [*kept, chosen.id] if chosen else kept)
    return chosen
