"""Files a download under `submitted/`. Nothing changes until every hand-in has been opened."""

from __future__ import annotations

import hashlib
import shutil
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from sqcourse.course import Course, CourseError, files, renaming
from sqcourse.course.errors import Slip
from sqcourse.intake import attributing, entries, layouts, staging
from sqcourse.intake.entries import Entry
from sqcourse.intake.filing import Filer, Outcome
from sqcourse.intake.layouts import Download
from sqcourse.intake.register import Known, Register
from sqcourse.intake.staging import Staged
from sqcourse.lms.people import CANVAS, Person
from sqkit.reading.work import MAX_FILE_BYTES, Unreadable

MAX_ENTRIES = 200_000
MAX_STUDENTS = 5000
MAX_DOWNLOAD_BYTES = 20 * 10**9
"""Unpacked. A class of 300 comes to well under one in a hundred of this."""


@dataclass
class Collection:
    """`unlisted` are the students who handed in, and whom the class list, if any, lacks."""

    download: Download
    outcomes: list[Outcome] = field(default_factory=list)
    by_name: list[str] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)
    has_list: bool = False
    revealed: list[str] = field(default_factory=list)
    anonymous: list[str] = field(default_factory=list)


def collect(
    course: Course, name: str, path: Path, roster: Sequence[Person] = (), force: bool = False
) -> Collection:
    """`force` files the download's work even where what is held seems newer."""
    assignment, scratch = course.assignment(name), course.root / "intake" / ".staging"
    with course.writing(), _opened(course, path) as listed:
        register = Register(course)
        others = set(course.settings.schedules) - {name}
        keys = [each.keys for each in register.known.values()] + [each.keys for each in roster]
        ids = {each[CANVAS] for each in keys if CANVAS in each}
        download = layouts.sort(listed, name, others, path.is_file(), ids, course.settings.zone)
        hand_ins = list(download.hand_ins.values())
        _require_students(download, path)
        found = attributing.attribute(course, name, download, roster, register)
        files.remove(scratch)
        try:
            staged = []
            for n, hand_in in enumerate(hand_ins):
                staged.append(staging.stage(hand_in, assignment, scratch / str(n)))
            if not force:
                _require_right_assignment(course, name, staged)
            register.save()
            found.reported.save(course.root, name)
            kept = [
                old
                for new, old in found.revealed.items()
                if not renaming.reassign(course, name, old, new)
            ]
            register.forget(set(found.revealed.values()) - set(kept))
            filer = Filer(course, name, download.layout.name, _keep_zip(course, name, path), force)
            done = Collection(download, has_list=any(k.listed for k in register.known.values()))
            done.revealed = [new for new, old in found.revealed.items() if old not in kept]
            if not any(f"anon/{name}" in each.person.keys for each in hand_ins):
                done.anonymous = [
                    s
                    for s in course.submitters(name)
                    if f"anon/{name}" in register.known.get(s, Known()).keys
                ]
            for match, hand_in, laid_out in zip(found.matches, hand_ins, staged, strict=True):
                done.outcomes.append(filer.file(match.student, hand_in, laid_out))
                for earlier in hand_in.earlier:
                    filer.shelve(
                        match.student,
                        earlier,
                        staging.stage(earlier, assignment, scratch / "earlier"),
                    )
                    for leftover in scratch.glob("earlier*"):
                        files.remove(leftover)
                done.by_name += [match.student] * match.by_name
                done.unlisted += [match.student] * (
                    not register.known.get(match.student, Known()).listed
                )
            return done
        finally:
            files.remove(scratch)


@contextmanager
def _opened(course: Course, path: Path) -> Iterator[list[Entry]]:
    if not path.exists():
        raise CourseError(f"{path} does not exist.")
    if path.is_dir():
        here = path.resolve()
        if course.root.is_relative_to(here) or here.is_relative_to(course.root / "submitted"):
            raise CourseError(
                f"{path} overlaps this course's submitted/. Name the download itself."
            )
        yield _within_limits(entries.in_folder(path), path)
        return
    try:
        archive = zipfile.ZipFile(path)
    except PermissionError:
        raise
    except entries.DAMAGE:
        raise CourseError(
            f"{path} is not a zip archive, or is cut short. Download it again, or name a folder "
            "that has a folder for each student."
        ) from None
    with archive:
        yield _within_limits(entries.in_zip(archive), path)


def _within_limits(found: Iterator[Entry], path: Path) -> list[Entry]:
    listed = list(islice(found, MAX_ENTRIES + 1))
    size = sum(entry.size for entry in listed if entry.size <= MAX_FILE_BYTES)
    if len(listed) > MAX_ENTRIES or size > MAX_DOWNLOAD_BYTES:
        limits = f"{MAX_ENTRIES:,} files or {MAX_DOWNLOAD_BYTES // 10**9} GB"
        raise CourseError(f"{path} holds more than {limits}. Collect it in parts.")
    return listed


def _require_students(download: Download, path: Path) -> None:
    if len(download.hand_ins) > MAX_STUDENTS:
        raise CourseError(f"{path} has more than {MAX_STUDENTS:,} students. Collect it in parts.")
    if not download.hand_ins:
        strays = [f" {e.name} {e.fault or 'belongs to no student'}." for e in download.strays[:3]]
        raise CourseError(
            f"{path} is not a Canvas or Moodle download, nor one from Blackboard or Brightspace, "
            "and has no student folders." + "".join(strays)
        )


def _require_right_assignment(course: Course, name: str, staged: list[Staged]) -> None:
    """The wrong download would replace every student's work with something unreadable."""
    unread, found = [each for each in staged if each.cause], Counter[str]()
    if 2 * len(unread) <= len(staged):
        return
    for other in set(course.settings.schedules) - {name}:
        for each in unread:
            with suppress(Unreadable, Slip):
                staging.find_work(each.folder, course.assignment(other))
                found[other] += 1
    for other, number in found.most_common(1):
        if number > max(1, len(staged) // 2):
            raise CourseError(
                f"{number} of the {len(staged)} hand-ins are for {other}, not {name}. "
                "Nothing was collected. Pass --force if this is the right download."
            )


def _keep_zip(course: Course, name: str, path: Path) -> Path | None:
    """Copy a zip into the course, once. Returns the copy, or None for a folder."""
    if path.is_dir():
        return None
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    kept = course.root / "intake" / name / "originals" / f"{digest.hexdigest()[:16]}.zip"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, kept.with_suffix(".partial")).replace(kept)
    return kept
