"""`sqcourse student`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sqcourse.authoring.templating import number
from sqcourse.commands import add_course, open_course
from sqcourse.course import Course, CourseError, desk, gradebook, hand_ins, journal
from sqcourse.course.errors import nearest
from sqcourse.course.standing import MISSING, Standing, stored_record
from sqcourse.pages import marks
from sqkit.checking.conversation import plain


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    add_course(parser)


def run(args: Namespace) -> None:
    course = open_course(args)
    with gradebook.opened(course.root) as book:
        known = book.students()
    begun = [name for name in course.settings.in_order_of_due_date if course.submitters(name)]
    term = {name: {s.student.id: s for s in journal.settle(course, name)} for name in begun}
    known |= {id_: each.student for found in term.values() for id_, each in found.items()}
    if args.id not in known:
        named = [
            id_ for id_, s in known.items() if args.id.casefold() in (s.name.casefold(), s.email)
        ]
        advice = f"Did you mean {named[0]}?" if named else nearest(args.id, known, or_list=False)
        raise CourseError(f"No student has the id {args.id}. {advice}".strip())
    student, own = (
        known[args.id],
        {n: found[args.id] for n, found in term.items() if args.id in found},
    )
    lines = [" · ".join(filter(None, [student.id, student.name, student.email]))]
    if slip := course.settings.late.slip_days:
        lines.append(
            f"Slip days: {sum(s.lateness.slip_days for s in own.values())} of {slip:g} spent."
        )
    for name, standing in own.items():
        lines += ["", *_assignment(course, name, standing)]
    print(plain("\n".join(lines), 10**7))


def _time(course: Course, moment: datetime | None) -> str:
    return course.settings.shown(moment) if moment else "time unknown"


def _assignment(course: Course, name: str, standing: Standing) -> Iterator[str]:
    schedule, total = course.settings.schedules[name], standing.total
    if total:
        yield f"{name}: {number(total.score)} / {number(schedule.max_score)}" + " so far" * bool(
            standing.unmarked
        )
    else:
        yield f"{name}: {standing.status.replace('_', ' ')}. {standing.message}"
    if schedule.due:
        extended = f", extended to {_time(course, standing.deadline)}" * bool(standing.deadline)
        yield f"  Due {_time(course, schedule.due)}{extended}."
    if group := standing.group:
        yield f"  Group {group.name}: {', '.join(group.members)}."
    if standing.status != MISSING:
        yield from _hand_ins(course, name, standing)
    if total:
        yield "  Total:"
        for task in marks.task_marks(standing, schedule.assignment):
            yield f"    {number(task.score):>8}  {task.name}, of {number(task.points)}"
            failed = (c.result for c in task.checks if not c.result.passed)
            yield from (f"{'':16}✗ {result.name}: {result.label}" for result in failed)
        for each in marks.proof_marks(standing, schedule.assignment):
            score = "unmarked" if each.score is None else number(each.score)
            yield f"    {score:>8}  {each.proof.name}, of {number(each.proof.points)}"
        yield from (
            f"    {f'{step.points:+g}' * bool(step.points):>8}  {step.why}" for step in total.steps
        )
        yield f"    {number(total.score):>8}  in all"
    yield from (f"  To review: {doubt}" for doubt in standing.review)
    yield from _changes(course, name, standing)


def _hand_ins(course: Course, name: str, standing: Standing) -> Iterator[str]:
    holder, folder = standing.holder, course.folder("submitted", standing.holder, name)
    record = stored_record(course, name, holder)
    found = [
        (h.handed_in, h.folder, h.record) for h in hand_ins.earlier(course, name, holder, record)
    ]
    found += [(course.handed_in(holder, name), folder, record)] if folder.is_dir() else []
    for count, (time, place, verdicts) in enumerate(found, 1):
        scored = (
            f"code {verdicts.score:g}" if verdicts and verdicts.score is not None else "no score"
        )
        where = place.relative_to(course.root).as_posix() if place else "its files were replaced"
        yield f"  Hand-in {count}: {_time(course, time)}; {scored}; {where}"


def _changes(course: Course, name: str, standing: Standing) -> Iterator[str]:
    def shown(state: dict[str, Any]) -> str:
        return (
            number(state["score"])
            if state.get("score") is not None
            else str(state.get("status", "no mark"))
        )

    with desk.opened(course.root) as opened:
        rows = opened.history(assignment=name, student=standing.holder, round=desk.FIRST)
        rows += opened.history(assignment=name, student=standing.student.id, action=journal.TOTAL)
    yield from ["  Changes:"] * bool(rows)
    for row in sorted(rows, key=lambda row: row["id"]):
        before, after = row["before"], row["after"]
        what = f"{row['proof'] or 'total'} {shown(before)} to {shown(after)}"
        what = "review dismissed" if row["action"] == "dismiss" else what
        how = f" ({row['action']})" * (row["action"] not in ("mark", "dismiss", journal.TOTAL))
        comment = after.get("comment") if after.get("comment") != before.get("comment") else ""
        why = " ".join((after.get("reason") or comment or "").split())
        if row["action"] == "mark" and before["score"] == after["score"] and not why:
            continue  # a flag, or another way to the same mark
        when = _time(course, datetime.fromisoformat(row["time"]))
        yield f"    {when}, {row['marker']}: {what}{how}. {why}".rstrip()
