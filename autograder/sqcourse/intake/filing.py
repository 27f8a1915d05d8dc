"""Puts one student's hand-in in place, and keeps whatever it replaces."""

from __future__ import annotations

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from itertools import count
from pathlib import Path

from dateutil.parser import parse

from sqcourse.course import Course, CourseError, files, hand_ins, records, writer
from sqcourse.course.records import UNREADABLE, Record
from sqcourse.intake import unpack
from sqcourse.intake.layouts import HandIn
from sqcourse.intake.receipts import Receipt
from sqcourse.intake.staging import Staged
from sqcourse.isolation.judging import Grading
from sqcourse.lms import PLAIN

NEW, REPLACED, UNCHANGED, OLDER = "new", "replaced", "unchanged", "older"

_TIME, _SECRET = "timestamp.txt", "submission_secret.txt"


@dataclass
class Outcome:
    """What became of a hand-in. `why` explains an older one, and `cause` an unreadable one."""

    student: str
    change: str
    why: str = ""
    cause: str = ""
    doubts: list[str] = field(default_factory=list)


@dataclass
class Filer:
    """`kept` is the course's copy of the zip, or None if the download is a folder."""

    course: Course
    assignment: str
    layout: str
    kept: Path | None
    force: bool

    def file(self, student: str, hand_in: HandIn, staged: Staged) -> Outcome:
        """The receipt is written last, so running a cut command again finishes the job."""
        target = self.course.folder("submitted", student, self.assignment)
        receipt_file = self.course.intake_file(student, self.assignment)
        new = self._receipt(student, hand_in, staged)
        held = Receipt.load(receipt_file) or Receipt()
        with suppress(CourseError):  # the file may be nbgrader's, or mended by hand
            held.handed_in = _stamp(self.course.handed_in(student, self.assignment))
        why = "" if self.force or not target.is_dir() else new.older_than(held)
        if target.is_dir() and new.digest == held.digest:
            if not why:
                if (held.handed_in and new.handed_in > held.handed_in) or (
                    new.flagged_late and new.attachment > held.attachment
                ):
                    self._keep(student, target, held)  # the same work again, and later
                self._update(student, held, new)
            return Outcome(student, UNCHANGED, "", staged.cause, staged.doubts)
        if why:
            self.shelve(student, hand_in, staged)
            return Outcome(student, OLDER, why)
        outcome = Outcome(student, NEW, "", staged.cause, staged.doubts)
        if target.is_dir():
            outcome.change = REPLACED
            self._keep(student, target, held)
        if new.handed_in:
            files.write(staged.folder / _TIME, new.handed_in)
        if secret := self._trusted(hand_in, _SECRET):
            files.write(staged.folder / _SECRET, secret)
        files.replace_folder(staged.folder, target)
        if staged.cause:
            self._withdraw_marks(student, staged.cause)
        new.earlier = [
            each for each in (*held.earlier, held.digest) if each not in ("", new.digest)
        ]
        new.save(receipt_file)
        return outcome

    def shelve(self, student: str, hand_in: HandIn, staged: Staged) -> None:
        """Keep an earlier hand-in beside the one that is held, unless it is kept already."""
        file, new = (
            self.course.intake_file(student, self.assignment),
            self._receipt(student, hand_in, staged),
        )
        held, shelf = (
            Receipt.load(file) or Receipt(),
            hand_ins.shelf(self.course, self.assignment, student),
        )
        kept = [each for path in shelf.glob("*.json") if (each := Receipt.load(path))]
        is_known = any(
            (each.digest, each.handed_in) == (new.digest, new.handed_in) for each in kept
        )
        if not is_known and (new.handed_in or new.digest not in held.earlier):
            if new.handed_in:
                files.write(staged.folder / _TIME, new.handed_in)
            self._keep(student, staged.folder, new)

    def _keep(self, student: str, folder: Path, receipt: Receipt) -> None:
        shelf = hand_ins.shelf(self.course, self.assignment, student)
        place = next(p for p in (shelf / str(n) for n in count(1)) if not p.exists())
        receipt.save(place.with_suffix(".json"))
        shutil.copytree(folder, place, symlinks=True)

    def _update(self, student: str, held: Receipt, new: Receipt) -> None:
        """The same files may come with a time, or with a flag that the LMS has since changed."""
        file = self.course.intake_file(student, self.assignment)
        stored = Receipt.load(file) or held
        time = new.handed_in or stored.handed_in
        if time != stored.handed_in:
            files.write(self.course.folder("submitted", student, self.assignment) / _TIME, time)
        if new.layout == PLAIN.name != stored.layout:  # a folder knows nothing of the LMS
            new = stored
        updated = replace(new, handed_in=time, earlier=stored.earlier, original=stored.original)
        if updated != stored:
            updated.save(file)

    def _receipt(self, student: str, hand_in: HandIn, staged: Staged) -> Receipt:
        handed_in = hand_in.person.handed_in
        if text := self._trusted(hand_in, _TIME):
            try:
                handed_in = parse(text.decode("utf-8-sig"))
                handed_in = handed_in.replace(tzinfo=handed_in.tzinfo or timezone.utc)
                _stamp(handed_in)
            except (ValueError, OverflowError):
                handed_in = None
                staged.doubts.append(f"Its {_TIME} holds no time, so lateness is not known.")
        original = self.kept or self._keep_files(student, hand_in, staged.digest)
        return Receipt(
            flagged_late=hand_in.flagged_late,
            layout=self.layout,
            prefix=hand_in.prefix,
            attachment=max(hand_in.attachments.values(), default=0),
            handed_in=_stamp(handed_in),
            packed=max((entry.packed for entry in hand_in.entries), default=""),
            digest=staged.digest,
            group=hand_in.group,
            original=original.relative_to(self.course.root).as_posix(),
        )

    def _trusted(self, hand_in: HandIn, name: str) -> bytes:
        """nbgrader's file of this name, from an instructor's own folder and from nowhere else."""
        if self.layout == PLAIN.name and not self.kept:
            for entry in hand_in.entries:
                is_ours = entry.parts in ((name,), (self.assignment, name))
                if is_ours and not entry.fault and entry.size < 1000:
                    with suppress(OSError):
                        return entry.read()
        return b""

    def _keep_files(self, student: str, hand_in: HandIn, digest: str) -> Path:
        """Copy a student's part of a folder as it came, archives unopened."""
        shelf = self.course.root / "intake" / self.assignment / "originals" / student
        kept, partial = shelf / digest[:16], shelf / ".partial"
        if not kept.exists():
            files.remove(partial)
            unpack.write(unpack.as_they_came(hand_in.entries), partial)
            partial.rename(kept)
        return kept

    def _withdraw_marks(self, student: str, cause: str) -> None:
        """Record the cause now, so that no older score stands even until the next grading."""
        folder = self.course.folder("submitted", student, self.assignment)
        grading = Grading.in_course(self.course, self.assignment)
        record = Record(UNREADABLE, cause, engine=grading.engine, grader=grading.digest)
        record.submission = records.submission_digest(folder)
        writer.store(self.course, self.assignment, student, record, None)


def _stamp(moment: datetime | None) -> str:
    """As nbgrader writes a time. These sort as the times do."""
    return moment.astimezone(timezone.utc).strftime("%Y-%m-%d %H:%M:%S.%f UTC") if moment else ""
