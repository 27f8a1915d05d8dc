"""`sqcourse build`."""

from argparse import ArgumentParser, Namespace

from sqcourse.building import page, release
from sqcourse.commands import open_term
from sqcourse.course import CourseError
from sqcourse.isolation.judging import Grading
from sqcourse.quizzing.vetting import require_sound_questions


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")
    parser.add_argument("--pdf", action="store_true", help="also print handout.pdf, with Chromium")


def _note(text: str) -> None:
    print(f"Note: {text}", flush=True)


def run(args: Namespace) -> None:
    term = open_term(args)
    course = term.course
    assignments = [
        course.assignment(name) for name in args.assignments or course.settings.schedules
    ]
    if not assignments:
        raise CourseError(
            "course.toml lists no assignment. Add a section such as [assignments.pac]."
        )
    if args.pdf:
        page.browser()
    for assignment in assignments:
        require_sound_questions(Grading.in_course(course, assignment.name))
        folder = release.build(term, assignment.name, args.pdf, _note)
        passing = "The model and sqref pass" if assignment.reference() else "The model passes"
        print(
            f"Built {folder.relative_to(course.root)}: {assignment.max_autograded:g} points for "
            f"code, of {assignment.max_score:g}. {passing}; the stubs do not.",
            flush=True,
        )
