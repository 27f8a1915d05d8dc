"""The formgrader's copy of each student's work, and what nbgrader's exchange needs beside a page.

`release_feedback` reads `timestamp.txt` and `submission_secret.txt` beside every page, and stops
the whole batch if one is absent or the secret is empty.
"""

from __future__ import annotations

from pathlib import Path

from sqcourse.bridge import submitted
from sqcourse.course import Course, files, submissions
from sqcourse.course.submissions import SECRET_FILE
from sqcourse.ledger.facts import HandIn
from sqcourse.ledger.store import Store
from sqcourse.ledger.verdicts import GRADED, Verdict
from sqkit.checking.judge import derive

_MADE_FROM = ".made-from"


def bookkeeping(course: Course, name: str, student: str, hand_in: HandIn | None) -> dict[str, str]:
    """Work with no secret gets one that nobody can guess, which keeps the batch going."""
    found = submitted.bookkeeping(hand_in or HandIn(""))
    stand_in = f"{derive(course.settings.seed, 'feedback', name, student):064x}"
    return found | {SECRET_FILE: found[SECRET_FILE] or stand_in}


def _stamp(hand_in: HandIn, verdict: Verdict) -> bytes:
    details = files.fingerprint([submitted.bookkeeping(hand_in), verdict.grader])
    return f"{hand_in.digest} {details}".encode()


def remove_if_other(root: Path, name: str, student: str, hand_in: HandIn) -> None:
    """Earlier work may come back with its verdict, and must not be marked by another's text."""
    stamp = root / "autograded" / student / name / _MADE_FROM
    if stamp.is_file() and not stamp.read_bytes().startswith(hand_in.digest.encode()):
        files.remove(stamp.parent)


def is_current(course: Course, name: str, student: str, hand_in: HandIn, verdict: Verdict) -> bool:
    """Whether the folder is whole, and shows this work with this verdict."""
    folder = course.folder("autograded", student, name)
    if verdict.status != GRADED:
        return True
    is_whole = (folder / f"{name}.ipynb").is_file() and (folder / _MADE_FROM).is_file()
    return is_whole and (folder / _MADE_FROM).read_bytes() == _stamp(hand_in, verdict)


def write(
    course: Course,
    name: str,
    student: str,
    hand_in: HandIn,
    verdict: Verdict,
    notebook: str,
    store: Store,
) -> None:
    folder = course.folder("autograded", student, name)
    # `nbgrader generate_feedback` copies these to where `release_feedback` needs them.
    for file, text in bookkeeping(course, name, student, hand_in).items():
        files.write(folder / file, text)
    for document, copy in submissions.copy_names(verdict.documents).items():
        files.write(folder / copy, store.get(hand_in.files[document]))
    files.write(folder / f"{name}.ipynb", notebook)
    files.write(folder / _MADE_FROM, _stamp(hand_in, verdict))
