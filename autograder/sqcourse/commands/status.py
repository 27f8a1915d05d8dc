"""`sqcourse status`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import datetime, timezone

from sqcourse.bridge.term import Term
from sqcourse.commands import open_term
from sqcourse.course import CourseError
from sqcourse.course.phrases import counted, tally
from sqcourse.export import summary
from sqcourse.ledger.facts import Issued, Release
from sqcourse.ledger.verdicts import GRADED, GRADER_ERROR
from sqcourse.pages import feedback
from sqcourse.policy.attempts import NOT_GRADED
from sqcourse.policy.results import Result


def arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(args: Namespace) -> int:
    term, faults = open_term(args), 0
    for name in term.results.order:
        try:
            lines, command = _left(term, name)
        except CourseError as problem:
            lines, command, faults = [str(problem)], "mend that, and run sqcourse status", 1
        lines.append(f"Next: {command}" if command else "Nothing is left.")
        print(f"{name}: " + "\n  ".join(lines))
    return faults


def _left(term: Term, name: str) -> tuple[list[str], str]:
    """How things stand, and the next command."""
    release, settings = term.ledger.get(Release, name), term.course.settings
    if not (release and (term.root / "release" / name / f"{name}.ipynb").is_file()):
        return ["not built, or its release is gone."], f"sqcourse build {name}"
    if release.edition != settings.rules(name).edition:
        return ["not built with its present tasks and points."], f"sqcourse build {name}"
    if not term.ledger.submitters(name):
        line, due = "built, and nothing is collected.", settings.schedules[name].due
        if due and due > datetime.now(timezone.utc):
            line += f" It is due on {due.astimezone(settings.zone):%d %b %Y}."
        return [line], f"sqcourse collect {name} DOWNLOAD.zip"
    everyone = term.everyone(name)
    lines = [f"{tally(each.status for each in everyone)}.", *term.notices(name)]
    if unmarked := len({(each.holder, grade.key) for each in everyone for grade in each.to_mark}):
        lines.append(f"{counted(unmarked, 'answer')} to mark.")
    if doubted := len({each.holder for each in everyone if each.review}):
        lines.append(f"{counted(doubted, 'case')} to review.")
    exported, uploaded = (term.ledger.get(Issued, name, "", key) for key in ("export", "upload"))
    if moved := summary.moved(everyone, uploaded or exported or Issued()):
        lines.append(f"Totals that have moved since they were exported: {', '.join(moved)}.")
    if any(_needs_grading(term, name, each) for each in everyone):
        return lines, f"sqcourse grade {name}"
    if untimed := [e for e in everyone if e.counted and e.counted.hand_in.unclear_time]:
        return [*lines, untimed[0].message], "mend that, and run sqcourse status"
    if unmarked or doubted:
        return lines, "sqcourse mark"
    if not feedback.is_current(term, name):
        return [*lines, "The feedback is not up to date."], f"sqcourse feedback {name}"
    if moved and uploaded:
        return lines, f"sqcourse export {name} --sheet SHEET.csv"
    if exported != summary.issued(everyone):
        return [*lines, "The export is not up to date."], f"sqcourse export {name}"
    return lines, ""


def _needs_grading(term: Term, name: str, result: Result) -> bool:
    if not result.counted or result.counted.hand_in.unclear_time:
        return False
    notebook = term.course.folder("autograded", result.holder, name) / f"{name}.ipynb"
    is_lost = result.attempts[-1].status == GRADED and not notebook.is_file()
    return is_lost or result.status in (NOT_GRADED, GRADER_ERROR)
