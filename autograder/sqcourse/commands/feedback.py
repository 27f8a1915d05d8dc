"""`sqcourse feedback`."""

from argparse import ArgumentParser, Namespace

from sqcourse.authoring.templating import counted
from sqcourse.commands import add_course, open_course
from sqcourse.course import Course, exchange
from sqcourse.pages import feedback


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")
    add_course(parser)


def _has_begun(course: Course, name: str) -> bool:
    return bool(course.submitters(name)) or any(course.root.glob(f"feedback/*/{name}"))


def run(args: Namespace) -> None:
    course = open_course(args)
    names = [course.assignment(name).name for name in args.assignments]
    begun = [name for name in course.settings.schedules if _has_begun(course, name)]
    results = {name: feedback.write(course, name) for name in names or begun}
    shown = {n: w for n, w in results.items() if names or w.pages or w.without_page}
    for name, written in shown.items():
        print(f"{name}: {counted(len(written.pages), 'page')}, at feedback/ID/{name}/{name}.html.")
        if waiting := sum(bool(each.unmarked) for each in written.pages):
            print(f"  {waiting} with work still to mark by hand. Run this again once it is marked.")
        for each in written.without_page:
            print(f"  {each.student.id}: no page ({each.status.replace('_', ' ')}). {each.message}")
        for obstacle, students in written.undeliverable.items():
            if obstacle == exchange.FROM_LMS:
                print(f"  {counted(len(students), 'submission')} {obstacle}.")
            else:
                print(f"  This work {obstacle}. Send it another way: {', '.join(students)}")
    if not shown:
        print("Nothing has been handed in, so there are no pages.")
