"""`sqcourse quiz`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqcourse.bridge.term import Term, opened
from sqcourse.building import page
from sqcourse.commands import add_jobs, open_term, positive
from sqcourse.course import CourseError, files
from sqcourse.course.phrases import counted, listing
from sqcourse.marking import quiz_table
from sqcourse.quizzing import sittings
from sqcourse.quizzing.papers import MAX_QUESTIONS
from sqcourse.quizzing.sittings import Sat


def arguments(parser: ArgumentParser) -> None:
    add, counts = parser.add_argument, range(1, MAX_QUESTIONS + 1)
    add("assignment", metavar="ASSIGNMENT")
    add("--questions", type=int, choices=counts, metavar="N", help="from 1 to 6 (default: 4)")
    add("--sitting", type=positive, metavar="N", help="a new number sets new papers (default: 1)")
    add("--pdf", action="store_true", help="also print the papers and the key, with Chromium")
    add("--json", action="store_true", help="print one line for each student")
    add("--import", dest="source", type=Path, metavar="FILE", help="marks to enter")
    add_jobs(parser)


def run(args: Namespace) -> None:
    term, name = open_term(args), args.assignment
    if args.source:
        if args.questions or args.pdf or args.json:
            raise CourseError("--import sets no papers. Leave out --questions, --pdf and --json.")
        _import(term, name, args.source, args.sitting)
        return
    if args.pdf:
        page.browser()
    everyone, paths = make(term, name, args.sitting or 1, args.questions, args.jobs)
    for html in paths[:2] if args.pdf else ():
        page.print_pdf(html, html.with_suffix(".pdf"))
        paths.append(html.with_suffix(".pdf"))
    for each in everyone if args.json else ():
        print(json.dumps(_as_json(each)))
    stand_ins = [f"{each.student.id}: {each.paper.note}." for each in everyone if each.paper.note]
    report = f"{name}: {counted(len(everyone), 'paper')} for sitting {args.sitting or 1}.\n"
    report += listing({"A printed program stands in for their code": stand_ins})
    report += "".join(f"Wrote {path}\n" for path in paths)
    report += f"Print on both sides. Enter the marks with `sqcourse quiz {name} --import FILE`."
    print(report, file=sys.stderr if args.json else sys.stdout)


def make(
    term: Term, name: str, sitting: int = 1, count: int | None = None, jobs: int | None = None
) -> tuple[list[Sat], list[Path]]:
    table = sittings.folder(term, name) / "marks.csv"
    term.rules(name)
    _require_imported(term, name, table)
    with term.course.writing():
        sittings.set_papers(term, name, sitting, count, jobs)
        everyone = sittings.of(term, name, sitting)
        paths = sittings.write(term, name, sitting, everyone)
        for html in paths:
            html.with_suffix(".pdf").unlink(missing_ok=True)  # it may be another sitting's
        students = [each.student.id for each in everyone]
        files.write(table, quiz_table.dumps(term, name, sitting, students))
    return everyone, [*paths, table]


def _require_imported(term: Term, name: str, table: Path) -> None:
    """`marks.csv` is about to be written again, and marks may have been typed into it."""
    if not table.is_file():
        return
    with opened(term.root, dry_run=True) as trial:
        try:
            is_safe = not quiz_table.load(trial, name, table)
        except CourseError:
            is_safe = False
    if not is_safe:
        raise CourseError(
            f"{table} has entries that are not imported. Import it with --import, or move it."
        )


def _import(term: Term, name: str, source: Path, sitting: int | None) -> None:
    term.rules(name)
    changed = quiz_table.load(term, name, source, sitting)
    print(f"{name}: {counted(changed, 'row')} changed a mark.")
    partial = [r.student.id for r in term.everyone(name) if r.quiz and r.quiz.is_partial]
    print(listing({"Some questions have no mark yet; enter 0 for no answer": partial}), end="")


def _as_json(sat: Sat) -> dict[str, object]:
    questions = [
        {
            **{"name": name, "task": side.task, "kind": asked.kind, "text": asked.text},
            **{"key": asked.key, "points": asked.points, "working": asked.working},
            **{"brief": side.brief, "code": side.lines, "box": asked.box},
        }
        for name, (side, asked) in sat.paper.questions.items()
    ]
    return {"student": sat.student.id, "questions": questions}
