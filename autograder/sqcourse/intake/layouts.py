"""Recognises a Canvas download, a Moodle download or student folders, and sorts it by student."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from sqcourse.intake.entries import ESCAPES, Entry
from sqcourse.intake.people import CANVAS, ID, Person, moodle_key, words

MOODLE, FOLDERS = "moodle", "folders"

_CANVAS = re.compile(
    r"(?P<prefix>(?P<early>LATE_)?anon_(?P<anon>[A-Za-z0-9]+)"
    r"|(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<user>[0-9]{1,20}))"
    r"_(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?P<typed>text|link)\.html)"
)
_MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<number>[0-9]{1,20})_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?"
)
_WORK_ENDINGS = re.compile(r"(?i)\.(ipynb|py|zip|tar|tar\.gz|tgz)$")


@dataclass
class HandIn:
    """One student's part of a download. Its entries are named as the student named them.

    `attachments` has Canvas's number for each file, and numbers grow with time. `prefix` starts
    the name of a file that the LMS will accept back. `typed` is "text" or "link", if one came.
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

    layout: str
    hand_ins: dict[str, HandIn] = field(default_factory=dict)
    strays: list[Entry] = field(default_factory=list)


def sort(listed: list[Entry], assignment: str, others: Collection[str], zipped: bool) -> Download:
    """`others` are the course's other assignments, whose folders are passed over."""
    sound = [entry for entry in listed if entry.fault != ESCAPES]
    layout, roots = _layout(sound), {entry.parts[0] for entry in sound}
    if layout == FOLDERS and len(roots) == 1:  # one student, or a folder around the whole class?
        inner = [replace(e, parts=e.parts[1:]) if len(e.parts) > 1 else e for e in sound]
        folders = {e.parts[0] for e in inner if len(e.parts) > 1} - {assignment, *others}
        loose = any(len(e.parts) == 1 and e.name.endswith((".ipynb", ".py")) for e in inner)
        if _layout(inner) != FOLDERS or (zipped and len(folders) > 1 and not loose):
            layout, listed = _layout(inner), inner + [e for e in listed if e.fault == ESCAPES]
    download = Download(layout)
    has_folders = any(len(entry.parts) > 1 for entry in listed)
    for entry in listed:
        if layout == CANVAS:
            placed = _from_canvas(entry, download, assignment)
        elif layout == MOODLE:
            placed = _from_moodle(entry, download, assignment)
        elif len(entry.parts) > 2 and entry.parts[1] in others:
            continue
        else:
            placed = _from_folder(entry, download, assignment, has_folders)
        if not placed:
            download.strays.append(entry)
    return download


def _layout(listed: list[Entry]) -> str:
    """By a vote, since one student may give a file any name at all."""
    loose = {entry.name for entry in listed if len(entry.parts) == 1}
    folders = {entry.parts[0] for entry in listed} - loose
    moodle = sum(bool(_MOODLE.fullmatch(name)) for name in loose | folders)
    canvas = sum(bool(_CANVAS.fullmatch(name)) for name in loose)
    if moodle and moodle >= canvas:
        return MOODLE
    return CANVAS if canvas > sum(not _CANVAS.fullmatch(name) for name in folders) else FOLDERS


def _from_canvas(entry: Entry, download: Download, assignment: str) -> bool:
    found = _CANVAS.fullmatch(entry.parts[0])
    if not found:
        return False
    if found["anon"]:
        person = Person(f"anon-{found['anon']}", keys={f"anon/{assignment}": found["anon"]})
        prefix = f"anon_{found['anon']}"
    else:
        person = Person(found["user"], found["name"], {CANVAS: found["user"]})
        # Canvas takes the first number in a returned file's name for the user's id.
        prefix = (
            f"{re.sub(r'[^a-z]', '', ''.join(words(person.name))) or 'student'}_{person.wanted}"
        )
    hand_in = download.hand_ins.setdefault(person.wanted, HandIn(person, prefix))
    hand_in.flagged_late |= bool(found["early"] or found["late"])
    name = found["file"] or f"{found['typed']}.html"
    if found["typed"]:
        hand_in.typed = found["typed"]
    else:
        if name in hand_in.attachments and len(entry.parts) == 1:
            path = PurePosixPath(name)
            name = f"{path.stem}-{found['attachment']}{path.suffix}"
        hand_in.attachments[name] = int(found["attachment"])
    hand_in.entries.append(replace(entry, parts=(name, *entry.parts[1:])))
    return True


def _from_moodle(entry: Entry, download: Download, assignment: str) -> bool:
    found = _MOODLE.fullmatch(entry.parts[0])
    if not found:
        return False
    name, number = found["name"].replace("_", " "), found["number"]
    wanted = f"{'-'.join(words(name))[:30]}-{number}"
    known_as = "" if name == "Participant" else name  # blind marking hides every name so
    person = Person(wanted, known_as, {moodle_key(assignment): number}, participant=number)
    hand_in = download.hand_ins.setdefault(number, HandIn(person, f"{name}_{number}"))
    if found["plugin"] == "onlinetext":
        hand_in.typed = "text"
    parts = tuple(part for part in (found["file"], *entry.parts[1:]) if part)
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
    hand_in = download.hand_ins.setdefault(name, HandIn(Person(name, keys={ID: name})))
    hand_in.entries.append(replace(entry, parts=parts))
    return True
