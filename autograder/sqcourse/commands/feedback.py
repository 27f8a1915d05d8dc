"""`sqcourse feedback`."""

from argparse import ArgumentParser, Namespace

from sqcourse.bridge.term import Term
from sqcourse.commands import open_term
from sqcourse.course.phrases import counted
from sqcourse.ledger.verdicts import GRADED, UNREADABLE
from sqcourse.pages import feedback
from sqcourse.policy.attempts import EXCUSED, MISSING


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")


def run(args: Namespace) -> None:
    term = open_term(args)
    names = [term.course.assignment(name).name for name in args.assignments] or term.begun()
    for name in term.course.settings.schedules:
        if name in names:
            _write(term, name)
        elif not args.assignments and any(term.root.glob(f"feedback/*/{name}")):
            feedback.write(term, name)  # all its work was withdrawn, so its pages go
    if not names:
        print("Nothing has been handed in, so there are no pages.")


def _write(term: Term, name: str) -> None:
    written, obstacles = feedback.write(term, name), dict[str, list[str]]()
    print(f"{name}: {counted(len(written), 'page')}, at feedback/ID/{name}/{name}.html.")
    if waiting := sum(bool(each.unmarked) for each in written):
        print(f"  {waiting} with work still to mark by hand. Run this again once it is marked.")
    for each in term.everyone(name):
        if each.status not in (GRADED, UNREADABLE, MISSING, EXCUSED):
            print(f"  {each.student.id}: no page ({each.status.replace('_', ' ')}). {each.message}")
    for each in written:
        obstacles.setdefault(feedback.obstacle(term, name, each), []).append(each.student.id)
    for obstacle, students in obstacles.items():
        if obstacle == feedback.FROM_LMS:
            print(f"  {counted(len(students), 'submission')} {obstacle}.")
        elif obstacle:
            print(f"  This work {obstacle}. Send it another way: {', '.join(students)}")
