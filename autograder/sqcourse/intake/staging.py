"""Lays one hand-in out as it will be submitted, and finds the work in it as grading will."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from sqcourse.course import files, notebooks, submissions
from sqcourse.course.assignment import Assignment
from sqcourse.course.submissions import SECRET_FILE
from sqcourse.intake import unpack
from sqcourse.intake.entries import Entry
from sqcourse.intake.layouts import Delivery
from sqcourse.intake.unpack import Unpacked
from sqcourse.ledger import hand_ins
from sqcourse.ledger.facts import HandIn, Receipt
from sqcourse.ledger.store import Store
from sqkit.reading.choose import CAUSE_FILE, Choice, choose
from sqkit.reading.work import Unreadable, parse_work

_RENAMED_BY_CANVAS = re.compile(r"(-\d+)+(?=\.\w+$)")
_SHOWN = 3  # sentences about one student


@dataclass
class Staged:
    """`cause` says why the hand-in is unreadable, if it is. `doubts` say why it is ambiguous.

    `time` and its `source` are a `HandIn`'s.
    """

    delivery: Delivery
    assignment: str
    layout: str
    folder: Path
    digest: str
    time: datetime | None = None
    source: str = ""
    secret: str = ""
    file: str = ""
    cause: str = ""
    doubts: list[str] = field(default_factory=list)

    def bookkeeping(self, file: str) -> Entry | None:
        """One of nbgrader's own files, if the student's folder has it at the top."""
        places = (file,), (self.assignment, file)
        small = (each for each in self.delivery.entries if not each.fault and each.size < 1000)
        return next((each for each in small if each.parts in places), None)

    def stored(self, store: Store) -> tuple[HandIn, Receipt]:
        """Stores the files, both as they are laid out and as they came."""
        delivery = self.delivery
        originals = unpack.as_they_came(delivery.entries)
        hand_in = replace(
            hand_ins.of_folder(self.folder, store),
            file=self.file,
            time=self.time,
            source=self.source,
            secret=self.secret,
            flagged=delivery.flagged_late,
            download=self.digest,
            originals={"/".join(parts): store.put(data) for parts, data in originals},
        )
        attachment = max(delivery.attachments.values(), default=0)
        packed = max((entry.packed for entry in delivery.entries), default="")
        sent = self.layout, delivery.prefix, attachment
        return hand_in, Receipt(*sent, hand_in.time, packed, delivery.group)


def stage(
    delivery: Delivery, assignment: Assignment, folder: Path, layout: str, is_trusted: bool
) -> Staged:
    """Write a hand-in's files to `folder`, which is new.

    nbgrader's secret is trusted in an instructor's own folder, and nowhere else.
    """
    opened = unpack.unpack(delivery.entries)
    contents = {"/".join(parts): data for parts, data in opened.files}
    digest = files.digest(contents | dict.fromkeys(opened.refusals, b""))
    staged = Staged(delivery, assignment.name, layout, folder, digest)
    if delivery.person.handed_in:
        staged.time, staged.source = delivery.person.handed_in, layout
    if is_trusted and (secret := staged.bookkeeping(SECRET_FILE)):
        staged.secret = hand_ins.as_secret(secret.read())
    staged.doubts = _drop_earlier_uploads(opened, delivery, assignment)
    unpack.write(opened.files, folder)
    refusals = opened.refusals[:_SHOWN]
    try:
        choice = find_work(folder, assignment)
    except Unreadable as problem:
        typed = [f"A {delivery.typed} was handed in, not a file."] if delivery.typed else []
        staged.cause = " ".join([*refusals, *typed] or [str(problem)])
    else:
        staged.file = choice.work.name
        if refusals and not choice.work.answers:  # the work was probably in what was refused
            staged.cause = " ".join(refusals)
        staged.doubts += [f"Left out: {refusal}" for refusal in refusals]
        staged.doubts += choice.notes[:_SHOWN] if choice.ambiguous else []
    if staged.cause and (refusals or delivery.typed):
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
    return choose(submissions.read(folder), assignment.name, assignment.task_names)


def _drop_earlier_uploads(
    opened: Unpacked, delivery: Delivery, assignment: Assignment
) -> list[str]:
    """Canvas names a second upload `name-1`. If that holds work, it stands for the first."""
    versions: dict[str, list[str]] = {}
    for name in sorted(delivery.attachments, key=delivery.attachments.__getitem__):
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
