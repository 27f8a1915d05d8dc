"""`submitted/` shows each student's latest hand-in, and a change made there is a new one.

The ledger notes which hand-in each folder was last seen to hold. A folder that is behind the ledger
is written again, so a command that is killed between the two is finished by the next.
"""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path

from msgspec.structs import replace

from sqcourse.bridge import gradebook
from sqcourse.course import CourseError, files
from sqcourse.course.phrases import counted
from sqcourse.course.submissions import SECRET_FILE, TIME_FILE
from sqcourse.ledger import hand_ins
from sqcourse.ledger.course_rules import known_as
from sqcourse.ledger.database import Ledger
from sqcourse.ledger.facts import HandIn, Mark
from sqcourse.ledger.store import LostFile

_CLOCK_STEP = 2
"""Seconds. A file system may give two edits this close together the same time."""


def synchronise(ledger: Ledger, names: Sequence[str], zone: tzinfo) -> list[str]:
    """Returns a sentence on each hand-in that was withdrawn or moved."""
    notes = []
    with ledger.step("submitted"):
        for name in names:
            if not (ledger.root / "submitted").exists():  # lost: nobody withdraws a whole course
                ledger.set_scratch(name, {})
            notes += _take_changes(ledger, name, zone)
    for name in names:
        write_folders(ledger, name)
    return notes


def _students(root: Path, name: str) -> list[str]:
    folders = [path for path in root.glob(f"submitted/[!.]*/{name}") if path.is_dir()]
    students = sorted(folder.parent.name for folder in folders)
    if odd := [each for each in students if each != each.encode(errors="replace").decode()]:
        raise CourseError(f"The name of submitted/{odd[0]!a} is not UTF-8. Rename that folder.")
    return students


def _respelt(ledger: Ledger, name: str, students: list[str]) -> list[str]:
    """nbgrader names a folder by the login, which the class list may have in another case."""
    known = ledger.students()
    for student in set(students) - known.keys():
        listed = known_as(student, known)
        old, new = (ledger.root / "submitted" / each / name for each in (student, listed))
        if listed == student or (new.exists() and not ledger.current(name, listed)):
            continue
        if new.parent.exists() and new.parent.samefile(old.parent):  # as on macOS
            old.parent.rename(new.parent)
        else:
            files.replace_folder(old, new)
            if not any(old.parent.iterdir()):
                old.parent.rmdir()
        students = sorted({*students, listed} - {student})
    return students


def _signature(folder: Path) -> str:
    """Changes whenever a file does. It is empty while a second edit could go unseen."""
    found = []
    for parent, _, names in os.walk(folder):
        for name in sorted(names):
            status = os.lstat(f"{parent}/{name}")
            if time.time() - status.st_ctime < _CLOCK_STEP:
                return ""
            found.append((parent, name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return files.fingerprint(found)


def _take_changes(ledger: Ledger, name: str, zone: tzinfo) -> list[str]:
    before, seen, arrivals = ledger.scratch(name), {}, {}
    for student in _respelt(ledger, name, _students(ledger.root, name)):
        folder = ledger.root / "submitted" / student / name
        known, signature = ledger.keyed(HandIn, name, student), _signature(folder)
        number, noted = before.get(student, ("", ""))
        is_same = signature and signature == noted
        if not (is_same and all(map(ledger.store.find, known[number].files.values()))):
            found = hand_ins.of_submitted(folder, ledger.store, zone)
            expected = [each for each in (ledger.submission(name, student).current, number) if each]
            number = next((each for each in expected if _shows(found, known[each])), "")
            if not number:
                arrivals[student] = found
        seen[student] = [number, signature]
    notes = []
    for student, (number, _) in before.items():
        if student not in seen and number == ledger.submission(name, student).current:
            notes.append(_depart(ledger, name, student, arrivals))
    for student, found in arrivals.items():
        _arrive(ledger, name, student, found)
        seen[student][0] = ledger.submission(name, student).current
    ledger.set_scratch(name, seen)
    return notes


def _shows(found: HandIn, held: HandIn) -> bool:
    """A folder that has lost its timestamp or its secret still shows the same hand-in."""
    is_same_time = found.time == held.time and bool(found.unclear_time) == bool(held.unclear_time)
    is_same_secret = found.secret in ("", held.secret)
    return found.digest == held.digest and is_same_secret and (is_same_time or not found.source)


def _depart(ledger: Ledger, name: str, student: str, arrivals: dict[str, HandIn]) -> str:
    """A folder is gone. If its work has turned up under another id, it was renamed."""
    held, folder = ledger.current(name, student), f"submitted/{student}/{name}"
    heirs = [other for other, found in arrivals.items() if held and _shows(found, held)]
    if len(heirs) == 1:
        with ledger.step("move", f"{folder} was renamed."):
            hand_ins.move(ledger, name, student, heirs[0])
        return f"{folder} is now under {heirs[0]}, and its marks have followed it."
    hand_ins.withdraw(ledger, name, student)
    marks = sum(bool(mark.marker) for mark in ledger.keyed(Mark, name, student).values())
    return (
        f"{folder} is gone, so that hand-in is withdrawn, with {counted(marks, 'mark')} by hand. "
        "To undo that, put the folder back or collect it again."
    )


def _arrive(ledger: Ledger, name: str, student: str, found: HandIn) -> None:
    """An edit keeps the time. A new time for the same files corrects the old one."""
    number, held = ledger.submission(name, student).current, ledger.current(name, student)
    if held and _shows(found, held):
        return
    if withdrawn := ledger.submission(name, student).withdrawn:
        held = held or ledger.keyed(HandIn, name, student)[withdrawn[-1]]
    if held and found.secret in ("", held.secret):  # or else the exchange has brought another
        if not found.source or (found.time and found.time == held.time):
            found = replace(found, time=held.time, source=held.source)
        found = replace(found, flagged=held.flagged, download=held.download, secret=held.secret)
        if number and found.digest == held.digest:
            hand_ins.withdraw(ledger, name, student)
    hand_ins.add(ledger, name, student, found)


def write_folders(ledger: Ledger, name: str) -> None:
    """Each folder that is behind the ledger is replaced whole, or removed."""
    with ledger.step("submitted"):
        seen = ledger.scratch(name)
        for student in {*seen, *ledger.submitters(name)}:
            number = ledger.submission(name, student).current
            if number == seen.get(student, [None])[0]:
                continue
            folder = ledger.root / "submitted" / student / name
            if hand_in := ledger.current(name, student):
                with suppress(LostFile):  # `grade` names it
                    _write(ledger, hand_in, folder)
                    seen[student] = [number, ""]
            else:
                aside = folder.with_name(f".{name}.old")
                files.replace_folder(folder, aside)  # in one step, as half a folder is an edit
                files.remove(aside)
                del seen[student]
                if not any(folder.parent.iterdir()):
                    folder.parent.rmdir()
        ledger.set_scratch(name, seen)


def _write(ledger: Ledger, hand_in: HandIn, folder: Path) -> None:
    staged = folder.with_name(f".{folder.name}.new")
    files.remove(staged)
    staged.mkdir(parents=True)
    for name, digest in hand_in.files.items():
        files.write(staged / name, ledger.store.get(digest))
    for name, text in bookkeeping(hand_in).items():
        if text:
            files.write(staged / name, text)
    files.replace_folder(staged, folder)


def bookkeeping(hand_in: HandIn) -> dict[str, str]:
    """nbgrader's two files, as it writes them."""
    moment = hand_in.time and f"{gradebook.stored_time(hand_in.time)} UTC"
    return {TIME_FILE: moment or hand_in.unclear_time, SECRET_FILE: hand_in.secret}
