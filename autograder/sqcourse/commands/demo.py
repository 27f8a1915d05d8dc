"""`sqcourse demo`."""

import shlex
import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqcourse.bridge.term import Term, opened
from sqcourse.commands import sample_course, unprotected_notice
from sqcourse.course.phrases import number


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")


def run(args: Namespace) -> None:
    sample_course.make(args.folder, lambda step: print(f"{step} ...", flush=True))
    with opened(args.folder) as term:
        _print_marks(term)
    first, last = sample_course.GRADED_ASSIGNMENTS[0], sample_course.GRADED_ASSIGNMENTS[-1]
    pages = {
        "A handout": f"release/{first}/handout.html",
        "Feedback": f"feedback/{sample_course.SHOWN_STUDENT}/{last}/{last}.html",
        "The report": f"reports/{last}.html",
        "Copying": f"reports/{first}-similar.html",
        "A quiz": f"quizzes/{first}/papers.html",
    }
    print("\nOpen these in a browser:")
    for what, path in pages.items():
        print(f"  {what:<12}{term.root / path}")
    print("\nThen mark the sample proofs at the desk. Run this, and open the link that it prints:")
    print(f"  {shlex.join([_command(), 'mark', '--course', str(args.folder)])}")


def _command() -> str:
    """`make demo` runs it from an environment that is not active."""
    beside = Path(sys.executable).with_name("sqcourse")
    return "sqcourse" if shutil.which("sqcourse") or not beside.exists() else str(beside)


def _print_marks(term: Term) -> None:
    rows = {"Marks for the code": list(sample_course.GRADED_ASSIGNMENTS)}
    gaps: list[str] = []
    for name in sample_course.GRADED_ASSIGNMENTS:
        most = number(term.course.assignment(name).max_autograded)
        for each in sorted(term.everyone(name), key=lambda each: -(each.score or 0)):
            rows.setdefault(each.student.id, []).append(f"{number(each.score or 0)}/{most}")
            gaps += each.verdict.unprotected if each.verdict else []
    print()
    for student, cells in rows.items():
        print(f"{student:<26}" + "".join(f"{cell:>14}" for cell in cells))
    if gaps:
        print(f"\n{unprotected_notice(gaps)}")
