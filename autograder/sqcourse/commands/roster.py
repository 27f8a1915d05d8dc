"""`sqcourse roster`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqcourse.commands import open_term
from sqcourse.course.phrases import listing
from sqcourse.intake.register import Register
from sqcourse.lms import rosters
from sqcourse.lms.people import ID


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a CSV, or an LMS's grade sheet")


def run(args: Namespace) -> int:
    term, roster = open_term(args), rosters.read(args.file)
    people = rosters.distinct(roster)
    with term.course.writing(), term.ledger.step("roster"):
        register = Register(term.ledger)
        matches = register.enrol(people, is_list=True)
        register.save()
    new, pairs = sum(match.is_new for match in matches), list(zip(people, matches, strict=True))
    print(f"Read {roster.lms.sheet}: {len(people)} students, {new} new.")
    renamed = [
        f"{p.wanted} as {m.student}" for p, m in pairs if p.keys.get(ID, m.student) != m.student
    ]
    notices = {
        "Filed under another id": renamed,
        "Matched by name alone": [f"{p.name} as {m.student}" for p, m in pairs if m.by_name],
        "In the course but not on this list, and kept": sorted(
            register.known.keys() - {match.student for match in matches}
        ),
    }
    print(listing(notices), end="")
    return 0
