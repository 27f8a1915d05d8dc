"""Sets a class's papers, keeps them in the ledger, and prints them with their key."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markupsafe import Markup

from sqcourse.authoring import templating, topics, typesetting
from sqcourse.bridge.term import Term
from sqcourse.course import CourseError, files
from sqcourse.course.sheets import squash
from sqcourse.grading import batch, pool
from sqcourse.isolation.judging import Grading
from sqcourse.ledger import hand_ins
from sqcourse.ledger.facts import Paper, Side, Student
from sqcourse.ledger.verdicts import GRADED, GRADER_ERROR
from sqcourse.policy.attempts import EXCUSED, NOT_GRADED
from sqcourse.policy.results import Result
from sqcourse.quizzing.papers import Order, set_paper
from sqkit.checking import mistakes
from sqkit.reading.work import Unreadable

USUAL_QUESTIONS = 4

_UNFINISHED = {mistakes.CRASH.name, mistakes.TOO_SLOW.name, mistakes.EXITED.name}


@dataclass(frozen=True)
class Sat:
    student: Student
    paper: Paper


def folder(term: Term, name: str) -> Path:
    return term.root / "quizzes" / name


def of(term: Term, name: str, sitting: int) -> list[Sat]:
    """The papers that have been set, in the order of a class list: by last name, or else by id."""
    papers = term.ledger.table(Paper, name)
    found = [
        Sat(each.student, papers[each.student.id][str(sitting)])
        for each in term.everyone(name)
        if str(sitting) in papers.get(each.student.id, ())
    ]

    def place(sat: Sat) -> tuple[str, ...]:
        student = sat.student
        return squash(student.last_name or student.name or student.id), squash(student.name)

    return sorted(found, key=place)


def set_papers(term: Term, name: str, sitting: int, count: int | None, jobs: int | None) -> None:
    """For each student who has none yet. A paper that has been set never changes."""
    grading, before = batch.grading_of(term, name), of(term, name, sitting)
    if not topics.of(grading.assignment):
        raise CourseError(f"{name} sets no coding task, so there is nothing to ask about.")
    had = len(before[0].paper.questions) if before else None
    if had and count not in (None, had):
        raise CourseError(
            f"Sitting {sitting} has been set with {had} questions. Pass a new --sitting for "
            "another number."
        )
    done = {each.student.id for each in before}
    waiting = [r for r in term.everyone(name) if r.student.id not in done and r.status != EXCUSED]
    if early := [r.student.id for r in waiting if r.status in (NOT_GRADED, GRADER_ERROR)]:
        raise CourseError(f"The work of {early[0]} is not graded. Run `sqcourse grade {name}`.")
    if not (before or term.ledger.submitters(name)):
        raise CourseError(f"Nothing is handed in for {name}, so there is no code to ask about.")
    if not waiting:
        return
    grading.require_sandbox()
    count = had or count or USUAL_QUESTIONS
    orders = (_order(term, grading, each, sitting, count) for each in waiting)
    for order, paper in pool.run(set_paper, orders, min(jobs or pool.cores(), len(waiting))):
        if isinstance(paper, BaseException):
            raise CourseError(f"The paper of {order.student} could not be set: {paper}")
        with term.ledger.step("quiz"):
            term.ledger.put(paper, name, order.student, str(sitting))


def _order(term: Term, grading: Grading, result: Result, sitting: int, count: int) -> Order:
    attempt = result.counted
    if not attempt or not attempt.verdict or attempt.status != GRADED or attempt.hand_in.is_lost:
        return Order(result.student.id, sitting, count, grading)
    found = hand_ins.contents(attempt.hand_in, term.ledger.store)
    checks = attempt.verdict.checks
    faulty = {c.task for c in checks if not c.passed or c.remark or c.credit is not None}
    right = frozenset(grading.assignment.task_names) - faulty
    finished = {c.task for c in checks if c.mistake not in _UNFINISHED}
    contents = {} if isinstance(found, Unreadable) else found
    return Order(
        result.student.id,
        sitting,
        count,
        grading,
        contents,
        attempt.verdict.file,
        right,
        frozenset(faulty - finished),
    )


def _boxed(side: Side) -> Iterator[Markup]:
    """Each line of code, with a box round what a question edits."""
    boxes = {each.box[0]: each.box[1:] for each in side.questions if each.box}
    for number, line in enumerate(side.lines, 1):
        if number in boxes:
            start, end = boxes[number]
            yield Markup("{}<b>{}</b>{}").format(line[:start], line[start:end], line[end:])
        else:
            yield Markup.escape(line)


@cache
def _typeset(text: str) -> Markup:
    return typesetting.authored(text, {})


def write(term: Term, name: str, sitting: int, everyone: list[Sat]) -> list[Path]:
    settings, paths = term.course.settings, []
    for page in ("papers.html", "key.html"):
        text = templating.render(
            page,
            title=term.course.assignment(name).title,
            course=settings.name,
            sitting=sitting,
            everyone=everyone,
            boxed=_boxed,
            typeset=_typeset,
        )
        paths.append(folder(term, name) / page)
        files.write(paths[-1], text)
    return paths
