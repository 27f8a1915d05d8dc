"""What the desk's page is told of an answer. It names a student only if names are shown."""

from __future__ import annotations

import difflib
import re
from pathlib import PurePosixPath
from typing import Any

from sqcourse.authoring import typesetting
from sqcourse.course import submissions
from sqcourse.ledger.facts import Mark, SavedComments, SecondMark
from sqcourse.marking.desk import Desk, DeskEntry, settings
from sqcourse.marking.question import Question
from sqcourse.pages import feedback
from sqkit.reading.work import Unreadable, decode, parse_work

Json = dict[str, Any]

MAX_FILES = 200
MAX_TEXT = 200_000
MAX_COMPARED = 5000
"""Words. Longer versions of a proof are shown one above the other."""


def heading(desk: Desk, entry: DeskEntry) -> Json:
    student, label = entry.result.student, f"Anonymous {desk.alias(entry.result.holder)[:5]}"
    if settings(desk.ledger).shows_names:
        label = f"{student.name} ({student.id})" if student.name else student.id
    if not entry.is_latest:
        label += f", hand-in {entry.result.place(entry.attempt)}"
    return {"id": entry.id, "label": label}


def masked(desk: Desk, entry: DeskEntry, text: str) -> str:
    """What the grader wrote of a student, without their id, their name or their files' names."""
    if not text or settings(desk.ledger).shows_names:
        return text
    for number, file in sorted(enumerate(file_names(entry)), key=lambda each: -len(each[1])):
        for spelling in (file, PurePosixPath(file).name):
            if "." in spelling:
                text = text.replace(spelling, _numbered(number, file))
    student = entry.result.student
    own = [student.id, *student.name.split()]
    if entry.result.group:
        own += entry.result.group.members
    words = "|".join(re.escape(word) for word in own if len(word) > 1)
    return re.sub(rf"(?i)(?<![^\W_])({words})(?![^\W_])", "…", text) if words else text


def _numbered(number: int, name: str) -> str:
    return f"File {number + 1} ({PurePosixPath(name).suffix.lower()[:8] or 'no type'})"


def rubric(question: Question) -> Json:
    saved = question.ledger.get(SavedComments, question.name, "", question.proof) or SavedComments()
    return {
        "items": [
            {"id": i.id, "share": i.share, **_typeset(i.text)} for i in question.rubric.items
        ],
        "remarks": [_typeset(text) for text in saved.texts],
        "points": question.points,
        "version": question.rubric_version,
    }


def _typeset(text: str) -> Json:
    return {"text": text, "html": typesetting.comment(text)}


def finite(value: float | None) -> float | None:
    """JSON has no infinity, and the formgrader takes any number."""
    return None if value is None else max(min(value, 1e9), -1e9)


def mark(question: Question, given: Mark) -> Json:
    return {
        "ticks": [item.id for item in question.rubric.items if item.id in given.ticks],
        "adjustment": finite(given.adjustment),
        "marker": given.marker,
        "marked": bool(given.marker),
        "score": finite(question.score(given)),
        "comment": given.comment,
        "flag": given.flag,
        "outdated": given.outdated,
    }


def state(question: Question, entry: DeskEntry, given: Mark) -> Json:
    return mark(question, given) | {
        "commentHtml": typesetting.comment(given.comment),
        "version": question.version(entry, given),
        "key": question.key(entry),
        "twins": len(question.twins(entry)) if given.marker else 0,
    }


def answer(question: Question, entry: DeskEntry, holder: str = "") -> Json:
    """`holder` is another marker who has it open. `offer` is the mark of an earlier answer."""
    desk, proof, written = question.desk, question.proof, question.answer(entry)
    assert entry.attempt.verdict
    found = heading(desk, entry) | {
        "html": feedback.typeset_proofs(entry.attempt.verdict, desk.ledger.store)[proof],
        "doubt": masked(desk, entry, written.doubt),
        "files": [file for file in files(desk, entry) if file["isDocument"]],
        "holder": holder,
        "state": state(question, entry, question.mark_of(entry)),
        "second": None,
        "offer": None,
        "changes": None,
    }
    own = question.grade(entry)
    second = desk.ledger.get(SecondMark, desk.name, own.owner, own.key)
    if second and second.marker and not question.is_second:
        found["second"] = mark(question, second)
    if question.is_second or (own.mark.marker and not own.mark.outdated):
        return found
    for other in entry.result.attempts:
        grade = other.grades.get(proof)
        if other.verdict and grade and grade.mark.marker and grade.answer != own.answer:
            found["offer"] = None if own.mark.marker else mark(question, grade.mark)
            found["changes"] = changes(other.verdict.answers[proof].text, written.text)
    return found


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


def file_names(entry: DeskEntry) -> list[str]:
    """A marker asks for a file by its place in this list, and so can ask for no other."""
    first = entry.attempt.verdict.documents if entry.attempt.verdict else []
    names = sorted(entry.attempt.hand_in.files, key=lambda name: (name not in first, name))
    return names[:MAX_FILES]


def files(desk: Desk, entry: DeskEntry) -> list[Json]:
    verdict, found = entry.attempt.verdict, []
    for number, name in enumerate(file_names(entry)):
        suffix = PurePosixPath(name).suffix.lower()
        kinds = dict.fromkeys(submissions.PICTURES, "picture") | {".pdf": "pdf"}
        found.append(
            {
                "name": name if settings(desk.ledger).shows_names else _numbered(number, name),
                "url": f"file/{desk.name}/{entry.id}/{number}",
                "kind": kinds.get(suffix, "text"),
                "isDocument": bool(verdict and name in verdict.documents),
                "isMarked": bool(verdict and name == verdict.file),
            }
        )
    return found


def as_text(name: str, data: bytes) -> str:
    """A notebook's cells, or any other file's start."""
    if b"\0" in data[:4096]:
        return "This file is not text. Download it to open it."
    try:
        return "\n\n".join(c["source"] for c in parse_work(name, data, ()).cells)[:MAX_TEXT]
    except Unreadable:
        return decode(data[:MAX_TEXT])
