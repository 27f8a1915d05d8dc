"""`sqcourse similar`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqcourse.commands import open_term
from sqcourse.course.phrases import counted
from sqcourse.similarity import authors, page
from sqcourse.similarity.weighing import Scales


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        type=Path,
        metavar="FOLDER",
        help="an earlier term's course folder, or a folder of its submissions; repeatable",
    )
    parser.add_argument("--json", action="store_true", help="print one line for each pair")


def run(args: Namespace) -> None:
    term = open_term(args)
    cohort = authors.read(term, args.assignment, args.also)
    scales = Scales(cohort)
    findings = scales.findings()
    students = page.standings(scales, findings)
    path = page.write(term.course, scales, findings, students)
    lines = [f"Skipped {note}" for note in cohort.skipped]
    if args.json:
        for each in findings:
            pair = {"a": each.a.id, "b": each.b.id, "flagged": each.flagged}
            parts = [match.part for match in each.matches]
            print(json.dumps(pair | {"parts": parts, "strength": round(each.strength, 2)}))
    else:
        clusters = page.clusters_of(scales, findings)
        found = counted(len(clusters), "cluster") if clusters else "nothing"
        lines.append(f"Compared {counted(cohort.students, 'submission')}, and flagged {found}.")
        lines += [f"  {', '.join(author.id for author in each.members)}" for each in clusters]
        if short := sum(each.kind == page.TOO_SHORT for each in students):
            lines.append(
                f"The work of {counted(short, 'other student')} is too short or too plain to tell."
            )
    lines.append(f"Wrote {path}. It is evidence for a person to read, and changes no mark.")
    print("\n".join(lines), file=sys.stderr if args.json else sys.stdout)
