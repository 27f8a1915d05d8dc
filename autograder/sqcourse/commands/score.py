"""`sqcourse score`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqcourse.commands import add_engine, open_term, unprotected_notice
from sqcourse.course import catalogue
from sqcourse.grading.loose_files import score_path
from sqcourse.isolation.judging import Grading
from sqcourse.ledger.facts import Release
from sqcourse.ledger.verdicts import GRADED, Verdict
from sqkit.checking.text import by_task, report

DEFAULT_SEED = "no course"

_CHECK_FIELDS = ("name", "passed", "message", "label", "kind", "mistake", "remark")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, or one student's folder")
    parser.add_argument("--json", action="store_true", help="one line of JSON a file")
    parser.add_argument("--seed", help="in place of the course's seed")
    parser.add_argument(
        "--allow-unprotected", action="store_true", help="run the work even with no sandbox"
    )
    add_engine(parser)


def _grading(args: Namespace) -> Grading:
    """In a course folder, its seed, points and limits apply."""
    term = open_term(args) if args.course or Path("course.toml").exists() else None
    if term and args.assignment in term.course.settings.schedules:
        release = term.ledger.get(Release, args.assignment) or Release()
        grading = Grading.in_course(term.course, args.assignment, released=release.wording)
    else:
        assignment = catalogue.load(args.assignment, term.root if term else None)
        grading = Grading.of(assignment, DEFAULT_SEED)
    is_allowed = args.allow_unprotected or (term and term.course.settings.allow_unprotected)
    seed, engine = args.seed or grading.seed, args.engine or grading.engine
    return replace(grading, seed=seed, engine=engine, needs_sandbox=not is_allowed)


def summary(verdict: Verdict, most: float) -> dict[str, Any]:
    """The fields of `--json`."""
    tasks = {}
    for task, checks in by_task(verdict.checks).items():
        shown = [
            {key: getattr(check, key) for key in _CHECK_FIELDS} | _out_of(check.score, check.points)
            for check in checks
        ]
        scores = sum(check.score for check in checks), sum(check.points for check in checks)
        tasks[task] = _out_of(*scores) | {"checks": shown}
    found = {"status": verdict.status, **_out_of(verdict.score, most), "tasks": tasks}
    if verdict.status != GRADED:
        found["message"] = verdict.message
    return found | {
        "notes": verdict.notes,
        "review": verdict.doubts(),
        "unprotected": verdict.unprotected,
    }


def _out_of(score: float | None, most: float) -> dict[str, Any]:
    def plain(points: float) -> float:
        return int(points) if points == int(points) else points

    return {
        "score": None if score is None else plain(round(score, 6)),
        "max_score": plain(round(most, 6)),
    }


def run(args: Namespace) -> None:
    grading, paths = _grading(args), [Path(file) for file in args.files]
    grading.require_sandbox()
    most = sum(check.points for check in grading.assignment.hidden)
    gaps: list[str] = []
    for file, path in zip(args.files, paths, strict=True):
        verdict = score_path(path, paths, grading)
        gaps += verdict.unprotected
        if args.json:
            print(
                json.dumps({"file": file, **summary(verdict, most), "engine": grading.engine}),
                flush=True,
            )
        elif verdict.status == GRADED:
            lines = [f"{file}   {verdict.score:g}/{most:g}", *verdict.notes, report(verdict.checks)]
            lines += [f"To review: {doubt}" for doubt in verdict.doubts()]
            print("\n".join(lines) + "\n", flush=True)
        else:
            print(f"{file}   not graded ({verdict.status})\n{verdict.message}\n", flush=True)
    if gaps:
        print(unprotected_notice(gaps), file=sys.stderr)
