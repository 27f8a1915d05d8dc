"""`sqcourse grade`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqcourse.bridge.term import Term
from sqcourse.commands import add_engine, add_jobs, open_term, unprotected_notice
from sqcourse.course.phrases import tally
from sqcourse.grading import batch
from sqcourse.ledger.verdicts import GRADED, GRADER_ERROR
from sqcourse.policy import changes
from sqcourse.policy.attempts import EXCUSED, MISSING
from sqcourse.policy.results import Result


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    add_jobs(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="grade on this Dask cluster")
    parser.add_argument("--force", action="store_true", help="regrade even what has not changed")
    parser.add_argument("--student", action="append", default=[], metavar="ID", help="repeatable")
    parser.add_argument("--dry-run", action="store_true", help="show whose totals would move")
    add_engine(parser)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line for each tenth in a log."""
    if not sys.stderr.isatty():

        def line(done: int, total: int) -> None:
            if done and 10 * done // total > 10 * (done - 1) // total:
                print(f"{done}/{total} done", file=sys.stderr, flush=True)

        yield line
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Grading")
        yield lambda done, total: bar.update(task, completed=done, total=total)


def run(args: Namespace) -> int:
    term, name = open_term(args, args.dry_run), args.assignment
    grading = batch.grading_of(term, name, args.engine)
    before = batch.as_last_graded(term, name)
    try:
        with term.course.writing(), _progress() as progress:
            fresh = batch.grade(
                term,
                grading,
                students=args.student,
                jobs=args.jobs,
                scheduler=args.scheduler,
                force=args.force,
                progress=progress,
            )
    finally:  # even if grading is interrupted, since a rerun would not see these again
        pairs = [(before[r.student.id], r) for r in term.everyone(name) if r.student.id in before]
        _print_changes(pairs, args.dry_run)
    unchanged = len(set(args.student) or term.ledger.submitters(name)) - len(fresh)
    print(f"{name}: {len(fresh)} checked now, {max(unchanged, 0)} unchanged.")
    if args.dry_run:
        print("This was a dry run, so nothing was stored.")
        return int(any(after.status == GRADER_ERROR for _, after in pairs))
    return _summarise(term, name)


def _print_changes(pairs: list[tuple[Result, Result]], is_dry_run: bool) -> None:
    if is_dry_run:
        moved = [(was, now) for was, now in pairs if changes.shown(was) != changes.shown(now)]
        print(f"The totals of {len(moved)} would move:" if moved else "No total would move.")
    elif moved := [pair for pair in pairs if changes.is_regraded(*pair)]:
        print(f"The marks of {len(moved)} changed, though their work did not:")
    for before, after in moved:
        print(f"  {after.student.id}: {changes.of_total(before, after)}")


def _summarise(term: Term, assignment: str) -> int:
    """Print who needs attention. Returns 1 if the grader itself failed on anyone."""
    everyone = term.everyone(assignment)
    print(tally(each.status for each in everyone) or "No submissions.")
    for each in everyone:
        if each.status not in (GRADED, MISSING, EXCUSED):
            print(f"  {each.label}: no mark ({each.status.replace('_', ' ')}). {each.message}")
    doubted = [each for each in everyone if set(each.review) - {each.message}]
    if doubted:
        print(f"{len(doubted)} to review:")
    for each in doubted:
        print(f"  {each.label}: {' '.join(d for d in each.review if d != each.message)}")
    for notice in term.notices(assignment):
        print(f"Note: {notice}")
    if waiting := len({each.holder for each in everyone if each.to_mark}):
        print(f"{waiting} with proofs to mark in the formgrader; see marking/{assignment}.html.")
        print("Or run `sqcourse mark`, for the marking desk.")
    gaps = [gap for each in everyone if each.verdict for gap in each.verdict.unprotected]
    if gaps:
        print(unprotected_notice(gaps))
    return int(any(each.status == GRADER_ERROR for each in everyone))
