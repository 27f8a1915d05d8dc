"""Every request that the desk's page can make. Each runs in one transaction, as one marker."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

from sqcourse.course import CourseError
from sqcourse.course.desk import FIRST, SECOND, Desk, Item, Tally
from sqcourse.marking import cases, progress, queue, showing
from sqcourse.marking.question import Assessment, Clash, Question
from sqcourse.marking.shelf import Shelf
from sqcourse.marking.showing import Json

MAX_COMMENT = 20_000
MAX_ITEMS = 40
DEFAULT_SAMPLE = 10

T = TypeVar("T")


class Request:
    """A marker's request about one assignment. Nothing in `body` is trusted."""

    def __init__(self, desk: Desk, shelf: Shelf, marker: str, body: Json) -> None:
        self.desk, self.shelf, self.marker, self._body = desk, shelf, marker, body

    def get(self, name: str, kind: type[T], within: Any = None) -> T:
        value: Any = (self._body if within is None else within).get(name)
        is_number = type(value) in (int, float) and abs(value) < 1e12
        if not (is_number if kind is float else type(value) is kind):
            raise CourseError(f"The request has no usable {name}. Reload the page.")
        if isinstance(value, str | list) and len(value) > MAX_COMMENT:
            raise CourseError(f"The {name} is longer than {MAX_COMMENT:,} characters.")
        return cast(T, value.encode(errors="replace").decode() if kind is str else value)

    def optional(self, name: str, kind: type[T]) -> T | None:
        return None if self._body.get(name) is None else self.get(name, kind)

    def each(self, name: str, kind: type[T]) -> list[T]:
        return [self.get(name, kind, {name: value}) for value in self.optional(name, list) or ()]

    def words(self, name: str) -> str:
        if text := self.get(name, str).strip():
            return text
        raise CourseError(f"Give a {name}.")

    def students(self, name: str) -> list[str]:
        return [self.shelf.student(alias) for alias in self.each(name, str)]

    @property
    def student(self) -> str:
        return self.shelf.student(self.get("id", str))

    @property
    def percent(self) -> float:
        return float(self.desk.setting("sample") or DEFAULT_SAMPLE)

    def question(self) -> Question:
        round_ = SECOND if self.optional("second", bool) else FIRST
        return Question(self.desk, self.shelf, self.get("proof", str), round_)


ACTIONS: dict[str, Callable[[Request], Json]] = {}


def _action(function: Callable[[Request], Json]) -> Callable[[Request], Json]:
    return ACTIONS.setdefault(function.__name__, function)


@_action
def overview(request: Request) -> Json:
    return {
        "proofs": [
            {"name": proof.name, "title": proof.title, "points": proof.points}
            | progress.summary(
                Question(request.desk, request.shelf, proof.name), request.marker, request.percent
            )
            for proof in request.shelf.to_mark
        ]
    }


@_action
def guide(request: Request) -> Json:
    question = request.question()
    found = request.shelf.guides[question.proof]
    title = next(p.title for p in request.shelf.assignment.proofs if p.name == question.proof)
    return {
        "title": title,
        "question": found.question,
        "model": found.model,
        "rubric": showing.rubric(question),
    }


@_action
def deal(request: Request) -> Json:
    question = request.question()
    waiting, kept = (
        queue.waiting(question, request.marker, request.percent),
        request.students("kept"),
    )
    student = queue.deal(question, request.marker, kept, request.students("passed"), waiting)
    answer = showing.answer(question, student) if student else None
    return {"answer": answer, "waiting": len(waiting), "rubric": showing.rubric(question)}


@_action
def show(request: Request) -> Json:
    question, student = request.question(), request.student
    holder = queue.holders(question).get(question.key(student), "")
    if request.optional("kept", list) is not None:
        queue.hold(question, request.marker, [*request.students("kept"), student])
    answer = showing.answer(question, student, "" if holder == request.marker else holder)
    return {"answer": answer, "rubric": showing.rubric(question)}


@_action
def stay(request: Request) -> Json:
    question = request.question()
    queue.hold(question, request.marker, request.students("kept"))
    return {"rubric": showing.rubric(question)}


@_action
def mark(request: Request) -> Json:
    question, student = request.question(), request.student
    ticks, flag = tuple(request.each("ticks", int)), request.optional("flag", str)
    sheet = Tally(ticks, request.get("adjustment", float), flag=flag)
    score = 0.0 if request.get("marked", bool) else None  # the ticks decide the amount
    wanted = Assessment(sheet, score, request.get("comment", str), request.get("outdated", bool))
    try:
        state = question.mark(
            student, wanted, request.get("base", str), request.marker, request.words("request")
        )
    except Clash:
        return {"clash": True}
    return {"state": showing.state(question, student, state), **_after_a_change(question)}


def _after_a_change(question: Question) -> Json:
    waiting = (
        set(question.desk.book.waiting(question.shelf.name, question.proof)) - question.shelf.spare
    )
    return {
        "waiting": len(waiting) if question.round == FIRST else None,
        "rubric": showing.rubric(question),
    }


@_action
def copy(request: Request) -> Json:
    question, base = request.question(), request.get("base", str)
    copied = question.copy(request.student, base, request.marker, request.words("request"))
    return {"copied": copied, **_after_a_change(question)}


@_action
def undo(request: Request) -> Json:
    question = request.question()
    student = question.undo(request.marker, request.words("request"))
    return {"id": request.shelf.alias(student), **_after_a_change(question)}


@_action
def rubric(request: Request) -> Json:
    question, items = request.question(), list[Item]()
    for given in request.each("items", dict):
        text, points = request.get("text", str, given).strip(), request.get("points", float, given)
        if not text or abs(points) > question.points or len(items) == MAX_ITEMS:
            most = f"at most {question.points:g} points. There may be {MAX_ITEMS}"
            raise CourseError(f"Each item needs its words, and {most}.")
        items.append(Item(request.get("id", int, given), text, points / question.points))
    moved = question.reweigh(items, request.get("base", str), request.marker)
    return {"moved": moved, "rubric": showing.rubric(question)}


@_action
def remark(request: Request) -> Json:
    question = request.question()
    statement = "INSERT OR IGNORE INTO desk.remark VALUES (?, ?, ?)"
    if request.optional("remove", bool):
        statement = "DELETE FROM desk.remark WHERE assignment = ? AND proof = ? AND text = ?"
    request.desk.db.execute(
        statement, (request.shelf.name, question.proof, request.words("comment"))
    )
    return {"rubric": showing.rubric(question)}


@_action
def rows(request: Request) -> Json:
    return {"rows": progress.rows(request.question())}


@_action
def case(request: Request) -> Json:
    return cases.case(request.desk, request.shelf, request.student)


@_action
def override(request: Request) -> Json:
    scores = request.optional("seen", float), request.optional("score", float)
    check, reason = request.get("check", str), request.words("reason")
    cases.override(
        request.desk, request.shelf, request.student, check, scores, reason, request.marker
    )
    return case(request)


@_action
def dismiss(request: Request) -> Json:
    seen, reason = request.each("doubts", str), request.get("reason", str).strip()
    cases.dismiss(request.desk, request.shelf, request.student, seen, reason, request.marker)
    return case(request)
