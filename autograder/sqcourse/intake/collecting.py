"""Files a download. Nothing changes until every hand-in has been opened."""

from __future__ import annotations

import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path

from sqcourse.bridge import submitted
from sqcourse.bridge.term import Term
from sqcourse.course import Course, CourseError, files
from sqcourse.course.errors import FileError
from sqcourse.intake import attributing, entries, filing, layouts, staging, timing
from sqcourse.intake.entries import Entry
from sqcourse.intake.filing import Outcome
from sqcourse.intake.layouts import Download
from sqcourse.intake.register import Register
from sqcourse.intake.staging import Staged
from sqcourse.ledger import hand_ins
from sqcourse.lms import PLAIN
from sqcourse.lms.people import CANVAS, Person
from sqkit.reading.work import MAX_FILE_BYTES, Unreadable

MAX_ENTRIES = 200_000
MAX_STUDENTS = 5000
MAX_DOWNLOAD_BYTES = 20 * 10**9
"""Unpacked. A class of 300 comes to well under one in a hundred of this."""


@dataclass
class Collection:
    """`by_name` were matched by name alone, and `revealed` had been anonymous."""

    download: Download
    outcomes: list[Outcome] = field(default_factory=list)
    by_name: list[str] = field(default_factory=list)
    revealed: list[str] = field(default_factory=list)


def collect(
    term: Term,
    name: str,
    path: Path,
    roster: Sequence[Person] = (),
    force: bool = False,
    times: Sequence[str] = (),
) -> Collection:
    """`force` files the download's work even where what is held seems newer, or nobody fits."""
    course, ledger, scratch = term.course, term.ledger, term.root / ".collecting"
    assignment, others = course.assignment(name), set(course.settings.schedules) - {name}
    with course.writing(), _opened(course, path) as listed, ExitStack() as cleanup:
        register = Register(ledger)
        keys = [each.keys for each in register.known.values()] + [each.keys for each in roster]
        ids = {each[CANVAS] for each in keys if CANVAS in each}
        download = layouts.sort(
            listed, assignment, others, path.is_file(), ids, course.settings.zone
        )
        _require_students(download, path)
        found = attributing.attribute(term, name, download, roster, register)
        files.remove(scratch)
        cleanup.callback(files.remove, scratch)
        folders, layout = (scratch / str(n) for n in count()), download.layout.name
        is_trusted = download.layout is PLAIN and path.is_dir()
        staged = [
            [
                staging.stage(each, assignment, next(folders), layout, is_trusted)
                for each in (*delivery.earlier, delivery)
            ]
            for delivery in download.deliveries.values()
        ]
        latest = [attempts[-1] for attempts in staged]
        if not force:
            attributing.require_the_class(download, found.matches, register)
            _require_right_assignment(course, name, latest)
        held = [ledger.current(name, match.student) for match in found.matches]
        timing.settle(
            course, name, download, list(zip(latest, held, strict=True)), times, is_trusted
        )
        done = Collection(download, revealed=list(found.revealed))
        with ledger.step("collect", f"From {download.layout.download}."):
            register.save()
            ledger.put(found.worksheet, name)
            for student, anonymous in found.revealed.items():
                hand_ins.move(ledger, name, anonymous, student)
            for match, (*earlier, last) in zip(found.matches, staged, strict=True):
                for each in earlier:
                    filing.file_earlier(ledger, name, match.student, each.stored(ledger.store)[0])
                done.outcomes.append(filing.file(ledger, name, match.student, last, force))
        submitted.write_folders(ledger, name)
    done.by_name = [match.student for match in found.matches if match.by_name]
    return done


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
    if len(download.deliveries) > MAX_STUDENTS:
        raise CourseError(f"{path} has more than {MAX_STUDENTS:,} students. Collect it in parts.")
    if not download.deliveries:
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
            with suppress(Unreadable, FileError):
                staging.find_work(each.folder, course.assignment(other))
                found[other] += 1
    for other, number in found.most_common(1):
        if number > max(1, len(staged) // 2):
            raise CourseError(
                f"{number} of the {len(staged)} hand-ins are for {other}, not {name}. "
                "Nothing was collected. Pass --force if this is the right download."
            )
