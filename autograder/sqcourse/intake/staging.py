"""Lays one hand-in out as it will be submitted, and finds the work in it as grading will."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqcourse.course import files, notebooks, records
from sqcourse.course.assignment import Assignment
from sqcourse.intake import unpack
from sqcourse.intake.layouts import HandIn
from sqcourse.intake.unpack import Unpacked
from sqkit.reading.choose import CAUSE_FILE, Choice, choose
from sqkit.reading.work import Unreadable, parse_work

_RENAMED_BY_CANVAS = re.compile(r"(-\d+)+(?=\.\w+$)")
_SHOWN = 3  # sentences about one student


@dataclass
class Staged:
    """`cause` says why the hand-in is unreadable, if it is. `doubts` say why it is ambiguous."""

    folder: Path
    digest: str
    cause: str = ""
    doubts: list[str] = field(default_factory=list)


def stage(hand_in: HandIn, assignment: Assignment, folder: Path) -> Staged:
    """Write a hand-in's files to `folder`, which is new."""
    opened = unpack.unpack(hand_in.entries)
    contents = {"/".join(parts): data for parts, data in opened.files}
    staged = Staged(folder, files.digest(contents | dict.fromkeys(opened.refusals, b"")))
    staged.doubts = _drop_earlier_uploads(opened, hand_in, assignment)
    unpack.write(opened.files, folder)
    refusals = opened.refusals[:_SHOWN]
    try:
        choice = find_work(folder, assignment)
    except Unreadable as problem:
        typed = [f"A {hand_in.typed} was handed in, not a file."] if hand_in.typed else []
        staged.cause = " ".join([*refusals, *typed] or [str(problem)])
    else:
        if refusals and not choice.work.answers:  # the work was probably in what was refused
            staged.cause = " ".join(refusals)
        staged.doubts += [f"Left out: {refusal}" for refusal in refusals]
        staged.doubts += choice.notes[:_SHOWN] if choice.ambiguous else []
    if staged.cause and (refusals or hand_in.typed):
        staged.folder = folder = folder.with_name(f"{folder.name}-refused")
        folder.mkdir()
        (folder / CAUSE_FILE).write_text(staged.cause, encoding="utf-8")
    if not any(folder.glob("*.ipynb")):
        text = "nbgrader looks for a notebook here. The student handed in the other files."
        marker = notebooks.dumps([notebooks.cell("markdown", text, "placeholder")])
        (folder / "placeholder.ipynb").write_text(marker, encoding="utf-8")
    return staged


def find_work(folder: Path, assignment: Assignment) -> Choice:
    """Raises `Unreadable`."""
    found, _ = records.read_submission(folder)
    if isinstance(found, Unreadable):
        raise found
    return choose(found, assignment.name, assignment.task_names)


def _drop_earlier_uploads(opened: Unpacked, hand_in: HandIn, assignment: Assignment) -> list[str]:
    """Canvas names a second upload `name-1`. If that holds work, it stands for the first."""
    versions: dict[str, list[str]] = {}
    for name in sorted(hand_in.attachments, key=hand_in.attachments.__getitem__):
        versions.setdefault(_RENAMED_BY_CANVAS.sub("", name), []).append(name)
    notes = []
    for *earlier, latest in versions.values():
        if earlier and any(
            parts[0] == latest and _has_answers(parts[-1], data, assignment)
            for parts, data in opened.files
        ):
            opened.files = [file for file in opened.files if file[0][0] not in earlier]
            notes.append(f"Took the last upload, {latest}, in place of {', '.join(earlier)}.")
    return notes


def _has_answers(name: str, data: bytes, assignment: Assignment) -> bool:
    with suppress(Unreadable):
        return bool(parse_work(name, data, assignment.task_names).answers)
    return False
