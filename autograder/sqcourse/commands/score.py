"""`sqcourse score`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from sqcourse.commands import add_course, add_engine, course_folder, open_course, unprotected_notice
from sqcourse.course import catalogue
from sqcourse.course.records import GRADED
from sqcourse.grading.loose_files import score_path
from sqcourse.isolation.judging import Grading
from sqkit.checking.text import report

DEFAULT_SEED = "no course"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, or one student's folder")
    parser.add_argument("--json", action="store_true", help="one line of JSON a file")
    parser.add_argument("--seed", help="in place of the course's seed")
    add_engine(parser)
    add_course(parser)


def _grading(args: Namespace) -> Grading:
    """In a course folder, its seed, points and limits apply."""
    course = open_course(args) if course_folder(args) or Path("course.toml").exists() else None
    if course and args.assignment in course.settings.schedules:
        grading = Grading.in_course(course, args.assignment)
    else:
        grading = Grading.of(
            catalogue.load(args.assignment, course.root if course else None), DEFAULT_SEED
        )
    return replace(grading, seed=args.seed or grading.seed, engine=args.engine or grading.engine)


def run(args: Namespace) -> None:
    grading, paths = _grading(args), [Path(file) for file in args.files]
    most = sum(check.points for check in grading.assignment.hidden)
    gaps: list[str] = []
    for file, path in zip(args.files, paths, strict=True):
        record = score_path(path, paths, grading)
        gaps += record.unprotected
        if args.json:
            print(json.dumps({"file": file, **record.summary(most)}), flush=True)
        elif record.status == GRADED:
            lines = [f"{file}   {record.score:g}/{most:g}", *record.notes, report(record.checks)]
            lines += [f"To review: {doubt}" for doubt in record.doubts()]
            print("\n".join(lines) + "\n", flush=True)
        else:
            print(f"{file}   not graded ({record.status})\n{record.message}\n", flush=True)
    if gaps:
        print(unprotected_notice(gaps), file=sys.stderr)
