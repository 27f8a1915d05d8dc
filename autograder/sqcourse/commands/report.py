"""`sqcourse report`."""

from argparse import ArgumentParser, Namespace

from sqcourse.commands import add_course, open_course
from sqcourse.pages import report


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "assignments", nargs="*", metavar="ASSIGNMENT", help="default: all with work handed in"
    )
    add_course(parser)


def run(args: Namespace) -> None:
    course = open_course(args)
    names = [course.assignment(name).name for name in args.assignments]
    names = names or [name for name in course.settings.schedules if course.submitters(name)]
    for name in names:
        print(f"Wrote {report.write(course, name)}")
    if not names:
        print("Nothing has been handed in, so there is no report.")
