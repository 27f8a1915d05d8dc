"""One module a subcommand, and the options that they share."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path

from sqcourse.bridge.term import Term
from sqcourse.course.settings import ENGINES


def open_term(args: Namespace, dry_run: bool = False) -> Term:
    """`cli.main` closes it, whether or not the command succeeds."""
    term = Term(args.course or Path(), dry_run)
    args.cleanup.callback(term.close)
    return term


def add_engine(parser: ArgumentParser) -> None:
    parser.add_argument("--engine", choices=ENGINES, help="in place of the course's engine")


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=positive, metavar="N", help="processes (default: all cores)")


def positive(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise ArgumentTypeError("must be a whole number from 1 to 1024")
    return int(text)


def unprotected_notice(gaps: Iterable[str]) -> str:
    """Says plainly what a submission could have done. Empty if the sandbox was whole."""
    lines = [f"  - {gap}" for gap in dict.fromkeys(gaps)]
    return "\n".join(["Not protected while grading:", *lines]) if lines else ""
