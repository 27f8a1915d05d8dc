"""A course folder: its settings, and where everything in it lives."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from sqcourse.course import settings, sources
from sqcourse.course.assignment import Assignment
from sqcourse.course.errors import CourseError
from sqcourse.course.settings import Settings


def settings_file(root: Path) -> Path:
    if not (root / "course.toml").is_file():
        raise CourseError(
            f"{root.resolve()} has no course.toml. Go to the course folder, pass --course DIR, "
            "or start a course with `sqcourse init DIR`."
        )
    return root / "course.toml"


def time_in(folder: Path) -> datetime | None:
    """The time in a folder's `timestamp.txt`, if it has one."""
    file = folder / "timestamp.txt"
    if not file.is_file():
        return None
    from dateutil.parser import parse  # as nbgrader reads it

    text = file.read_text(encoding="utf-8-sig", errors="replace").strip()
    try:
        if not re.match(r"\d{4}-\d\d-\d\d", text):  # 01/02 could be either month
            raise ValueError
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # it would ignore a zone that it does not know
            moment = parse(text[:100])
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc).astimezone(timezone.utc)
    except (ValueError, OverflowError, Warning):
        raise CourseError(f"{file} should hold a time, such as 2027-01-31 23:59:00 UTC.") from None


@dataclass(frozen=True)
class Course:
    """An ordinary nbgrader course, with `course.toml`, `results/` and `intake/` beside it."""

    root: Path
    settings: Settings

    @classmethod
    def open(cls, root: Path) -> Course:
        return cls(root.resolve(), settings.parse(settings_file(root).read_bytes(), root.resolve()))

    def assignment(self, name: str) -> Assignment:
        """An assignment with this course's tasks and points."""
        if name not in self.settings.schedules:
            sources.find(name, self.root)
            raise CourseError(
                f"course.toml has no section [assignments.{name}]. Add it, and build."
            )
        return self.settings.schedules[name].assignment

    def folder(self, step: str, student: str, assignment: str) -> Path:
        """A student's folder under nbgrader's `submitted`, `autograded` or `feedback`."""
        return self.root / step / student / assignment

    def record_file(self, student: str, assignment: str) -> Path:
        """What grading found. It is outside every folder that a student's files are copied to."""
        return self.root / "results" / assignment / f"{student}.json"

    def intake_file(self, student: str, assignment: str) -> Path:
        """What `collect` knows of a submission beyond its files."""
        return self.root / "intake" / assignment / f"{student}.json"

    def submitters(self, assignment: str) -> list[str]:
        """The students with a folder for this assignment under `submitted`."""
        found = (path for path in self.root.glob(f"submitted/*/{assignment}") if path.is_dir())
        return sorted(path.parent.name for path in found if not path.parent.name.startswith("."))

    def handed_in(self, student: str, assignment: str) -> datetime | None:
        """The time in nbgrader's `timestamp.txt`, if there is one."""
        return time_in(self.folder("submitted", student, assignment))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the only command that changes this course. A killed command leaves no lock behind."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.root / ".sqcourse.lock", timeout=2)
        try:
            lock.acquire()
        except Timeout:
            raise CourseError(
                "Another sqcourse command is changing this course. Wait for it."
            ) from None
        try:
            yield
        finally:
            lock.release()
