"""`sqcourse marks`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqcourse.authoring.templating import counted
from sqcourse.commands import add_course, open_course
from sqcourse.course import files
from sqcourse.marking import table


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("--import", dest="source", type=Path, metavar="FILE", help="marks to enter")
    parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="default: print them")
    add_course(parser)


def run(args: Namespace) -> None:
    course = open_course(args)
    if args.source:
        changed = table.load(course, args.assignment, args.source)
        print(f"{args.assignment}: {counted(changed, 'row')} changed a mark or a comment.")
    if args.output and str(args.output) != "-":
        files.write(args.output, table.dumps(course, args.assignment))
        print(f"Wrote {args.output}")
    elif args.output or not args.source:
        sys.stdout.flush()
        sys.stdout.buffer.write(table.dumps(course, args.assignment).encode())
