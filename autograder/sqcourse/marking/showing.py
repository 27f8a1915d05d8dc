"""What the desk's page is told of an answer. It names a student only if names are shown."""

from __future__ import annotations

import difflib
import re
from pathlib import Path, PurePosixPath
from typing import Any

from sqcourse.authoring import typesetting
from sqcourse.course import CourseError, papers
from sqcourse.course.desk import FIRST, Desk
from sqcourse.course.gradebook import Student
from sqcourse.marking.question import Assessment, Question
from sqcourse.marking.shelf import Shelf
from sqcourse.pages import feedback
from sqkit.reading.choose import walk
from sqkit.reading.work import Unreadable, decode, parse_work, read_bytes

Json = dict[str, Any]

MAX_FILES = 200
MAX_TEXT = 200_000
MAX_COMPARED = 5000
"""Words. Longer versions of a proof are shown one above the other."""


class Names:
    """Labels students, and takes their ids and names out of what the grader wrote of them."""

    def __init__(self, desk: Desk, shelf: Shelf, only: str | None = None) -> None:
        self._shelf, self._students = shelf, desk.book.students(only)
        self.are_shown = bool(desk.setting("names"))

    def label(self, student: str) -> str:
        name = self._students.get(student, Student(student)).name
        if self.are_shown:
            return f"{name} ({student})" if name else student
        return f"Anonymous {self._shelf.alias(student)[:5]}"

    def masked(self, student: str, text: str) -> str:
        name = self._students.get(student, Student(student)).name
        given = [] if self.are_shown or not text else submitted(self._shelf, student)
        for number, (file, _) in sorted(enumerate(given), key=lambda each: -len(each[1][0])):
            for spelling in (file, PurePosixPath(file).name):
                text = text.replace(spelling, _numbered(number, file)) if "." in spelling else text
        words = "|".join(re.escape(word) for word in (student, *name.split()) if len(word) > 1)
        hides = words and not self.are_shown
        return re.sub(rf"(?i)(?<![^\W_])({words})(?![^\W_])", "…", text) if hides else text


def _numbered(number: int, name: str) -> str:
    return f"File {number + 1} ({PurePosixPath(name).suffix.lower()[:8] or 'no type'})"


def rubric(question: Question) -> Json:
    items = [
        {
            "id": item.id,
            "text": item.text,
            "html": typesetting.comment(item.text),
            "share": item.share,
        }
        for item in question.items
    ]
    query = "SELECT text FROM desk.remark WHERE assignment = ? AND proof = ? ORDER BY rowid"
    saved = question.desk.db.execute(query, (question.shelf.name, question.proof))
    remarks = [{"text": text, "html": typesetting.comment(text)} for (text,) in saved]
    return {
        "items": items,
        "remarks": remarks,
        "points": question.points,
        "version": question.rubric_version,
    }


def state(question: Question, student: str, given: Assessment | None = None) -> Json:
    shown = given or question.state(student)
    return {
        **{"ticks": shown.sheet.ticks, "adjustment": _finite(shown.sheet.adjustment)},
        **{"marker": shown.sheet.marker, "flag": shown.sheet.flag, "outdated": shown.outdated},
        **{"marked": shown.score is not None, "score": _finite(shown.score)},
        **{"comment": shown.comment, "commentHtml": typesetting.comment(shown.comment)},
        "version": shown.version(question.key(student)),
        "key": question.key(student),
    }


def _finite(value: float | None) -> float | None:
    """JSON has no infinity, and the formgrader takes any number."""
    return None if value is None else max(min(value, 1e9), -1e9)


def answer(question: Question, student: str, holder: str = "") -> Json:
    """`holder` is another marker who has it open."""
    shelf, proof, record = question.shelf, question.proof, question.work(student).record
    names, now = Names(question.desk, shelf, student), question.state(student)
    earlier = record.earlier.get(proof) if now.outdated and question.round == FIRST else None
    return {
        "id": shelf.alias(student),
        "label": names.label(student),
        "html": feedback.typeset_proofs(shelf.course, shelf.name, student, record)[proof],
        "doubt": names.masked(student, record.elsewhere.get(proof, "")),
        "files": [f for f in files(shelf, student, names) if f.pop("isPaper")]
        if record.papers
        else [],
        "changes": None if earlier is None else changes(earlier, record.proofs.get(proof, "")),
        "twins": len(question.twins(student)),
        "holder": holder,
        "state": state(question, student, now),
    }


def changes(before: str, after: str) -> list[tuple[str, str]]:
    """Stretches of the source, each with the tag that shows it: span, del or ins."""
    was, now = (re.findall(r"\s*\S+", text) for text in (before, after))
    if max(len(was), len(now)) > MAX_COMPARED:
        return [("del", before), ("ins", after)]
    found = []
    for kind, a, b, c, d in difflib.SequenceMatcher(None, was, now).get_opcodes():
        parts = [("span", was[a:b])] if kind == "equal" else [("del", was[a:b]), ("ins", now[c:d])]
        found += [(tag, "".join(words)) for tag, words in parts if words]
    return found


def submitted(shelf: Shelf, student: str) -> list[tuple[str, Path]]:
    """A marker asks for a file by its place in this list, and so can ask for no other."""
    work, folder = shelf.work(student), shelf.course.folder("submitted", student, shelf.name)
    first = work.record.papers if work else []
    return sorted(walk(folder), key=lambda file: file[0] not in first)[:MAX_FILES]


def files(shelf: Shelf, student: str, names: Names) -> list[Json]:
    work, found = shelf.work(student), []
    for number, (name, _) in enumerate(submitted(shelf, student)):
        suffix = PurePosixPath(name).suffix.lower()
        kind = "picture" if suffix in papers.PICTURES else "pdf" if suffix == ".pdf" else "text"
        found.append(
            {
                "name": name if names.are_shown else _numbered(number, name),
                "url": f"file/{shelf.name}/{shelf.alias(student)}/{number}",
                "kind": kind,
                "isPaper": bool(work and name in work.record.papers),
            }
        )
    return found


def as_text(name: str, path: Path) -> str:
    """A notebook's cells, or any other file's start."""
    try:
        data = read_bytes(path)
    except Unreadable as problem:
        raise CourseError(str(problem)) from None
    if b"\0" in data[:4096]:
        return "This file is not text. Download it to open it."
    try:
        return "\n\n".join(c["source"] for c in parse_work(name, data, ()).cells)[:MAX_TEXT]
    except Unreadable:
        return decode(data[:MAX_TEXT])
