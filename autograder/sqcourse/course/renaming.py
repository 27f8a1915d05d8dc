"""Gives one assignment's work and marks to another id, as when an LMS reveals whose they are."""

from __future__ import annotations

from sqcourse.course import desk, files, hand_ins
from sqcourse.course.folder import Course
from sqcourse.course.gradebook import Student


def reassign(course: Course, name: str, old: str, new: str) -> bool:
    """False, with nothing changed, if both have marks by hand.

    The receipt moves last, so running a cut command again finishes the job.
    """
    with desk.opened(course.root, writing=True) as opened:
        book, entries = opened.book, opened.book.entries(name)
        if old in entries:
            theirs = entries.get(new)
            if theirs and (theirs.comments or theirs.by_hand):
                return False
            book.add_students([Student(new)])
            book.reassign(name, old, new)
        for table in ("sheet", "history", "dismissal"):
            statement = f"UPDATE OR REPLACE desk.{table} SET student = ? "
            statement += "WHERE student = ? AND assignment = ?"
            opened.db.execute(statement, (new, old, name))
        book.forget(old)
    files.remove(course.folder("feedback", old, name))
    places = [
        *(
            [course.folder(step, each, name) for each in (old, new)]
            for step in ("autograded", "submitted")
        ),
        [hand_ins.shelf(course, name, each) for each in (old, new)],
        [hand_ins.record_file(course, name, each, "").parent for each in (old, new)],
        [course.record_file(each, name) for each in (old, new)],
        [course.intake_file(each, name) for each in (old, new)],
    ]
    for source, target in places:
        if source.is_dir():
            files.replace_folder(source, target)
        elif source.exists():
            source.replace(target)
    for step in ("autograded", "submitted", "feedback"):
        if (folder := course.root / step / old).is_dir() and not any(folder.iterdir()):
            folder.rmdir()
    return True
