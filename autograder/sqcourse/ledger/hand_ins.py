"""Makes a hand-in of a folder, and adds, withdraws or moves one. Call these inside a step."""

from __future__ import annotations

import json
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path

from msgspec.structs import replace

from sqcourse.course import files, submissions
from sqcourse.course.times import UnclearTime
from sqcourse.ledger.database import Ledger
from sqcourse.ledger.facts import (
    Dismissal,
    Extension,
    HandIn,
    Mark,
    Paper,
    QuizMark,
    Receipt,
    SecondMark,
    Student,
    Submission,
)
from sqcourse.ledger.store import Store
from sqcourse.ledger.verdicts import Verdict
from sqkit.reading.choose import MAX_FILES, MAX_TOTAL_BYTES, walk
from sqkit.reading.work import MAX_FILE_BYTES, Unreadable, joined

_MAX_BOOKKEEPING = 1000  # bytes; nbgrader's secret has 128


def of_folder(folder: Path, store: Store) -> HandIn:
    """Stores the folder's files, as far as the limits go."""
    read, fault = dict[str, bytes](), ""
    try:
        read = submissions.read(folder)
    except Unreadable as problem:
        fault = str(problem)
    stored, room = {name: store.put(data) for name, data in read.items()}, MAX_TOTAL_BYTES
    for name, path in walk(folder):
        size = path.stat().st_size
        if name not in stored and size <= min(room, MAX_FILE_BYTES) and len(stored) < MAX_FILES:
            stored[name], room = store.put(path.read_bytes()), room - size
    return HandIn(
        files.fingerprint([stored, fault]),
        stored,
        unread=tuple(sorted(stored.keys() - read.keys())),
        fault=fault,
        content=files.fingerprint([fault, sorted({_content(*each) for each in read.items()})]),
    )


def of_submitted(folder: Path, store: Store, zone: tzinfo) -> HandIn:
    """Under `submitted/`, nbgrader's time and secret are trusted."""
    secret = _start_of(folder / submissions.SECRET_FILE) or b""
    hand_in = replace(of_folder(folder, store), secret=as_secret(secret))
    if (content := _start_of(folder / submissions.TIME_FILE)) is None:
        return hand_in
    hand_in = replace(hand_in, source=submissions.TIME_FILE)
    try:
        return replace(hand_in, time=submissions.read_time(content, zone))
    except UnclearTime as problem:
        return replace(hand_in, unclear_time=str(problem))


def as_secret(content: bytes) -> str:
    """nbgrader writes it in ASCII."""
    return content.decode().strip() if content.isascii() else ""


def _start_of(path: Path) -> bytes | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return file.read(_MAX_BOOKKEEPING)


def _content(name: str, data: bytes) -> str:
    """Whatever the file is called, and whatever a notebook's cells last printed."""
    if name.lower().endswith(".ipynb"):
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            cells = json.loads(data)["cells"]
            typed = [(joined(cell["source"]).split(), cell.get("attachments")) for cell in cells]
            return files.fingerprint(typed)
    return files.digest({"": b" ".join(data.split()) if name.lower().endswith(".py") else data})


def contents(hand_in: HandIn, store: Store) -> dict[str, bytes] | Unreadable:
    """The files that grading reads, or why it cannot."""
    if hand_in.fault:
        return Unreadable(hand_in.fault)
    read = hand_in.files.keys() - set(hand_in.unread)
    return {name: store.get(digest) for name, digest in hand_in.files.items() if name in read}


def add(ledger: Ledger, name: str, student: str, hand_in: HandIn, is_current: bool = True) -> str:
    """Returns its number. A student who is not known yet becomes known."""
    known = ledger.get(Student, "", student) or Student(student, keys={"id": student})
    ledger.put(replace(known, removed=False), "", student)
    number = str(len(ledger.keyed(HandIn, name, student)) + 1)
    ledger.put(hand_in, name, student, number)
    if is_current:
        ledger.put(replace(ledger.submission(name, student), current=number), name, student)
    return number


def withdraw(ledger: Ledger, name: str, student: str, number: str | None = None) -> None:
    """That hand-in, or else the current one, no longer counts. Its marks are kept."""
    was = ledger.submission(name, student)
    if number := number or was.current:
        current = None if number == was.current else was.current
        ledger.put(replace(was, current=current, withdrawn=(*was.withdrawn, number)), name, student)


def move(ledger: Ledger, name: str, old: str, new: str) -> None:
    """Give one id's work and marks to another. A mark that the other has of an answer stays."""
    was = ledger.submission(name, old)
    for number, hand_in in ledger.keyed(HandIn, name, old).items():
        if number not in was.withdrawn:
            add(ledger, name, new, hand_in, is_current=number == was.current)
            withdraw(ledger, name, old, number)
    for kind in (Receipt, Extension, Verdict, Mark, SecondMark, Dismissal, Paper, QuizMark):
        for key, fact in ledger.keyed(kind, name, old).items():
            if kind is Receipt or not ledger.get(kind, name, new, key):
                ledger.put(fact, name, new, key)
    now = ledger.submission(name, new)
    ledger.put(replace(now, former_ids=(*now.former_ids, *was.former_ids, old)), name, new)
    student = ledger.get(Student, "", old)
    others = {event.assignment for event in ledger.history(student=old, kind=Submission.__name__)}
    if student and not student.listed and not any(ledger.current(each, old) for each in others):
        ledger.put(replace(student, removed=True), "", old)
