"""`sqcourse report`."""

from argparse import ArgumentParser, Namespace

from sqcourse.commands import open_term
from sqcourse.pages import report


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "assignments", nargs="*", metavar="ASSIGNMENT", help="default: all with work handed in"
    )


def run(args: Namespace) -> None:
    term = open_term(args)
    names = [term.course.assignment(name).name for name in args.assignments] or term.begun()
    for name in names:
        print(f"Wrote {report.write(term, name)}")
    if not names:
        print("Nothing has been handed in, so there is no report.")
