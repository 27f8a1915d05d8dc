"""Every request that the desk's page can make. Each runs in one transaction, as one marker."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct

from sqcourse.course import CourseError
from sqcourse.ledger.facts import Item, Mark, SavedComments
from sqcourse.marking import cases, progress, queue, showing
from sqcourse.marking.desk import Desk, DeskEntry
from sqcourse.marking.question import Clash, Question
from sqcourse.marking.showing import Json
from sqcourse.marking.table import MAX_COMMENT

MAX_ITEMS = 40

Text = Annotated[str, Meta(max_length=MAX_COMMENT)]
Number = Annotated[float, Meta(gt=-1e12, lt=1e12)]


class EditedItem(Struct):
    id: int
    text: Text
    points: Number


class Body(Struct):
    """What a page may send. Each action reads the fields that it needs."""

    proof: str = ""
    second: bool = False
    id: str = ""
    kept: list[str] | None = None
    passed: list[str] = []
    request: Text = ""
    base: str = ""
    ticks: tuple[int, ...] = ()
    adjustment: Number = 0
    marked: bool = False
    outdated: bool = False
    comment: Text = ""
    flag: Text | None = None
    remove: bool = False
    items: Annotated[list[EditedItem], Meta(max_length=MAX_ITEMS)] | None = None
    check: str = ""
    seen: Number | None = None
    score: Number | None = None
    reason: Text = ""
    doubts: list[str] = []


@dataclass
class Request:
    desk: Desk
    marker: str
    body: Body

    @property
    def entry(self) -> DeskEntry:
        return self.desk.entry(self.body.id)

    @property
    def question(self) -> Question:
        return Question(self.desk, self.body.proof, self.body.second)

    def words(self, name: str) -> str:
        if text := str(getattr(self.body, name)).strip():
            return text
        raise CourseError(f"Give a {name}.")


ACTIONS: dict[str, Callable[[Request], Json]] = {}


def _action(function: Callable[[Request], Json]) -> Callable[[Request], Json]:
    return ACTIONS.setdefault(function.__name__, function)


@_action
def overview(request: Request) -> Json:
    desk, found = request.desk, []
    for proof in desk.assignment.proofs:
        if proof.name not in desk.term.rules(desk.name).settled:
            summary = progress.summary(Question(desk, proof.name), request.marker)
            found.append(
                {"name": proof.name, "title": proof.title, "points": proof.points} | summary
            )
    return {"proofs": found}


@_action
def guide(request: Request) -> Json:
    question = request.question
    found = request.desk.guides[question.proof]
    texts = {"title": question.title, "question": found.question, "model": found.model}
    return texts | {"rubric": showing.rubric(question)}


@_action
def deal(request: Request) -> Json:
    question, body = request.question, request.body
    waiting = queue.waiting(question, request.marker)
    entry = queue.deal(question, request.marker, body.kept or [], body.passed, waiting)
    answer = showing.answer(question, entry) if entry else None
    return {"answer": answer, "waiting": len(waiting), "rubric": showing.rubric(question)}


@_action
def show(request: Request) -> Json:
    question, entry = request.question, request.entry
    holder = queue.holder(question, entry)
    if request.body.kept is not None:
        queue.hold(question, request.marker, [*request.body.kept, entry.id])
    answer = showing.answer(question, entry, "" if holder == request.marker else holder)
    return {"answer": answer, "rubric": showing.rubric(question)}


@_action
def stay(request: Request) -> Json:
    queue.hold(request.question, request.marker, request.body.kept or [])
    return {"rubric": showing.rubric(request.question)}


@_action
def mark(request: Request) -> Json:
    question, entry, body = request.question, request.entry, request.body
    marker = request.marker if body.marked else ""
    wanted = Mark(
        marker, body.ticks, body.adjustment, 0, body.comment.strip(), body.flag, body.outdated
    )
    try:
        given = question.change(entry, wanted, body.base, request.marker, request.words("request"))
    except Clash:
        return {"clash": True}
    return {"state": showing.state(question, entry, given), **_after_a_change(request)}


def _after_a_change(request: Request) -> Json:
    waiting = queue.waiting(request.question, request.marker)
    return {"waiting": len(waiting), "rubric": showing.rubric(request.question)}


@_action
def copy(request: Request) -> Json:
    base, marker = request.body.base, request.marker
    copied = request.question.copy(request.entry, base, marker, request.words("request"))
    return {"copied": copied, **_after_a_change(request)}


@_action
def undo(request: Request) -> Json:
    undone = request.question.undo(request.marker, request.words("request"))
    return {"id": undone, **_after_a_change(request)}


@_action
def rubric(request: Request) -> Json:
    question, given = request.question, request.body.items
    if given is None or any(not i.text.strip() or abs(i.points) > question.points for i in given):
        raise CourseError(f"Each item needs its words, and at most {question.points:g} points.")
    items = [Item(each.id, each.text.strip(), each.points / question.points) for each in given]
    moved = question.reweigh(items, request.body.base, request.marker)
    return {"moved": moved, "rubric": showing.rubric(question)}


@_action
def remark(request: Request) -> Json:
    question, text = request.question, request.words("comment")
    place = question.name, "", question.proof
    saved = question.ledger.get(SavedComments, *place) or SavedComments()
    texts = dict.fromkeys([*saved.texts, text])
    if request.body.remove:
        del texts[text]
    question.ledger.put(SavedComments(tuple(texts)), *place)
    return {"rubric": showing.rubric(question)}


@_action
def rows(request: Request) -> Json:
    return {"rows": progress.rows(request.question)}


@_action
def review(request: Request) -> Json:
    doubted = [e for e in request.desk.entries().values() if e.result.review and e.is_latest]
    found = [cases.line(request.desk, entry) for entry in doubted]
    return {"cases": sorted(found, key=lambda case: case["label"])}


@_action
def case(request: Request) -> Json:
    return cases.case(request.desk, request.entry)


@_action
def override(request: Request) -> Json:
    body = request.body
    cases.override(
        request.desk, request.entry, body.check, body.seen, body.score, request.words("reason")
    )
    return case(request)


@_action
def dismiss(request: Request) -> Json:
    cases.dismiss(request.desk, request.entry, request.body.doubts)
    return case(request)
