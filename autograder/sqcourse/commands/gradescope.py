"""`sqcourse gradescope`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqcourse.commands import open_term
from sqcourse.grading.gradescope_zip import write_zip
from sqcourse.isolation.judging import Grading


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: gradescope/ASSIGNMENT.zip"
    )


def run(args: Namespace) -> None:
    course = open_term(args).course
    grading = Grading.in_course(course, args.assignment)
    path = args.output or course.root / "gradescope" / f"{args.assignment}.zip"
    write_zip(grading, path, course.settings.packages)
    assignment = grading.assignment
    print(f"Wrote {path}. It holds the hidden checks and your seed, so keep it from students.")
    print(
        f"In Gradescope, give the autograder {assignment.max_autograded:g} points, and mark the "
        f"proofs ({assignment.max_score - assignment.max_autograded:g} points) by hand."
    )
