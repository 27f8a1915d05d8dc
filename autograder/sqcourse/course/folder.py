"""A course folder: its settings, and where everything in it lives."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Course:
    """An ordinary nbgrader course, with `course.toml` and the ledger beside it."""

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
