"""Reads format 1 of `results/`, `intake/` and `desk.db`, and the gradebook beside them."""

from __future__ import annotations

import json
import sqlite3
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from sqcourse.course import CourseError, files, submissions, times
from sqkit.checking.verdicts import CheckResult
from sqkit.reading.choose import MAX_FILES, read_folder, walk
from sqkit.reading.work import Unreadable

T = TypeVar("T")


class Record(Struct):
    """`submission` is a digest of the files. `by_hand` has shares, once the work is replaced."""

    status: str
    checks: list[CheckResult]
    message: str = ""
    file: str = ""
    notes: list[str] = []
    ambiguous: bool = False
    unprotected: list[str] = []
    proofs: dict[str, str] = {}
    submission: str = ""
    grader: str = ""
    review: list[str] = []
    elsewhere: dict[str, str] = {}
    pieces: dict[str, list[str]] = {}
    definitions: list[str] = []
    papers: list[str] = []
    lacked: list[str] = []
    settings: str = ""
    handed_in: str = ""
    flagged: bool = False
    by_hand: dict[str, float] = {}
    comments: dict[str, str] = {}
    notebook: Any = None

    def is_of(self, digest: str) -> bool:
        return self.submission in (digest, digest.partition("+")[0])


def read(path: Path, kind: type[T]) -> T:
    """A file that is absent reads as one with no fields."""
    try:
        stored = json.loads(path.read_bytes()) if path.exists() else {"format": 1}
        if stored["format"] != 1:
            raise CourseError(f"{path} has format {stored['format']}, which no release wrote.")
        return msgspec.convert(stored, kind)
    except (ValueError, KeyError, TypeError):
        raise Damaged(f"{path} is damaged. Restore it or delete it, and try again.") from None


class Damaged(CourseError):
    pass


def record(path: Path, notebook: Path) -> Record | None:
    """A damaged one is as good as none, since the work can be graded again."""
    try:
        return msgspec.structs.replace(read(path, Record), notebook=notebook)
    except Damaged:
        return None


def moment(text: str) -> datetime | None:
    with suppress(times.UnclearTime):
        return times.parse(text, timezone.utc)
    return None


def folder_digest(folder: Path) -> str:
    try:
        work = read_folder(folder)
    except Unreadable as problem:
        return files.digest({"": str(problem).encode(errors="replace")})
    starts: dict[str, bytes] = {}
    for name, path in walk(folder):
        if name.lower().endswith(submissions.DOCUMENTS) and len(starts) < MAX_FILES:
            with path.open("rb") as file:
                starts[f"{path.stat().st_size} {name}"] = file.read(2**16)
    return f"{files.digest(work)}+{files.digest(starts)[:16]}"


def rows(file: Path, query: str, *values: str) -> list[sqlite3.Row]:
    """None, if the course never had this database."""
    if not (file.exists() and file.stat().st_size):
        return []
    db = sqlite3.connect(file, timeout=120)
    try:
        db.row_factory = sqlite3.Row
        if db.execute("PRAGMA user_version").fetchone()[0] > 1:
            raise CourseError(f"{file} has a format that no release wrote.")
        return db.execute(query, values).fetchall()
    except sqlite3.DatabaseError as problem:
        raise CourseError(f"{file.name} cannot be used: {problem}.") from problem
    finally:
        db.close()


def gradebook_rows(root: Path, name: str, table: str) -> dict[str, dict[str, sqlite3.Row]]:
    """An assignment's grades or comments, by student and cell."""
    query = f"""SELECT r.*, s.student_id, s.extension, c.name, g.max_score FROM {table} AS r
        JOIN base_cell AS c ON c.id = r.cell_id LEFT JOIN grade_cells AS g ON g.id = c.id
        JOIN submitted_notebook AS n ON n.id = r.notebook_id
        JOIN submitted_assignment AS s ON s.id = n.assignment_id
        JOIN assignment AS a ON a.id = s.assignment_id WHERE a.name = ?"""
    found: dict[str, dict[str, sqlite3.Row]] = {}
    for row in rows(root / "gradebook.db", query, name):
        found.setdefault(row["student_id"], {})[row["name"]] = row
    return found
