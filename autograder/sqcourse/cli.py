"""The `sqcourse` command. Each subcommand is a module with `arguments(parser)` and `run(args)`."""

from __future__ import annotations

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sqcourse.course import CourseError
from sqkit.checking.console import spell_out

COMMANDS = {
    "demo": "make a whole course with a sample class, graded, with feedback",
    "init": "start a course folder",
    "new": "start an assignment of your own, or copy one to edit",
    "build": "write source/ and release/, and register them in the gradebook",
    "audit": "run the known right and wrong answers under this course's seed and settings",
    "roster": "add a class list to the course",
    "collect": "file an LMS download, or a folder of student folders, under submitted/",
    "grade": "grade every submission that is new or has changed",
    "score": "run the hidden checks on .ipynb or .py files; needs no course",
    "mark": "serve the marking desk, with a link for each marker",
    "marks": "write or import the proofs' marks as CSV",
    "feedback": "write each student's feedback page",
    "report": "write the instructor's page on how the class did",
    "similar": "write the staff's page of evidence of copying",
    "quiz": "print a paper on each student's own code, with its key, or import its marks",
    "export": "write the marks as a plain CSV, or into an LMS's sheet",
    "solutions": "write a page of model code and proofs for students",
    "student": "one student's term: each total, step by step, and each change",
    "status": "what is left to do, and the command for it",
    "gradescope": "build the autograder zip for Gradescope",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. Returns 0 on success and 1 on an error that the message explains."""
    argv = sys.argv[1:] if argv is None else argv
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the arrays are small
    spell_out()
    parser = argparse.ArgumentParser(
        prog="sqcourse", description="An autograded SQ-learning course."
    )
    parser.add_argument("--version", action="version", version=version("sqcourse"))
    folder: dict[str, Any] = {"type": Path, "metavar": "DIR", "help": "default: this folder"}
    parser.add_argument("--course", **folder)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if name not in ("demo", "init"):
            command.add_argument("--course", default=argparse.SUPPRESS, **folder)
        if name in argv:  # importing every command would slow each of them
            module = importlib.import_module(f"sqcourse.commands.{name}")
            module.arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    try:
        with ExitStack() as args.cleanup:
            return int(args.run(args) or 0)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (CourseError, OSError) as problem:
        print(f"sqcourse: {problem}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("sqcourse: interrupted. Run the same command again to finish.", file=sys.stderr)
        return 130
