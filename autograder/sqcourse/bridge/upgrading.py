"""Gives a course its ledger: an empty one, or one with all that an older release had stored."""

from __future__ import annotations

from pathlib import Path

from sqcourse.bridge import gradebook
from sqcourse.course import Course, CourseError, files
from sqcourse.course.errors import FileError
from sqcourse.course.rules import BEST, Rules
from sqcourse.ledger import backups, course_rules, hand_ins
from sqcourse.ledger.database import Ledger
from sqcourse.ledger.upgrade import course as old_course
from sqcourse.ledger.upgrade import folder
from sqcourse.ledger.upgrade.work import Conversion
from sqcourse.policy.results import Results

_UNFINISHED = ".upgrading"


def require_no_loss(root: Path) -> None:
    """A course that has no ledger may never have had one."""
    if (root / backups.LEDGER).exists():
        is_lost = not backups.is_sound(root / backups.LEDGER)
    else:
        has_files = any(root.glob("files/??/*")) and not (root / _UNFINISHED).exists()
        is_lost = has_files or bool(backups.copies(root)) or gradebook.has_had_a_ledger(root)
    if is_lost:
        raise backups.loss(root)


def ensure_ledger(course: Course) -> list[str]:
    """Returns what the instructor should know. `course.db` appears whole, as the last change."""
    root, notes = course.root, list[str]()
    require_no_loss(root)
    if (root / backups.LEDGER).exists() and not (root / _UNFINISHED).exists():
        return notes
    with course.writing():
        if not (root / backups.LEDGER).exists():
            notes = _upgrade(course)
        if (root / _UNFINISHED).exists():
            folder.tidy(root)
            (root / _UNFINISHED).unlink()
    return notes


def _upgrade(course: Course) -> list[str]:
    root, ledger, notes = course.root, Ledger.draft(course.root), []
    root.chmod(files.PRIVATE_FOLDER)
    if (root / gradebook.FILE).exists():
        (root / _UNFINISHED).touch()
        folder.back_up(root)
        notes.append(f"The course is upgraded to course.db. Its old files are in {folder.BACKUP}/.")
        with ledger.step("upgrade"):
            notes += _convert(course, ledger)
        with gradebook.opened(root):  # from now on it notes the formgrader's edits
            (root / gradebook.FILE).chmod(files.PRIVATE_FILE)
    elif (root / "results").exists():
        raise CourseError(
            f"{gradebook.FILE} is missing, and it has this course's marks by hand. Restore it, so "
            "that the course can be upgraded. If it is lost, move results/ away."
        )
    ledger.commit_draft()
    ledger.close()
    return notes


def _convert(course: Course, ledger: Ledger) -> list[str]:
    root, conversions = course.root, []
    old_course.history(root, ledger)
    old_course.people(root, ledger)
    old_course.desk(root, ledger)
    old_course.exports(root, ledger)
    stored = {
        path.name
        for top in ("results", "intake")
        for path in root.glob(f"{top}/[!.]*")
        if path.is_dir()
    }
    built = {name for name in course.settings.schedules if gradebook.is_listed(root, name)}
    for name in sorted(stored | built):
        rules = _rules(course, ledger, name)
        conversions.append(Conversion(course, ledger, name, rules))
        conversions[-1].run()
        old_course.release(root, ledger, name, rules.edition if rules else "")
    results = Results(ledger, course.settings.in_order_of_due_date)
    return [note for each in conversions if each.rules for note in _compare(each, ledger, results)]


def _rules(course: Course, ledger: Ledger, name: str) -> Rules | None:
    if name not in course.settings.schedules:
        return None
    try:
        course.assignment(name)
    except FileError:  # half written: its marks are kept, and count once it is graded again
        return None
    rules = course_rules.of(course, ledger, name)
    ledger.put(rules, name)
    return rules


def _compare(old: Conversion, ledger: Ledger, results: Results) -> list[str]:
    """Every cell must score the same. A total then moves only as the changelog says."""
    name, notes = old.name, []
    for result in results.everyone(name):
        if result.holder != result.student.id:
            continue
        for attempt in result.attempts:
            was = old.scores.get((attempt.student, attempt.number), {})
            now = {cell: grade.score for cell, grade in attempt.grades.items()}
            if moved := [cell for cell in was if abs(now.get(cell, 0) - was[cell]) > 1e-5]:
                raise CourseError(
                    f"The upgrade would change the mark of {attempt.student} for {moved[0]} in "
                    f"{name}, so nothing was changed. Enter that mark again with the old release."
                )
            if attempt.student != result.holder and result.rules.keep == BEST:
                hand_ins.withdraw(ledger, name, attempt.student, attempt.number)
                notes.append(
                    f"{name}: an earlier hand-in of {attempt.student} did not count for their "
                    "group, and still does not."
                )
        latest = result.attempts[-1].grades.values() if result.attempts else []
        if outdated := [grade.cell.id for grade in latest if grade.mark.outdated]:
            notes.append(
                f"{name}: {result.label} changed their work after {', '.join(outdated)} was "
                "marked. That mark still counts, until you confirm it or change it."
            )
    return notes
