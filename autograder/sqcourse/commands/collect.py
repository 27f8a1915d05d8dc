"""`sqcourse collect`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqcourse.commands import open_term
from sqcourse.intake import collecting, summary, timing
from sqcourse.lms import rosters


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument(
        "path", type=Path, metavar="PATH", help="an LMS's zip, or a folder of folders"
    )
    parser.add_argument(
        "--roster",
        type=Path,
        metavar="FILE",
        help="add this class list first; a Moodle worksheet also gives the times of handing in",
    )
    parser.add_argument(
        "--times",
        action="append",
        default=[],
        choices=(timing.FILES, timing.NONE),
        help="trust each folder's timestamp.txt; or count work with no time as on time",
    )
    parser.add_argument(
        "--force", action="store_true", help="file the download even if it seems old or wrong"
    )


def run(args: Namespace) -> None:
    term = open_term(args)
    term.course.assignment(args.assignment)
    people = []
    if args.roster:
        people = rosters.distinct(rosters.read(args.roster, term.course.settings.zone))
    done = collecting.collect(term, args.assignment, args.path, people, args.force, args.times)
    print(summary.of_collection(term, args.assignment, done), end="")
