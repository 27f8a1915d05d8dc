"""`sqcourse student`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import datetime

from sqcourse.bridge import history
from sqcourse.bridge.term import Term
from sqcourse.commands import open_term
from sqcourse.course import CourseError
from sqcourse.course.errors import nearest
from sqcourse.course.phrases import number
from sqcourse.ledger.course_rules import known_as
from sqcourse.ledger.facts import HandIn, QuizMark, Student
from sqcourse.pages import marks
from sqcourse.policy.results import Result
from sqkit.checking.conversation import plain


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")


def run(args: Namespace) -> None:
    term = open_term(args)
    begun = [name for name in term.results.order if term.ledger.table(HandIn, name)]
    known = {id_: Student(id_) for name in begun for id_ in term.rules(name).groups}
    known |= term.ledger.students()
    args.id = known_as(args.id, known)
    if args.id not in known:
        named = [s.id for s in known.values() if args.id.casefold() in (s.name.casefold(), s.email)]
        advice = f"Did you mean {named[0]}?" if named else nearest(args.id, known, or_list=False)
        raise CourseError(f"No student has the id {args.id}. {advice}".strip())
    student, results = known[args.id], {name: term.result(name, args.id) for name in begun}
    lines = [" · ".join(filter(None, [student.id, student.name, student.email]))]
    if slip_days := term.course.settings.late.slip_days:
        spent = sum(each.lateness.slip_days for each in results.values())
        lines.append(f"Slip days: {spent} of {slip_days:g} spent.")
    for name, result in results.items():
        lines += ["", *_assignment(term, name, result)]
    print(plain("\n".join(lines), 10**7))


def _assignment(term: Term, name: str, result: Result) -> Iterator[str]:
    rules, shown = result.rules, term.course.settings.shown
    if result.total:
        heading = f"{name}: {number(result.total.score)} / {number(rules.max_score)}"
        yield f"{heading} so far" if result.unmarked else heading
    else:
        yield f"{name}: {result.status.replace('_', ' ')}. {result.message}"
    if rules.due:
        extended = f", extended to {shown(result.deadline)}" if result.deadline else ""
        yield f"  Due {shown(rules.due)}{extended}."
    if group := result.group:
        yield f"  Group {group.name}: {', '.join(group.members)}."
    for count, attempt in enumerate(result.attempts, 1):
        hand_in, verdict = attempt.hand_in, attempt.verdict
        when = shown(hand_in.time) if hand_in.time else "time unknown"
        scored = f"code {verdict.score:g}" if verdict and verdict.score is not None else "no score"
        yield f"  Hand-in {count}: {when}; {scored}; {_place(name, result, count)}"
    if result.total:
        yield from _total(term, name, result)
    for sitting, mark in term.ledger.keyed(QuizMark, name, result.student.id).items():
        scores = ", ".join(f"{question} {number(score)}" for question, score in mark.scores.items())
        line = f"  Quiz, sitting {sitting}: {number(mark.score)} / {number(mark.most)}"
        line += " so far" if mark.is_partial else ""
        yield f"{line} ({scores})." if mark is result.quiz else f"{line}, which a resit replaces."
    yield from (f"  To review: {doubt}" for doubt in result.review)
    if changes := history.of_student(term, name, result.student.id):
        yield "  Changes:"
        for each in changes:
            yield f"    {shown(datetime.fromisoformat(each.time))}, {each.who}: {each.what}"


def _place(name: str, result: Result, count: int) -> str:
    """Where the work can be read."""
    if count == len(result.attempts):
        return f"submitted/{result.holder}/{name}"
    stored = result.attempts[count - 1].hand_in.files.items()
    places = [f"{file} is files/{digest[:2]}/{digest}" for file, digest in stored]
    return ", ".join(places[:5]) or "its files were not kept"


def _total(term: Term, name: str, result: Result) -> Iterator[str]:
    assignment = term.course.assignment(name)
    assert result.total
    yield "  Total:"
    for task in marks.task_marks(result, assignment):
        yield f"    {number(task.score):>8}  {task.name}, of {number(task.points)}"
        failed = (check.result for check in task.checks if not check.result.passed)
        yield from (f"{'':16}✗ {check.name}: {check.label}" for check in failed)
    for each in marks.proof_marks(result, assignment, term.ledger):
        score = "unmarked" if each.score is None else number(each.score)
        yield f"    {score:>8}  {each.proof.name}, of {number(each.proof.points)}"
    for step in result.total.steps:
        points = f"{step.points:+g}" if step.points else ""
        yield f"    {points:>8}  {step.why}"
    yield f"    {number(result.total.score):>8}  in all"
