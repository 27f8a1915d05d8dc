"""The review list: each case with its files and checks, and the ways to settle one."""

from __future__ import annotations

from contextlib import suppress

from msgspec.structs import replace

from sqcourse.bridge import history
from sqcourse.course import CourseError, cell_ids
from sqcourse.ledger import hand_ins
from sqcourse.ledger.facts import Dismissal
from sqcourse.marking import changes, showing
from sqcourse.marking.desk import Desk, DeskEntry
from sqcourse.marking.question import Clash
from sqcourse.marking.showing import Json
from sqcourse.policy.attempts import HELD
from sqkit.reading.choose import choose
from sqkit.reading.work import Unreadable


def line(desk: Desk, entry: DeskEntry) -> Json:
    doubts = [
        desk.assignment.with_titles(showing.masked(desk, entry, doubt))
        for doubt in entry.result.review
    ]
    return showing.heading(desk, entry) | {"status": entry.result.status, "doubts": doubts}


def case(desk: Desk, entry: DeskEntry) -> Json:
    """One hand-in's verdicts and files, whether or not anything is in doubt."""
    verdict, grades = entry.attempt.verdict, entry.attempt.grades
    checks = [
        {
            "name": check.name,
            "task": check.task,
            "label": check.label,
            "passed": check.passed,
            "points": grade.cell.points,
            "auto": grade.auto,
            "manual": showing.finite(grade.manual),
            "reason": grade.mark.comment,
            "message": "" if check.passed else showing.masked(desk, entry, check.message),
            "remark": check.remark,
        }
        for check in (verdict.checks if verdict else [])
        if (grade := grades.get(cell_ids.hidden(check.name)))
    ]
    events = [
        {"time": each.time, "marker": each.who, "what": showing.masked(desk, entry, each.what)}
        for each in history.of_student(desk.term, desk.name, entry.result.holder)
    ]
    found = {"checks": checks, "files": showing.files(desk, entry), "history": events}
    owners = {grade.owner for grade in grades.values()} | {entry.result.holder}
    recent = [each for owner in owners for each in changes.of_everyone(desk, student=owner)]
    found["recent"] = sorted(recent, key=lambda each: each["spans"], reverse=True)
    return line(desk, entry) | found | {"code": _code(desk, entry), "proofs": _proofs(desk, entry)}


def _proofs(desk: Desk, entry: DeskEntry) -> list[Json]:
    """This hand-in's, and any of another that the total waits for."""
    waiting = {grade.key for grade in entry.result.to_mark}
    found: dict[str, Json] = {}
    for each in [entry, *desk.entries_of(entry.result.holder)]:
        for proof in desk.assignment.proofs:
            grade = each.attempt.grades.get(proof.name)
            if grade and grade.key not in found and (each is entry or grade.key in waiting):
                which = "" if each is entry else f" (hand-in {each.result.place(each.attempt)})"
                found[grade.key] = {
                    "id": each.id,
                    "name": proof.name,
                    "title": proof.title + which,
                    "points": proof.points,
                    "score": None if grade.is_unmarked else showing.finite(grade.score),
                    "waits": grade.key in waiting,
                }
    return list(found.values())


def _code(desk: Desk, entry: DeskEntry) -> str:
    """What the tasks need, without the handout's own cells."""
    verdict = entry.attempt.verdict
    found = hand_ins.contents(entry.attempt.hand_in, desk.ledger.store)
    if verdict and not isinstance(found, Unreadable):
        with suppress(Unreadable):
            work = choose(found, desk.name, desk.assignment.task_names, verdict.file).work
            return "\n\n".join(each.source for each in work.statements if each in work.needed)
    return ""


def override(
    desk: Desk, entry: DeskEntry, check: str, seen: float | None, score: float | None, reason: str
) -> None:
    """`seen` is the mark by hand that the marker saw. A `score` of None is the check's own.

    The student sees the reason for as long as the override stands.
    """
    grade = entry.attempt.grades.get(cell_ids.hidden(check))
    if not grade:
        raise CourseError("That work is not graded, so it has no check to override.")
    if score is not None and not 0 <= score <= grade.cell.points:
        raise CourseError(f"That check is worth from 0 to {grade.cell.points:g}.")
    if showing.finite(grade.manual) != seen:
        raise Clash
    mark = replace(grade.mark, marker="", adjustment=0, comment="", outdated=False)
    if score is not None:
        mark = replace(
            mark, marker=desk.ledger.who, adjustment=score / grade.cell.worth, comment=reason
        )
    desk.ledger.put(mark, desk.name, grade.owner, grade.key)


def dismiss(desk: Desk, entry: DeskEntry, seen: list[str]) -> None:
    """Take the doubts off every list, until the work changes. No mark or status moves."""
    result = entry.result
    if result.status == HELD or not result.verdict:
        raise CourseError(
            f"This cannot be dismissed. {showing.masked(desk, entry, result.message)}"
        )
    if unmarked := [each["title"] for each in _proofs(desk, entry) if each["waits"]]:
        raise CourseError(f"Mark its proofs first: {'; '.join(unmarked)}.")
    if line(desk, entry)["doubts"] != seen:
        raise Clash
    place = desk.name, result.holder, result.attempts[-1].hand_in.digest
    earlier = desk.ledger.get(Dismissal, *place) or Dismissal()
    desk.ledger.put(Dismissal((*earlier.doubts, *result.review)), *place)
