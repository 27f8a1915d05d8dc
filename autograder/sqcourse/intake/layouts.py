"""Recognises an LMS's download or student folders, and sorts it by student."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from sqcourse.intake.entries import ESCAPES, Entry
from sqcourse.lms import LMS, PLAIN, SYSTEMS
from sqcourse.lms.base import Supplier
from sqcourse.lms.people import ID, Person

_WORK_ENDINGS = re.compile(r"(?i)\.(ipynb|py|zip|tar|tar\.gz|tgz)$")


@dataclass
class HandIn:
    """One student's part of a download. Its entries are named as the student named them.

    `attachments` has the number of each file. The other fields are as in an `Upload`.
    """

    person: Person
    prefix: str = ""
    entries: list[Entry] = field(default_factory=list)
    attachments: dict[str, int] = field(default_factory=dict)
    flagged_late: bool = False
    typed: str = ""


@dataclass
class Download:
    """`strays` are the entries that belong to no student."""

    layout: Supplier
    hand_ins: dict[str, HandIn] = field(default_factory=dict)
    strays: list[Entry] = field(default_factory=list)


def sort(listed: list[Entry], assignment: str, others: Collection[str], zipped: bool) -> Download:
    """`others` are the course's other assignments, whose folders are passed over."""
    sound = [entry for entry in listed if entry.fault != ESCAPES]
    layout, roots = _layout(sound), {entry.parts[0] for entry in sound}
    if layout is PLAIN and len(roots) == 1:  # one student, or a folder around the whole class?
        inner = [replace(e, parts=e.parts[1:]) if len(e.parts) > 1 else e for e in sound]
        folders = {e.parts[0] for e in inner if len(e.parts) > 1} - {assignment, *others}
        loose = any(len(e.parts) == 1 and e.name.endswith((".ipynb", ".py")) for e in inner)
        if _layout(inner) is not PLAIN or (zipped and len(folders) > 1 and not loose):
            layout, listed = _layout(inner), inner + [e for e in listed if e.fault == ESCAPES]
    download = Download(layout)
    has_folders = any(len(entry.parts) > 1 for entry in listed)
    for entry in listed:
        if isinstance(layout, LMS):
            placed = _from_lms(layout, entry, download, assignment)
        elif len(entry.parts) > 2 and entry.parts[1] in others:
            continue
        else:
            placed = _from_folder(entry, download, assignment, has_folders)
        if not placed:
            download.strays.append(entry)
    return download


def _layout(listed: list[Entry]) -> Supplier:
    """By a vote, since one student may give a file any name at all."""
    loose = {entry.name for entry in listed if len(entry.parts) == 1}
    folders = {entry.parts[0] for entry in listed} - loose

    def votes(lms: LMS) -> int:
        return sum(
            bool(lms.upload(name, "")) for name in (loose if lms.is_flat else loose | folders)
        )

    best = max(SYSTEMS.values(), key=votes)
    against = sum(not best.upload(name, "") for name in folders) if best.is_flat else 0
    return best if votes(best) > against else PLAIN


def _from_lms(lms: LMS, entry: Entry, download: Download, assignment: str) -> bool:
    upload = lms.upload(entry.parts[0], assignment)
    if not upload:
        return False
    name = upload.file
    hand_in = download.hand_ins.setdefault(upload.key, HandIn(upload.person, upload.prefix))
    hand_in.flagged_late |= upload.late
    hand_in.typed = upload.typed or hand_in.typed
    if upload.attachment is not None:
        if name in hand_in.attachments and len(entry.parts) == 1:
            name = f"{PurePosixPath(name).stem}-{upload.attachment}{PurePosixPath(name).suffix}"
        hand_in.attachments[name] = upload.attachment
    parts = tuple(part for part in (name, *entry.parts[1:]) if part)
    hand_in.entries.append(replace(entry, parts=parts or entry.parts))
    return True


def _from_folder(entry: Entry, download: Download, assignment: str, has_folders: bool) -> bool:
    """A folder is named after its student. So is a notebook or an archive that is in no folder."""
    name, parts = entry.parts[0], entry.parts[1:]
    if entry.fault == ESCAPES and name not in download.hand_ins:
        return False
    if not parts:
        name, parts = _WORK_ENDINGS.sub("", name), entry.parts
        is_script = has_folders and entry.name.endswith(".py")
        if is_script or name == assignment or (name == entry.name and not entry.fault):
            return False
    person = Person(name, keys={ID: name}, aliases=name.split("\\")[1:][-1:])
    hand_in = download.hand_ins.setdefault(name, HandIn(person))
    hand_in.entries.append(replace(entry, parts=parts))
    return True
