"""What the desk's page is told of the last changes: whose work, what moved, and who did it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from sqcourse.course import cell_ids
from sqcourse.course.phrases import counted, number
from sqcourse.marking import showing, undoing
from sqcourse.marking.desk import Desk
from sqcourse.marking.question import Question
from sqcourse.marking.showing import Json
from sqcourse.marking.undoing import Span
from sqcourse.policy import grades

FEW, MANY = 5, 100


def of_everyone(desk: Desk, **columns: str) -> list[Json]:
    found = undoing.recent(desk.ledger, desk.name, True, **columns)
    return [line(desk, change) for change in islice(found, MANY)]


def of_marker(question: Question, marker: str) -> list[Json]:
    return [line(question.desk, each) for each in islice(_own(question, marker, True), FEW)]


def last(question: Question, marker: str) -> Json:
    """The marker's last change that stands, and whose marks someone else has changed since."""
    passed: dict[str, None] = {}
    for change in _own(question, marker, is_joined=False):
        if change[0].last.action == undoing.UNDO:
            continue
        found = line(question.desk, change)
        if found["stands"]:
            return {"change": found, "passed": list(passed)}
        if change[0].history[-1].who != marker:
            passed[found["label"]] = None
    return {"change": None, "passed": list(passed)}


def _own(question: Question, marker: str, is_joined: bool) -> Iterator[list[Span]]:
    kinds = ("Rubric", "SecondMark" if question.is_second else "Mark")
    for change in undoing.recent(question.ledger, question.name, is_joined, who=marker):
        event = change[0].last
        if event.kind in kinds and event.key.partition(" ")[0] == question.proof:
            yield change


def line(desk: Desk, change: list[Span]) -> Json:
    """`id` is that of the one answer that it touched, if a marker can still open that."""
    span, event = change[0], change[0].last
    found = {
        "spans": [(each.first.id, each.last.id) for each in change],
        "time": event.time,
        "marker": event.who,
        "action": event.action,
        "stands": any(each.stands for each in change),
        "label": "The rubric",
        "id": "",
        "proof": "",
        "part": "",
    }
    cell = event.key.partition(" ")[0]
    for proof in desk.assignment.proofs:
        if proof.name == cell:
            found |= {"proof": proof.name, "part": proof.title}
    for check in desk.assignment.hidden:
        if cell_ids.hidden(check.name) == cell:
            found["part"] = f"{check.task}, “{check.label.rstrip('.')}”"
    if event.kind == "Rubric":
        return found | {"what": "put back" if event.action == undoing.UNDO else "edited"}
    if change[1:]:
        found["label"] = counted(len(change), "identical answer")
    else:
        found |= _whose(desk, span)
    if event.kind == "Dismissal":
        is_dismissed = len(event.fact.doubts) > len(span.before.doubts)
        return found | {"what": "case dismissed" if is_dismissed else "case opened again"}
    return found | {"what": _what_moved(desk, cell, span)}


def _whose(desk: Desk, span: Span) -> Json:
    event = span.last
    entries = desk.entries_of(event.student)
    for entry in entries:
        if event.kind == "Dismissal" or event.key in (g.key for g in entry.attempt.grades.values()):
            return showing.heading(desk, entry)
    label = showing.heading(desk, entries[0])["label"] if entries else "A student"
    return {"label": f"{label}, earlier work"}


def _what_moved(desk: Desk, cell: str, span: Span) -> str:
    worth = next((each.worth for each in desk.term.rules(desk.name).cells if each.id == cell), 1)
    items = grades.rubric_items(desk.ledger, desk.name, cell)
    before, after = span.before, span.last.fact
    scores = (grades.score_of(each, items, worth) for each in (before, after))
    unset = "the check's own" if cell.startswith("check-") else "no mark"
    was, now = (unset if each is None else number(each) for each in scores)
    said = [f"{was} → {now}"] if was != now else []
    if before.comment != after.comment:
        said.append("comment")
    if before.flag != after.flag:
        said.append("flag")
    text = ", ".join(said) or f"still {now}"
    if span.last.kind == "SecondMark":
        text += " (second marking)"
    return f"{text} (an undo)" if span.last.action == undoing.UNDO else text
