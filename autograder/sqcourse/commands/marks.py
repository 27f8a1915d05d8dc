"""`sqcourse marks`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqcourse.commands import open_term
from sqcourse.course import files
from sqcourse.course.phrases import counted, listing
from sqcourse.marking import table


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("--import", dest="source", type=Path, metavar="FILE", help="marks to enter")
    parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="default: print them")


def run(args: Namespace) -> None:
    term = open_term(args)
    if args.source:
        done = table.load(term, args.assignment, args.source)
        print(f"{args.assignment}: {counted(done.changed, 'row')} changed a mark or a comment.")
        notices = {
            "The work has changed since this file was written. The mark went to the text that was "
            "read, and not to the latest": done.replaced,
            "The points have changed since, so the score keeps its share": done.rescaled,
        }
        print(listing(notices), end="")
    if args.output and str(args.output) != "-":
        files.write(args.output, table.dumps(term, args.assignment))
        print(f"Wrote {args.output}")
    elif args.output or not args.source:
        sys.stdout.flush()
        sys.stdout.buffer.write(table.dumps(term, args.assignment).encode())
