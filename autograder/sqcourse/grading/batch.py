"""Grades every hand-in that could count and has no verdict under the present checks."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from msgspec.structs import replace

from sqcourse.authoring import known_answers
from sqcourse.bridge import autograded
from sqcourse.bridge.term import Term
from sqcourse.course import CourseError, files
from sqcourse.course.errors import FileError
from sqcourse.course.rules import Rules
from sqcourse.grading import pool
from sqcourse.grading.scoring import Scored, score_files
from sqcourse.isolation.doubts import is_installed
from sqcourse.isolation.judging import Grading, code_digest, score_work
from sqcourse.ledger import hand_ins
from sqcourse.ledger.facts import Mark, Release, SecondMark, mark_key
from sqcourse.ledger.store import LostFile
from sqcourse.ledger.verdicts import GRADED, GRADER_ERROR, Verdict
from sqcourse.policy.attempts import Attempt
from sqcourse.policy.results import Result, Results
from sqkit.reading.work import Unreadable


@dataclass(frozen=True)
class Job:
    """All that a process on any machine needs to score one hand-in. `number` is its place."""

    number: int
    files: Mapping[str, bytes] | Unreadable
    chosen: str
    grading: Grading
    code: str


def score_job(job: Job) -> Scored:
    if job.code != code_digest():
        return Scored(Verdict(GRADER_ERROR, "A worker has another version of sqcourse installed."))
    return score_files(job.files, job.grading, job.chosen)


def failure(problem: BaseException) -> Scored:
    return Scored(Verdict(GRADER_ERROR, f"Grading failed: {type(problem).__name__}: {problem}"))


def grading_of(term: Term, name: str, engine: str | None = None) -> Grading:
    term.rules(name)
    release = term.ledger.get(Release, name)
    if not release:
        raise CourseError(f"{name} has no release yet. Run `sqcourse build {name}` first.")
    grading = Grading.in_course(term.course, name, engine, release.wording)
    return dataclasses.replace(grading, needs_sandbox=not term.course.settings.allow_unprotected)


def require_fair_checks(grading: Grading) -> None:
    """An instructor's own check may have been edited since `build` last tried it."""
    assignment = grading.assignment
    if not assignment.source.is_own:
        return
    with suppress(FileError):
        work = known_answers.as_work(assignment, assignment.model_source)
        model = score_work(work, dataclasses.replace(grading, needs_sandbox=False))
        if failed := ", ".join(check.name for check in model.checks if not check.passed):
            raise CourseError(
                f"The model answers fail {failed}, so a right answer could lose marks. Nothing was "
                f"graded. Run `sqcourse build {grading.name}` to see why."
            )


def due(term: Term, grading: Grading, result: Result, force: bool = False) -> list[Attempt]:
    """Those of a result's hand-ins that have to be graded."""

    def is_current(attempt: Attempt) -> bool:
        verdict, hand_in = attempt.verdict, attempt.hand_in
        if not verdict or verdict.grader != grading.digest or verdict.status == GRADER_ERROR:
            return False
        if any(map(is_installed, verdict.lacked)):
            return False
        is_shown = attempt is result.attempts[-1]
        place = term.course, grading.name, attempt.student
        return not is_shown or autograded.is_current(*place, hand_in, verdict)

    rivals = {(each.student, each.hand_in.digest): each for each in result.rivals}.values()
    return [each for each in rivals if not each.hand_in.is_lost and (force or not is_current(each))]


def chosen_file(attempt: Attempt) -> str:
    return attempt.hand_in.file or (attempt.verdict.file if attempt.verdict else "")


def grade(
    term: Term,
    grading: Grading,
    *,
    students: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[str]:
    """Grade `students`, or everyone. Returns those who were graded afresh."""
    name, everyone = grading.name, term.ledger.submitters(grading.name)
    if absent := sorted(set(students) - set(everyone)):
        raise CourseError(f"There is no folder submitted/{absent[0]}/{name}.")
    holders = sorted({term.result(name, student).holder for student in students or everyone})
    waiting = [a for each in holders for a in due(term, grading, term.result(name, each), force)]

    def pending() -> Iterator[Job]:
        for number, attempt in enumerate(waiting):
            try:
                found = hand_ins.contents(attempt.hand_in, term.ledger.store)
            except LostFile as problem:
                store(term, grading, attempt, failure(problem))
            else:
                yield Job(number, found, chosen_file(attempt), grading, code_digest())

    if waiting:
        if not scheduler:
            grading.require_sandbox()
        if not term.dry_run:
            require_fair_checks(grading)
        progress(0, len(waiting))
        count = min(jobs or pool.cores(), len(waiting))
        for done, (job, scored) in enumerate(pool.run(score_job, pending(), count, scheduler), 1):
            outcome = scored if isinstance(scored, Scored) else failure(scored)
            store(term, grading, waiting[job.number], outcome)
            progress(done, len(waiting))
    return sorted({attempt.student for attempt in waiting})


def store(term: Term, grading: Grading, attempt: Attempt, scored: Scored) -> None:
    """The formgrader never shows one hand-in's text beside the boxes of another's."""
    ledger, course, name = term.ledger, term.course, grading.name
    student, hand_in = attempt.student, attempt.hand_in
    before, verdict = attempt.verdict, scored.verdict
    verdict.stamp, verdict.grader = term.rules(name).stamp, grading.digest
    current = ledger.current(name, student)
    is_shown = not term.dry_run and current and current.digest == hand_in.digest
    if is_shown:
        files.remove(course.folder("autograded", student, name))
        if not before or before.checks != verdict.checks:
            files.remove(course.folder("feedback", student, name))  # it describes the old marks
    for picture in scored.pictures:
        ledger.store.put(picture)
    with ledger.step("grade"):
        if before:
            _carry_marks(term, name, student, before, verdict)
        ledger.put(verdict, name, student, hand_in.digest)
    term.save((name, student))
    if is_shown and current and verdict.status == GRADED:
        autograded.write(course, name, student, current, verdict, scored.notebook, ledger.store)


def _carry_marks(term: Term, name: str, student: str, before: Verdict, verdict: Verdict) -> None:
    """The same files may be read otherwise than they were, by a new release or a new handout."""
    ledger, team = term.ledger, [student, *term.results.team(name, student)]
    for part, old in before.answers.items():
        new = verdict.answers.setdefault(part, old)  # a part that is not set now may come back
        if new.digest == old.digest:
            continue
        has_grown = len(new.text.split()) > len(old.text.split())
        for kind, owner in product((Mark, SecondMark), dict.fromkeys(team)):
            for key, mark in list(ledger.keyed(kind, name, owner).items()):
                cell, _, digest = key.partition(" ")
                moved = mark_key(cell, new.digest)
                is_its_own = digest == old.digest and (cell == part or cell not in before.answers)
                if is_its_own and not ledger.get(kind, name, owner, moved):
                    outdated = mark.outdated or (has_grown and bool(mark.marker))
                    ledger.put(replace(mark, outdated=outdated), name, owner, moved)


def as_last_graded(term: Term, name: str) -> dict[str, Result]:
    """Each result with the checks under which it was graded, and today's other rules."""
    rules, ledger, found = term.rules(name), term.ledger, {}
    past = {e.fact.stamp: e.fact for e in ledger.history(kind=Rules.__name__, assignment=name)}
    views = {rules.stamp: term.results}
    for result in term.everyone(name):
        verdict = result.attempts[-1].verdict if result.attempts else None
        then = past.get(verdict.stamp, rules) if verdict else rules
        if then.stamp not in views:
            earlier = {name: replace(rules, cells=then.cells, stamp=then.stamp)}
            views[then.stamp] = Results(ledger, term.results.order, earlier)
        found[result.student.id] = views[then.stamp].of(name, result.student.id)
    return found
