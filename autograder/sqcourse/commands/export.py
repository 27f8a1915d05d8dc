"""`sqcourse export`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from sqcourse.commands import add_course, open_course
from sqcourse.course import Course, CourseError, files, gradebook, journal, review
from sqcourse.export import plain, returns, summary
from sqcourse.export.uploads import Filler
from sqcourse.intake.register import Register
from sqcourse.intake.summary import listing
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
    add("--overwrite", action="store_true", help="replace marks that were entered in the LMS")
    add_course(parser)


def run(args: Namespace) -> int:
    course = open_course(args)
    names = list(dict.fromkeys(args.assignments)) or _default_assignments(course)
    with course.writing():
        filler = _filler(course, args)
        lms = filler.lms if filler else PLAIN
        if len(names) != 1 and (
            (filler and filler.lms.has_participants) or args.feedback or args.column
        ):
            raise CourseError(f"This export is for one assignment. Name one of {', '.join(names)}.")
        stem = names[0] if len(names) == 1 else "grades"
        output = (
            args.output or course.root / "exports" / f"{stem}{f'-{lms.name}' * bool(filler)}.csv"
        )
        _require_distinct(args.sheet, output, args.feedback)
        everyone = {name: journal.settle(course, name) for name in names}
        rows = [plain.row(course, name, each) for name in names for each in everyone[name]]
        text = statuses = plain.dumps(rows, (*plain.COLUMNS, "note", "review"))
        report = "".join(summary.of_marks(name, everyone[name]) for name in names)
        report += "".join(f"Note: {each}\n" for n in names for each in review.notices(course, n))
        written: dict[Path, str | bytes] = {}
        if filler:
            for name in names:
                filler.fill(name, everyone[name])
            text, report = filler.text(), report + filler.summary()
            # An LMS would take a column of statuses for marks, so they go in a file of their own.
            written[course.root / "exports" / f"{stem}-status.csv"] = statuses
        if args.feedback:
            prefixes = filler.prefixes if filler else {}
            written[args.feedback], left_out = returns.feedback_zip(
                course, stem, everyone[stem], lms, prefixes
            )
            report += listing(left_out)
        printing = str(output) == "-"
        written = written if printing else {output: text} | written
        for path, content in written.items():
            files.write(path, content)
        if filler:
            filler.remember()
        for name in names:
            journal.note(course, name, journal.EXPORT)
    if printing:
        sys.stdout.buffer.write(text.encode())
    report += "".join(f"Wrote {path}\n" for path in written)
    report += f"{filler.lms.how_to_upload}\n" if filler else ""
    print(report, end="", file=sys.stderr if printing else sys.stdout)
    return 0


def _default_assignments(course: Course) -> list[str]:
    with gradebook.opened(course.root) as book:
        built = [name for name in course.settings.schedules if book.points(name)]
    return [name for name in course.settings.schedules if course.submitters(name)] or built


def _filler(course: Course, args: Namespace) -> Filler | None:
    if args.sheet:
        roster = rosters.read(args.sheet)
        if args.format == "csv":
            raise CourseError("--format csv fills in no sheet. Leave out --format, or --sheet.")
    elif args.format == CANVAS.name:
        known = Register(course).known.values()
        sheet = CANVAS.new_sheet(
            {k.keys[CANVAS.name]: k.name for k in known if CANVAS.name in k.keys}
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
    return Filler(course, roster.lms, roster, args.scale, args.overwrite, args.column)


def _require_distinct(*paths: Path | None) -> None:
    given = [path.resolve() for path in paths if path]
    if len(set(given)) < len(given):
        raise CourseError("--sheet, --output and --feedback must be different files.")
    for path in filter(Path.is_dir, given):
        raise CourseError(f"{path} is a folder. Name a file.")
