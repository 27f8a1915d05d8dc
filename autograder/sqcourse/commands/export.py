"""`sqcourse export`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from sqcourse.bridge.term import Term
from sqcourse.commands import open_term
from sqcourse.course import CourseError, files
from sqcourse.course.phrases import listing
from sqcourse.export import plain, summary
from sqcourse.export.uploads import Filler
from sqcourse.ledger.facts import QuizMark, Release
from sqcourse.lms import CANVAS, LMS, PLAIN, SYSTEMS, rosters

_SHEETS = {name: f"{lms.sheet} ({lms.sheet_menu})" for name, lms in sorted(SYSTEMS.items())}


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all that have submissions")
    add("--format", choices=("csv", *_SHEETS), help="default: the sheet's, or else csv")
    add("--sheet", type=Path, metavar="FILE", help="the sheet that you downloaded, to fill in")
    add("--output", "-o", type=Path, metavar="FILE", help="default: under exports/; - to print")
    add("--feedback", type=Path, metavar="ZIP", help="also zip the feedback pages for the LMS")
    add("--column", metavar="NAME", help="the sheet's column to fill, if its name does not say")
    add("--scale", action=BooleanOptionalAction, help="convert marks to the sheet's maximum")
    add("--partial", action="store_true", help="also post totals that wait for a proof's mark")
    add("--quiz", action="store_true", help="post the quiz's marks, in a column of their own")
    add("--overwrite", action="store_true", help="replace marks that were entered in the LMS")


def run(args: Namespace) -> int:
    term = open_term(args)
    built = [name for name in term.course.settings.schedules if term.ledger.get(Release, name)]
    names = list(dict.fromkeys(args.assignments)) or term.begun() or built
    if args.quiz and args.feedback:
        raise CourseError("A quiz has no feedback pages. Leave out --feedback, or --quiz.")
    if args.quiz and not args.assignments:
        names = [name for name in names if term.ledger.table(QuizMark, name)] or names
    with term.course.writing():
        filler = _filler(term, args)
        lms = filler.lms if filler else PLAIN
        if len(names) != 1 and (
            (filler and filler.lms.has_participants) or args.feedback or args.column
        ):
            raise CourseError(f"This export is for one assignment. Name one of {', '.join(names)}.")
        stem = names[0] if len(names) == 1 else "grades"
        posts_quiz = bool(filler and args.quiz)
        stem += "-quiz" if posts_quiz else ""
        file = f"{stem}-{lms.name}.csv" if filler else f"{stem}.csv"
        output = args.output or term.root / "exports" / file
        _require_distinct(args.sheet, output, args.feedback)
        rows = [plain.row(name, each) for name in names for each in term.everyone(name)]
        text = statuses = plain.dumps(rows, (*plain.COLUMNS, "note", *plain.LAST_COLUMNS))
        report = "".join(summary.of_marks(name, term.everyone(name)) for name in names)
        report += "".join(f"Note: {each}\n" for name in names for each in term.notices(name))
        issued = {name: summary.issued(term.everyone(name)) for name in names}
        if posts_quiz:  # no total goes out
            report, issued = "", {}
        written: dict[Path, str | bytes] = {}
        if filler:
            for name in names:
                filler.fill(name)
            text, report = filler.text(), report + filler.summary()
            # An LMS would take a column of statuses for marks, so they go in a file of their own.
            written[term.root / "exports" / f"{stem}-status.csv"] = statuses
        if args.feedback:
            from sqcourse.export import returns  # only this needs the page builders

            prefixes = filler.prefixes if filler else {}
            partial = args.partial or not filler
            written[args.feedback], left_out = returns.feedback_zip(
                term, stem, lms, prefixes, partial
            )
            report += listing(left_out)
        printing = str(output) == "-"
        written = written if printing else {output: text} | written
        with term.ledger.step("export"):
            for path, content in written.items():
                files.write(path, content)
            if filler:
                filler.remember()
            for name, what in issued.items():
                term.ledger.put(what, name, "", "export")
    if printing:
        sys.stdout.buffer.write(text.encode())
    report += "".join(f"Wrote {path}\n" for path in written)
    report += f"{filler.lms.how_to_upload}\n" if filler else ""
    print(report, end="", file=sys.stderr if printing else sys.stdout)
    return 0


def _filler(term: Term, args: Namespace) -> Filler | None:
    if args.sheet:
        roster = rosters.read(args.sheet)
        if args.format == "csv":
            raise CourseError("--format csv fills in no sheet. Leave out --format, or --sheet.")
    elif args.format == CANVAS.name:
        known = term.ledger.students().values()
        sheet = CANVAS.new_sheet(
            {k.keys[CANVAS.name]: k.spelling for k in known if CANVAS.name in k.keys}
        )
        roster = rosters.Roster(CANVAS, sheet, list(CANVAS.people(sheet, None)))
    elif args.format in SYSTEMS:
        own = f"{args.format.title()} takes back only its own sheet."
        raise CourseError(f"{own} Pass --sheet with {_SHEETS[args.format]}.")
    else:
        return None
    if not isinstance(roster.lms, LMS) or args.format not in (None, roster.lms.name):
        wanted = _SHEETS.get(args.format) or " or ".join(_SHEETS.values())
        raise CourseError(f"{args.sheet.name} is not {wanted}.")
    return Filler(
        term, roster.lms, roster, args.scale, args.overwrite, args.column, args.partial, args.quiz
    )


def _require_distinct(*paths: Path | None) -> None:
    given = [path.resolve() for path in paths if path]
    if len(set(given)) < len(given):
        raise CourseError("--sheet, --output and --feedback must be different files.")
    if folders := [path for path in given if path.is_dir()]:
        raise CourseError(f"{folders[0]} is a folder. Name a file.")
