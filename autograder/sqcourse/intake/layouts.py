"""Recognises an LMS's download or student folders, and sorts it by student."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone, tzinfo
from itertools import pairwise
from pathlib import PurePosixPath

from sqcourse.course import CourseError, files, times
from sqcourse.course.assignment import Assignment
from sqcourse.course.errors import FileError
from sqcourse.intake.entries import DAMAGE, ESCAPES, Entry
from sqcourse.lms import LMS, PLAIN, SYSTEMS
from sqcourse.lms.base import Context, Supplier, Upload
from sqcourse.lms.people import ID, Person
from sqkit.reading.work import MAX_FILE_BYTES, Unreadable, parse_work

_WORK_ENDINGS = re.compile(r"(?i)\.(ipynb|py|zip|tar|tar\.gz|tgz)$")


@dataclass
class Delivery:
    """One student's part of a download. Its entries are named as the student named them.

    `attachments` has the number of each file. `group` is set if it is a group's, and `earlier` has
    the attempts before it. `origin` is a name that it has in the download. The other fields
    are as in an `Upload`.
    """

    person: Person
    prefix: str = ""
    entries: list[Entry] = field(default_factory=list)
    attachments: dict[str, int] = field(default_factory=dict)
    flagged_late: bool = False
    typed: str = ""
    group: str = ""
    earlier: list[Delivery] = field(default_factory=list)
    origin: str = ""


@dataclass
class Download:
    """`strays` are the entries that belong to no student."""

    layout: Supplier
    deliveries: dict[str, Delivery] = field(default_factory=dict)
    strays: list[Entry] = field(default_factory=list)


def sort(
    listed: list[Entry],
    assignment: Assignment,
    others: Collection[str],
    zipped: bool,
    canvas_ids: Collection[str] = (),
    zone: tzinfo = timezone.utc,
) -> Download:
    """`others` are the course's other assignments, whose folders are passed over."""
    sound = [entry for entry in listed if entry.fault != ESCAPES]
    layout, roots = _layout(sound), {entry.parts[0] for entry in sound}
    if layout is PLAIN and len(roots) == 1:  # one student, or a folder around the whole class?
        inner = [replace(e, parts=e.parts[1:]) if len(e.parts) > 1 else e for e in sound]
        folders = {e.parts[0] for e in inner if len(e.parts) > 1} - {assignment.name, *others}
        loose = any(len(e.parts) == 1 and e.name.endswith((".ipynb", ".py")) for e in inner)
        if _layout(inner) is not PLAIN or (zipped and len(folders) > 1 and not loose):
            layout, listed = _layout(inner), inner + [e for e in listed if e.fault == ESCAPES]
    download = Download(layout)
    if isinstance(layout, LMS):
        _sort_uploads(layout, listed, download, assignment, canvas_ids, zone)
        return download
    has_folders = any(len(entry.parts) > 1 for entry in listed)
    for entry in listed:
        is_elsewhere = len(entry.parts) > 2 and entry.parts[1] in others
        if not is_elsewhere and not _from_folder(entry, download, assignment.name, has_folders):
            download.strays.append(entry)
    return download


def _layout(listed: list[Entry]) -> Supplier:
    """By a vote, since one student may give a file any name at all."""
    loose = {entry.name for entry in listed if len(entry.parts) == 1}
    folders = {entry.parts[0] for entry in listed} - loose

    fits = {
        lms: {name for name in (loose if lms.is_flat else loose | folders) if lms.upload(name, "")}
        for lms in SYSTEMS.values()
    }
    best = max(fits, key=lambda lms: len(fits[lms]))
    against = sum(not best.upload(name, "") for name in folders) if best.is_flat else 0
    is_lms = len(fits[best]) > against
    for lms, names in fits.items():
        if fits[best] and (own := names - fits[best]) and (is_lms or own & folders):
            raise CourseError(
                f"This fits two layouts: {min(fits[best])!r} is as in {best.download}, and "
                f"{min(own)!r} as in {lms.download}. Collect each download by itself."
            )
    return best if is_lms else PLAIN


def _sort_uploads(
    lms: LMS,
    listed: list[Entry],
    download: Download,
    assignment: Assignment,
    canvas_ids: Collection[str],
    zone: tzinfo,
) -> None:
    """Of a student's attempts, the last is the hand-in."""
    tops = {entry.parts[0]: entry for entry in listed}

    def text(name: str) -> str:
        """The LMS's own notes are text, but students' files may not be."""
        with suppress(*DAMAGE, FileError):
            if not tops[name].fault and tops[name].size < 10**6:
                return files.decode(tops[name].read(), name)[:2000]
        return ""

    found = {name: upload for name in tops if (upload := lms.upload(name, assignment.name))}
    uploads = lms.refine(found, Context(text, canvas_ids))
    attempts: dict[str, dict[datetime, Delivery]] = {}
    for entry in listed:
        if upload := uploads.get(entry.parts[0]):
            try:
                handed_in = times.parse(upload.time, zone) if upload.time else None
            except times.UnclearTime as problem:
                cause = f"The time in {entry.parts[0]!r} cannot be read: {problem}."
                raise CourseError(f"{cause} Nothing was collected. {lms.time_advice}") from None
            new = Delivery(replace(upload.person, handed_in=handed_in), upload.prefix)
            new.origin = entry.parts[0]
            own = attempts.setdefault(upload.key, {})
            _add(own.setdefault(handed_in or datetime.min, new), upload, entry)
        elif entry.name not in lms.own_files:
            download.strays.append(entry)
    for key, own in attempts.items():
        ordered = [own[time] for time in sorted(own)]
        ordered = [each for each in ordered if each.entries] or ordered[-1:]
        for before, each in pairwise(ordered):
            # A helper, a picture or the proofs may come before or after the work, on their own.
            names = {entry.name for entry in each.entries}
            kept = [entry for entry in before.entries if entry.name not in names]
            if any(_may_be_the_work(entry, assignment) for entry in each.entries):
                kept = [entry for entry in kept if not _may_be_the_work(entry, assignment)]
            each.entries += kept
        download.deliveries[key] = replace(ordered[-1], earlier=ordered[:-1])


def _may_be_the_work(entry: Entry, assignment: Assignment) -> bool:
    """Only code that can be read, and that defines no task, is known to be a helper."""
    if entry.name.endswith((".py", ".ipynb")) and not entry.fault and entry.size <= MAX_FILE_BYTES:
        with suppress(Unreadable, *DAMAGE):
            return parse_work(entry.name, entry.read(), assignment.task_names).defines_a_task
    return bool(_WORK_ENDINGS.search(entry.name))


def _add(delivery: Delivery, upload: Upload, entry: Entry) -> None:
    name = upload.file
    delivery.flagged_late |= upload.late
    delivery.typed = upload.typed or delivery.typed
    if upload.is_receipt:
        return
    if upload.attachment is not None:
        if name in delivery.attachments and len(entry.parts) == 1:
            name = f"{PurePosixPath(name).stem}-{upload.attachment}{PurePosixPath(name).suffix}"
        delivery.attachments[name] = upload.attachment
    parts = tuple(part for part in (name, *entry.parts[1:]) if part)
    delivery.entries.append(replace(entry, parts=parts or entry.parts))


def _from_folder(entry: Entry, download: Download, assignment: str, has_folders: bool) -> bool:
    """A folder is named after its student. So is a notebook or an archive that is in no folder."""
    name, parts = entry.parts[0], entry.parts[1:]
    if entry.fault == ESCAPES and name not in download.deliveries:
        return False
    if not parts:
        name, parts = _WORK_ENDINGS.sub("", name), entry.parts
        is_script = has_folders and entry.name.endswith(".py")
        if is_script or name == assignment or (name == entry.name and not entry.fault):
            return False
    person = Person(name, keys={ID: name}, aliases=name.split("\\")[1:][-1:])
    delivery = download.deliveries.setdefault(name, Delivery(person, origin=entry.parts[0]))
    delivery.entries.append(replace(entry, parts=parts))
    return True
