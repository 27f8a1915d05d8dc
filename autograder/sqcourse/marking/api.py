"""Every request that the desk's page can make. Each runs in one transaction, as one marker."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from sqcourse.course import CourseError
from sqcourse.ledger.facts import Item, Mark, SavedComments
from sqcourse.marking import cases, changes, progress, queue, showing, undoing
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
    tab: Annotated[str, Meta(max_length=100)] = ""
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
    requests: list[Text] = []
    spans: list[tuple[int, int]] = []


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

    @property
    def seat(self) -> queue.Seat:
        return queue.Seat(self.marker, self.body.tab)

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
    return texts | _standing(request)


@_action
def deal(request: Request) -> Json:
    question, body = request.question, request.body
    waiting = queue.waiting(question, request.marker)
    entry = queue.deal(question, request.seat, body.kept or [], body.passed, waiting)
    answer = showing.answer(question, entry) if entry else None
    return {"answer": answer, "waiting": len(waiting), "rubric": showing.rubric(question)}


@_action
def show(request: Request) -> Json:
    question, entry = request.question, request.entry
    holder = queue.other_holder(question, entry, request.seat)
    if request.body.kept is not None:
        queue.hold(question, request.seat, [*request.body.kept, entry.id])
    answer = showing.answer(question, entry, holder)
    return {"answer": answer, "rubric": showing.rubric(question)}


@_action
def stay(request: Request) -> Json:
    queue.hold(request.question, request.seat, request.body.kept or [])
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
    return {"state": showing.state(question, entry, given), **_standing(request)}


def _standing(request: Request) -> Json:
    """What any change may alter on a marker's page."""
    question = request.question
    return {
        "waiting": len(queue.waiting(question, request.marker)),
        "rubric": showing.rubric(question),
        "recent": changes.of_marker(question, request.marker),
    }


@_action
def copy(request: Request) -> Json:
    base, marker = request.body.base, request.marker
    copied = request.question.copy(request.entry, base, marker, request.words("request"))
    return {"copied": copied, **_standing(request)}


@_action
def recent(request: Request) -> Json:
    """Everyone's last changes, or those to one proof's rubric."""
    columns = {"kind": "Rubric", "key": request.body.proof} if request.body.proof else {}
    return {"changes": changes.of_everyone(request.desk, **columns)}


@_action
def last(request: Request) -> Json:
    return changes.last(request.question, request.marker)


@_action
def undo(request: Request) -> Json:
    desk = request.desk
    undoing.undo(desk.ledger, desk.name, request.body.spans, request.words("request"))
    return _standing(request) if request.body.proof else {}


@_action
def retract(request: Request) -> Json:
    """Undo what these requests did."""
    desk = request.desk
    undoing.retract(desk.ledger, desk.name, request.body.requests, request.words("request"))
    return {}


@_action
def uphold(request: Request) -> Json:
    """Settle a disagreement for the first mark, by bringing the second into line with it."""
    question, entry = request.question, request.entry
    first = question.grade(entry).mark
    wanted = replace(question.mark_of(entry), ticks=first.ticks, adjustment=first.adjustment)
    base = question.version(entry, question.mark_of(entry))
    if not question.is_second:
        raise CourseError("Only a second mark can give way.")
    question.change(entry, wanted, base, request.marker, request.words("request"))
    return {}


@_action
def rubric(request: Request) -> Json:
    """It is saved only if the marker has `seen` how many marks it moves."""
    question, given = request.question, request.body.items
    if given is None or any(not i.text.strip() or abs(i.points) > question.points for i in given):
        raise CourseError(f"Each item needs its words, and at most {question.points:g} points.")
    items = [Item(each.id, each.text.strip(), each.points / question.points) for each in given]
    edited = question.edited(items, request.body.base)
    moved = question.moved_by(edited)
    if is_saved := moved == (request.body.seen or 0):
        question.reweigh(edited, request.marker)
    return {"moved": moved, "saved": is_saved, **_standing(request)}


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
    reason = "" if body.score is None else request.words("reason")
    cases.override(request.desk, request.entry, body.check, body.seen, body.score, reason)
    return case(request)


@_action
def dismiss(request: Request) -> Json:
    cases.dismiss(request.desk, request.entry, request.body.doubts)
    return case(request)
