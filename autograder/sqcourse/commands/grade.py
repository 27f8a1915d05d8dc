"""`sqcourse grade`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from sqcourse.authoring import known_answers
from sqcourse.commands import add_course, add_engine, add_jobs, open_course, unprotected_notice
from sqcourse.course import Course, journal, review
from sqcourse.course.errors import Slip
from sqcourse.course.records import GRADED, GRADER_ERROR
from sqcourse.course.standing import EXCUSED, MISSING
from sqcourse.grading import batch
from sqcourse.intake.summary import named
from sqcourse.isolation.judging import Grading, score_work


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    add_jobs(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="grade on this Dask cluster")
    parser.add_argument("--force", action="store_true", help="regrade even what has not changed")
    parser.add_argument("--student", action="append", default=[], metavar="ID", help="repeatable")
    add_engine(parser)
    add_course(parser)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line for each tenth in a log."""
    if not sys.stderr.isatty():

        def line(done: int, total: int) -> None:
            if done and 10 * done // total > 10 * (done - 1) // total:
                print(f"{done}/{total} done", file=sys.stderr, flush=True)

        yield line
        return
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Grading")
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def _changed_marks() -> Iterator[Callable[[str, str], None]]:
    """Lists them even if grading is interrupted: a rerun would not see them again."""
    changes: dict[str, str] = {}
    try:
        yield changes.__setitem__
    finally:
        if changes:
            print(f"The automatic marks of {len(changes)} changed, though their work did not:")
        for student, change in sorted(changes.items()):
            print(f"  {student}: {change}")


def run(args: Namespace) -> int:
    course = open_course(args)
    grading = Grading.in_course(course, args.assignment, args.engine)
    with _changed_marks() as remarked, _progress() as progress:
        fresh = batch.grade(
            course,
            grading,
            students=args.student,
            jobs=args.jobs,
            scheduler=args.scheduler,
            force=args.force,
            progress=progress,
            remarked=remarked,
        )
    unchanged = len(set(args.student) or course.submitters(args.assignment)) - len(fresh)
    print(f"{args.assignment}: {len(fresh)} checked now, {unchanged} unchanged.")
    if fresh and grading.assignment.source.is_own:
        _warn_if_the_model_fails(grading)
    return summarise(course, args.assignment)


def _warn_if_the_model_fails(grading: Grading) -> None:
    """A check may have been edited since `build` last tried it."""
    assignment = grading.assignment
    with suppress(Slip):
        model = score_work(known_answers.as_work(assignment, assignment.model_source), grading)
        if failed := ", ".join(check.name for check in model.checks if not check.passed):
            print(
                f"Warning: the model answers fail {failed}, so these marks may be unfair. "
                f"Run `sqcourse build {grading.name}` to see why."
            )


def summarise(course: Course, assignment: str) -> int:
    """Print who needs attention. Returns 1 if the grader itself failed on anyone."""
    everyone = journal.settle(course, assignment)
    counts = Counter(each.status for each in everyone)
    print(", ".join(f"{n} {s.replace('_', ' ')}" for s, n in counts.items()) or "No submissions.")
    for each in everyone:
        if each.status not in (GRADED, MISSING, EXCUSED):
            print(f"  {named(each)}: no mark ({each.status.replace('_', ' ')}). {each.message}")
    doubted = [each for each in everyone if set(each.review) - {each.message}]
    if doubted:
        print(f"{len(doubted)} to review:")
    for each in doubted:
        print(f"  {named(each)}: {' '.join(d for d in each.review if d != each.message)}")
    for notice in review.notices(course, assignment):
        print(f"Note: {notice}")
    if waiting := len({each.holder for each in everyone if each.unmarked}):
        print(f"{waiting} with proofs to mark in the formgrader; see marking/{assignment}.html.")
        print("Or run `sqcourse mark`, for the marking desk.")
    gaps = [gap for each in everyone if each.record for gap in each.record.unprotected]
    if gaps:
        print(unprotected_notice(gaps))
    return int(GRADER_ERROR in counts)
